//! The fields in which a person describes a connection, and the URL that they stand for.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;
use std::path::PathBuf;

use percent_encoding::utf8_percent_encode;
use serde::Serialize;

use super::target::PART;
use super::{Address, Driver, Target};
use crate::error::{Code, Error, Result};

/// What was typed, by each field's name.
pub type Values = BTreeMap<String, String>;

/// A driver's connection form. With no fields, a person gives a URL.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct Form {
    fields: Vec<Field>,
    is_file: bool,
}

#[derive(Debug, Clone, Serialize)]
struct Field {
    name: &'static str,
    label: &'static str,
    /// What an empty field means, or an example.
    hint: String,
    /// The only values, if there are few.
    choices: &'static [&'static str],
}

impl Form {
    /// Host, port, database and user. It stands for `NAME://user@host:port/database`.
    pub fn server(usual_port: u16) -> Self {
        Self::default()
            .option("host", "Host", "localhost", &[])
            .option("port", "Port", &usual_port.to_string(), &[])
            .option("database", "Database", "", &[])
            .option("user", "User", "", &[])
    }

    /// The path of a database file.
    pub fn file(example: &str) -> Self {
        Self { is_file: true, ..Self::default() }.option("file", "File", example, &[])
    }

    /// Adds a field for the URL's option `name`, with the `choices` that it has, if they are few.
    pub fn option(
        mut self,
        name: &'static str,
        label: &'static str,
        hint: &str,
        choices: &'static [&'static str],
    ) -> Self {
        self.fields.push(Field { name, label, hint: hint.to_owned(), choices });
        self
    }

    /// The URL that `values` stand for. Each value stays in its own part, whatever its punctuation.
    pub fn url(&self, driver: &dyn Driver, values: &Values) -> Result<String> {
        let given = self.fields.iter().filter_map(|field| Some((field.name, values.get(field.name)?.trim())));
        let mut given: BTreeMap<_, _> = given.filter(|(_, value)| !value.is_empty()).collect();
        let name = driver.info().name;
        if self.is_file {
            let path = absolute(given.remove("file").unwrap_or_default())?;
            let options = given.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            return Ok(driver.url(&Target { options, ..Target::new(name, Address::File(path)) }));
        }
        let part = |text: &str| utf8_percent_encode(text, PART).to_string();
        let host = given.remove("host").unwrap_or("localhost").trim_matches(['[', ']']);
        let host = match host.parse::<Ipv6Addr>() {
            Ok(_) => format!("[{host}]"),
            Err(_) if host.contains([':', '@']) => {
                return Err(Error::new(Code::InvalidUrl, "the host holds more than a name")
                    .help("give the port and the user in their own fields, or give the whole as a URL"));
            }
            Err(_) => part(host),
        };
        let mut take = |name, before, after| {
            given.remove(name).map(|value| format!("{before}{}{after}", part(value))).unwrap_or_default()
        };
        let (user, port, database) = (take("user", "", "@"), take("port", ":", ""), take("database", "/", ""));
        let options: Vec<_> = given.into_iter().map(|(name, value)| format!("{name}={}", part(value))).collect();
        let mark = if options.is_empty() { "" } else { "?" };
        Ok(format!("{name}://{user}{host}{port}{database}{mark}{}", options.join("&")))
    }

    /// The values that stand for exactly `target`, if this form can say all of it.
    pub fn values(&self, driver: &dyn Driver, target: &Target) -> Option<Values> {
        let mut values = target.options.clone();
        let place = match &target.address {
            Address::Tcp { host, port } => vec![("host", host.clone()), ("port", port.to_string())],
            Address::File(path) => vec![("file", path.to_str()?.to_owned())],
            Address::Socket(_) => return None,
        };
        let login = [("user", &target.user), ("database", &target.database)];
        let login = login.into_iter().filter_map(|(name, value)| Some((name, value.clone()?)));
        values.extend(place.into_iter().chain(login).map(|(name, value)| (name.to_owned(), value)));
        let is_offered = |field: &Field| {
            field.choices.is_empty() || values.get(field.name).is_none_or(|value| field.choices.contains(&&**value))
        };
        let is_same = driver.parse(&self.url(driver, &values).ok()?).ok()? == target.without_secret();
        (is_same && !self.fields.is_empty() && self.fields.iter().all(is_offered)).then_some(values)
    }
}

/// A page has no working folder that a person could know, so a path starts at the root or at `~`.
pub fn absolute(path: &str) -> Result<PathBuf> {
    let in_home = path.strip_prefix("~/").or(path.strip_prefix("~\\")).zip(std::env::home_dir());
    let path = in_home.map_or_else(|| PathBuf::from(path), |(rest, home)| home.join(rest));
    if path.is_absolute() {
        return Ok(path);
    }
    Err(Error::new(Code::InvalidArgument, "the path is missing, or isn't a full one")
        .help("give it from the root, or start it with ~/"))
}
