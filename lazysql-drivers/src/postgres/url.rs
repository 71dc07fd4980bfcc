//! PostgreSQL's URLs, and the login that their options ask for.

use std::path::PathBuf;
use std::time::Duration;

use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::Target;
use lazysql_core::{Code, Error, Result};
use tokio_postgres::Config;
use tokio_postgres::config::ChannelBinding;

use crate::server_url::{self, UrlForm};

const FORM: UrlForm = UrlForm {
    driver: super::INFO.name,
    default_host: if cfg!(target_os = "linux") { "/var/run/postgresql" } else { "localhost" },
    default_port: 5432,
    options: &["application_name", "channel_binding", "connect_timeout", "options", "schema"],
    socket,
};

/// libpq names a socket by its folder and port.
fn socket(path: PathBuf, port: u16) -> PathBuf {
    let is_socket = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".s.PGSQL."));
    if is_socket { path } else { path.join(format!(".s.PGSQL.{port}")) }
}

pub(super) fn parse(text: &str) -> Result<Target> {
    let target = server_url::parse(text, &FORM)?;
    login(&target)?;
    Ok(target)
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
    // The server splits its options at any white space that has no backslash.
    let search_path = option("schema").map(|schema| {
        let escape = |c: char| (c == '\\' || c.is_whitespace()).then_some('\\').into_iter().chain([c]);
        format!("-c search_path={}", dialect::Postgres.quote(schema).chars().flat_map(escape).collect::<String>())
    });
    let options: Vec<_> = option("options").into_iter().chain(search_path.as_deref()).collect();
    if !options.is_empty() {
        config.options(options.join(" "));
    }
    Ok(config)
}

fn invalid(option: &str, expected: &str) -> Error {
    Error::new(Code::InvalidUrl, format!("the URL's `{option}` isn't understood")).help(format!("give it {expected}"))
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
