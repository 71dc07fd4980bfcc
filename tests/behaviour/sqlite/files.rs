//! Files that are missing, replaced, locked or out of the ordinary.

use std::fs;
use std::time::Duration;

use lazysql::gate::{OnWrite, Request};
use lazysql::review::Decision;
use rusqlite::Connection;
use serde_json::json;

use super::{Db, file};
use crate::harness::{Client, has, ok, says};
use crate::writes::RESTOCK;

#[tokio::test]
async fn a_mistyped_path_creates_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let client = Client::new(&format!("sqlite:{}", dir.path().join("typo.db").display()));
    for answer in [client.read("SELECT 1").await, client.write("CREATE TABLE t (a)").await] {
        has(&answer, json!({"code": "connection_failed"}));
        says(&answer, "typo.db: there is no such file");
    }
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn a_file_that_is_no_database_says_so_and_stays_whole() {
    let (db, dump) = (Db::new().await, "CREATE TABLE t (a);\n".repeat(50));
    fs::write(file(&db.url), &dump).unwrap();
    says(&db.read("SELECT 1").await, "not a database");
    says(&db.write("CREATE TABLE t (a)").await, "not a database");
    assert_eq!(fs::read_to_string(file(&db.url)).unwrap(), dump);
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_and_its_file_are_one_target() {
    let db = Db::new().await;
    let (link, registry) = (format!("{}.link", file(&db.url)), lazysql::drivers::registry());
    std::os::unix::fs::symlink(file(&db.url), &link).unwrap();
    assert_eq!(registry.parse(&link), registry.parse(&db.url));
}

#[cfg(unix)]
#[tokio::test]
async fn a_replaced_overwritten_or_deleted_file_is_noticed() {
    let (db, renamed, copied) = (Db::new().await, Db::new().await, Db::new().await);
    // These two have the same size and change counter, which is all that SQLite itself looks at.
    renamed.direct("UPDATE items SET stock = 1").await;
    copied.direct("UPDATE items SET stock = 2").await;
    let stock = "SELECT max(stock) FROM items";
    assert_eq!(db.rows(stock).await, json!([[0]]));
    fs::rename(file(&renamed.url), file(&db.url)).unwrap();
    assert_eq!(db.rows(stock).await, json!([[1]]));
    fs::copy(file(&copied.url), file(&db.url)).unwrap();
    assert_eq!(db.rows(stock).await, json!([[2]]));
    fs::remove_file(file(&db.url)).unwrap();
    says(&db.read(stock).await, "no such file");
}

#[cfg(unix)]
#[tokio::test]
async fn a_write_to_a_file_that_goes_meanwhile_is_not_reported() {
    let db = Db::new().await;
    db.direct("PRAGMA journal_mode = WAL").await;
    let holder = Connection::open(file(&db.url)).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let (answer, ()) = tokio::join!(db.write(RESTOCK), async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        fs::remove_file(file(&db.url)).unwrap();
        holder.execute_batch("ROLLBACK").unwrap();
    });
    has(&answer, json!({"status": "error", "rowsAffected": null}));
}

#[tokio::test]
async fn a_lock_is_waited_for_and_named_if_it_stays() {
    let db = Db::new().await;
    let holder = Connection::open(file(&db.url)).unwrap();
    holder.execute_batch("BEGIN EXCLUSIVE; UPDATE items SET stock = 1").unwrap();
    says(&Client::with_deadline(&db.url, 3_000).read("SELECT id FROM items").await, "database is locked");
    let (rows, ()) = tokio::join!(db.rows("SELECT sum(stock) FROM items"), async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        holder.execute_batch("COMMIT").unwrap();
    });
    assert_eq!(rows, json!([[10]]));
}

#[tokio::test]
async fn cancelling_ends_a_write_that_waits_for_a_lock() {
    let db = Db::new().await;
    let pending = db.submit(Request::new(RESTOCK).on_write(OnWrite::Propose)).await;
    let review = db.gate.open_review(pending["reviewId"].as_str().unwrap(), None).await.unwrap();
    let holder = Connection::open(file(&db.url)).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let decided = tokio::time::timeout(Duration::from_secs(30), db.gate.decide(&review, Decision::Approve));
    let (outcome, ()) = tokio::join!(decided, async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        review.cancel();
    });
    assert_eq!(outcome.unwrap().unwrap().error.unwrap().code, lazysql::Code::Cancelled);
    drop(holder);
    assert_eq!(db.stock().await, 0);
}

#[tokio::test]
async fn a_wal_file_is_read_with_its_log() {
    let db = Db::new().await;
    let application = Connection::open(file(&db.url)).unwrap();
    application.execute_batch("PRAGMA journal_mode = WAL; UPDATE items SET stock = 1").unwrap();
    assert_eq!(db.rows("SELECT sum(stock) FROM items").await, json!([[10]]));
    ok(db.write(RESTOCK).await);
    assert_eq!(db.rows("SELECT sum(stock) FROM items").await, json!([[13]]));
    let blocked: i64 = application.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap();
    assert_eq!(blocked, 0, "an idle session held a snapshot");
}

#[cfg(unix)]
#[tokio::test]
async fn a_wal_file_is_read_where_its_side_files_cannot_be_made() {
    let db = Db::new().await;
    db.direct("PRAGMA journal_mode = WAL").await;
    // No permission stops root, but a name with no room left for `-wal` does.
    let path = std::path::Path::new(file(&db.url)).with_file_name("?".repeat(253));
    fs::copy(file(&db.url), &path).unwrap();
    let client = Client::new(path.to_str().unwrap());
    assert_eq!(client.rows("SELECT sum(stock) FROM items").await, json!([[0]]));
    db.direct(RESTOCK).await;
    fs::copy(file(&db.url), &path).unwrap();
    assert_eq!(client.rows("SELECT sum(stock) FROM items").await, json!([[3]]));
    says(&client.write(RESTOCK).await, "-wal and -shm");
}
