//! `Gate::submit` and the bare driver, taking turns so that noise slows both alike.

use lazysql::gate::{Gate, Request};

use crate::database::{Database, WORKLOADS, any_id};
use crate::timing::{Samples, report};

pub async fn run(database: &mut Database) {
    let scratch = tempfile::tempdir().unwrap();
    let gate =
        Gate::builder(lazysql::drivers::registry()).data_dir(scratch.path()).url("db", &database.url).build().unwrap();
    for workload in WORKLOADS {
        let (mut bare, mut gated) = (Samples::default(), Samples::default());
        for _ in 0..workload.calls {
            assert_eq!(bare.time(database.bare.rows(&(workload.sql)(any_id()))).await, workload.rows);
            let response = gated.time(gate.submit(Request::new((workload.sql)(any_id())))).await;
            assert_eq!(response.results[0].rows.len(), workload.rows, "{}", response.text);
        }
        report(workload.name, gated.beside(bare));
    }
    gate.shutdown().await;
}
