//! The drivers that one program offers.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Address, Driver, Secret, Target};
use crate::error::{Code, Error, Result};

/// A plain list of drivers.
#[derive(Clone, Default)]
pub struct Registry {
    drivers: Vec<Arc<dyn Driver>>,
    fixed: OnceLock<Arc<(Secret, Target)>>,
}

impl Registry {
    /// Adds a driver. It wins over earlier ones with the same name or scheme.
    #[must_use]
    pub fn with(mut self, driver: impl Driver + 'static) -> Self {
        self.drivers.insert(0, Arc::new(driver));
        Self { fixed: OnceLock::new(), ..self }
    }

    /// Every driver, in the order added.
    pub fn drivers(&self) -> impl Iterator<Item = &Arc<dyn Driver>> {
        self.drivers.iter().rev()
    }

    /// The driver of a target.
    pub fn driver(&self, target: &Target) -> Result<&Arc<dyn Driver>> {
        self.named(&target.driver)
    }

    /// The driver whose [`DriverInfo::name`](super::DriverInfo::name) this is.
    pub fn named(&self, name: &str) -> Result<&Arc<dyn Driver>> {
        self.drivers.iter().find(|driver| driver.info().name == name).ok_or_else(|| {
            Error::new(Code::InvalidUrl, format!("this build has no `{name}` driver"))
                .help("use a build of lazysql with that driver's feature")
        })
    }

    /// Whether `text` is meant as a URL or a file, rather than as a connection's name.
    pub fn recognizes(&self, text: &str) -> bool {
        text.contains(':') || self.drivers.iter().any(|driver| driver.recognizes(unwrap(text)))
    }

    /// Hands a URL, a connection string or a file's path to the driver that takes it.
    pub fn parse(&self, text: &str) -> Result<Target> {
        self.parse_in(text, Path::new(""))
    }

    /// Like [`Registry::parse`], for the one URL that a process was given. As with a config's entries, a server's is
    /// read once, and a file's each time, since a link may have moved.
    pub(crate) fn parse_fixed(&self, url: &Secret) -> Result<Target> {
        if let Some((_, target)) = self.fixed.get().map(Arc::as_ref).filter(|(known, _)| known == url) {
            return Ok(target.clone());
        }
        let target = self.parse(url.expose())?;
        if !matches!(target.address, Address::File(_)) {
            self.fixed.get_or_init(|| Arc::new((url.clone(), target.clone())));
        }
        Ok(target)
    }

    /// Like [`Registry::parse`], for a text whose relative paths start at `folder`.
    pub fn parse_in(&self, text: &str, folder: &Path) -> Result<Target> {
        // A login packet ends each field with one.
        if text.contains('\0') {
            return Err(Error::new(Code::InvalidUrl, "the connection holds a NUL character").help("remove it"));
        }
        let text = unwrap(text);
        let scheme = split_scheme(text);
        let url_scheme = scheme.as_ref().filter(|(_, rest)| rest.starts_with("//")).map(|(scheme, _)| scheme);
        let by_scheme = |driver: &&Arc<dyn Driver>| {
            scheme.as_ref().is_some_and(|(scheme, _)| driver.info().schemes.contains(&scheme.as_str()))
        };
        // Without `//`, what looks like a scheme may be a user's name.
        let by_form = |driver: &&Arc<dyn Driver>| url_scheme.is_none() && driver.recognizes(text);
        if let Some(driver) = self.drivers.iter().find(by_form).or_else(|| self.drivers.iter().find(by_scheme)) {
            return driver.parse_in(text, folder).map(|target| anchor(target, folder));
        }
        // The rest of the text may hold a password, so only a scheme that is followed by `//` is repeated.
        let cause = match url_scheme {
            Some(scheme) => format!("no driver takes `{scheme}://` URLs"),
            None => "the connection is neither a URL nor a database file".to_owned(),
        };
        let known: Vec<_> =
            self.drivers().flat_map(|driver| driver.info().schemes).map(|s| format!("{s}://")).collect();
        Err(Error::new(Code::InvalidUrl, cause).help(format!("start it with one of {}", known.join(", "))))
    }

    /// A URL without the password, which [`Registry::parse`] reads back as the same target.
    pub fn url(&self, target: &Target) -> Result<String> {
        Ok(self.driver(target)?.url(target))
    }
}

/// Makes the paths of certificates, keys and password files absolute: a review may be applied from another folder.
fn anchor(mut target: Target, folder: &Path) -> Target {
    let is_file = |name: &str, value: &str| {
        matches!(name, "sslrootcert" | "sslcert" | "sslkey" | "passfile") && value != "system"
    };
    let has_drive = |path: &str| matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    for (_, path) in target.options.iter_mut().filter(|(name, value)| is_file(name, value) && !has_drive(value)) {
        let joined = folder.join(&path);
        *path = std::path::absolute(&joined).unwrap_or(joined).display().to_string();
    }
    target
}

/// A URL's scheme in lower case, without JDBC's `jdbc:` or SQLAlchemy's `+library`, and what follows its colon.
pub fn split_scheme(text: &str) -> Option<(String, &str)> {
    let (scheme, rest) = match text.split_once(':')? {
        (jdbc, rest) if jdbc.eq_ignore_ascii_case("jdbc") => rest.split_once(':')?,
        parts => parts,
    };
    let is_scheme = scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-._".contains(&b));
    is_scheme.then(|| (scheme.split('+').next().unwrap_or(scheme).to_ascii_lowercase(), rest))
}

/// Drops what is copied along with a connection: quotes, and the `DATABASE_URL=` of an env file.
fn unwrap(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_variable = |name: &str| {
        let name = name.trim_start_matches("export ").trim();
        name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
            && ["URL", "URI", "DSN"].iter().any(|end| name.ends_with(end))
    };
    let text = text.split_once('=').filter(|(name, _)| is_variable(name)).map_or(text, |(_, value)| value.trim());
    let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
    quotes.iter().find_map(|(open, close)| text.strip_prefix(*open)?.strip_suffix(*close)).map_or(text, str::trim)
}
