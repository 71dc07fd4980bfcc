//! Finds this machine's instances, and tries each as the current Windows user.

use futures_util::future::join_all;
use lazysql_core::driver::{Access, Address, Instance, Probes, Reach, Target};
use tokio::time::timeout;

use super::url::DEFAULT_PORT;
use super::{browser, connect};

const DEFAULT_INSTANCE: &str = "default";
const DATABASES: &str = "SELECT name FROM sys.databases WHERE database_id > 4 AND HAS_DBACCESS(name) = 1 ORDER BY name";

pub(super) async fn instances(probes: &Probes) -> Vec<Instance> {
    let browsed = async { browser::list(probes.port("browser", browser::PORT)?).await.ok() };
    let (mut listed, browsed) = tokio::join!(installed(probes), browsed);
    let browsed = browsed.into_iter().flatten();
    listed.extend(browsed.filter_map(|instance| Some((instance.name, Probes::address(instance.port?)))));

    let mut candidates: Vec<(String, Address, bool)> = Vec::new();
    let usual = probes.port(super::INFO.name, DEFAULT_PORT).map(|port| (String::new(), Probes::address(port)));
    for (name, address) in listed.into_iter().chain(usual) {
        let (is_listed, is_default) = (!name.is_empty(), name.is_empty() || name.eq_ignore_ascii_case("MSSQLSERVER"));
        let name = if is_default { DEFAULT_INSTANCE.to_owned() } else { name };
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-$#. ".contains(c));
        if is_plain && !candidates.iter().any(|known| known.0.eq_ignore_ascii_case(&name) || known.1 == address) {
            candidates.push((name, address, is_listed));
        }
    }
    let tries = candidates.into_iter().map(async |(name, address, is_listed)| {
        let instance = try_instance(probes, name, address).await;
        // Nothing says that the usual port is SQL Server's, unless it answers as one.
        (is_listed || instance.status != Reach::Unreachable).then_some(instance)
    });
    join_all(tries).await.into_iter().flatten().collect()
}

async fn try_instance(probes: &Probes, name: String, address: Address) -> Instance {
    let mut target = Target { user: probes.login().map(str::to_owned), ..Target::new(super::INFO.name, address) };
    if target.user.is_none() {
        target.options.insert("authentication".to_owned(), "windows".to_owned());
    }
    let (mut status, mut databases) = (Reach::Unreachable, Vec::new());
    let probe = async {
        connect::greet(&target).await.ok()?;
        status = Reach::NeedsAuth;
        let rows = connect::connect(&target, Access::Read).await.ok()?.0.tables(DATABASES, &[]).await.ok()?;
        databases = rows.concat().concat().iter().filter_map(|name| Some(name.as_str()?.to_owned())).collect();
        status = Reach::Ok;
        Some(())
    };
    let _ = timeout(Probes::PATIENCE, probe).await;
    Instance { name, target, status, databases }
}

#[cfg(not(windows))]
async fn installed(_: &Probes) -> Vec<(String, Address)> {
    Vec::new()
}

/// The instances in the registry, which take local connections on a pipe even with TCP off, and those of LocalDB.
#[cfg(windows)]
async fn installed(probes: &Probes) -> Vec<(String, Address)> {
    use super::pipes;

    if !probes.asks_system() {
        return Vec::new();
    }
    let local =
        timeout(Probes::PATIENCE, pipes::local_db(&["info"])).await.ok().and_then(Result::ok).unwrap_or_default();
    let key = windows_registry::LOCAL_MACHINE.open(r"SOFTWARE\Microsoft\Microsoft SQL Server\Instance Names\SQL");
    let registered = key.iter().flat_map(|key| key.values().into_iter().flatten()).map(|(name, _)| name);
    let local = local.lines().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
    let at = |start: &str, name: String| (name.clone(), Address::Socket(format!("{start}{name}").into()));
    registered.map(|name| at(r"\\.\pipe\SQLLocal\", name)).chain(local.map(|name| at(pipes::LOCAL_DB, name))).collect()
}
