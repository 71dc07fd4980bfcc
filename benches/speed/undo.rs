//! A keyed write's preview, and a write of 10,000 rows with and without keeping them for an undo.

use std::path::Path;

use lazysql::config::Connection;
use lazysql::gate::{Gate, OnWrite, Request};
use lazysql::review::{Decision, Review};

use crate::database::{Database, any_id};
use crate::{Samples, report};

const ROWS: &str = "UPDATE events SET amount = amount + 1 WHERE id <= 10000";

async fn open(gate: &Gate, sql: &str) -> Review {
    let proposed = gate.submit(Request::new(sql).on_write(OnWrite::Propose)).await;
    gate.open_review(&proposed.review_id.expect(&proposed.text), None).await.unwrap()
}

pub async fn run(database: &mut Database, scratch: &Path) {
    let registry = lazysql::drivers::registry();
    let connection = Connection::new("db", &database.url, &registry).unwrap();
    let gate = Gate::builder(registry).data_dir(scratch).connection(connection).build().unwrap();
    let group = format!("undo {}", database.engine);

    let mut keyed = Samples::default();
    for _ in 0..21 {
        let review = open(&gate, &format!("UPDATE events SET kind = 'refund' WHERE id = {}", any_id())).await;
        assert_eq!(keyed.time(review.impact()).await.rows, Some(1));
    }
    report(&group, "keyed preview", format!("{:.1} ms", keyed.median_ms()));

    let [mut preview, mut bare, mut plain, mut captured] = [(); 4].map(|()| Samples::default());
    for _ in 0..5 {
        bare.time(database.bare.rows(ROWS)).await;
        // A predicate that can't be previewed leaves the write unguarded, and keeps no rows.
        let random = if database.engine == "mysql" { "rand()" } else { "random()" };
        let unguarded = format!("{ROWS} AND (1 = 1 OR {random} = 0)");
        for (sql, samples, undoable) in [(&*unguarded, &mut plain, false), (ROWS, &mut captured, true)] {
            let review = open(&gate, sql).await;
            if undoable {
                preview.time(review.impact()).await;
            }
            review.impact().await;
            let response = samples.time(gate.decide(&review, Decision::Approve)).await.unwrap();
            assert_eq!((response.rows_affected, response.undoable), (Some(10_000), Some(undoable)));
        }
    }
    report(&group, "preview of 10,000 rows", format!("{:.1} ms", preview.median_ms()));
    let (bare, plain, captured) = (bare.median_ms(), plain.median_ms(), captured.median_ms());
    let figure =
        format!("{captured:.1} ms, {:.1} times {plain:.1} uncaptured (bare driver {bare:.1})", captured / plain);
    report(&group, "write of 10,000 rows", figure);
    gate.shutdown().await;
}
