//! The classifier alone.

use lazysql::dialect::built_in;

use crate::database::WORKLOADS;
use crate::{Samples, report};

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
    for dialect in built_in() {
        for (what, sql, calls) in &texts {
            let mut samples = Samples::default();
            for _ in 0..*calls {
                assert!(samples.time(async { dialect.analyze(sql) }).await.error.is_none());
            }
            report(&format!("classify {}", dialect.name()), what, format_args!("{:.4} ms", samples.median_ms()));
        }
    }
}
