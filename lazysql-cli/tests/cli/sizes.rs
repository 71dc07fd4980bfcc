//! SQL that is too large or too deep ends in an error through every way in, and never in the end of the process.

use serde_json::json;

use crate::harness::{Home, Mcp, Terminal, has};

/// Queries in which each of `count` CTEs reads the one before it.
fn chain_of_ctes(count: usize, query: impl Fn(String) -> String) -> String {
    let ctes: String = (1..=count).map(|n| format!(", c{n} AS ({})", query(format!("c{}", n - 1)))).collect();
    format!("WITH c0 AS (SELECT id x FROM items){ctes} SELECT * FROM c{count}")
}

/// The shapes whose depth SQLite doesn't bound by itself. Each CTE adds about 900 levels.
fn stacked(count: usize) -> [String; 4] {
    let sum = "+1".repeat(900);
    [
        chain_of_ctes(count, |before| format!("SELECT x{sum} x FROM {before}")),
        chain_of_ctes(count, |before| format!("SELECT (SELECT x FROM {before}){sum} x")),
        chain_of_ctes(2 * count, |before| format!("SELECT x FROM {before}{}", " UNION VALUES (1)".repeat(450))),
        chain_of_ctes(2 * count, |before| format!("SELECT {}x{} x FROM {before}", "abs(".repeat(450), ")".repeat(450))),
    ]
}

#[test]
fn every_way_in_refuses_what_is_too_large() {
    let home = Home::new();
    let mut mcp = Mcp::start(&home, &[]);
    let plain = [
        format!("SELECT '{}'", "a".repeat(8 << 20)),
        format!("SELECT {}1{}", "(".repeat(50_000), ")".repeat(50_000)),
        format!("SELECT 1{}", "+1".repeat(50_000)),
        format!("VALUES (1){}", " UNION ALL VALUES (1)".repeat(30_000)),
    ];
    for sql in plain.into_iter().chain(stacked(40)) {
        home.write("big.sql", &sql);
        let classified = home.json(&["classify", "--dialect", "sqlite", "-f", "big.sql"]);
        has(&classified["error"], json!({"code": "too_large"}));
        for command in ["query", "explain", "propose"] {
            has(&home.run(&[command, "shop", "-f", "big.sql", "--json"]).json(), json!({"code": "too_large"}));
        }
        for tool in ["query", "execute_sql"] {
            has(&mcp.call(tool, json!({"sql": sql})), json!({"code": "too_large"}));
        }
        // The linter runs nothing, so it has no limit but on parentheses.
        let findings = home.run(&["lint", "--dialect", "sqlite", "big.sql", "--json"]).json();
        assert_eq!(findings[0]["rule"] == "not_understood", sql.contains("(((("), "{sql:.40}");
    }
    has(&mcp.call("query", json!({"sql": "SELECT 1"})), json!({"rows": [[1]]}));
}

#[test]
fn the_deepest_that_is_let_through_fits_the_stack() {
    let home = Home::new();
    let mut mcp = Mcp::start(&home, &[]);
    // SQLite's time for nested calls grows with the square of their depth.
    let ([sums, subqueries, unions, _], [.., calls]) = (stacked(21), stacked(5));
    for sql in [sums, subqueries, unions, calls] {
        let answer = mcp.call("query", json!({"sql": sql}));
        let is_sqlites_refusal = answer["message"].as_str().is_some_and(|it| it.starts_with("Expression tree"));
        assert!(answer["status"] == "ok" || is_sqlites_refusal, "{answer}");
    }
    let past_sqlites_own_limit = format!("SELECT 1 FROM items WHERE 0{}", " OR id = 9".repeat(2_000));
    has(&mcp.call("query", json!({"sql": past_sqlites_own_limit})), json!({"code": "too_large"}));
}

#[test]
fn a_short_query_cannot_make_sqlite_take_all_memory() {
    let home = Home::new();
    // SQLite copies the inner expression for each use of its name.
    let doubling = chain_of_ctes(40, |before| format!("SELECT x || x || '{}' x FROM {before}", "a".repeat(20_000)));
    let mut mcp = Mcp::start(&home, &[]);
    has(&mcp.call("query", json!({"sql": "PRAGMA hard_heap_limit"})), json!({"rows": [[1 << 30]]}));
    has(&mcp.call("query", json!({"sql": doubling})), json!({"code": "too_large"}));
    has(&mcp.call("query", json!({"sql": "SELECT count(*) FROM items"})), json!({"rows": [[3]]}));
}

#[test]
fn a_preview_copies_no_long_text_for_each_item_of_a_long_list() {
    let home = Home::new();
    let names: Vec<_> = (0..15_000).map(|n| format!("c{n}")).collect();
    let names = names.join(", ");
    for sql in
        [format!("UPDATE items SET ({names}) = (SELECT {names})"), format!("UPDATE items, {names} SET stock = 1")]
    {
        home.write("big.sql", &sql);
        let id = crate::harness::review_id(&home.json(&["propose", "shop", "-f", "big.sql"]));
        let mut terminal = Terminal::run(&home, &["apply", &id]);
        terminal.answer("[y/N]", "n");
        terminal.finish().says("no preview for this form");
    }
}
