//! Seeded properties of previews and undo.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::{FAMILY, TABLES, Writes};
use crate::harness::{Client, Db, has, ok};

fn statement<E: Writes>(random: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| random.u32(1..14));
    let text = ["'it''s'", "''", "NULL", "'é; --'", "'A '"][random.usize(..5)];
    match random.u32(..13) {
        0 => format!("UPDATE items SET stock = stock + {a}, name = {text} WHERE id % 3 = {}", b % 3),
        1 => format!("DELETE FROM items WHERE id = {a}"),
        2 => format!("INSERT INTO items VALUES ({a}, {text}, {b}), ({}, {text}, {c}) {}", a + 1, E::UPSERT),
        3 => format!("UPDATE items SET id = {} WHERE id = {a}", b + 5),
        4 | 5 => format!("INSERT INTO parts SELECT id + {}, id, NULL, {text} FROM items WHERE id < {b}", a * 20),
        6 => format!(
            "UPDATE parts SET parent = (SELECT m FROM (SELECT min(id) AS m FROM parts) low) WHERE item > {a} AND id > 7"
        ),
        7 => format!("DELETE FROM parts WHERE item BETWEEN {a} AND {b}"),
        8 => format!("INSERT INTO marks SELECT id, 't{a}', {b} FROM parts WHERE item <> {c}"),
        9 => format!("UPDATE marks SET n = {a} WHERE part IN (SELECT id FROM parts WHERE item < {b})"),
        10 => format!("DELETE FROM marks WHERE n < {a}"),
        11 => format!("INSERT INTO notes VALUES ({}, {b})", a + 3),
        _ => format!("UPDATE notes SET item = {a} WHERE id <= {b}"),
    }
}

/// How many rows of one table aren't in another.
fn missing(rows: &Json, from: &Json) -> u64 {
    rows.as_array().unwrap().iter().filter(|row| !from.as_array().unwrap().contains(row)).count() as u64
}

pub async fn random_writes_are_undone_in_reverse<E: Writes>(db: &Db<E>) {
    db.direct(FAMILY).await;
    let seeds = std::env::var("LAZY_SQL_TEST_SEEDS").map_or(2, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut random, mut applied) = (Rng::with_seed(seed), Vec::new());
        for _ in 0..20 {
            let script: Vec<_> = (0..random.usize(1..4)).map(|_| statement::<E>(&mut random)).collect();
            let (sql, before) = (script.join(";\n"), db.contents(&TABLES).await);
            let (review, impact) = db.shown(&sql, &[]).await;
            let write = db.approve(&review).await;
            let after = db.contents(&TABLES).await;
            assert_eq!(impact["undoable"], true, "{sql}: {impact}");
            if write["status"] != "ok" {
                assert_eq!((&write["code"], &after), (&json!("sql_error"), &before), "{sql}: {write}");
                continue;
            }
            for (index, statement) in impact["statements"].as_array().unwrap().iter().enumerate() {
                let ran = if script.len() > 1 { &write["results"][index] } else { &write };
                // MySQL doesn't count a row that the statement's own cascade reached first.
                let is_exact = statement["rows"].is_u64() && !script[index].starts_with("DELETE FROM parts");
                assert!(!is_exact || statement["rows"] == ran["rowsAffected"], "{sql}: {statement} but {write}");
                assert!(!statement.to_string().contains("blocks"), "{sql}: {statement}");
            }
            let changed: u64 = before.iter().zip(&after).map(|(a, b)| missing(a, b).max(missing(b, a))).sum();
            assert!(impact["rows"].as_u64().is_none_or(|rows| changed <= rows), "{sql}: {impact}");
            if write["undoable"] == true {
                applied.push((sql, write, before));
            } else {
                assert_eq!(after, before, "{sql}");
            }
        }
        assert!(applied.len() > 3, "seed {seed}");
        for (sql, write, before) in applied.into_iter().rev() {
            let mut undone = db.undo(&write).await;
            undone["sql"] = sql.clone().into();
            ok(undone);
            assert_eq!(db.contents(&TABLES).await, before, "{sql}");
        }
    }
}

pub async fn undo_never_loses_a_concurrent_writers_work<E: Writes>(db: &Db<E>) {
    let (is_done, other) = (AtomicBool::new(false), Client::new(&db.url));
    let theirs = async {
        let (mut random, mut added) = (Rng::with_seed(7), 0);
        while !is_done.load(Ordering::Relaxed) {
            ok(other.write(&format!("UPDATE items SET stock = stock + 1 WHERE id = {}", random.u32(1..=10))).await);
            added += 1;
        }
        added
    };
    let ours = async {
        let (mut kept, mut undone) = (0, 0);
        for round in 0..20 {
            let write =
                ok(db.write(&format!("UPDATE items SET stock = stock + 1000 WHERE id % 5 = {}", round % 5)).await);
            match db.undo(&write).await {
                answer if answer["status"] == "ok" => undone += 1,
                answer => {
                    has(&answer, json!({"code": "undo_conflict"}));
                    kept += 2000;
                }
            }
        }
        is_done.store(true, Ordering::Relaxed);
        (kept, undone)
    };
    let (added, (kept, undone)) = tokio::join!(theirs, ours);
    assert!(added > 0 && undone > 0, "{added} {undone}");
    assert_eq!(db.stock().await, added + kept);
}
