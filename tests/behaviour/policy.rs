//! A connection's rules, on every engine.

#[cfg(feature = "postgres")]
mod postgres;

use async_trait::async_trait;
use lazysql::classify::Analysis;
use lazysql::config::{self, Connection, FileKind};
use lazysql::gate::{Gate, GateBuilder, OnWrite, Request};
use lazysql::policy::{Policy, Verdict};
use lazysql::review::{Answer, Approver, Decision, Review};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{Db, Engine, has, ok, says};

/// A gate whose connection has these further lines in its config.
pub struct Ruled {
    gate: Gate,
    _data: TempDir,
}

impl Ruled {
    pub fn new<E: Engine>(db: &Db<E>, toml: &str) -> Self {
        Self::with(db, toml, |builder| builder)
    }

    fn with<E: Engine>(db: &Db<E>, toml: &str, more: impl FnOnce(GateBuilder) -> GateBuilder) -> Self {
        let (data, registry) = (tempfile::tempdir().unwrap(), lazysql::drivers::registry());
        let text = format!("[db.db]\nurl = '{}'\n{toml}", db.url);
        let parsed = config::parse(&data.path().join("config.toml"), &text, FileKind::Private, &registry);
        let builder = Gate::builder(registry).data_dir(data.path()).connection(parsed.unwrap().remove(0));
        Self { gate: more(builder).build().unwrap(), _data: data }
    }

    async fn send(&self, sql: &str, on_write: OnWrite) -> Json {
        serde_json::from_str(&self.gate.submit(Request::new(sql).on_write(on_write)).await.text).unwrap()
    }

    async fn propose(&self, sql: &str) -> Json {
        self.send(sql, OnWrite::Propose).await
    }

    pub async fn denies(&self, sql: &str, why: &str) {
        let answer = self.propose(sql).await;
        assert_eq!(
            (&answer["status"], &answer["code"]),
            (&json!("blocked"), &json!("policy_denied")),
            "{sql}: {answer}"
        );
        says(&answer, why);
    }

    pub async fn reviews(&self, sql: &str) -> Json {
        let answer = self.propose(sql).await;
        assert_eq!(answer["status"], "pending_review", "{sql}: {answer}");
        answer
    }

    async fn open(&self, sql: &str) -> Review {
        self.gate.open_review(self.reviews(sql).await["reviewId"].as_str().unwrap(), None).await.unwrap()
    }

    async fn approve(&self, review: &Review) -> Json {
        serde_json::from_str(&self.gate.decide(review, Decision::Approve).await.unwrap().text).unwrap()
    }
}

pub const PROTECT_LEDGER: &str = "policy.deny = [{ tables = ['Ledger'] }]";

/// Adds `ledger`, whose three rows go with item 1.
pub async fn add_ledger<E: Engine>(db: &Db<E>) {
    db.direct(
        "CREATE TABLE ledger (id integer PRIMARY KEY, item integer, \
         FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE ON UPDATE CASCADE)",
    )
    .await;
    db.direct("INSERT INTO ledger VALUES (1, 1), (2, 1), (3, 1)").await;
}

pub async fn a_denied_table_is_denied_however_it_is_reached<E: Engine>(db: &Db<E>) {
    add_ledger(db).await;
    db.direct("CREATE VIEW entries AS SELECT * FROM ledger").await;
    db.direct("CREATE VIEW recent AS SELECT * FROM entries").await;
    let ruled = Ruled::new(db, PROTECT_LEDGER);
    let quoted = ruled.gate.registry().drivers().find(|it| db.url.starts_with(it.info().name)).unwrap().dialect();
    for sql in [
        "DELETE FROM ledger",
        "update LEDGER set item = 2",
        &format!("INSERT /* c */ INTO {} VALUES (9, 1)", quoted.quote("ledger")),
        "UPDATE items SET stock = 1 WHERE id = 1; DROP TABLE IF EXISTS other, ledger",
        "ALTER TABLE ledger RENAME TO other",
        "CREATE INDEX by_item ON ledger (item)",
    ] {
        ruled.denies(sql, "it denies any write on Ledger").await;
    }
    ruled.denies("DELETE FROM items WHERE id = 9", "DELETE on ledger (through a foreign key to items)").await;
    ruled.denies("UPDATE items SET id = 99 WHERE id = 1", "UPDATE on ledger (through a foreign key").await;
    ruled.denies("DELETE FROM recent", "DELETE on ledger (through the view recent)").await;
    ruled.denies("CREATE VIEW fresh AS SELECT * FROM ledger; DELETE FROM fresh", "can't be told").await;

    for sql in [
        "UPDATE items SET stock = (SELECT count(*) FROM ledger) WHERE id = 1",
        "INSERT INTO items SELECT id + 100, 'ledger', 0 FROM ledger",
        "ALTER TABLE items ADD COLUMN note varchar(9); UPDATE items SET note = 'DELETE FROM ledger' WHERE id = 1",
        "CREATE TABLE saved AS SELECT * FROM ledger",
    ] {
        ruled.reviews(sql).await;
    }
    ok(ruled.propose("SELECT * FROM ledger").await);
    let edit = ruled.open("UPDATE items SET stock = 1 WHERE id = 2").await.edit("DELETE FROM ledger").await;
    assert_eq!(edit.err().unwrap().code, lazysql::Code::PolicyDenied);
}

pub async fn a_denied_kind_is_denied_in_any_statement<E: Engine>(db: &Db<E>) {
    let ruled = Ruled::new(db, "[[db.db.policy.deny]]\nstatements = ['DROP', 'delete']");
    for sql in ["SELECT 1; delete from items where id = 1", "DROP TABLE items", "ALTER TABLE items DROP COLUMN name"] {
        ruled.denies(sql, "it denies drop, delete").await;
    }
    ruled.reviews("UPDATE items SET name = 'delete from items' WHERE id = 1").await;
    ruled.reviews("CREATE TABLE parts (item integer REFERENCES items (id) ON DELETE CASCADE)").await;
}

pub async fn a_cap_holds_inside_the_transaction<E: Engine>(db: &Db<E>) {
    let ruled = Ruled::new(db, "policy.max_affected_rows = 3");
    // No preview knows the second statement's rows.
    let chained = "UPDATE items SET stock = 1 WHERE id = 1; UPDATE items SET stock = 2 WHERE stock < 2";
    let answer = ruled.approve(&ruled.open(chained).await).await;
    has(&answer, json!({"code": "policy_denied"}));
    says(&answer, "allows this write 3 rows, and it affected 11");
    assert_eq!(db.stock().await, 0);

    ok(ruled.approve(&ruled.open("UPDATE items SET stock = 1 WHERE id <= 3").await).await);
    assert_eq!(db.stock().await, 3);
    ruled.denies("DROP TABLE items", "can't be counted").await;
}

pub async fn a_cap_counts_previewed_rows_and_cascades<E: Engine>(db: &Db<E>) {
    add_ledger(db).await;
    let ruled = Ruled::new(db, "policy.max_affected_rows = 3");
    ruled.denies("UPDATE items SET stock = 1 WHERE id <= 4", "it allows 3 rows a write, and this would affect 4").await;
    ruled.denies("DELETE FROM items WHERE id = 1", "this would affect 4").await;
    ok(ruled.approve(&ruled.open("DELETE FROM items WHERE id = 2").await).await);
}

pub async fn an_allow_rule_approves_only_what_it_wholly_covers<E: Engine>(db: &Db<E>) {
    add_ledger(db).await;
    let ruled = Ruled::new(db, "policy.allow = [{ statements = ['insert', 'delete'], tables = ['ite*'] }]");
    let answer = ok(ruled.propose("INSERT INTO items VALUES (11, 'new', 5)").await);
    says(&answer, "Approved by the policy of `db`, which allows insert, delete on ite*.");
    let record = ruled.gate.record(answer["reviewId"].as_str().unwrap()).await.unwrap();
    assert_eq!(record.claim.unwrap().by, "policy");

    for (sql, why) in [
        ("UPDATE items SET stock = 9 WHERE id = 1", "it involves UPDATE on items"),
        ("DELETE FROM items WHERE id = 1", "it involves DELETE on ledger"),
        ("INSERT INTO items VALUES (12, 'a', 1); INSERT INTO ledger VALUES (9, 1)", "INSERT on ledger"),
        ("INSERT INTO items VALUES (12, 'a', 1); DROP TABLE ledger", "DROP on ledger"),
        ("INSERT INTO items_to_come VALUES (1)", "INSERT on items_to_come"),
    ] {
        says(&ruled.reviews(sql).await, why);
    }
    assert_eq!(db.stock().await, 5);
}

struct AllowAll;

impl Policy for AllowAll {
    fn judge(&self, _: &Connection, _: &Analysis) -> Verdict {
        Verdict::Allow
    }
}

/// Approves everything, and types this.
struct Types(Option<&'static str>);

#[async_trait]
impl Approver for Types {
    async fn present(&self, review: &Review) -> Answer {
        self.0.map(|name| review.confirm(name));
        Answer::Decided(Decision::Approve)
    }
}

pub async fn no_approver_or_policy_gets_past_the_typed_name<E: Engine>(db: &Db<E>) {
    let (prod, delete) = ("environment = 'prod'", "DELETE FROM items WHERE id = 1");
    for typed in [None, Some("DB"), Some("")] {
        let ruled = Ruled::with(db, prod, |builder| builder.policy(AllowAll).approver(Types(typed)));
        has(&ruled.send(delete, OnWrite::Review).await, json!({"status": "blocked", "code": "confirmation_needed"}));
    }
    let allowing = format!("{prod}\npolicy.allow = [{{ statements = ['delete'], tables = ['items'] }}]");
    says(&Ruled::new(db, &allowing).reviews(delete).await, "it is destructive");
    assert_eq!(db.direct("SELECT count(*) FROM items").await, ["10"]);

    let ruled = Ruled::with(db, prod, |builder| builder.approver(Types(Some("db"))));
    ok(ruled.send(delete, OnWrite::Review).await);
    assert_eq!(ruled.open("INSERT INTO items VALUES (1, 'a', 0)").await.name_to_type().await, None);
    assert_eq!(ruled.open("UPDATE items SET stock = 0").await.name_to_type().await.unwrap(), "db");
}

pub async fn an_embedders_policy_keeps_the_connections_restrictions<E: Engine>(db: &Db<E>) {
    let ruled = Ruled::with(db, "policy.deny = [{ statements = ['delete'] }]", |builder| builder.policy(AllowAll));
    says(&ok(ruled.propose("UPDATE items SET stock = 1 WHERE id = 1").await), "Approved by the policy.");
    ruled.denies("DELETE FROM items WHERE id = 1", "it denies delete").await;
}

#[cfg(feature = "mysql")]
#[tokio::test]
async fn mysql_hides_no_write_behind_an_alias_or_a_trigger() {
    let db = Db::<crate::mysql::MySql>::new().await;
    add_ledger(&db).await;
    db.direct("CREATE TABLE notes (id int PRIMARY KEY) ENGINE = MyISAM").await;
    db.direct("CREATE TRIGGER noted AFTER DELETE ON notes FOR EACH ROW UPDATE ledger SET item = NULL").await;
    let ruled = Ruled::new(&db, PROTECT_LEDGER);
    for sql in [
        "DELETE notes FROM items JOIN ledger AS notes ON notes.item = items.id",
        "DELETE FROM l USING ledger l WHERE l.id = 1",
        "UPDATE items i JOIN ledger l ON l.item = i.id SET l.item = 2",
        "UPDATE items, ledger SET item = 2",
        "REPLACE items VALUES (1, 'a', 0)",
        "RENAME TABLE notes TO old, ledger TO notes",
        "DELETE FROM notes",
    ] {
        ruled.denies(sql, "on ledger").await;
    }
    ruled.reviews("UPDATE items i JOIN ledger l ON l.item = i.id SET i.stock = l.item").await;
    let capped = Ruled::new(&db, "policy.max_affected_rows = 5");
    capped.denies("INSERT INTO notes SELECT id FROM items", "couldn't be rolled back").await;
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn sqlite_hides_no_write_in_a_string_a_conflict_or_a_trigger() {
    let db = Db::<crate::sqlite::Sqlite>::new().await;
    db.direct(
        "CREATE TABLE tags (id INTEGER PRIMARY KEY ON CONFLICT REPLACE);
         CREATE TABLE ledger (tag REFERENCES tags ON DELETE CASCADE ON UPDATE CASCADE);
         CREATE TRIGGER noted AFTER INSERT ON items BEGIN SELECT RAISE(IGNORE) WHERE 0; DELETE FROM [Ledger]; END",
    )
    .await;
    let ruled = Ruled::new(&db, PROTECT_LEDGER);
    for sql in [
        "DELETE FROM 'ledger'",
        "WITH one AS (SELECT 1) UPDATE OR IGNORE main.`LEDGER` SET tag = 1",
        "INSERT INTO tags VALUES (1)",
        "UPDATE tags SET rowid = 2",
        "INSERT INTO items VALUES (11, 'a', 0)",
    ] {
        ruled.denies(sql, "on ledger").await;
    }
    ruled.reviews("UPDATE items SET stock = 1").await;
}
