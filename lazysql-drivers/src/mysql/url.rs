//! `mysql://` and `mariadb://` URLs.

use lazysql_core::driver::Target;
use lazysql_core::{Code, Error, Result};

use super::{dsn, foreign, settings};
use crate::server_url::{self, UrlForm, invalid};
use crate::tls::{self, Mode, Tls};

/// Lets the server ask for the password unhashed, as cloud tokens and PAM need. A target holds it only when it is on.
pub(super) const CLEARTEXT: &str = "allow_cleartext_passwords";

pub(super) const FORM: UrlForm = UrlForm {
    driver: super::INFO.name,
    default_host: "localhost",
    default_port: 3306,
    options: &[CLEARTEXT],
    foreign: foreign::OPTIONS,
    socket: |path, _| path,
    set: settings::set,
};

pub(super) fn parse(text: &str) -> Result<Target> {
    let mut given = if dsn::recognizes(text) { dsn::read(text)? } else { server_url::read(text, &FORM, false)? };
    match given.take(CLEARTEXT).map(|value| tls::flag(&value.to_ascii_lowercase())) {
        None | Some(Some(false)) => {}
        Some(Some(true)) => given.default_to(CLEARTEXT, "true"),
        Some(None) => return Err(invalid(format!("`{CLEARTEXT}` isn't understood")).help("give it true or false")),
    }
    let target = given.into_target()?;
    if target.options.contains_key(CLEARTEXT) && !target.address.is_local() && Tls::of(&target)?.mode < Mode::Require {
        return Err(Error::new(Code::InvalidUrl, format!("`{CLEARTEXT}` could send the password unencrypted"))
            .help("remove `sslmode`, or set it to verify-full"));
    }
    Ok(target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_schemes_give_the_same_target() {
        let target = parse("mariadb://u:a%40b%23c@h/d?charset=utf8mb4&ssl-mode=REQUIRED").unwrap();
        assert_eq!(target, parse("mysql://u:a@b#c@h:3306/d?sslmode=require").unwrap());
        assert_eq!(parse("mysql://h/d?charset=gbk").unwrap_err().code, Code::InvalidUrl);
    }
}
