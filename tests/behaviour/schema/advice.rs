//! Errors that name the fix, and those that keep it to the log.

use lazysql::config::Connection;
use lazysql::gate::{Gate, OnWrite, Request};
use lazysql::review::Decision;
use serde_json::json;

use super::{Shop, contains, named, shop};
use crate::harness::{Db, has};

pub async fn an_unknown_column_has_its_position_and_nearest_names<E: Shop>(db: &Db<E>) {
    shop(db).await;
    let typo = db.read("SELECT 'emial' AS é, -- emial\n  emial FROM customer").await;
    has(&typo, json!({"code": "unknown_column", "help": "did you mean email?", "line": 2, "column": 3}));
    let other = db.read("SELECT 1; SELECT l.amount, c.amount FROM customer c JOIN line l ON l.shop = c.id").await;
    has(&other, json!({"help": "did you mean l.amount?", "statement": 2, "line": 1, "column": 28}));
    has(&db.read("SELECT zzz FROM items").await, json!({"help": "items has id, name, stock"}));
}

pub async fn an_unknown_table_has_its_position_and_nearest_names<E: Shop>(db: &Db<E>) {
    let typo = db.read("SELECT itmes.id\nFROM itmes").await;
    has(&typo, json!({"code": "unknown_table", "help": "did you mean items?", "line": 2, "column": 6}));
}

pub async fn a_failed_write_gets_the_same_advice<E: Shop>(db: &Db<E>) {
    for (sql, help, column) in [
        ("UPDATE items SET stokc = 1", "did you mean stock?", 18),
        ("INSERT INTO items (id, nmae, stock) VALUES (11, 'a', 0)", "did you mean name?", 24),
        ("UPDATE items SET stock = 1; DELETE FROM itmes", "did you mean items?", 41),
    ] {
        has(&db.write(sql).await, json!({"status": "error", "help": help, "line": 1, "column": column}));
    }
    assert_eq!(db.stock().await, 0);
}

pub async fn terse_errors_leave_the_details_in_the_log<E: Shop>(db: &Db<E>) {
    let (data, registry) = (tempfile::tempdir().unwrap(), lazysql::drivers::registry());
    let mut connection = Connection::new("db", &db.url, &registry).unwrap();
    connection.terse_errors = true;
    let gate = Gate::builder(registry).data_dir(data.path().join("data")).connection(connection).build().unwrap();

    let mut answers = vec![
        gate.submit(Request::new("SELECT stokc FROM items")).await,
        gate.explain(Request::new("SELECT * FROM itmes")).await,
        gate.objects(named("itmes")).await,
    ];
    for sql in ["INSERT INTO items VALUES (7, 'twin', 0)", "UPDATE items SET stokc = 1"] {
        let id = gate.submit(Request::new(sql).on_write(OnWrite::Propose)).await.review_id.unwrap();
        answers.push(gate.decide(&gate.open_review(&id, None).await.unwrap(), Decision::Approve).await.unwrap());
        answers.push(gate.resume(&id, None, Default::default()).await);
    }
    contains(&answers[0].text, &["unknown_column", "\"line\":1,\"column\":8"]);
    for answer in answers {
        contains(&answer.text, &["\"status\":\"error\"", "terse errors"]);
        let leaks = ["stock", "items", "sqlstate", "hint", "PRIMARY"];
        assert!(!leaks.iter().any(|leak| answer.text.contains(leak)), "{}", answer.text);
    }
    let logs = std::fs::read_dir(data.path().join("data/logs")).unwrap();
    let log: String = logs.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(
        (log.matches("did you mean stock?").count(), log.matches("did you mean items?").count()),
        (2, 2),
        "{log}"
    );
}
