//! Other clients' TLS switches, as one of libpq's modes.

use lazysql_core::{Code, Error, Result};

use super::{Mode, mode_named, name_of};

/// What the switches read so far ask for. Each reader gives `None` for an unknown value or a contradiction.
#[derive(Default)]
pub(crate) struct Wishes {
    mode: Option<Mode>,
    encrypt: Option<bool>,
    verify: Option<bool>,
    /// In Prisma's URLs, `sslcert` is the server's CA.
    pub is_prisma: bool,
}

pub(crate) fn flag(value: &str) -> Option<bool> {
    match value {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn wish<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> Option<()> {
    (*slot.get_or_insert(value) == value).then_some(())
}

impl Wishes {
    /// `ssl` and its like: a flag, a mode, or Node's options as JSON.
    pub fn switch(&mut self, value: &str) -> Option<()> {
        match value.replace([' ', '"'], "").as_str() {
            "" => self.encrypt(true),
            "skip-verify" | "{rejectunauthorized:false}" => self.encrypt(true).and(self.verify(false)),
            "{rejectunauthorized:true}" => self.encrypt(true).and(self.verify(true)),
            value if let Some(flag) = flag(value) => self.encrypt(flag),
            value => wish(&mut self.mode, mode_named(value).ok()?),
        }
    }

    /// Prisma's `sslaccept`.
    pub fn prisma(&mut self, value: &str) -> Option<()> {
        self.is_prisma = true;
        match value {
            "strict" => self.verify(true),
            "accept_invalid_certs" => self.verify(false),
            _ => None,
        }
    }

    pub fn encrypt(&mut self, is_wanted: bool) -> Option<()> {
        wish(&mut self.encrypt, is_wanted)
    }

    pub fn verify(&mut self, is_wanted: bool) -> Option<()> {
        wish(&mut self.verify, is_wanted)
    }

    /// The mode that grants these wishes and the connection's own `sslmode`.
    pub fn mode(mut self, named: Option<&str>) -> Result<Option<&'static str>> {
        let contradiction = || {
            Error::new(Code::InvalidUrl, "the connection's TLS options contradict each other")
                .help("keep only `sslmode`, with the mode that you want")
        };
        if let Some(named) = named {
            wish(&mut self.mode, mode_named(named)?).ok_or_else(contradiction)?;
        }
        let mode = match (self.mode, self.encrypt, self.verify) {
            (None, None, None) => return Ok(None),
            (None | Some(Mode::Disable), Some(false), None | Some(false)) => Mode::Disable,
            (_, Some(false), _) => return Err(contradiction()),
            (None, _, Some(false)) => Mode::Require,
            (None, ..) | (Some(Mode::Require), _, Some(true)) | (Some(Mode::Prefer), None, Some(true)) => {
                Mode::VerifyFull
            }
            (Some(mode), Some(true), _) if mode < Mode::Require => return Err(contradiction()),
            (Some(mode), _, Some(verify)) if verify != (mode >= Mode::VerifyCa) => return Err(contradiction()),
            (Some(mode), ..) => mode,
        };
        Ok(Some(name_of(mode)))
    }
}
