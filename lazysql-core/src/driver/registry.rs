//! The drivers that one program offers.

use std::sync::Arc;

use super::{Driver, Target};
use crate::error::{Code, Error, Result};

/// A plain list of drivers.
#[derive(Clone, Default)]
pub struct Registry {
    drivers: Vec<Arc<dyn Driver>>,
}

impl Registry {
    /// Adds a driver. It wins over earlier ones with the same name or scheme.
    #[must_use]
    pub fn with(mut self, driver: impl Driver + 'static) -> Self {
        self.drivers.insert(0, Arc::new(driver));
        self
    }

    /// Every driver, in the order added.
    pub fn drivers(&self) -> impl Iterator<Item = &Arc<dyn Driver>> {
        self.drivers.iter().rev()
    }

    /// The driver of a target.
    pub fn driver(&self, target: &Target) -> Result<&Arc<dyn Driver>> {
        self.drivers.iter().find(|driver| driver.info().name == target.driver).ok_or_else(|| {
            Error::new(Code::InvalidUrl, format!("this build has no `{}` driver", target.driver))
                .help("use a build of lazysql with that driver's feature")
        })
    }

    /// Whether `text` is meant as a URL or a file, rather than as a connection's name.
    pub fn recognizes(&self, text: &str) -> bool {
        text.contains(':') || self.drivers.iter().any(|driver| driver.recognizes(text))
    }

    /// Hands a URL or a file's path to the driver that takes it.
    pub fn parse(&self, text: &str) -> Result<Target> {
        let text = text.trim();
        let scheme = scheme(text);
        let by_scheme =
            |driver: &&Arc<dyn Driver>| scheme.as_deref().is_some_and(|s| driver.info().schemes.contains(&s));
        let by_form = |driver: &&Arc<dyn Driver>| !text.contains("://") && driver.recognizes(text);
        if let Some(driver) = self.drivers.iter().find(by_scheme).or_else(|| self.drivers.iter().find(by_form)) {
            return driver.parse(text);
        }
        // The rest of the text may hold a password, so only a scheme that is followed by `//` is repeated.
        let cause = match scheme.filter(|scheme| text[scheme.len()..].starts_with("://")) {
            Some(scheme) => format!("no driver takes `{scheme}://` URLs"),
            None => "the connection is neither a URL nor a database file".to_owned(),
        };
        let known: Vec<_> =
            self.drivers().flat_map(|driver| driver.info().schemes).map(|s| format!("{s}://")).collect();
        Err(Error::new(Code::InvalidUrl, cause).help(format!("start it with one of {}", known.join(", "))))
    }
}

fn scheme(text: &str) -> Option<String> {
    let (scheme, _) = text.split_once(':')?;
    scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b)).then(|| scheme.to_ascii_lowercase())
}
