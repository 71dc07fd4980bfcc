//! The password of a connection that has none: its service's, or one from `.pgpass`. Both are read at each login.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use lazysql_core::driver::{Address, Secret, Target};
use lazysql_core::text;

use super::service::{self, read_text, user_file};
use super::url::SOCKET_NAME;

/// Where libpq's builds keep their sockets. The file calls these `localhost`.
const USUAL_SOCKETS: [&str; 3] = ["/var/run/postgresql", "/run/postgresql", "/tmp"];

/// The password and where it was found, or else what to do if the server wants one.
pub(super) fn look_up(target: &Target) -> Result<(Secret, String), String> {
    if let Some(name) = target.options.get("service")
        && let Some(password) = of_service(name, target)
    {
        return Ok((password, format!("the service `{name}`")));
    }
    let named = target.options.get("passfile").map(PathBuf::from);
    let path = named.or_else(|| user_file("PGPASSFILE", ".pgpass", "pgpass.conf"));
    let Some((path, Ok(content))) = path.as_ref().map(|path| (path.to_string_lossy(), read_text(path))) else {
        let file = path.map_or_else(|| ".pgpass".to_owned(), |path| path.display().to_string());
        return Err(format!("give the connection a password, or put it in a readable {file}"));
    };
    if is_shared(Path::new(&*path)) {
        return Err(format!(
            "{path} was ignored, since other users can open it; run: chmod 600 {}",
            text::shell_word(&path)
        ));
    }
    let wanted = Wanted::of(target);
    match content.lines().find_map(|line| wanted.password_in(line)) {
        Some(password) => Ok((Secret::new(password), path.into_owned())),
        None => Err(format!(
            "give the connection a password; no line of {path} matches {}:{}:{}:{}",
            wanted.host, wanted.port, wanted.database, wanted.user
        )),
    }
}

/// A service's password goes only to the service's own server.
fn of_service(name: &str, target: &Target) -> Option<Secret> {
    let mut given = service::find(name).ok()?;
    super::foreign::settle_host(&mut given).ok()?;
    given.into_target().ok().filter(|own| own.address == target.address)?.password
}

#[cfg(unix)]
fn is_shared(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0)
}

#[cfg(not(unix))]
fn is_shared(_: &Path) -> bool {
    false
}

/// What a line must match.
struct Wanted {
    host: String,
    port: String,
    database: String,
    user: String,
}

impl Wanted {
    fn of(target: &Target) -> Self {
        let user = target.user.clone().or_else(|| whoami::username().ok()).unwrap_or_default();
        let (host, port) = match &target.address {
            Address::Tcp { host, port } => (host.clone(), port.to_string()),
            Address::Socket(path) | Address::File(path) => {
                let path = path.to_string_lossy();
                let (folder, port) = path.rsplit_once(SOCKET_NAME).unwrap_or_default();
                (folder.trim_end_matches('/').to_owned(), port.to_owned())
            }
        };
        Self { host, port, database: target.database.clone().unwrap_or_else(|| user.clone()), user }
    }

    fn is_host(&self, host: &str) -> bool {
        let address = |host: &str| host.parse::<IpAddr>().ok();
        host.trim_end_matches('/').eq_ignore_ascii_case(&self.host)
            || address(host).is_some_and(|listed| address(&self.host) == Some(listed))
            || host == "localhost" && USUAL_SOCKETS.contains(&self.host.as_str())
    }

    fn password_in(&self, line: &str) -> Option<String> {
        let mut rest = Some(line.trim_start()).filter(|line| !line.starts_with('#'))?;
        let tests: [&dyn Fn(&str) -> bool; 4] =
            [&|host| self.is_host(host), &|port| port == self.port, &|name| name == self.database, &|name| {
                name == self.user
            }];
        for matches in tests {
            let (field, after) = field(rest);
            rest = after.filter(|_| rest.starts_with("*:") || matches(&field))?;
        }
        Some(field(rest).0)
    }
}

/// The first field without its escapes, and what follows its colon.
fn field(text: &str) -> (String, Option<&str>) {
    let (mut field, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            ':' => return (field, Some(chars.as_str())),
            '\\' => field.push(chars.next().unwrap_or('\\')),
            c => field.push(c),
        }
    }
    (field, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_matches_as_it_does_in_libpq() {
        for (url, line, password) in [
            ("postgres://u@h/d", "H:5432:d:u:pw ", Some("pw ")),
            ("postgres://u@h/d", r"*:*:*:*:a\:b\\c:note", Some(r"a:b\c")),
            ("postgres://u@h", "h:*:u:u:pw", Some("pw")),
            ("postgres://u@[::1]/d", r"0\:\:1:5432:d:u:pw", Some("pw")),
            ("postgres://u@/d?host=/tmp&port=7", "localhost:7:d:u:pw", Some("pw")),
            ("postgres://u@/d?host=/srv/pg", "/srv/pg:5432:d:u:pw", Some("pw")),
            ("postgres://u@/d?host=/srv/pg", "localhost:5432:d:u:pw", None),
            ("postgres://u@h/d", r"\*:*:*:*:pw", None),
            ("postgres://u@h/d", "h*:*:*:*:pw", None),
            ("postgres://u@h/d", "h:5433:d:u:pw", None),
            ("postgres://u@h/d", "h:5432:d:U:pw", None),
            ("postgres://u@h/d", "h:5432:d:u", None),
            ("postgres://u@h/d", "#h:*:*:*:pw", None),
        ] {
            let wanted = Wanted::of(&super::super::url::parse(url).unwrap());
            assert_eq!(wanted.password_in(line).as_deref(), password, "{url} {line}");
        }
    }
}
