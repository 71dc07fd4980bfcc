//! Reads URLs and connection strings into a [`Target`].
//!
//! A stray delimiter can push part of a password into any later field, so errors repeat no value.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use lazysql_core::driver::{Address, Secret, Target};
use lazysql_core::{Code, Error, Result, text};

use super::{browser, keywords, pipes, settings};
use crate::tls;

pub(super) const DEFAULT_PORT: u16 = 1433;

/// Each field, and then other clients' names for it.
const FIELDS: [(&str, &[&str]); 18] = [
    ("server", &keywords::SERVER),
    ("port", &["portnumber"]),
    ("instance", &["instancename"]),
    ("browser", &[]),
    ("database", &["initialcatalog", "databasename", "dbname"]),
    ("user", &["uid", "userid", "username"]),
    ("password", &["pwd"]),
    ("access_token", &[]),
    ("authentication", &["auth"]),
    ("integrated_security", &["trustedconnection"]),
    ("encrypt", &[]),
    ("trust_server_certificate", &[]),
    ("host_name_in_certificate", &[]),
    ("application_intent", &[]),
    ("sslmode", &["ssl"]),
    ("sslrootcert", &["servercertificate", "certificate", "sslca"]),
    ("sslcert", &[]),
    ("sslkey", &[]),
];

/// What applications' strings say about their own library, pool and timeouts.
const IGNORED: &str = "driver provider app appname applicationname wsid workstationid persistsecurityinfo pooling \
    minpoolsize maxpoolsize multipleactiveresultsets marsconnection timeout connecttimeout connectiontimeout \
    logintimeout commandtimeout connectretrycount connectretryinterval connectionlifetime loadbalancetimeout \
    multisubnetfailover packetsize enlist connectionlimit pooltimeout sockettimeout tdsversion \
    sendstringparametersasunicode";

const ENCODE: &str = "in a URL's user or password, write @ as %40, / as %2F, ? as %3F, & as %26, ; as %3B and % as %25";

pub(super) fn parse(text: &str) -> Result<Target> {
    let is_url = |(scheme, _): &(&str, &str)| !scheme.contains('=');
    let pairs = match text.split_once("://").filter(is_url) {
        Some((_, rest)) => url_pairs(rest)?,
        None => keywords::split(text)?,
    };
    let (mut fields, mut given) = (Fields(BTreeMap::new()), Vec::new());
    for (key, value) in pairs.into_iter().filter(|(_, value)| !value.is_empty()) {
        if value.contains('\0') {
            return Err(invalid("the connection holds a NUL").help("remove it"));
        }
        match key.strip_prefix(Target::SETTING_PREFIX) {
            Some(name) => given.push((name.to_owned(), value)),
            None => fields.add(&key, value)?,
        }
    }
    let mut target = Target::new(super::INFO.name, fields.address()?);
    fields.encryption()?;
    fields.login()?;
    fields.choose("application_intent", &[("", "readonly"), ("readwrite", "readwrite")])?;
    (target.user, target.database) = (fields.take("user"), fields.take("database"));
    target.password = fields.take("password").map(Secret::new);
    target.options = fields.0.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    tls::normalize(&mut target.options)?;
    given.iter().try_for_each(|(name, value)| settings::set(&mut target, name, value))?;
    Ok(target)
}

/// What follows `://`, in the usual form or in JDBC's.
fn url_pairs(rest: &str) -> Result<Vec<(String, String)>> {
    let has_login = rest.split('/').next().is_some_and(|start| {
        start.rsplit_once('@').is_some_and(|(login, _)| !login.split_once(';').is_some_and(|(_, p)| p.contains('=')))
    });
    if let Some((server, properties)) = rest.split_once(';').filter(|(s, _)| !has_login && !s.contains(['/', '?'])) {
        return Ok([vec![("server".to_owned(), server.to_owned())], keywords::split(properties)?].concat());
    }
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let options: Vec<_> = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
    let is_login = |key: &str| matches!(field(key), Some("user" | "password"));
    if database.contains('@') || options.iter().any(|(k, v)| k.contains('@') || v.contains('@') && !is_login(k)) {
        return Err(invalid("the URL has an @ after its host, as when a password holds / or ?").help(ENCODE));
    }
    if options.iter().any(|(key, value)| !key.is_empty() && value.is_empty()) {
        return Err(invalid("an option of the URL has no value").help(format!("give it one; {ENCODE}")));
    }
    // In Go's URLs the path is the instance, and the database an option.
    let path = if options.iter().any(|(key, _)| field(key) == Some("database")) { "instance" } else { "database" };
    let parts = [("server", server), ("user", user), ("password", password), (path, database)];
    parts.into_iter().chain(options).map(|(key, value)| Ok((decode(key)?.replace('+', " "), decode(value)?))).collect()
}

fn field(key: &str) -> Option<&'static str> {
    let key = keywords::bare(key);
    FIELDS.iter().find(|(name, aliases)| keywords::bare(name) == key || aliases.contains(&&*key)).map(|(name, _)| *name)
}

struct Fields(BTreeMap<&'static str, String>);

impl Fields {
    fn add(&mut self, key: &str, value: String) -> Result<()> {
        if let Some(name) = field(key) {
            return match self.0.insert(name, value.clone()) {
                Some(old) if old != value => {
                    Err(invalid(format!("the connection sets `{name}` twice")).help("remove one of them"))
                }
                _ => Ok(()),
            };
        }
        if IGNORED.split(' ').any(|ignored| ignored == keywords::bare(key)) {
            return Ok(());
        }
        let names = FIELDS.map(|(name, _)| name);
        let help = match text::nearest(key, names, 1).first() {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the options are {}", names.join(", ")),
        };
        Err(match self.0.contains_key("password") {
            true => invalid("the connection has an unknown option, or punctuation in its password").help(help),
            false => invalid(format!("the connection has an unknown option `{}`", text::excerpt(key, 40))).help(help),
        })
    }

    fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    /// Respells a field by a list of choices, each with its spellings. The empty choice removes it.
    fn choose(&mut self, name: &'static str, choices: &[(&'static str, &str)]) -> Result<Option<&'static str>> {
        let Some(value) = self.take(name).map(|value| keywords::bare(&value)) else { return Ok(None) };
        let Some((choice, _)) = choices.iter().find(|(_, words)| words.split(' ').any(|word| word == value)) else {
            let words: Vec<_> = choices.iter().filter_map(|(_, words)| words.split(' ').next()).collect();
            return Err(invalid(format!("the connection's `{name}` isn't one of {}", words.join(", "))).help(
                match name {
                    "authentication" => "for Entra ID use `token`, with an access token as the password",
                    _ => "correct it, or remove it",
                },
            ));
        };
        if !choice.is_empty() {
            self.0.insert(name, (*choice).to_owned());
        }
        Ok(Some(choice))
    }

    /// Removes a field that is yes or no.
    fn flag(&mut self, name: &'static str) -> Result<bool> {
        self.choose(name, &[("yes", "true yes sspi 1"), ("", "false no 0")])?;
        Ok(self.take(name).is_some())
    }

    /// Reads `[tcp:]host[\instance][,port]`, a pipe or a LocalDB instance.
    fn address(&mut self) -> Result<Address> {
        let server = self.take("server").unwrap_or_default();
        if let Some(pipe) = pipes::named(&server) {
            return Ok(Address::Socket(pipe));
        }
        let server = server.get(..4).filter(|tcp| tcp.eq_ignore_ascii_case("tcp:")).map_or(&*server, |_| &server[4..]);
        let (server, port) = match server.rsplit_once(',') {
            None if server.parse::<Ipv6Addr>().is_err() && !server.ends_with(']') => server.rsplit_once(':'),
            parts => parts,
        }
        .map_or((server, None), |(server, port)| (server, Some(port.trim().to_owned())));
        let (host, instance) = server.trim().split_once('\\').unwrap_or((server.trim(), ""));
        let instance = self.take("instance").unwrap_or_else(|| instance.trim_start_matches('\\').to_owned());
        let host = match host.trim_matches(['[', ']']).to_ascii_lowercase() {
            local if matches!(&*local, "" | "." | "(local)") => "localhost".to_owned(),
            host => host.parse::<Ipv6Addr>().map_or(host, |address| address.to_string()),
        };
        let is_name = |name: &str, marks: &str| name.chars().all(|c| c.is_alphanumeric() || marks.contains(c));
        if !is_name(&host, "-._") && host.parse::<Ipv6Addr>().is_err() || !is_name(&instance, "_$#-") {
            return Err(invalid(r"the server isn't written as host, host,port or host\instance").help(ENCODE));
        }
        let port = self.take("port").or(port).map(|port| port.parse().ok().filter(|port| *port != 0));
        let port = port.map(|port| port.ok_or_else(|| invalid("the port isn't a number from 1 to 65535").help(ENCODE)));
        let (port, asks_browser) = (port.transpose()?, self.flag("browser")?);
        if instance.is_empty() || instance.eq_ignore_ascii_case("MSSQLSERVER") && !asks_browser {
            return Ok(Address::Tcp { host, port: port.unwrap_or(DEFAULT_PORT) });
        }
        self.0.insert("instance", instance.to_uppercase());
        if asks_browser || port.is_none() {
            self.0.insert("browser", "yes".to_owned());
        }
        Ok(Address::Tcp { host, port: port.unwrap_or(browser::PORT) })
    }

    /// Turns Microsoft's two options into `sslmode`. Only `encrypt=strict` stays.
    fn encryption(&mut self) -> Result<()> {
        let levels = [("yes", "true yes mandatory 1"), ("no", "false no optional 0"), ("off", "disable")];
        let encrypt = self.choose("encrypt", &[&levels[..], &[("strict", "strict")]].concat())?;
        let trusts_any = self.flag("trust_server_certificate")?;
        let mode = match encrypt {
            Some("strict") if self.0.contains_key("sslmode") => return Ok(()),
            // As in Microsoft's clients, strict encryption takes no notice of `TrustServerCertificate`.
            Some("strict") => "verify-full",
            Some("off") => "disable",
            Some("no") => "prefer",
            _ if trusts_any => "require",
            Some(_) => "verify-full",
            None => return Ok(()),
        };
        self.0.retain(|name, value| *name != "encrypt" || value == "strict");
        match self.0.insert("sslmode", mode.to_owned()) {
            Some(_) => Err(invalid("the connection sets both `sslmode` and Microsoft's options for encryption")
                .help("remove `sslmode`, or `Encrypt` and `TrustServerCertificate`")),
            None => Ok(()),
        }
    }

    fn login(&mut self) -> Result<()> {
        let kinds = [("", "sql sqlpassword notspecified"), ("windows", "windows ntlm"), ("token", "token entra")];
        self.choose("authentication", &kinds)?;
        if self.flag("integrated_security")? {
            self.0.insert("authentication", "windows".to_owned());
        }
        if let Some(token) = self.take("access_token") {
            self.0.extend([("authentication", "token".to_owned()), ("password", token)]);
        }
        Ok(())
    }
}

fn decode(part: &str) -> Result<String> {
    let decoded = percent_encoding::percent_decode_str(part).decode_utf8();
    Ok(decoded.map_err(|_| invalid("a %-escape in the URL gives text that isn't UTF-8").help(ENCODE))?.into_owned())
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidUrl, cause)
}

#[cfg(test)]
mod tests;
