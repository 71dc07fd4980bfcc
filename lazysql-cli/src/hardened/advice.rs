//! The ways around hardened mode that can be seen from the user's account.

use std::path::Path;
use std::process::{Command, Stdio};

use lazysql_connections::Connections;
use lazysql_connections::doctor::ConnectionReport;
use lazysql_core::config::Connection;
use lazysql_core::driver::{Address, Target};
use nix::unistd::Uid;

use super::deputy::writable;

/// Where clients keep passwords, under the home folder.
const PASSWORD_FILES: &[&str] = &[".pgpass", ".pg_service.conf", ".my.cnf", ".mylogin.cnf"];
const PASSWORD_VARIABLES: &[&str] = &["PGPASSWORD", "PGPASSFILE", "MYSQL_PWD", "SQLCMDPASSWORD", "DB_PASSWORD"];

/// What lets a tested login write, if anything does.
pub(super) fn write_privilege(report: &ConnectionReport) -> Option<String> {
    let login = report.login.as_ref()?;
    let superuser = report.superuser.then(|| "it is a superuser".to_owned());
    let unchecked = login.least_privilege_sql.is_none().then(|| "its privileges couldn't be checked".to_owned());
    superuser.or(login.write_privilege.clone()).or(login.file_privilege.clone()).or(unchecked)
}

/// What `doctor` says of the hardened connections. `None` if there are none.
pub(crate) async fn warnings(connections: &Connections) -> Option<Vec<String>> {
    let config = connections.own().ok()?;
    let hardened: Vec<_> = config.entries().filter(|entry| entry.hardened).collect();
    if hardened.is_empty() {
        return None;
    }
    let (program, mut found) = (super::own_path().ok()?, Vec::new());
    found.extend(sudo_warning(&program));
    found.extend(
        writable(&program).map(|open| {
            format!("You can change {}, so an agent can replace the program that sudo runs.", open.display())
        }),
    );
    let shares_server = |target: &Target| hardened.iter().any(|it| it.shares_database(target));
    for entry in config.entries().filter(|entry| entry.hardened || shares_server(&entry.target)) {
        found.extend(reach(connections, entry).await);
    }
    for (name, value) in std::env::vars_os().filter_map(|(a, b)| Some((a.into_string().ok()?, b.into_string().ok()?))) {
        let target = connections.registry().parse(&value).ok().filter(|target| target.password.is_some());
        let is_other = |target: &Target| hardened.iter().all(|it| it.target.user != target.user);
        if PASSWORD_VARIABLES.contains(&&*name) || target.is_some_and(|it| shares_server(&it) && is_other(&it)) {
            found.push(format!(
                "The variable {name} holds a database login, which an agent inherits. Unset it if it can write."
            ));
        }
    }
    let files = std::env::home_dir().into_iter().flat_map(|home| PASSWORD_FILES.iter().map(move |it| home.join(it)));
    found.extend(files.filter(|file| file.metadata().is_ok_and(|it| it.len() > 0)).map(|file| {
        format!("An agent can read {}. Remove any login from it that can write to a hardened database.", file.display())
    }));
    Some(found)
}

/// Whether the login of an entry in the user's own config can write.
async fn reach(connections: &Connections, entry: &Connection) -> Option<String> {
    let name = &entry.name;
    if let Address::File(path) = &entry.target.address {
        return writable(path)
            .map(|open| format!("You can change {}, so an agent can write to `{name}`.", open.display()));
    }
    let report = match connections.saved(name) {
        Ok(connection) => connections.test(&connection).await,
        Err(_) => connections.test(entry).await,
    };
    match &report.error {
        Some(error) => Some(format!("Whether the login of `{name}` can write is unknown: {}.", error.message)),
        None => write_privilege(&report).map(|privilege| {
            format!(
                "The login of `{name}` is within an agent's reach, and can write to a hardened database: {privilege}."
            )
        }),
    }
}

fn sudo_warning(program: &Path) -> Option<String> {
    // `-n` never asks, and `-k` with a command ignores a cached password without forgetting it.
    let runs = |options: &[&str]| {
        let mut sudo = Command::new("sudo");
        sudo.args(options).arg(program).args(["apply", "--help"]);
        sudo.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|it| it.success())
    };
    if Uid::current().is_root() {
        Some("This account is root, so hardened mode withholds nothing from an agent in it.".into())
    } else if runs(&["-n", "-k"]) {
        Some("sudo runs lazysql without a password, so an agent can approve its own writes. Remove NOPASSWD.".into())
    } else {
        runs(&["-n"]).then(|| {
            "sudo has your password cached, so an agent may be able to use it. Run `sudo -k`, and set \
             `Defaults timestamp_timeout=0` with visudo."
                .into()
        })
    }
}
