//! What only PostgreSQL has.

use lazysql::catalog::Identity;
use lazysql::schema::Counts;
use serde_json::json;

use super::{Shop, ask, contains, named, shop};
use crate::harness::{Db, has};
use crate::postgres::Postgres;

impl Shop for Postgres {
    const SHOP: &str = include_str!("postgres.sql");
    const ORDER: &str = "\"Order\"";
    const ANALYZE_BIG: &str = "ANALYZE big";
    const FORBIDDEN_CALL: &str = "pg_read_file('PG_VERSION')";
}

super::schema_suite!(Postgres);

#[tokio::test]
async fn partitions_fold_and_every_kind_of_object_is_listed() {
    let db = Db::<Postgres>::new().await;
    shop(&db).await;
    db.direct("INSERT INTO visit VALUES ('2024-05-05'), ('2030-01-01'); ANALYZE visit").await;
    let map = db.objects(ask(|_| {})).await;
    contains(&map, &["\nvisit ~2 in 2 partitions: day", "\naudit.events: ", ">customer(email)", "\nsequence ticket"]);
    contains(&map, &["\nmaterialized view totals", "\nfunction twice(n integer) RETURNS", "\ntype mood enum('ok',"]);
    assert!(!["visit_2024", "pg_class", "_id_seq"].iter().any(|hidden| map.contains(hidden)), "{map}");

    let customer = db.object("customer").await;
    assert_eq!(customer.column("mood").unwrap().labels, ["ok", "it's bad"]);
    assert_eq!(customer.columns[0].identity, Some(Identity::Always));
    let referrers: Vec<_> = customer.referenced_by.iter().map(|key| key.table.name.as_str()).collect();
    assert_eq!(referrers, ["events", "Order", "visit"]);
    let partition = db.object("visit_2024").await;
    assert_eq!((&*partition.parents[0].name, partition.foreign_keys.len()), ("visit", 1));
    assert_eq!(db.object("buyers").await.comment.unwrap(), "Who bought");
}

#[tokio::test]
async fn definitions_create_the_same_objects_again() {
    let (db, copy) = (Db::<Postgres>::new().await, Db::<Postgres>::new().await);
    shop(&db).await;
    copy.direct("CREATE SEQUENCE \"Order_id_seq\"").await;
    let names = "mood point3 positive ticket touch twice customer Order line buyers totals visit visit_2024";
    for name in names.split(' ') {
        let mut request = named(name);
        request.include_definition = true;
        let original = db.data(request.clone()).await.remove(0);
        copy.direct(original.definition.as_ref().unwrap()).await;
        let again = copy.data(request).await.remove(0);
        assert_eq!((again.definition, again.indexes), (original.definition, original.indexes));
    }
}

#[tokio::test]
async fn a_folded_name_and_another_schema_are_suggested() {
    let db = Db::<Postgres>::new().await;
    shop(&db).await;
    let folded = db.read("SELECT CustomerId FROM \"Order\"").await;
    contains(folded["help"].as_str().unwrap(), &["did you mean \"CustomerId\"?", "quotes"]);
    assert!(folded["hint"].is_string() && folded["sqlstate"] == "42703");
    contains(db.read("SELECT * FROM public.Order").await["help"].as_str().unwrap(), &["did you mean \"Order\"?"]);
    has(&db.read("SELECT * FROM events").await, json!({"help": "did you mean audit.events?"}));
    has(&db.read("SELECT items.id FROM items i").await, json!({"help": "this statement calls its tables i"}));
}

#[tokio::test]
async fn a_view_that_hides_a_forbidden_call_is_not_run_to_count_it() {
    let db = Db::<Postgres>::new().await;
    db.direct("CREATE VIEW peek AS SELECT 1 WHERE pg_read_file('PG_VERSION') <> ''").await;
    let response = db
        .gate
        .objects(ask(|request| (request.counts, request.layout) = (Counts::Exact, lazysql::schema::Layout::Data)))
        .await;
    let objects = &response.fields["objects"];
    assert_eq!((&objects[0]["rows"], &objects[1]["rows"]), (&json!(10), &json!(null)));
    contains(&response.notices[0], &["peek wasn't counted", "pg_read_file"]);
}
