//! A one-row read on the SQL Server at `LAZY_SQL_TEST_MSSQL_URL`, through the gate and through bare tiberius.

use lazysql::gate::{Gate, Request};
use tiberius::{AuthMethod, Client, Config, EncryptionLevel};
use tokio_util::compat::TokioAsyncWriteCompatExt;

use crate::timing::{Samples, report};

pub async fn run() {
    let url = std::env::var("LAZY_SQL_TEST_MSSQL_URL").expect("set LAZY_SQL_TEST_MSSQL_URL");
    let (registry, scratch) = (lazysql::drivers::registry(), tempfile::tempdir().unwrap());
    let target = registry.parse(&url).unwrap();
    let mut config = Config::new();
    config.authentication(AuthMethod::sql_server(target.user.as_ref().unwrap(), target.password.unwrap().expose()));
    config.encryption(EncryptionLevel::NotSupported);
    let socket = tokio::net::TcpStream::connect(target.address.to_string()).await.unwrap();
    socket.set_nodelay(true).unwrap();
    let mut client = Client::connect(config, socket.compat_write()).await.unwrap();
    let gate = Gate::builder(registry).data_dir(scratch.path()).url("db", &url).build().unwrap();

    let (mut bare, mut gated) = (Samples::default(), Samples::default());
    for n in 0..1_000 {
        let sql = format!("SELECT {n} AS n");
        assert!(bare.time(async { client.simple_query(&sql).await?.into_row().await }).await.unwrap().is_some());
        let response = gated.time(gate.submit(Request::new(sql))).await;
        assert_eq!(response.results[0].rows.len(), 1, "{}", response.text);
    }
    report("1 row", gated.beside(bare));
    gate.shutdown().await;
}
