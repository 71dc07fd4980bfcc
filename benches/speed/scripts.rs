//! Long SQL: a list of ids, a dump of rows, and a migration of many statements.

use std::cell::Cell;

use crate::database::{Database, REMARK, ROWS};
use crate::home::{Home, propose};
use crate::interfaces::{Ask, Interfaces};

pub async fn run(database: &Database) {
    let next_id = Cell::new(ROWS);
    let row = || format!("({}, '{REMARK}')", next_id.replace(next_id.get() + 1) + 1);
    let insert = |rows| {
        let rows: Vec<_> = (0..rows).map(|_| row()).collect();
        format!("INSERT INTO loaded (id, remark) VALUES {};\n", rows.join(", "))
    };
    for scale in [1, 10] {
        let home = Home::new(&database.url, "");
        let mut all = Interfaces::start(&home);
        let ids: Vec<_> = (1..=5_000 * scale).map(|id| id.to_string()).collect();
        let list = format!("SELECT max(remark) FROM events WHERE id IN ({})", ids.join(", "));
        all.time(&format!("IN list of {}", ids.len()), REMARK, || Ask::read(&list)).await;

        for (statements, rows) in [(1, 11_000 * scale), (110 * scale, 100)] {
            let script = || (0..statements).map(|_| insert(rows)).collect::<String>();
            let size = format!("{:.1} MB in {statements} INSERT(s)", script().len() as f64 / 1e6);
            let proposed = async |gate: &_| propose(gate, &script()).await;
            all.time_prepared(&format!("propose {size}"), "pending_review", 3, async |_| Ask::Propose(script())).await;
            all.time_prepared(&format!("apply {size}"), "undoable", 1, async |gate| Ask::Apply(proposed(gate).await))
                .await;
        }
    }
}
