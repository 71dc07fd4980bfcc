//! Reads a database server's URL into a [`Target`].
//!
//! The grammar is libpq's rather than a browser's: `#` and `+` are ordinary characters, and the host may be empty or
//! a socket's path. A stray delimiter can push part of a password into any later field, so errors repeat no value.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;
use std::path::PathBuf;

use lazysql_core::driver::{Address, Secret, Target};
use lazysql_core::{Code, Error, Result, text};

use crate::tls;

/// What differs between the engines' URLs.
pub(crate) struct UrlForm {
    /// The driver's name.
    pub driver: &'static str,
    /// The host when the URL has none. It may be a socket's path.
    pub default_host: &'static str,
    /// The port when the URL has none.
    pub default_port: u16,
    /// The driver's own options, beside the address, the login and those of [`tls`]. None may hold a secret.
    pub options: &'static [&'static str],
    /// Turns a path given as the host, with the port, into the path of the socket.
    pub socket: fn(PathBuf, u16) -> PathBuf,
}

/// Options that stand for a part of the URL itself.
const PARTS: [&str; 5] = ["host", "port", "user", "password", "dbname"];

/// Other clients' names for options, without their punctuation.
const ALIASES: [(&str, &str); 7] = [
    ("database", "dbname"),
    ("username", "user"),
    ("socket", "host"),
    ("socketpath", "host"),
    ("unixsocket", "host"),
    ("ssl", "sslmode"),
    ("sslca", "sslrootcert"),
];

const ENCODE: &str = "in a user or password, write @ as %40, / as %2F, ? as %3F, & as %26 and % as %25";

/// Reads `scheme://user:password@host:port/database?option=value`. Every part is optional.
///
/// Option names match whatever their case, `-` and `_`, and are stored as `form` and [`tls::OPTIONS`] spell them.
pub(crate) fn parse(url: &str, form: &UrlForm) -> Result<Target> {
    let example = || format!("write it as {}://user:password@host:{}/database", form.driver, form.default_port);
    let (_, rest) = url.split_once("://").ok_or_else(|| invalid("the URL has no `://`").help(example()))?;
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, database) = rest.split_once('/').unwrap_or((rest, ""));
    if database.contains('@') {
        return Err(stray_at());
    }
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (host, port) = split_server(server).map_err(|cause| invalid(cause).help(example()))?;

    let mut options = BTreeMap::new();
    for (name, value) in PARTS.into_iter().zip([host, port, user, password, database]) {
        options.insert(name.to_owned(), decode(value)?);
    }
    options.extend(read_query(query, form)?);
    options.retain(|_, value| !value.is_empty());

    let [host, port, user, password, database] = PARTS.map(|name| options.remove(name));
    let port = match port {
        None => form.default_port,
        Some(port) => port.parse().ok().filter(|port| *port != 0).ok_or_else(|| {
            invalid("the URL's port isn't a number from 1 to 65535").help(format!("{}; {ENCODE}", example()))
        })?,
    };
    let address = address(host.as_deref().unwrap_or(form.default_host), port, form)?;
    tls::normalize(&mut options)?;
    Ok(Target { user, database, options, password: password.map(Secret::new), ..Target::new(form.driver, address) })
}

fn split_server(server: &str) -> Result<(&str, &str), &'static str> {
    if server.contains(',') {
        return Err("the URL names several hosts, and a connection has one");
    }
    let Some(bracketed) = server.strip_prefix('[') else {
        return match server.split_once(':') {
            Some((_, port)) if port.contains(':') => Err("an IPv6 address needs brackets, as in [::1]"),
            parts => Ok(parts.unwrap_or((server, ""))),
        };
    };
    match bracketed.split_once(']') {
        Some((host, "")) => Ok((host, "")),
        Some((host, rest)) if rest.starts_with(':') => Ok((host, &rest[1..])),
        _ => Err("the brackets of the URL's IPv6 address aren't closed before the port"),
    }
}

fn address(host: &str, port: u16, form: &UrlForm) -> Result<Address> {
    if host.starts_with('/') {
        return Ok(Address::Socket((form.socket)(host.into(), port)));
    }
    if let Ok(address) = host.parse::<Ipv6Addr>() {
        return Ok(Address::Tcp { host: address.to_string(), port });
    }
    if !host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c)) {
        return Err(invalid("the URL's host isn't a name, an address or a socket's absolute path").help(ENCODE));
    }
    Ok(Address::Tcp { host: host.to_ascii_lowercase(), port })
}

fn read_query(query: &str, form: &UrlForm) -> Result<BTreeMap<String, String>> {
    let known = || PARTS.iter().chain(&tls::OPTIONS).chain(form.options).copied();
    let mut options = BTreeMap::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let bare = without_punctuation(key);
        let alias = ALIASES.iter().find(|(alias, _)| *alias == bare).map(|(_, name)| *name);
        let Some(name) = alias.or_else(|| known().find(|name| without_punctuation(name) == bare)) else {
            let is_option = pair.contains('=') && bare.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let may_be_secret = !is_option || query.contains('@') || options.contains_key("password");
            return Err(unknown_option(key, may_be_secret, known().collect()));
        };
        if value.contains('@') && !matches!(name, "user" | "password") {
            return Err(stray_at());
        }
        if value.is_empty() && name.starts_with("ssl") {
            return Err(invalid(format!("the URL's `{name}` has no value")).help("give it one, or remove it"));
        }
        if options.insert(name.to_owned(), decode(value)?).is_some() {
            return Err(invalid(format!("the URL sets `{name}` twice")).help("remove one of them"));
        }
    }
    Ok(options)
}

fn unknown_option(key: &str, may_be_secret: bool, known: Vec<&str>) -> Error {
    let help = match text::nearest(key, known.iter().copied(), 1).first() {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the options are {}", known.join(", ")),
    };
    if may_be_secret {
        return invalid("the URL has an unknown option, or punctuation in its password")
            .help(format!("{ENCODE}; otherwise, {help}"));
    }
    invalid(format!("the URL has an unknown option `{}`", text::excerpt(key, 40))).help(help)
}

fn without_punctuation(key: &str) -> String {
    key.replace(['-', '_'], "").to_ascii_lowercase()
}

fn decode(part: &str) -> Result<String> {
    match percent_encoding::percent_decode_str(part).decode_utf8() {
        Ok(part) if !part.contains('\0') => Ok(part.into_owned()),
        _ => Err(invalid("a %-escape in the URL gives a NUL, or text that isn't UTF-8").help(ENCODE)),
    }
}

fn stray_at() -> Error {
    invalid("the URL has an @ after its host, as when a password holds / or ?").help(ENCODE)
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidUrl, cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORM: UrlForm = UrlForm {
        driver: "db",
        default_host: "localhost",
        default_port: 7,
        options: &["application_name"],
        socket: |path, _| path,
    };

    #[test]
    fn passwords_keep_their_punctuation_and_stay_out_of_the_options() {
        for (url, password) in [
            ("db://u:a%40b%23c@h/d", "a@b#c"),
            ("db://u:a@b#c:+%@h/d", "a@b#c:+%"),
            ("db://u@h/d?password=a@b%26c+d", "a@b&c+d"),
            ("db://u:old@h/d?PASSWORD=new", "new"),
        ] {
            let target = parse(url, &FORM).unwrap();
            assert_eq!(target.password, Some(Secret::new(password)), "{url}");
            assert_eq!(target.to_string(), "db://u@h:7/d");
        }
    }

    #[test]
    fn every_form_of_address_is_read() {
        for (url, shown) in [
            ("db://", "db://localhost:7"),
            ("db://[0:0::1]:9/my%20db", "db://[::1]:9/my db"),
            ("db://Example.COM/", "db://example.com:7"),
            ("db://u@%2Frun%2Fdb.sock/d", "db://u@/run/db.sock/d"),
            ("db:///d?socket=/run/db.sock&user=me@corp", "db://me@corp@/run/db.sock/d"),
            ("db://h?ssl-mode=VERIFY_IDENTITY&ApplicationName=x", "db://h:7?application_name=x&sslmode=verify-full"),
        ] {
            assert_eq!(parse(url, &FORM).unwrap().to_string(), shown);
        }
    }

    #[test]
    fn an_unknown_option_names_the_nearest() {
        let error = parse("db://u:pw@h/d?sslmdoe=require", &FORM).unwrap_err();
        assert_eq!(error.to_string(), "the URL has an unknown option `sslmdoe` (did you mean `sslmode`?)");
    }

    #[test]
    fn no_error_repeats_a_part_of_a_password() {
        for url in [
            "db://u:canary/canary@h/d",
            "db://u:12/canary@h/d",
            "db://u:12?canary@h/d",
            "db://u:12?canary&x@h/d",
            "db://u:a@canary?sslmode=canary@h/d",
            "db://u:canary/d",
            "db://u:canary%ff@h/d",
            "db://u:canary@h:0/d",
            "db://u:canary@::1/d",
            "db://u:canary@[::1/d",
            "db://u:canary@a,b/d",
            "db://h/d?password=x&canary",
            "db://h/d?password=x&sslmode=canary",
            "db://h/d?pasword=canary",
            "db://h/d?password:canary",
            "db://u:12?canary",
            "db:u:canary@h",
        ] {
            let error = parse(url, &FORM).expect_err(url);
            assert_eq!(error.code, Code::InvalidUrl);
            assert!(!format!("{error:?}").contains("canary"), "{url}: {error}");
        }
    }
}
