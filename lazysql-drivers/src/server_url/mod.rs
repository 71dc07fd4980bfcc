//! Reads a database server's URL into a [`Target`].
//!
//! The grammar is libpq's rather than a browser's: `#` and `+` are ordinary characters, and the host may be empty or
//! a socket's path. A stray delimiter can push part of a password into any later field, so errors repeat no value.

mod foreign;
mod given;

use std::path::PathBuf;

pub(crate) use foreign::{Foreign, Table};
pub(crate) use given::Given;
use lazysql_core::driver::Target;
use lazysql_core::{Code, Error, Result};

/// What differs between the engines' URLs.
pub(crate) struct UrlForm {
    /// The driver's name.
    pub driver: &'static str,
    /// The host when the URL has none. It may be a socket's path.
    pub default_host: &'static str,
    /// The port when the URL has none.
    pub default_port: u16,
    /// The driver's own options, beside the address, the login and those of TLS. None may hold a secret.
    pub options: &'static [&'static str],
    /// The options of this engine's other clients.
    pub foreign: &'static Table,
    /// Turns a path given as the host, with the port, into the path of the socket.
    pub socket: fn(PathBuf, u16) -> PathBuf,
    /// The driver's [`set`](lazysql_core::driver::Driver::set).
    pub set: fn(&mut Target, &str, &str) -> Result<()>,
}

impl UrlForm {
    fn example(&self) -> String {
        format!("write it as {}://user:password@host:{}/database", self.driver, self.default_port)
    }
}

const ENCODE: &str = "in a URL's user or password, write @ as %40, / as %2F, ? as %3F, & as %26 and % as %25";
const SEVERAL_HOSTS: &str = "the connection names several hosts, and lazysql takes one";

/// Reads `scheme://user:password@host:port/database?option=value`. Every part is optional.
///
/// With `plus_is_space` the options are read as a web form's, which is how Java and Python write them.
pub(crate) fn read(url: &str, form: &'static UrlForm, plus_is_space: bool) -> Result<Given> {
    let (_, rest) = url.split_once("://").ok_or_else(|| invalid("the URL has no `://`").help(form.example()))?;
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, database) = rest.split_once('/').unwrap_or((rest, ""));
    if database.contains('@') {
        return Err(stray_at());
    }
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (host, port) = host_and_port(server, form)?;

    let mut given = Given::new(form);
    given.may_be_secret = query.contains('@');
    // A URL copied from an XML file has `&amp;`.
    for pair in query.split('&').map(|pair| pair.trim_start_matches("amp;")).filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        given.may_be_secret |= !pair.contains('=');
        if value.contains('@') && !matches!(given::bare(key).as_str(), "user" | "username" | "password") {
            return Err(stray_at());
        }
        given.add(&decode(key)?, &decode(&value.replace('+', if plus_is_space { " " } else { "+" }))?)?;
    }
    for (name, value) in given::PARTS.into_iter().zip([host, port, user, password, database]) {
        given.default_to(name, &decode(value)?);
    }
    Ok(given)
}

/// Splits `host:port` or `[address]:port`. Either may be empty.
pub(crate) fn host_and_port<'a>(server: &'a str, form: &UrlForm) -> Result<(&'a str, &'a str)> {
    split_server(server).map_err(|cause| invalid(cause).help(form.example()))
}

fn split_server(server: &str) -> Result<(&str, &str), &'static str> {
    if server.contains(',') {
        return Err(SEVERAL_HOSTS);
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

pub(crate) fn decode(part: &str) -> Result<String> {
    match percent_encoding::percent_decode_str(part).decode_utf8() {
        Ok(part) if !part.contains('\0') => Ok(part.into_owned()),
        _ => Err(invalid("a %-escape in the URL gives a NUL, or text that isn't UTF-8").help(ENCODE)),
    }
}

fn stray_at() -> Error {
    invalid("the URL has an @ after its host, as when a password holds / or ?").help(ENCODE)
}

pub(crate) fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidUrl, cause)
}

#[cfg(test)]
mod tests {
    use lazysql_core::driver::Secret;

    use super::*;

    const FORM: UrlForm = UrlForm {
        driver: "db",
        default_host: "localhost",
        default_port: 7,
        options: &["application_name"],
        foreign: &[],
        socket: |path, _| path,
        set: |_, _, _| Ok(()),
    };

    fn parse(url: &str, form: &'static UrlForm) -> Result<Target> {
        read(url, form, false)?.into_target()
    }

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
        assert_eq!(error.to_string(), "the connection has an unknown option `sslmdoe` (did you mean `sslmode`?)");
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
            "db://h/d;user=u;password=canary",
            "db://h/d?user=u;Pwd=canary",
        ] {
            let error = parse(url, &FORM).expect_err(url);
            assert_eq!(error.code, Code::InvalidUrl);
            assert!(!format!("{error:?}").contains("canary"), "{url}: {error}");
        }
    }
}
