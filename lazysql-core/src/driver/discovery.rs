//! Where a driver looks for this machine's servers, and what it finds.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Address, Target};

/// Where to look. Only this machine is ever asked.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Probes {
    /// The only places to try, by name. Without them: every usual port, and the system's own records.
    only: Option<BTreeMap<String, String>>,
}

impl Probes {
    /// How long one server gets to answer.
    pub const PATIENCE: Duration = Duration::from_secs(5);

    /// Reads `on`, `off`, or the only places to try, as in `mssql=1444,browser=1434,login=sa`.
    pub fn parse(text: &str) -> Option<Self> {
        let place = |pair: &str| {
            let (name, value) = pair.trim().split_once('=')?;
            (name == "login" || value.parse::<u16>().is_ok()).then(|| (name.to_owned(), value.to_owned()))
        };
        let only = match &*text.to_ascii_lowercase() {
            "on" | "1" => None,
            "off" | "0" => Some(BTreeMap::new()),
            _ => Some(text.split(',').map(place).collect::<Option<_>>()?),
        };
        Some(Self { only })
    }

    /// Whether the system's own records and tools may be asked, such as the Windows registry.
    pub fn asks_system(&self) -> bool {
        self.only.is_none()
    }

    /// Whether nothing is tried at all.
    pub fn is_off(&self) -> bool {
        self.only.as_ref().is_some_and(BTreeMap::is_empty)
    }

    /// The loopback port to try for `name`, which is a driver's name or one of its own.
    pub fn port(&self, name: &str, usual: u16) -> Option<u16> {
        self.only.as_ref().map_or(Some(usual), |only| only.get(name)?.parse().ok())
    }

    /// The address of a port of this machine.
    pub fn address(port: u16) -> Address {
        Address::Tcp { host: "127.0.0.1".to_owned(), port }
    }

    /// A login to try, without a password, in place of the current user's own.
    pub fn login(&self) -> Option<&str> {
        self.only.as_ref()?.get("login").map(String::as_str)
    }
}

/// One server on this machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    /// Its name in `local/<instance>/<database>`.
    pub name: String,
    /// Where it is, and how it was logged in to.
    pub target: Target,
    /// Whether it can be used.
    pub status: Reach,
    /// The databases that the login can enter.
    pub databases: Vec<String>,
}

/// How far a probe came.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// It logged in, and listed the databases.
    Ok,
    /// The server answers, and wants a login.
    NeedsAuth,
    /// The machine says that it exists, but it doesn't answer.
    Unreachable,
}

impl Instance {
    /// What the name of everything discovered starts with.
    pub const PREFIX: &str = "local/";

    /// Its name as users see it.
    pub fn full_name(&self) -> String {
        format!("{}{}", Self::PREFIX, self.name)
    }
}
