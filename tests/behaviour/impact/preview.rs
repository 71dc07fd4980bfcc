//! What a reviewer is shown.

use lazysql::config::{Connection, Limits};
use lazysql::gate::Gate;
use lazysql::review::{Decision, Verb};
use serde_json::json;

use super::{FAMILY, Writes, cascades};
use crate::harness::{Client, Db, has, ok, says};

pub async fn an_update_is_previewed_with_before_and_after<E: Writes>(db: &Db<E>) {
    let [first, second] = E::PLACEHOLDERS;
    let sql = format!("UPDATE items SET stock = stock + {first}, name = CURRENT_TIMESTAMP WHERE id = {second}");
    let (review, impact) = db.shown(&sql, &[5, 2]).await;
    has(&impact, json!({"rows": 1, "atomic": true, "guarded": true, "undoable": true}));
    let cells = json!([
        {"column": "stock", "before": {"value": 0}, "after": {"value": 5}},
        {"column": "name", "before": {"value": "item 2"}, "after": {"expression": "CURRENT_TIMESTAMP"}},
    ]);
    let shown = json!({"tableSize": {"exactly": 10}, "guard": "keys", "samples": [{"key": "id = 2", "cells": cells}]});
    has(&impact["statements"][0], shown);
    ok(db.approve(&review).await);
    let claim = db.gate.record(&review.proposal().id).await.unwrap().claim.unwrap();
    assert!(matches!(claim.verb, Verb::Approve { impact: stored, .. } if json!(stored) == impact));

    let insert = db.impact("INSERT INTO items VALUES (11, 'new', 1 + 1), (12, NULL, 0)").await;
    has(&insert["statements"][0]["samples"][0]["cells"][2], json!({"column": "stock", "after": {"value": 2}}));
    has(&db.impact("DELETE FROM items WHERE id > 99").await, json!({"rows": 0, "guarded": true}));
}

pub async fn cascades_and_blockers_are_counted_level_by_level<E: Writes>(db: &Db<E>) {
    db.direct(FAMILY).await;
    let impact = db.impact("DELETE FROM items WHERE id = 1").await;
    let expected =
        ["1 notes set_null 2", "1 parts deleted 2", "2 marks deleted 2", "2 parts deleted 1", "3 marks deleted 1"];
    assert_eq!(cascades(&impact["statements"][0]), expected);
    let tables: Vec<_> = impact["tables"].as_array().unwrap().iter().map(|table| table["name"].clone()).collect();
    assert_eq!((&impact["rows"], json!(tables)), (&json!(9), json!(["items", "marks", "notes", "parts"])));
    assert_eq!(cascades(&db.impact("DELETE FROM items WHERE id = 9").await["statements"][0]), ["1 holds blocks 2"]);
    let rekeyed = db.impact("UPDATE items SET id = 20 WHERE id = 1").await;
    assert_eq!(cascades(&rekeyed["statements"][0]), ["1 notes updated 2", "1 parts updated 2"]);
    assert!(cascades(&db.impact("UPDATE items SET id = 9 WHERE id = 9").await["statements"][0]).is_empty());
    let cleared = db.impact("DELETE FROM holds WHERE item = 9; DELETE FROM items WHERE id = 9").await;
    assert_eq!((&cleared["rows"], cascades(&cleared["statements"][1]).len()), (&json!(3), 0));
}

pub async fn what_a_preview_cannot_know_is_unknown<E: Writes>(db: &Db<E>) {
    db.direct("CREATE VIEW unstocked AS SELECT * FROM items WHERE stock = 0").await;
    db.direct("CREATE TABLE other (id integer PRIMARY KEY); CREATE TABLE heap (n integer)").await;
    for (sql, why) in [
        (&*format!("DELETE FROM items WHERE {} > 0.5", E::RANDOM), "whose value changes"),
        ("UPDATE items SET stock = 1 WHERE id = 1; DELETE FROM items WHERE stock = 1", "earlier statement"),
        ("INSERT INTO items VALUES (11, 'a', 5); DELETE FROM items WHERE stock = 5", "earlier statement"),
        ("INSERT INTO other VALUES (1); DELETE FROM items WHERE id IN (SELECT id FROM other)", "earlier statement"),
        ("UPDATE items SET stock = 1 WHERE id = 1; INSERT INTO other SELECT id FROM unstocked", "earlier statement"),
        ("ALTER TABLE items ADD extra integer; DELETE FROM items WHERE id = 1", "earlier statement"),
        ("DELETE FROM unstocked", "is a view"),
        ("DELETE FROM absent", "no table absent"),
    ] {
        let impact = db.impact(sql).await;
        has(&impact, json!({"rows": null, "guarded": false}));
        let last = impact["statements"].as_array().unwrap().last().unwrap();
        has(last, json!({"rows": null, "guard": "unguarded", "samples": [], "takesCeiling": true}));
        says(&last["unknown"], why);
    }
    db.direct("INSERT INTO heap VALUES (1), (1), (2)").await;
    let (review, keyless) = db.shown("DELETE FROM heap WHERE n = 1", &[]).await;
    has(&keyless, json!({"rows": 2, "guarded": true, "undoable": false}));
    let write = db.approve(&review).await;
    has(&write, json!({"status": "ok", "undoable": false}));
    says(&db.undo(&write).await, "no primary key");
}

pub async fn ddl_shows_its_rows_dependents_and_lock<E: Writes>(db: &Db<E>) {
    db.direct(FAMILY).await;
    db.direct("CREATE VIEW stocked AS SELECT id FROM items").await;
    let dropped = db.impact("DROP TABLE items").await;
    has(&dropped, json!({"rows": null, "undoable": false}));
    let stake = &dropped["statements"][0]["stakes"][0];
    has(stake, json!({"size": {"exactly": 10}, "losesRows": true}));
    ["view stocked", "a foreign key of parts"].iter().for_each(|dependent| says(stake, dependent));
    let altered = &db.impact("ALTER TABLE parts DROP COLUMN label").await["statements"][0];
    says(&altered["notes"], "label holds 4 value(s)");
    says(&altered["lock"], "wait");
}

pub async fn a_preview_takes_no_lock_and_changes_nothing<E: Writes>(db: &Db<E>) {
    db.direct(&format!("CREATE TABLE tickets (id {}, n integer)", E::NUMBERED_KEY)).await;
    let (_review, impact) = db.shown("UPDATE items SET stock = 1; INSERT INTO tickets (n) VALUES (1)", &[]).await;
    has(&impact, json!({"rows": 11}));
    db.direct("UPDATE items SET name = 'free'; INSERT INTO tickets (n) VALUES (2)").await;
    assert_eq!((db.stock().await, db.direct("SELECT id FROM tickets").await), (0, vec!["1".to_owned()]));
}

pub async fn a_preview_ends_within_its_budget<E: Writes>(db: &Db<E>) {
    let limits = Limits { preview_timeout_ms: Some(1_500), ..Limits::default() };
    let client = Client::with(&db.url, limits, lazysql::drivers::registry());
    let tables: Vec<_> = (0..10).map(|n| format!("items t{n}")).collect();
    let sum: Vec<_> = (0..10).map(|n| format!("t{n}.id")).collect();
    let slow = format!("SELECT max({}) FROM {}", sum.join(" + "), tables.join(", "));
    let impact = client.impact(&format!("DELETE FROM items WHERE id = ({slow})")).await;
    has(&impact["statements"][0], json!({"rows": null, "unknown": "the preview took more than 1500 ms"}));
    client.gate.shutdown().await;
}

pub async fn an_edit_gets_its_own_preview<E: Writes>(db: &Db<E>) {
    let (review, _) = db.shown("UPDATE items SET stock = 1 WHERE id = 1", &[]).await;
    let edit = review.edit("UPDATE items SET stock = 1 WHERE id > 6").await.unwrap();
    assert_eq!((review.impact().await.rows, edit.impact().await.rows), (Some(1), Some(4)));
    assert_eq!(db.gate.decide(&review, Decision::ApproveEdit(edit.into())).await.unwrap().rows_affected, Some(4));
}

pub async fn a_preview_is_logged_without_rows_where_those_are_private<E: Writes>(db: &Db<E>) {
    db.direct(
        "CREATE TABLE people (name varchar(20) PRIMARY KEY, n integer); INSERT INTO people VALUES ('canary7', 1)",
    )
    .await;
    for log_results in [true, false] {
        let (data, registry) = (tempfile::tempdir().unwrap(), lazysql::drivers::registry());
        let mut connection = Connection::new("db", &db.url, &registry).unwrap();
        connection.log_results = log_results;
        let gate = Gate::builder(registry).data_dir(data.path()).connection(connection).build().unwrap();
        let client = Client(lazysql::conformance::Client { gate, data: data.into() });
        let (review, _) = client.shown("UPDATE people SET n = n + 1", &[]).await;
        let write = ok(client.approve(&review).await);
        ok(client.approve(&client.open_undo(&write).await).await);
        let days = std::fs::read_dir(client.data.path().join("logs")).unwrap();
        let log: String = days.map(|day| std::fs::read_to_string(day.unwrap().path()).unwrap()).collect();
        assert!(log.lines().any(|line| line.contains(r#""event":"preview""#) && line.contains("SELECT")), "{log}");
        assert_eq!(log.contains("canary7"), log_results, "{log}");
    }
}
