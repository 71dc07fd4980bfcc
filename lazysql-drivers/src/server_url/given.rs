//! The names and values of a pasted connection, whatever its form, and the target that they make.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use lazysql_core::driver::{Address, Secret, Target};
use lazysql_core::{Code, Error, Result, text};

use super::foreign::{self, Foreign};
use super::{ENCODE, UrlForm, invalid};
use crate::tls;

/// Options that stand for a part of the URL itself.
pub(super) const PARTS: [&str; 5] = ["host", "port", "user", "password", "dbname"];

/// What has been read so far.
pub(crate) struct Given {
    form: &'static UrlForm,
    options: BTreeMap<&'static str, String>,
    settings: BTreeMap<String, String>,
    wishes: tls::Wishes,
    /// Whether a name may really be the rest of a password, and so can't be repeated.
    pub(super) may_be_secret: bool,
}

impl Given {
    pub fn new(form: &'static UrlForm) -> Self {
        let (options, settings, wishes) = Default::default();
        Self { form, options, settings, wishes, may_be_secret: false }
    }

    /// Reads one option. Its name matches whatever its case, `-` and `_`.
    pub fn add(&mut self, key: &str, value: &str) -> Result<()> {
        if value.contains('\0') {
            return Err(invalid("the connection holds a NUL character").help("remove it"));
        }
        if let Some(name) = key.strip_prefix(Target::SETTING_PREFIX) {
            return self.set(name, value);
        }
        let bare = bare(key);
        if let Some(name) = self.own_names().find(|name| self::bare(name) == bare) {
            return self.put(name, value);
        }
        let Some((name, meaning)) = foreign::find(self.form, key) else { return Err(self.unknown(key)) };
        let is_any = |values: &str| values.split(' ').any(|known| known.eq_ignore_ascii_case(value));
        match meaning {
            Foreign::Ignored => Ok(()),
            Foreign::Alias(name) => self.put(name, value),
            Foreign::Setting(name) => self.set(name, value),
            Foreign::Tls(read) => read(&mut self.wishes, &value.to_ascii_lowercase()).ok_or_else(|| {
                invalid(format!("the connection's `{name}` isn't understood, or contradicts another TLS option"))
                    .help("say what is wanted with `sslmode` alone, such as verify-full, require or disable")
            }),
            Foreign::Only(values, _) if is_any(values) => Ok(()),
            Foreign::Only(_, help) | Foreign::Refused(help) => {
                Err(invalid(format!("lazysql can't do what the connection's `{name}` asks for")).help(help))
            }
            Foreign::Read(read) => read(self, value),
        }
    }

    /// Whether `key` is an option, or one of another client's.
    pub fn knows(&self, key: &str) -> bool {
        let bare = bare(key);
        self.own_names().any(|name| self::bare(name) == bare) || foreign::find(self.form, key).is_some()
    }

    /// Stores one of the driver's own options.
    pub fn put(&mut self, name: &'static str, value: &str) -> Result<()> {
        if value.is_empty() && name.starts_with("ssl") {
            return Err(invalid(format!("the connection's `{name}` has no value")).help("give it one, or remove it"));
        }
        self.may_be_secret |= name == "password";
        match self.options.insert(name, value.to_owned()) {
            Some(earlier) if earlier != value => Err(twice(name)),
            _ => Ok(()),
        }
    }

    /// Stores a setting for the sessions.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match self.settings.insert(name.to_ascii_lowercase(), value.to_owned()) {
            Some(earlier) if earlier != value => Err(twice(&text::excerpt(name, 40))),
            _ => Ok(()),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.options.remove(name).filter(|value| !value.is_empty())
    }

    /// Gives an option a value, unless it has one.
    pub fn default_to(&mut self, name: &'static str, value: &str) {
        if self.get(name).is_none() {
            self.options.insert(name, value.to_owned());
        }
    }

    /// Takes from `defaults` whatever is missing here.
    #[cfg(feature = "postgres")]
    pub fn fill_from(&mut self, mut defaults: Self) -> Result<()> {
        self.settle_tls()?;
        defaults.settle_tls()?;
        defaults.options.into_iter().for_each(|(name, value)| self.default_to(name, &value));
        defaults.settings.append(&mut self.settings);
        self.settings = defaults.settings;
        Ok(())
    }

    pub fn into_target(mut self) -> Result<Target> {
        self.settle_tls()?;
        let [host, port, user, password, database] = PARTS.map(|name| self.take(name));
        // Everything but the password is shown and logged.
        let shown = [&host, &user, &database].into_iter().flatten().chain(self.options.values());
        if shown.chain(self.settings.values()).any(|value| holds_password(value)) {
            return Err(invalid("the connection has a password inside another of its parts")
                .help("a URL's options follow `?` and are joined by `&`; `key=value` pairs are separated by spaces"));
        }
        let port = match port {
            None => self.form.default_port,
            Some(port) => port.parse().ok().filter(|port| *port != 0).ok_or_else(|| {
                invalid("the connection's port isn't a number from 1 to 65535")
                    .help(format!("{}; {ENCODE}", self.form.example()))
            })?,
        };
        let address = address(host.as_deref().unwrap_or(self.form.default_host), port, self.form)?;
        let options = self.options.into_iter().filter(|(_, value)| !value.is_empty());
        let mut options = options.map(|(name, value)| (name.to_owned(), value)).collect();
        tls::normalize(&mut options)?;
        let password = password.map(Secret::new);
        let mut target = Target { user, database, options, password, ..Target::new(self.form.driver, address) };
        for (name, value) in &self.settings {
            (self.form.set)(&mut target, name, value).map_err(|cause| Error { code: Code::InvalidUrl, ..cause })?;
        }
        Ok(target)
    }

    fn settle_tls(&mut self) -> Result<()> {
        let wishes = std::mem::take(&mut self.wishes);
        if wishes.is_prisma
            && self.get("sslkey").is_none()
            && let Some(root) = self.take("sslcert")
        {
            self.put("sslrootcert", &root)?;
        }
        let mode = wishes.mode(self.get("sslmode"))?;
        self.options.extend(mode.map(|mode| ("sslmode", mode.to_owned())));
        Ok(())
    }

    fn own_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        PARTS.iter().chain(&tls::OPTIONS).chain(self.form.options).copied()
    }

    fn unknown(&self, key: &str) -> Error {
        let help = match text::nearest(key, self.own_names(), 1).first() {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!(
                "the options are {}, and `set.NAME` for a setting",
                self.own_names().collect::<Vec<_>>().join(", ")
            ),
        };
        if self.may_be_secret || !bare(key).bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return invalid("the connection has an unknown option, or punctuation in its password")
                .help(format!("{ENCODE}, and outside a URL put it in single quotes; otherwise, {help}"));
        }
        invalid(format!("the connection has an unknown option `{}`", text::excerpt(key, 40))).help(help)
    }
}

/// A name without its case and punctuation.
pub(super) fn bare(key: &str) -> String {
    key.replace(['-', '_'], "").to_ascii_lowercase()
}

fn holds_password(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    value.contains("password=") || value.contains("pwd=")
}

fn twice(name: &str) -> Error {
    invalid(format!("the connection sets `{name}` twice")).help("remove one of them")
}

fn address(host: &str, port: u16, form: &UrlForm) -> Result<Address> {
    if host.starts_with('/') {
        return Ok(Address::Socket((form.socket)(host.into(), port)));
    }
    if let Ok(address) = host.trim_start_matches('[').trim_end_matches(']').parse::<Ipv6Addr>() {
        return Ok(Address::Tcp { host: address.to_string(), port });
    }
    if host.contains(',') {
        return Err(invalid(super::SEVERAL_HOSTS).help("keep the one that you want"));
    }
    if !host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c)) {
        return Err(invalid("the connection's host isn't a name, an address or a socket's absolute path").help(ENCODE));
    }
    Ok(Address::Tcp { host: host.to_ascii_lowercase(), port })
}
