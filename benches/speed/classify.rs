//! The classifier alone.

use lazysql::dialect::built_in;

use crate::database::WORKLOADS;
use crate::home::Home;
use crate::interfaces::cli;
use crate::timing::{Samples, report};

pub async fn run() {
    let list = (0..50_000).map(|n| n.to_string()).collect::<Vec<_>>().join(", ");
    let texts = [
        ("1-row read", (WORKLOADS[0].sql)(7), 2_000),
        ("CTE report", (WORKLOADS[2].sql)(7), 2_000),
        ("50,000-item IN list", format!("SELECT * FROM events WHERE id IN ({list})"), 20),
        (
            "5 MB INSERT",
            format!("INSERT INTO events VALUES {} (0, '')", "(12345, 'some text here'), ".repeat(185_000)),
            5,
        ),
    ];
    let home = Home::with_small_file("");
    for dialect in built_in() {
        for (what, sql, calls) in &texts {
            let mut samples = Samples::default();
            for _ in 0..*calls {
                assert!(samples.time(async { dialect.analyze(sql) }).await.error.is_none());
            }
            let mut whole = Samples::default();
            for _ in 0..3 {
                let arguments = ["classify", "--json", "--dialect", dialect.name()];
                assert!(whole.time(async { cli::run(&home, &arguments, sql) }).await.contains("effect"));
            }
            let figures = format!("library {:<11}cli {}", samples.median(), whole.median());
            report(&format!("{}, {what}", dialect.name()), figures);
        }
    }
}
