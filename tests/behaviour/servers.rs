//! The suite's checks for engines with a server, and the steps that our own tests share.

use lazysql::conformance::servers;
pub use lazysql::conformance::servers::*;

use crate::harness::{Client, Db, ServerEngine};
use crate::proxy::Proxy;

pub async fn proxied<E: ServerEngine>(db: &Db<E>) -> (Proxy, Client) {
    let (proxy, client) = servers::proxied(db.as_ref()).await;
    (proxy, Client(client))
}

#[cfg(unix)]
pub async fn cancel_a_running_read<E: ServerEngine>(db: &Db<E>, client: &Client) {
    servers::cancel_a_running_read(db.as_ref(), client).await;
}

/// Reaches a TLS server on this machine under another machine's name, as through a tunnel, and follows each error's advice.
#[cfg(unix)]
pub async fn another_machine_is_verified(login: &str, port: u16, ca: &str) {
    let registry = lazysql::drivers::registry();
    let connect = async |options: &str| {
        let mut target = registry.parse(&format!("{login}@db.invalid?{options}")).unwrap();
        target.entrance = Some(([127, 0, 0, 1], port).into());
        registry.driver(&target).unwrap().connect(&target, lazysql::driver::Access::Read).await
    };
    for (options, advice) in [(String::new(), "sslrootcert=FILE"), (format!("sslrootcert={ca}"), "sslmode=verify-ca")] {
        let error = connect(&options).await.err().unwrap();
        assert!(error.is_tls && error.to_string().contains(advice), "{options}: {error}");
    }
    let mut session = connect(&format!("sslrootcert={ca}&sslmode=verify-ca")).await.unwrap();
    assert_eq!(session.login().await.unwrap().encrypted, Some(true));
}
