//! Many processes on one data folder, and one process for many calls.

#![cfg(target_os = "linux")]

use serde_json::json;

use crate::harness::{Database, Home, Mcp, has, review_id, scaled, until};

#[test]
fn sixteen_servers_share_one_data_folder() {
    let (home, database, rounds) = (Home::empty(), Database::on("LAZY_SQL_TEST_POSTGRES_URL"), scaled(2, 15));
    database.add_tally(16);
    home.config(&database.entry("shop"));
    let work = |row: usize| {
        let mut agent = Mcp::start(&home, &[]);
        for round in 1..=rounds {
            let add = json!({"sql": "UPDATE tally SET n = n + 1 WHERE id = $1", "params": [row]});
            has(&agent.call("execute_sql", add), json!({"status": "ok", "rowsAffected": 1}));
            let read = json!({"sql": "SELECT n FROM tally WHERE id = $1", "params": [row]});
            has(&agent.call("query", read), json!({"rows": [[round]]}));
            let id = review_id(&agent.call("execute_sql", json!({"sql": "DELETE FROM tally"})));
            home.run(&["proposal", "reject", &id, "--reason", &format!("{row}.{round}")]).exits(0);
            has(&agent.call("execute_sql", json!({"reviewId": id})), json!({"reason": format!("{row}.{round}")}));
        }
        agent.close();
    };
    std::thread::scope(|scope| (1..=16).for_each(|row| drop(scope.spawn(move || work(row)))));

    let log = home.run(&["log", "--json", "--limit", "100000"]).exits(0);
    let count = |kind: &str| log.json().as_array().unwrap().iter().filter(|event| event["event"] == kind).count();
    assert_eq!(["call", "review", "intent", "outcome"].map(count), [1, 2, 1, 2].map(|each| each * 16 * rounds));
    assert_eq!(log.err, "");
}

/// A process's own memory in KiB, and its open files and threads.
fn footprint(agent: &Mcp) -> [usize; 3] {
    let process = format!("/proc/{}", agent.child.id());
    let status = std::fs::read_to_string(format!("{process}/status")).unwrap();
    let memory = status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
    let count = |folder: &str| std::fs::read_dir(format!("{process}/{folder}")).unwrap().count();
    [memory, count("fd"), count("task")]
}

#[test]
fn many_calls_take_no_more_memory_and_leave_no_connection() {
    let (postgres, mysql) = (Database::on("LAZY_SQL_TEST_POSTGRES_URL"), Database::on("LAZY_SQL_TEST_MYSQL_URL"));
    let (home, sqlite, calls) = (Home::empty(), Database::sqlite(), scaled(1_500, 100_000));
    let databases = [("postgres", &postgres), ("mysql", &mysql), ("sqlite", &sqlite)];
    databases.iter().for_each(|(_, database)| database.add_tally(300));
    home.config(&databases.map(|(name, database)| database.entry(name)).concat());
    let (mut agent, mut dice, mut marks) = (Mcp::start(&home, &[]), fastrand::Rng::with_seed(9), Vec::new());
    for call in 1..=calls {
        // Each text and each name is new, so that a cache without a bound shows.
        let (tool, mut arguments, status) = match dice.usize(..1_000) {
            0..3 => ("execute_sql", json!({"sql": format!("UPDATE tally SET n = {call} WHERE id = 1")}), "ok"),
            3..20 => ("query", json!({"sql": format!("SELECT a.id, {call} FROM tally a, tally b")}), "ok"),
            20..40 => ("query", json!({"sql": format!("SELECT * FROM absent_{call}")}), "error"),
            40..90 => ("query", json!({"sql": format!("DELETE FROM tally WHERE id = {call}")}), "blocked"),
            90..100 => ("get_db_objects", json!({"name": "tally"}), ""),
            _ => ("query", json!({"sql": format!("SELECT n, {call} AS c{call} FROM tally WHERE id = 1")}), "ok"),
        };
        arguments["connection"] = json!(databases[dice.usize(..3)].0);
        let text = agent.text(tool, arguments);
        assert!(text.contains(&format!("{status}\"")) || status.is_empty() && text.contains("tally"), "{call}: {text}");
        marks.extend((call % (calls / 10) == 0).then(|| footprint(&agent)));
    }
    println!("KiB, files and threads after each tenth: {marks:?}");
    let ([memory, files, _], [last_memory, last_files, last_threads]) = (marks[4], marks[9]);
    assert!(last_memory < memory + 2_048 && last_files <= files + 4 && last_threads < 16, "{marks:?}");

    let others = || {
        let on_postgres = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL";
        let on_mysql = "SELECT id FROM information_schema.processlist WHERE db = database()";
        [postgres.rows(on_postgres).len() - 1, mysql.rows(on_mysql).len() - 1]
    };
    until("one session was left on each server", || others().iter().all(|count| *count <= 1));
    agent.close();
    until("none was left", || others() == [0, 0]);
}
