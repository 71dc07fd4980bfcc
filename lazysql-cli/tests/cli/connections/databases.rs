//! One entry's several databases.

use serde_json::json;

use super::administer;
use crate::harness::{Home, has, server_url};

#[test]
fn a_list_of_databases_holds_for_names_urls_sql_and_views() {
    let (admin, prefix) = (server_url("LAZY_SQL_TEST_MYSQL_URL"), format!("listed_{}", fastrand::u32(..)));
    let [a, b, other] = ["a", "b", "other"].map(|name| format!("{prefix}_{name}"));
    let create = |name: &str| format!("CREATE DATABASE {name}; CREATE TABLE {name}.t AS SELECT '{name}' AS n;");
    let views =
        format!("CREATE VIEW {a}.leak AS SELECT n FROM {other}.t; CREATE VIEW {a}.deep AS SELECT n FROM {a}.leak;");
    administer(
        &admin,
        &format!("{}{}{}{views}CREATE VIEW {a}.own AS SELECT n FROM {a}.t", create(&a), create(&b), create(&other)),
    );
    let mut url = url::Url::parse(&admin).unwrap();
    url.set_path("");
    let home = Home::empty();
    home.run(&[
        "connection",
        "add",
        "my",
        url.as_str(),
        "--databases",
        &format!("{a},{b}"),
        "--alias",
        &format!("first={a}"),
    ])
    .exits(0);

    let (my_a, my_b) = (format!("my/{a}"), format!("my/{b}"));
    let joined = format!("SELECT {other}.n FROM own {other} JOIN {b}.t u ON u.n <> {other}.n");
    for (name, sql, rows) in [("first", &*joined, &a), (&my_b, "SELECT t.n FROM t", &b)] {
        has(&home.json(&["query", name, sql]), json!({"rows": [[rows]]}));
    }
    home.run(&["query", "my", "SELECT 1"]).exits(2).says(&my_a);
    for sql in [
        &format!("SELECT * FROM {other}.t"),
        &format!("SHOW TABLES FROM {other}"),
        "SELECT * FROM deep",
        &format!("DROP TABLE {other}.t"),
    ] {
        for name in [&my_a, &format!("{url}/{a}")] {
            home.run(&["propose", name, sql]).exits(3).says(&format!("`{other}` is not allowed"));
        }
    }
    for name in [format!("my/{other}"), format!("{url}/{other}"), url.to_string()] {
        home.run(&["query", &name, "SELECT 1"]).exits(3).says("allowed");
    }
    home.run(&["schema", "first", &format!("{other}.t")]).exits(1).says("there is no");

    let home = home.env("LAZY_SQL_ALLOWED_CONNECTIONS", "first");
    assert_eq!(home.json(&["list"]).as_array().unwrap().len(), 2);
    home.run(&["query", &my_a, "SELECT * FROM t"]).exits(0);
    home.run(&["query", &my_b, "SELECT 1"]).exits(3);
    home.run(&["query", "first", &joined]).exits(3).says(&format!("`{b}` is not allowed"));
    administer(&admin, &format!("DROP DATABASE {a}; DROP DATABASE {b}; DROP DATABASE {other}"));
}

#[test]
fn only_an_entry_that_offers_databases_has_any_but_its_own() {
    let (home, url) = (Home::empty(), server_url("LAZY_SQL_TEST_POSTGRES_URL"));
    home.config(&format!("[db.one]\nurl = '{url}'\n[db.any]\nurl = '{url}'\ndatabases = '*'"));
    home.run(&["query", "one/template1", "SELECT 1"]).exits(3).says("`databases`");
    home.run(&["query", "any/no_such_database", "SELECT 1"]).exits(1).says("\"no_such_database\" does not exist");
}
