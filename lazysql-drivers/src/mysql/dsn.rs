//! Go's `user:password@tcp(host:port)/database?option=value`.

use lazysql_core::Result;
use lazysql_core::driver::split_scheme;

use super::foreign;
use super::url::FORM;
use crate::server_url::{self, Given, decode, invalid};

/// The login, the network, its address and the rest. The password may hold anything, so the search is from the end.
fn split(text: &str) -> Option<(&str, &str, &str, &str)> {
    text.rmatch_indices('/').find_map(|(slash, _)| {
        let (before, rest) = (&text[..slash], &text[slash + 1..]);
        let (before, address) = match before.strip_suffix(')') {
            Some(open) => open.rsplit_once('(')?,
            None => (before, ""),
        };
        let (login, network) = match before.rsplit_once('@') {
            None if address.is_empty() => return None,
            parts => parts.unwrap_or(("", before)),
        };
        let is_network =
            matches!(network, "tcp" | "tcp4" | "tcp6" | "unix") || network.is_empty() && address.is_empty();
        is_network.then_some((login, network, address, rest))
    })
}

pub(super) fn recognizes(text: &str) -> bool {
    let is_url = split_scheme(text).is_some_and(|(_, rest)| rest.starts_with("//"));
    // A file's path or a libpq string can hold `@/` too.
    let user = text.split([':', '@', '(']).next().unwrap_or_default();
    // In a URL, an `@` after the address means that all before it may be the password.
    split(text).is_some_and(|(_, _, address, rest)| !is_url || !address.is_empty() && !rest.contains('@'))
        && !user.contains(['/', '\\', '='])
}

pub(super) fn read(text: &str) -> Result<Given> {
    // Migration tools put a scheme in front, and then escape the login as a URL's.
    let in_url = split_scheme(text).and_then(|(_, rest)| rest.strip_prefix("//"));
    let (login, network, address, rest) = split(in_url.unwrap_or(text))
        .ok_or_else(|| invalid("the DSN isn't understood").help("write user:password@tcp(host:3306)/database"))?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (database, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (host, port) = match (network, address) {
        ("unix", "") => ("/tmp/mysql.sock", ""),
        ("unix", path) if !path.starts_with('/') => {
            return Err(invalid("the DSN's socket isn't an absolute path").help("start it with /"));
        }
        ("unix", path) => (path, ""),
        (_, "") => ("127.0.0.1", ""),
        _ => server_url::host_and_port(address, &FORM)?,
    };

    let mut given = Given::new(&FORM);
    for (key, value) in
        query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")))
    {
        let value = decode(&value.replace('+', " "))?;
        // Go sends every option that it doesn't know to the server, as a variable.
        if !given.knows(key) && (key.contains('_') && !key.contains('.') || key == "autocommit") {
            foreign::variable(&mut given, key, &value)?;
        } else {
            given.add(key, &value)?;
        }
    }
    for (name, value) in [("user", user), ("password", password)] {
        given.default_to(name, &if in_url.is_some() { decode(value)? } else { value.to_owned() });
    }
    for (name, value) in [("host", host), ("port", port), ("dbname", &decode(database)?)] {
        given.default_to(name, value);
    }
    Ok(given)
}
