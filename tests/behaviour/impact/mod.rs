//! Checks of previews, the row guard and undo, for every engine.

mod guard;
mod preview;
mod random;
mod triggers;
mod undo;
mod upserts;

pub use guard::*;
use lazysql::Value;
use lazysql::gate::{OnWrite, Request};
use lazysql::review::{Decision, Review};
pub use preview::*;
pub use random::*;
use serde_json::{Value as Json, json};
pub use undo::*;

use crate::harness::{Client, Db, Engine, has, ok};

/// What these checks need of an engine's SQL.
pub trait Writes: Engine {
    /// The shop fixture.
    const SHOP: &str;
    /// A function whose value changes with each call.
    const RANDOM: &str;
    /// Sets the stock of each item that a row `i` of `picks` names to its `n`.
    const JOINED_UPDATE: &str;
    /// Deletes each item that `picks` names.
    const JOINED_DELETE: &str;
    /// Ends an INSERT into `items`, so that it adds to the stock of an item that is there.
    const UPSERT: &str;
    /// Makes every UPDATE of `items` add 1 to its column `version`.
    const VERSION_TRIGGER: &str;
    /// A script that sets its own lock timeout to a minute starts with this.
    const PATIENCE: &str;
    /// Makes `every (id, …)` with a column of each type, an identity and a generated column, and awkward rows.
    const EVERY_TYPE: &str;
    /// Gives each row of `every` as one exact text.
    const EVERY_ROW: &str;
    /// Counts the transactions that are in a write, or waiting in one. SQLite can't tell.
    const HOLDERS: Option<&str> = None;
}

const FAMILY: &str = "
    CREATE TABLE parts (id integer PRIMARY KEY, item integer NOT NULL, parent integer, label varchar(20),
      FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE ON UPDATE CASCADE,
      FOREIGN KEY (parent) REFERENCES parts (id) ON DELETE CASCADE);
    CREATE TABLE marks (part integer, tag varchar(10), n integer, PRIMARY KEY (part, tag),
      FOREIGN KEY (part) REFERENCES parts (id) ON DELETE CASCADE);
    CREATE TABLE notes (id integer PRIMARY KEY, item integer, FOREIGN KEY (item) REFERENCES items (id) ON DELETE SET NULL ON UPDATE CASCADE);
    CREATE TABLE holds (id integer PRIMARY KEY, item integer, FOREIGN KEY (item) REFERENCES items (id));
    INSERT INTO parts VALUES (7, 1, NULL, 'a'), (2, 1, 7, 'b'), (3, 2, 2, 'c'), (4, 3, NULL, 'd');
    INSERT INTO marks VALUES (7, 'x', 1), (7, 'y', 2), (3, 'x', 3), (4, 'x', 4);
    INSERT INTO notes VALUES (1, 1), (2, 1), (3, 2);
    INSERT INTO holds VALUES (1, 9), (2, 9)";

const TABLES: [&str; 5] = ["items", "parts", "marks", "notes", "holds"];

impl Client {
    async fn open(&self, sql: &str, params: &[i64]) -> Review {
        let request = Request::new(sql).params(params.iter().map(|n| Value::Int(*n))).on_write(OnWrite::Propose);
        let answer = self.submit(request).await;
        has(&answer, json!({"status": "pending_review"}));
        self.gate.open_review(answer["reviewId"].as_str().unwrap(), None).await.unwrap()
    }

    /// A review whose evidence has been shown, and that evidence.
    pub async fn shown(&self, sql: &str, params: &[i64]) -> (Review, Json) {
        let review = self.open(sql, params).await;
        let impact = json!(review.impact().await);
        (review, impact)
    }

    pub async fn impact(&self, sql: &str) -> Json {
        self.shown(sql, &[]).await.1
    }

    pub async fn approve(&self, review: &Review) -> Json {
        serde_json::from_str(&self.gate.decide(review, Decision::Approve).await.unwrap().text).unwrap()
    }

    /// Proposes the undo of the write that gave this answer, and approves it.
    pub async fn undo(&self, write: &Json) -> Json {
        let id = write["reviewId"].as_str().unwrap();
        serde_json::from_str(&self.gate.undo(id, None, Request::default()).await.text).unwrap()
    }

    /// The undo's review, with its evidence shown.
    async fn open_undo(&self, write: &Json) -> Review {
        let request = Request::default().on_write(OnWrite::Propose);
        let answer = self.gate.undo(write["reviewId"].as_str().unwrap(), None, request).await;
        let review = self.gate.open_review(answer.review_id.as_ref().expect(&answer.text), None).await.unwrap();
        review.impact().await;
        review
    }

    async fn contents(&self, tables: &[&str]) -> Vec<Json> {
        let mut all = Vec::new();
        for table in tables {
            let request = Request::new(format!("SELECT * FROM {table} ORDER BY 1, 2")).max_rows(5_000);
            all.push(ok(self.query(request).await)["rows"].take());
        }
        all
    }

    /// Checks that a write is previewed with these rows, guarded, applied and undone. It returns the preview.
    pub async fn round_trip(&self, sql: &str, params: &[i64], rows: Option<u64>, tables: &[&str]) -> Json {
        let before = self.contents(tables).await;
        let (review, mut impact) = self.shown(sql, params).await;
        impact["sql"] = sql.into();
        has(&impact, json!({"rows": rows, "guarded": rows.is_some(), "undoable": true, "atomic": true}));
        let mut write = self.approve(&review).await;
        write["sql"] = sql.into();
        has(&write, json!({"status": "ok", "undoable": true}));
        assert_ne!(self.contents(tables).await, before, "{sql}");
        has(&self.undo(&write).await, json!({"status": "ok"}));
        assert_eq!(self.contents(tables).await, before, "{sql}");
        impact
    }
}

/// Each cascade of a statement as `level table fate rows`.
fn cascades(statement: &Json) -> Vec<String> {
    let line =
        |it: &Json| format!("{} {} {} {}", it["level"], it["table"]["name"], it["fate"], it["rows"]).replace('"', "");
    statement["cascades"].as_array().unwrap().iter().map(line).collect()
}

/// Makes `big (id, n)` with the ids from 1, where `rows` is a multiple of 1,000.
async fn make_big<E: Engine>(db: &Db<E>, rows: u32) {
    db.direct("CREATE TABLE big (id integer PRIMARY KEY, n integer)").await;
    for thousand in 0..rows / 1_000 {
        let id = format!("{thousand} * 1000 + a.id * 100 + b.id * 10 + c.id - 110");
        db.direct(&format!("INSERT INTO big SELECT {id}, c.id FROM items a, items b, items c")).await;
    }
}

/// The checks of previews, the guard and undo.
macro_rules! impact_suite {
    ($engine:tt) => {
        $crate::checks! { $engine, impact:
            an_update_is_previewed_with_before_and_after,
            cascades_and_blockers_are_counted_level_by_level,
            what_a_preview_cannot_know_is_unknown,
            ddl_shows_its_rows_dependents_and_lock,
            a_preview_takes_no_lock_and_changes_nothing,
            a_preview_ends_within_its_budget,
            an_edit_gets_its_own_preview,
            a_preview_is_logged_without_rows_where_those_are_private,
            another_row_in_the_same_count_trips_the_guard,
            a_new_cascaded_row_trips_the_guard,
            past_the_limit_counts_are_previewed_and_guarded,
            a_ceiling_holds_an_unguarded_statement,
            a_changed_table_needs_a_new_preview,
            a_write_gives_up_on_a_lock_unless_its_script_says_otherwise,
            ordinary_writes_are_previewed_guarded_and_undone,
            a_customer_of_the_shop_is_deleted_and_restored,
            every_type_is_restored_exactly,
            an_undo_refuses_a_row_that_has_changed,
            an_undo_refuses_to_take_a_later_child_along,
            only_a_committed_write_is_undone_and_only_once,
            a_version_trigger_is_no_conflict,
            rows_that_refer_to_each_other_are_restored,
            ten_thousand_rows_are_undone,
            undo_data_is_private_and_expires,
            random_writes_are_undone_in_reverse,
            undo_never_loses_a_concurrent_writers_work,
        }
    };
}

pub(crate) use impact_suite;
