//! One decision and at most one execution, across racing processes, crashes and damaged storage.

use std::time::Duration;

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, Terminal, has, review_id, scaled, until};

#[test]
fn of_eight_racing_approvers_one_wins() {
    let home = Home::new();
    for round in 1..=scaled(4, 1_000) {
        let id = home.propose(RESTOCK);
        let mut racers: Vec<_> = (0..8).map(|_| Terminal::run(&home, &["apply", &id])).collect();
        racers.iter_mut().for_each(|racer| drop(racer.expect("[y/N]")));
        racers.iter_mut().for_each(|racer| racer.press("y\n"));
        let mut codes: Vec<_> = racers.into_iter().map(|racer| racer.finish().code).collect();
        codes.sort_unstable();
        // Otherwise each round would read all the earlier ones, to flag the repeat.
        std::fs::remove_dir_all(home.path(&format!(".lazy-sql/reviews/{id}"))).unwrap();
        assert_eq!((codes, home.stock()), (vec![0, 3, 3, 3, 3, 3, 3, 3], round));
    }
}

#[test]
fn a_kill_at_any_moment_never_runs_a_write_twice_or_misreports_it() {
    let (home, mut dice) = (Home::new(), fastrand::Rng::with_seed(11));
    for _ in 0..25 {
        let (before, id) = (home.stock(), home.propose(RESTOCK));
        let mut terminal = Terminal::run(&home, &["apply", &id]);
        terminal.answer("[y/N]", "y");
        std::thread::sleep(Duration::from_micros(dice.u64(..15_000)));
        drop(terminal);
        match (home.state(&id).as_str(), home.stock() - before) {
            ("pending", 0) => drop(home.approve(&id).exits(0)),
            ("applied", 1) | ("unknown", 0 | 1) => drop(Terminal::run(&home, &["apply", &id]).finish().exits(3)),
            wrong => panic!("{wrong:?}"),
        }
        let intents = home.json(&["log", "--review", &id, "--status", "running"]).as_array().unwrap().len();
        assert!(home.stock() - before <= intents as i64 && intents <= 1);
    }
}

#[test]
fn the_agent_is_told_unknown_when_the_applier_dies_in_mid_write() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let sql = "UPDATE items SET stock = (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n)";
    let id = review_id(&agent.call("execute_sql", json!({"sql": sql})));
    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.answer("[y/N]", "y");
    until("it ran", || agent.call("execute_sql", json!({"reviewId": id, "waitMs": 0}))["status"] == "running");
    drop(terminal);
    has(&agent.call("execute_sql", json!({"reviewId": id})), json!({"status": "unknown", "code": "outcome_unknown"}));
}

#[test]
fn a_killed_requester_s_review_is_withdrawn() {
    let home = Home::new();
    let id = review_id(&Mcp::start(&home, &[]).call("execute_sql", json!({"sql": RESTOCK})));
    Terminal::run(&home, &["apply", &id]).finish().exits(3).says("already withdrawn");
    assert_eq!(home.stock(), 0);
}

#[test]
fn without_a_log_no_write_runs_and_no_row_is_returned() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    std::fs::remove_dir_all(home.path(".lazy-sql/logs")).unwrap();
    home.write(".lazy-sql/logs", "a file, where the folder should be");
    home.approve(&id).exits(2).says("can't write the log");
    assert_eq!((home.state(&id).as_str(), home.stock()), ("pending", 0));
    has(&home.run(&["query", "shop", "SELECT 1", "--json"]).exits(2).json(), json!({"code": "storage", "rows": null}));
}

#[test]
fn a_damaged_review_never_runs_and_hides_no_other() {
    let home = Home::new();
    let (damaged, whole) = (home.propose(RESTOCK), home.propose(RESTOCK));
    home.write(&format!(".lazy-sql/reviews/{damaged}/request.json"), "{\"version\":1,\"sq");
    Terminal::run(&home, &["apply", &damaged]).finish().exits(2).says("is damaged");
    home.run(&["proposal", "list"]).exits(0).says(&whole).says("is damaged");
    home.run(&["proposal", "show", "../logs"]).exits(2).says("not a review's id");
}

#[test]
fn no_damage_to_a_decided_review_runs_it_again() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    home.approve(&id).exits(0);
    for name in
        ["request", "claim", "outcome"].map(|name| format!("{id}/{name}")).into_iter().chain([format!(".undo/{id}")])
    {
        let name = format!(".lazy-sql/reviews/{name}.json");
        let whole = std::fs::read(home.path(&name)).unwrap();
        let newer = br#"{"version":2,"other":[]}"#;
        for (damage, complaint) in [
            (&b""[..], "is damaged"),
            (&whole[..whole.len() / 2], "is damaged"),
            (&[0; 64], "is damaged"),
            (newer, "upgrade"),
        ] {
            home.write(&name, damage);
            home.run(&["undo", &id]).exits(2).says(&name).says(complaint);
            assert_ne!(Terminal::run(&home, &["apply", &id]).finish().code, 0);
        }
        std::fs::remove_file(home.path(&name)).unwrap();
        assert_ne!(Terminal::run(&home, &["apply", &id]).finish().code, 0);
        home.write(&name, whole);
    }
    assert_eq!(home.stock(), 1);
}
