//! A fault at each step of a review's life, on each engine, and a clock that jumps.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::harness::{Database, Home, Mcp, RESTOCK, Terminal, has, review_id, scaled};

const OF_FILES: &[&str] = &["kill", "full", "hiccup", "denied"];
const OF_CONNECTIONS: &[&str] = &["unsent", "unheard"];
const YEAR: i64 = 365 * 86_400;

/// Adds 1 to both columns of one row, in two statements.
fn write(row: usize) -> String {
    format!("UPDATE tally SET n = n + 1 WHERE id = {row}; UPDATE tally SET m = m + 1 WHERE id = {row}")
}

/// An allow rule has one command take a review from its request to its outcome. Each run gets a row of its own.
fn no_fault_runs_a_write_twice_or_misreports_it(database: &Database, faults: &[&[&str]]) {
    database.add_tally(999);
    let (home, mut dice, mut runs) = (Home::empty(), fastrand::Rng::with_seed(5), Vec::new());
    home.config(&database.entry("shop"));
    let mut row = 0;
    for fault in faults.concat() {
        let (mut step, before) = (0, runs.len());
        loop {
            (step, row) = (step + dice.usize(1..=scaled(7, 1)), row + 1);
            let Some(ended) = home.run_into(fault, step, &["propose", "shop", &write(row), "--json"]) else { break };
            let told = serde_json::from_slice(&ended.stdout).unwrap_or(Json::Null);
            assert!(
                fault == "kill" || told["status"] == "ok" || told["message"].is_string(),
                "{fault} {step}: {ended:?}"
            );
            runs.push((row, fault, step, told));
        }
        assert!(runs.len() > before, "`{fault}` never came about");
    }

    let (reviews, log) = (home.json(&["proposal", "list"]), home.log());
    let tally = || database.rows("SELECT n, m FROM tally ORDER BY id");
    let (mut expected, mut seen) = (tally(), BTreeMap::<_, usize>::new());
    for (row, fault, step, told) in &runs {
        let review = reviews.as_array().unwrap().iter().find(|review| review["sql"] == write(*row));
        let state = review.map_or("absent", |review| review["status"].as_str().unwrap());
        let intents = log.iter().filter(|event| event["event"] == "intent" && event["sql"] == write(*row)).count();
        let (ran, status) = (expected[row - 1][0].as_u64().unwrap(), told["status"].as_str().unwrap_or("nothing"));
        let is_sound = match (status, state, ran) {
            ("ok" | "nothing", "applied", 1) | ("unknown" | "nothing", "unknown", 0 | 1) => true,
            ("error" | "blocked" | "nothing", "absent" | "failed" | "withdrawn", 0) => true,
            // Nothing could be stored after the claim.
            ("ok", "unknown", 1) => *fault == "denied",
            ("error", "unknown", 0) => true,
            _ => false,
        };
        let is_whole = expected[row - 1][1] == ran && ran <= intents as u64 && intents <= 1;
        assert!(is_sound && is_whole, "{fault} at {step}: {state}, {intents} intent(s), {}, {told}", expected[row - 1]);

        let id = review.map(|review| review["reviewId"].as_str().unwrap());
        let is_first = !seen.contains_key(&(*fault, status, state, ran));
        *seen.entry((*fault, status, state, ran)).or_default() += 1;
        match (state, id.filter(|_| scaled(is_first, true))) {
            (_, None) => {}
            ("applied", Some(id)) => {
                has(&home.json(&["undo", id]), json!({"status": "ok"}));
                expected[row - 1] = json!([0, 0]);
            }
            (_, Some(id)) => drop(Terminal::run(&home, &["apply", id]).finish().exits(3)),
        }
    }
    assert_eq!(tally(), expected);
    println!("{} runs, as (fault, told, state, executions): {seen:?}", runs.len());
    let states: BTreeSet<_> = seen.keys().map(|(_, _, state, _)| *state).collect();
    assert!(states.is_superset(&["applied", "failed", "unknown"].into()), "{seen:?}");
}

#[test]
fn on_sqlite_no_fault_runs_a_write_twice_or_misreports_it() {
    no_fault_runs_a_write_twice_or_misreports_it(&Database::sqlite(), &[OF_FILES]);
}

#[test]
fn on_postgres_no_fault_runs_a_write_twice_or_misreports_it() {
    let database = Database::on("LAZY_SQL_TEST_POSTGRES_URL");
    no_fault_runs_a_write_twice_or_misreports_it(&database, &[OF_FILES, OF_CONNECTIONS]);
}

#[test]
fn on_mysql_no_fault_runs_a_write_twice_or_misreports_it() {
    let database = Database::on("LAZY_SQL_TEST_MYSQL_URL");
    no_fault_runs_a_write_twice_or_misreports_it(&database, &[OF_FILES, OF_CONNECTIONS]);
}

#[test]
fn a_dead_applier_s_review_is_unknown_even_while_the_disk_is_full() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    home.approve(&id).exits(0);
    std::fs::remove_file(home.path(&format!(".lazy-sql/reviews/{id}/outcome.json"))).unwrap();
    let shown = home.run_into("full", 1, &["proposal", "show", &id, "--json"]).unwrap();
    has(&serde_json::from_slice(&shown.stdout).unwrap(), json!({"status": "unknown"}));
}

#[test]
fn a_running_server_reads_on_after_an_applier_was_killed_in_its_commit() {
    let (home, database) = (Home::empty(), Database::sqlite());
    database.add_tally(1);
    home.config(&database.entry("shop"));
    let (mut agent, journal, mut journals) =
        (Mcp::start(&home, &[]), database.url.replace("sqlite://", "") + "-journal", 0);
    for _ in (1..).map_while(|step| home.run_into("kill", step, &["propose", "shop", &write(1)])) {
        journals += usize::from(std::fs::exists(&journal).unwrap());
        has(&agent.call("query", json!({"sql": "SELECT n - m FROM tally"})), json!({"rows": [[0]]}));
    }
    assert!(journals > 0);
}

#[test]
fn a_change_of_the_config_that_meets_a_fault_loses_nothing() {
    for fault in OF_FILES {
        let home = Home::new();
        let (config, file) = (std::fs::read(home.path(".lazy-sql/config.toml")).unwrap(), home.path("shop.db"));
        let add = ["connection", "add", "more", file.to_str().unwrap(), "--no-test"];
        for ended in (1..).map_while(|step| home.run_into(fault, step, &add)) {
            let listed = home.run(&["list"]).exits(0).says("shop").out;
            assert!(listed.contains("more") || !ended.status.success(), "{fault}: {ended:?}");
            home.write(".lazy-sql/config.toml", &config);
        }
    }
}

#[test]
fn a_sweep_that_meets_a_fault_loses_no_write_s_entry() {
    let home = Home::new();
    home.run(&["query", "shop", "SELECT 1"]).exits(0);
    home.propose(RESTOCK);
    let today = std::fs::read_dir(home.path(".lazy-sql/logs")).unwrap().next().unwrap().unwrap().path();
    let (day, whole) = (std::fs::read(&today).unwrap(), home.log());
    std::fs::remove_file(today).unwrap();
    for fault in OF_FILES {
        for step in 1.. {
            home.write(".lazy-sql/logs/2020-01-01.jsonl", &day);
            let was_met = home.run_into(fault, step, &["prune"]).is_some();
            let log = home.log();
            assert!(log == whole[1..] || was_met && log == whole, "{fault} at {step}: {log:?}");
            if !was_met {
                break;
            }
        }
    }
}

#[test]
fn a_clock_that_jumps_far_either_way_ends_open_reviews_and_runs_none() {
    for jump in [10 * YEAR, -10 * YEAR] {
        let home = Home::new().with_clock();
        let (mut agent, proposed) = (Mcp::start(&home, &[]), home.propose(RESTOCK));
        let waiting = review_id(&agent.call("execute_sql", json!({"sql": RESTOCK})));
        let mut terminal = Terminal::run(&home, &["apply", &proposed]);
        terminal.expect("[y/N]");
        home.set_clock(jump);
        terminal.finish().exits(3).says("already expired");
        has(&agent.call("execute_sql", json!({"reviewId": waiting})), json!({"status": "review_timeout"}));
        has(&agent.call("query", json!({"sql": "SELECT max(stock) FROM items"})), json!({"rows": [[0]]}));
    }
}

#[test]
fn a_clock_that_was_wrong_for_a_while_costs_no_record_and_no_undo() {
    let home = Home::new().with_clock();
    home.shop("[retention]\nreads_days = 7\nwrites_days = 7");
    let id = home.propose(RESTOCK);
    home.approve(&id).exits(0);
    home.json(&["prune", "--witnessed"]);
    for jump in [10 * YEAR, -10 * YEAR, 0] {
        home.set_clock(jump);
        home.approve(&home.propose("UPDATE items SET stock = stock + 10 WHERE id = 2")).exits(0);
        home.json(&["prune", "--witnessed"]);
    }
    assert_eq!(home.log().iter().filter(|event| event["event"] == "intent").count(), 4);
    home.approve(&review_id(&home.json(&["undo", &id]))).exits(0);
    assert_eq!(home.stock(), 30);
}
