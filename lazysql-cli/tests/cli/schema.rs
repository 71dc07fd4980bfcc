//! `get_db_objects`, `explain`, and the commands that show a schema.

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, has};

const SALES: &str = r#"CREATE TABLE sale (
  id INTEGER PRIMARY KEY,
  item_id integer NOT NULL REFERENCES items ON DELETE CASCADE,
  "net %%{price}" numeric(8,2), -- Before VAT
  pk text UNIQUE
);
CREATE INDEX by_item ON sale (item_id);
CREATE VIEW sold AS SELECT item_id FROM sale;"#;

fn home() -> Home {
    let home = Home::new();
    home.direct(SALES);
    home
}

#[test]
fn a_person_can_explore_the_schema() {
    let home = home();
    let commands: [&[&str]; 7] = [
        &["tables", "shop"],
        &["summary", "shop"],
        &["schema", "shop"],
        &["schema", "shop", "--filter", "vat"],
        &["schema", "shop", "sale", "--definition"],
        &["schema", "shop", "--format", "mermaid"],
        &["explain", "shop", "SELECT name FROM items i JOIN sale s ON s.item_id = i.id WHERE i.id = 1 ORDER BY pk"],
    ];
    let shown =
        commands.map(|command| format!("$ {}\n{}", command.join(" "), home.run(command).exits(0).out)).join("\n");
    insta::assert_snapshot!(shown.replace(rusqlite::version(), "3.x"));
}

#[test]
fn each_command_has_a_structured_form() {
    let home = home();
    assert_eq!(home.json(&["tables", "shop"])["rows"][0], json!(["main", "items", "table", 3, true, 3]));
    has(&home.json(&["summary", "shop"])["objects"][0], json!({"name": "items", "rows": 3, "rowsExact": true}));
    has(&home.json(&["schema", "shop", "items"])["objects"][0]["referencedBy"][0], json!({"onDelete": "cascade"}));
    has(&home.json(&["explain", "shop", "SELECT * FROM items"])["steps"][0], json!({"fullScan": true}));
    home.run(&["schema", "shop", "itmes"]).exits(1).says("did you mean items?");
    home.run(&["schema", "shop", "--type", "index"]).exits(2).says("use one of table, view");
}

#[test]
fn an_agent_gets_dense_text_and_plans_and_both_are_logged() {
    let home = home();
    let mut agent = Mcp::start(&home, &[]);
    let map = agent.text("get_db_objects", json!({}));
    assert!(map.contains("\nsale ~0: id int pk, item_id int >items, "), "{map}");
    let described =
        agent.text("get_db_objects", json!({"name": "sold", "objectType": "view", "includeDefinition": true}));
    assert!(described.ends_with("  CREATE VIEW sold AS SELECT item_id FROM sale;"), "{described}");
    has(&agent.call("get_db_objects", json!({"name": "sold", "objectType": "table"})), json!({"help": "it is a view"}));
    let plan = agent.call("query", json!({"sql": RESTOCK, "explain": true}));
    assert!(plan["plan"][0].as_str().unwrap().starts_with("SEARCH items"), "{plan}");
    assert_eq!(home.stock(), 0);
    let log = home.log();
    has(&log[0], json!({"purpose": "objects", "payload": map}));
    has(&log[3], json!({"sql": format!("EXPLAIN QUERY PLAN {RESTOCK}")}));
}

#[test]
fn terse_errors_follow_the_database_and_the_log_has_the_rest() {
    let home = home();
    home.shop("terse_errors = true");
    for connection in ["shop", home.path("shop.db").to_str().unwrap()] {
        let ran = home.run(&["query", connection, "SELECT stokc FROM items"]).exits(1).says("terse errors");
        assert!(!ran.err.contains("stock"), "{}", ran.err);
    }
    has(
        &home.log()[0]["withheld"]["error"],
        json!({"message": "no such column: stokc", "help": "did you mean stock?"}),
    );
}
