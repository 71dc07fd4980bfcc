//! PostgreSQL's URLs and connection strings, and the login that their options ask for.

use std::path::PathBuf;
use std::time::Duration;

use lazysql_core::driver::{Target, split_scheme};
use lazysql_core::{Code, Error, Result};
use tokio_postgres::Config;
use tokio_postgres::config::ChannelBinding;

use super::{foreign, keywords, service, settings};
use crate::server_url::{self, UrlForm};
use crate::tls;

pub(super) const FORM: UrlForm = UrlForm {
    driver: super::INFO.name,
    default_host: if cfg!(target_os = "linux") { "/var/run/postgresql" } else { "localhost" },
    default_port: 5432,
    options: &["application_name", "channel_binding", "connect_timeout", "passfile", "service", "target_session_attrs"],
    foreign: foreign::OPTIONS,
    socket,
    set: settings::set,
};

/// How libpq's name for a socket starts. The port follows.
pub(super) const SOCKET_NAME: &str = ".s.PGSQL.";

fn socket(path: PathBuf, port: u16) -> PathBuf {
    let is_socket = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SOCKET_NAME));
    if is_socket { path } else { path.join(format!("{SOCKET_NAME}{port}")) }
}

/// The one argument of `psql '…'`, which hosted services offer for copying.
pub(super) fn psql_argument(text: &str) -> Option<&str> {
    let argument = text.strip_prefix("psql ")?.trim_start();
    ['\'', '"'].into_iter().find_map(|quote| argument.strip_prefix(quote)?.strip_suffix(quote))
}

pub(super) fn parse(text: &str) -> Result<Target> {
    let text = psql_argument(text).unwrap_or(text);
    let is_jdbc = text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("jdbc:"));
    let mut given = match split_scheme(text) {
        _ if keywords::recognizes(text) => keywords::read(text)?,
        Some((_, database)) if is_jdbc && !database.starts_with("//") => {
            server_url::read(&format!("jdbc:///{}", database.trim_start_matches('/')), &FORM, true)?
        }
        _ => {
            let is_sqlalchemy = text.split(':').next().is_some_and(|scheme| scheme.contains('+'));
            server_url::read(text, &FORM, is_jdbc || is_sqlalchemy)?
        }
    };
    if is_jdbc {
        given.default_to("host", "localhost");
    }
    if let Some(name) = given.get("service") {
        let mut defaults = service::find(name)?;
        // It stays in its file, and is read at each login.
        defaults.take("password");
        given.fill_from(defaults)?;
    }
    foreign::settle_host(&mut given)?;
    let mut target = given.into_target()?;
    if let Some(path) = target.options.get_mut("passfile") {
        *path = tls::from_home(path);
    }
    login(&target)?;
    wanted_kind(&target)?;
    Ok(target)
}

/// What `target_session_attrs` asks for: a condition that the server must meet.
pub(super) fn wanted_kind(target: &Target) -> Result<Option<&'static str>> {
    Ok(Some(match target.options.get("target_session_attrs").map(String::as_str) {
        None | Some("any" | "prefer-standby") => return Ok(None),
        Some("read-write") => "NOT pg_catalog.current_setting('transaction_read_only')::bool",
        Some("read-only") => "pg_catalog.current_setting('transaction_read_only')::bool",
        Some("primary") => "NOT pg_catalog.pg_is_in_recovery()",
        Some("standby") => "pg_catalog.pg_is_in_recovery()",
        Some(_) => return Err(invalid("target_session_attrs", "any, read-write, read-only, primary or standby")),
    }))
}

/// Everything about the login but where to connect.
pub(super) fn login(target: &Target) -> Result<Config> {
    let option = |name| target.options.get(name).map(String::as_str);
    let mut config = Config::new();
    config.application_name(option("application_name").unwrap_or("lazysql"));
    if let Some(user) = &target.user {
        config.user(user);
    }
    if let Some(password) = &target.password {
        config.password(password.expose());
    }
    if let Some(database) = &target.database {
        config.dbname(database);
    }
    config.channel_binding(match option("channel_binding") {
        None | Some("prefer") => ChannelBinding::Prefer,
        Some("require") => ChannelBinding::Require,
        Some("disable") => ChannelBinding::Disable,
        Some(_) => return Err(invalid("channel_binding", "disable, prefer or require")),
    });
    match option("connect_timeout").map(str::parse) {
        None | Some(Ok(0)) => {}
        Some(Ok(seconds)) => _ = config.connect_timeout(Duration::from_secs(seconds)),
        Some(Err(_)) => return Err(invalid("connect_timeout", "a whole number of seconds")),
    }
    if let Some(routing) = option("options") {
        config.options(routing);
    }
    Ok(config)
}

fn invalid(option: &str, expected: &str) -> Error {
    Error::new(Code::InvalidUrl, format!("the connection's `{option}` isn't understood"))
        .help(format!("give it {expected}"))
}

#[cfg(test)]
mod tests {
    use lazysql_core::driver::Address;

    use super::*;

    #[test]
    fn a_socket_is_named_by_its_folder_and_port_or_in_full() {
        for url in
            ["postgres://%2Frun%2Fpg:7/d", "postgres:///d?host=/run/pg&port=7", "postgres://?host=/run/pg/.s.PGSQL.7"]
        {
            assert_eq!(parse(url).unwrap().address, Address::Socket("/run/pg/.s.PGSQL.7".into()), "{url}");
        }
    }

    #[test]
    fn a_bad_option_value_is_refused_before_connecting() {
        for url in ["postgres://h?channel_binding=yes", "postgres://h?connect_timeout=soon", "postgres://h?sslmode=on"]
        {
            assert_eq!(parse(url).unwrap_err().code, Code::InvalidUrl, "{url}");
        }
    }
}
