//! A write of 10,000 rows, with and without keeping them for an undo.

use lazysql::review::Decision;

use crate::database::Database;
use crate::home::{Home, propose};
use crate::timing::{Samples, report};

const ROWS: &str = "UPDATE events SET amount = amount + 1 WHERE id <= 10000";

pub async fn run(database: &mut Database) {
    let home = Home::new(&database.url, "");
    let gate = home.gate();
    let [mut bare, mut plain, mut captured] = [(); 3].map(|()| Samples::default());
    for _ in 0..7 {
        bare.time(database.bare.rows(ROWS)).await;
        // A predicate that can't be previewed leaves the write unguarded, and keeps no rows.
        let random = if database.engine == "mysql" { "rand()" } else { "random()" };
        let unguarded = format!("{ROWS} AND (1 = 1 OR {random} = 0)");
        for (sql, samples, undoable) in [(&*unguarded, &mut plain, false), (ROWS, &mut captured, true)] {
            let review = gate.open_review(&propose(&gate, sql).await, None).await.unwrap();
            review.impact().await;
            let response = samples.time(gate.decide(&review, Decision::Approve)).await.unwrap();
            assert_eq!((response.rows_affected, response.undoable), (Some(10_000), Some(undoable)));
        }
    }
    let (bare, plain, captured) = (bare.median_ms(), plain.median_ms(), captured.median_ms());
    let figure =
        format!("{captured:.1} ms, {:.1} times {plain:.1} uncaptured (bare driver {bare:.1})", captured / plain);
    report("write of 10,000 rows", figure);
    gate.shutdown().await;
}
