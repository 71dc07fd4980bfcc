//! Every row, as CSV.

use std::process::Command;

use crate::database::{Database, ROWS};
use crate::home::Home;
use crate::interfaces::{Ask, Interfaces};
use crate::timing::{Samples, report};

pub async fn run(database: &Database) {
    let home = Home::new(&database.url, "");
    let mut all = Interfaces::start(&home);
    for rows in [ROWS / 10, ROWS] {
        let sql = format!("SELECT * FROM events WHERE id <= {rows}");
        all.time(&format!("{rows} rows"), &format!("\n{rows},"), || Ask::Export(sql.clone())).await;
        if database.engine == "postgres" {
            let (mut psql, mut samples) = (Command::new("psql"), Samples::default());
            psql.args(["-X", "--csv", &database.url, "-c", &sql]);
            while samples.wants_more(3) {
                assert!(samples.time(async { psql.output().unwrap() }).await.status.success());
            }
            report("the same with psql --csv", samples.median());
        }
    }
}
