//! What goes from the log and the reviews, and when.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, SystemTime};

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value as Json, json};

use crate::harness::{Home, Mcp, RESTOCK, has, until};

const LEDGER: &str = ".lazy-sql/retention.json";

fn days_ago(days: i64) -> Date {
    jiff::tz::Offset::UTC.to_datetime(Timestamp::now()).date() - days.days()
}

fn log_of(days: i64) -> String {
    format!(".lazy-sql/logs/{}.jsonl", days_ago(days))
}

/// A read, an error, a block and an approved write, all dated `days` ago. Returns the write's review.
fn history(home: &Home, days: i64) -> String {
    let before = home.path(".lazy-sql/logs");
    let _ = std::fs::rename(&before, home.path("aside"));
    for sql in ["SELECT 1", "SELECT nope", "DELETE FROM items"] {
        home.run(&["query", "shop", sql]);
    }
    let id = home.propose(RESTOCK);
    home.approve(&id).exits(0);
    let lines = std::fs::read(home.path(&log_of(0))).unwrap();
    std::fs::remove_dir_all(&before).unwrap();
    let _ = std::fs::rename(home.path("aside"), &before);
    home.write(&log_of(days), lines);
    for name in [id.clone(), format!(".undo/{id}.json")] {
        let then = SystemTime::now() - Duration::from_secs(days as u64 * 86_400);
        File::open(home.path(&format!(".lazy-sql/reviews/{name}"))).unwrap().set_modified(then).unwrap();
    }
    id
}

fn steps(home: &Home, days: i64) -> Vec<String> {
    let events = home.json(&["log", "--date", &days_ago(days).to_string()]);
    let step = |event: &Json| format!("{} {}", event["event"], event["status"]).replace('"', "");
    events.as_array().unwrap().iter().map(step).collect()
}

/// Makes the last sweep lie `days` back, as if that time had passed or the clock had jumped.
fn pass(home: &Home, days: i64) {
    let mut ledger: Json = serde_json::from_slice(&std::fs::read(home.path(LEDGER)).unwrap()).unwrap();
    ledger["swept"] = json!(days_ago(days));
    home.write(LEDGER, ledger.to_string());
}

fn sweep_after(home: &Home, days: i64) -> Json {
    pass(home, days);
    home.json(&["prune", "--witnessed"])
}

fn nothing() -> Json {
    json!({"logBytes": 0, "reviews": 0, "undos": 0})
}

#[test]
fn by_default_old_reads_go_and_every_write_s_record_stays() {
    let home = Home::new();
    let (old, _recent) = (history(&home, 4_000), history(&home, 29));
    let whole = steps(&home, 29);
    File::options().append(true).open(home.path(&log_of(4_000))).unwrap().write_all(b"{\"event\":\"inte").unwrap();

    has(&home.json(&["prune"]), json!({"reviews": 0, "undos": 2}));
    assert_eq!(whole[..3], ["call ok", "call error", "call blocked"]);
    assert_eq!((steps(&home, 4_000), steps(&home, 29)), (whole[2..].to_vec(), whole));
    assert!(std::fs::read(home.path(&log_of(4_000))).unwrap().ends_with(b"\"inte"));
    assert_eq!((home.state(&old).as_str(), home.json(&["prune"])), ("applied", nothing()));
}

#[test]
fn a_retention_for_writes_removes_ended_reviews_and_no_open_one() {
    let home = Home::new();
    home.shop("[retention]\nreads_days = 'Forever'\nwrites_days = 90");
    let (open, old, recent) = (home.propose(RESTOCK), history(&home, 92), history(&home, 89));
    File::open(home.path(&format!(".lazy-sql/reviews/{open}"))).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    home.run(&["prune"]).exits(0).says("1 review(s)");
    home.run(&["proposal", "show", &old]).exits(2).says("there is no review");
    assert_eq!([home.state(&open), home.state(&recent)], ["pending", "applied"]);
    assert_eq!((steps(&home, 92).len(), steps(&home, 89)[0].as_str()), (0, "call ok"));
}

#[test]
fn a_clock_that_jumps_removes_nothing_early() {
    let home = Home::new();
    home.shop("[retention]\nreads_days = 7\nwrites_days = 7");
    history(&home, 4_000);
    assert_eq!(home.json(&["prune", "--witnessed"]), nothing());
    assert_eq!(
        [sweep_after(&home, 4_000), sweep_after(&home, -4_000), sweep_after(&home, 3)],
        [(); 3].map(|()| nothing())
    );

    // A clock that was set back adds to an old day, which is then new again.
    File::options().append(true).open(home.path(&log_of(4_000))).unwrap().write_all(b"\n").unwrap();
    for _ in 0..7 {
        assert_eq!(sweep_after(&home, 1), nothing());
    }
    has(&sweep_after(&home, 1), json!({"reviews": 1, "undos": 1}));
    assert!(home.log().is_empty());
}

#[test]
fn commands_and_running_servers_sweep_by_themselves() {
    let home = Home::new();
    home.shop("[retention]\nreads_days = 1");
    history(&home, 3);
    home.json(&["prune", "--witnessed"]);
    pass(&home, 1);
    home.run(&["query", "shop", "SELECT 1"]).exits(0);
    until("a command had the reads removed", || steps(&home, 3)[0] == "call blocked");

    history(&home, 5);
    home.json(&["prune", "--witnessed"]);
    pass(&home, 1);
    let mut agent = Mcp::start(&home, &[]);
    until("the server removed the reads", || {
        has(&agent.call("query", json!({"sql": "SELECT 1"})), json!({"status": "ok"}));
        std::thread::sleep(Duration::from_millis(500));
        steps(&home, 5)[0] == "call blocked"
    });
}

#[test]
fn racing_sweeps_lose_no_write_s_entry() {
    let home = Home::new();
    history(&home, 40);
    let (kept, day) = (steps(&home, 40).len() - 2, std::fs::read(home.path(&log_of(40))).unwrap());
    for days in 40..60 {
        home.write(&log_of(days), day.repeat(20));
    }
    let mut dice = fastrand::Rng::with_seed(3);
    for mut sweep in [(); 8].map(|()| home.command(&["prune"]).spawn().unwrap()) {
        std::thread::sleep(Duration::from_millis(dice.u64(..20)));
        sweep.kill().and_then(|()| sweep.wait()).unwrap();
    }
    home.json(&["prune"]);
    assert_eq!(home.log().len(), kept * 20 * 20);
}

#[test]
fn a_retention_that_is_not_understood_removes_nothing() {
    let home = Home::new();
    history(&home, 400);
    for (table, complaint) in [
        ("[retention]\nread_days = 900", "did you mean `reads_days`"),
        ("[retension]\nreads_days = 900", "did you mean `retention`"),
        ("[retention]\nreads_days = 0", "from 1 to 36500, or 'forever'"),
        ("[retention]\nwrites_days = 6", "from 7 to"),
    ] {
        home.shop(table);
        home.run(&["prune"]).exits(2).says(complaint);
        home.run(&["list"]).exits(2).says(complaint);
    }
    home.shop("");
    home.write(".lazy-sql.toml", "[retention]\nreads_days = 1");
    home.run(&["list"]).exits(2).says("unknown key `retention`");
    assert_eq!(steps(&home, 400)[0], "call ok");
}

#[test]
fn the_doctor_gives_the_sizes_and_warns_past_a_gigabyte() {
    let home = Home::new();
    home.propose(RESTOCK);
    // A hole, which takes no room.
    File::create(home.path(&log_of(2))).unwrap().set_len(1_200_000_000).unwrap();
    home.run(&["doctor"]).exits(0).says("1.2 GB for 2 day(s), and 1 review(s)").says("run `lazysql prune`");
    has(&home.json(&["doctor"])["usage"], json!({"logDays": 2, "reviews": 1, "oldestDay": days_ago(2)}));
}
