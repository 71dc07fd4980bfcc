//! Each step of a review, for a write of one row and of many.

use lazysql::gate::Gate;
use lazysql::review::Decision;

use crate::database::{Database, any_id};
use crate::home::{Home, propose};
use crate::interfaces::{Ask, Interfaces};

pub async fn run(database: &Database) {
    for (rows, calls) in [(1, 21), (1_000, 5), (10_000, 3)] {
        let home = Home::new(&database.url, "");
        let mut all = Interfaces::start(&home);
        let write = || {
            let first = any_id();
            format!("UPDATE events SET amount = amount + 1 WHERE id BETWEEN {first} AND {}", first + rows - 1)
        };
        let proposed = async |gate: &Gate| propose(gate, &write()).await;
        let applied = async |gate: &Gate| {
            let id = proposed(gate).await;
            let review = gate.open_review(&id, None).await.unwrap();
            review.impact().await;
            assert_eq!(gate.decide(&review, Decision::Approve).await.unwrap().undoable, Some(true));
            id
        };
        let what = |step| format!("{step}, {rows} row(s)");
        if rows == 1 {
            all.time_prepared("propose", "pending_review", calls, async |_| Ask::Propose(write())).await;
        }
        let count = format!(":{rows},");
        all.time_prepared(&what("preview"), &count, calls, async |gate| Ask::Preview(proposed(gate).await)).await;
        all.time_prepared(&what("preview and apply"), "undoable", calls, async |gate| Ask::Apply(proposed(gate).await))
            .await;
        all.time_prepared(&what("propose an undo"), "reviewId", calls, async |gate| Ask::Undo(applied(gate).await))
            .await;
    }
}
