//! Reads, from one row to ten times the usual cap.

use crate::database::{Database, REMARK, WORKLOADS, any_id};
use crate::home::Home;
use crate::interfaces::{Ask, Interfaces};

pub async fn run(database: &Database) {
    let home = Home::new(&database.url, "max_response_chars = 500000");
    let mut all = Interfaces::start(&home);
    for workload in WORKLOADS {
        all.time(workload.name, REMARK, || Ask::read((workload.sql)(any_id()))).await;
    }
    all.time("no LIMIT on 1M rows", REMARK, || Ask::read("SELECT * FROM events")).await;
    let page = || Ask::Read("SELECT * FROM events WHERE id > 500000 ORDER BY id LIMIT 2000".into(), Some(2_000));
    all.time("2,000 rows", "502000", page).await;
    all.time("head", REMARK, || Ask::Head("events")).await;
    all.time("explain", "events", || Ask::Explain((WORKLOADS[2].sql)(any_id()))).await;
}
