//! A read, a reviewed write and a schema map over TDS, on the emulator.

#[path = "../../../tests/behaviour/mssql/stand_in.rs"]
pub mod stand_in;

use serde_json::json;
use stand_in::StandIn;

use crate::harness::{Home, Mcp, RESTOCK, has, review_id};

/// A home whose `shop` is an ADO.NET string, with `items` made by a reviewed script.
fn shop() -> (StandIn, Home) {
    let (server, home) = (StandIn::emulator(), Home::empty().env("SHOP_PASSWORD", "Test-12345"));
    home.config(&format!("[db.shop]\nurl = 'Server=127.0.0.1,{};UID=sa;PWD=${{SHOP_PASSWORD}}'\n", server.port));
    let script = "CREATE TABLE items (id int PRIMARY KEY, name nvarchar(20), stock int NOT NULL)\r\nGO\r\n\
                  INSERT INTO items VALUES (1, N'thé', 0), (2, N'rice', 0)\r\nGO\r\n";
    home.approve(&home.propose(script)).exits(0);
    (server, home)
}

#[test]
fn the_command_line_reads_writes_and_maps() {
    let (server, home) = shop();
    let read = ["query", "shop", "SELECT TOP 1 name, stock FROM items WHERE id = @P1", "--params", "[1]"];
    has(&home.json(&read), json!({"rows": [["thé", 0]]}));
    home.run(&["query", "shop", RESTOCK]).exits(3);
    home.approve(&home.propose(RESTOCK)).exits(0);
    has(&home.json(&read), json!({"rows": [["thé", 1]]}));
    home.run(&["schema", &server.url()]).exits(0).says("items").says("stock int");
    assert!(!home.stored_text().contains("Test-12345"));
}

#[test]
fn an_agent_reads_writes_and_maps() {
    let (_server, home) = shop();
    let mut mcp = Mcp::start(&home, &[]);
    let stock = json!({"sql": "SELECT sum(stock) FROM items WITH (NOLOCK)"});
    let id = review_id(&mcp.call("execute_sql", json!({"sql": RESTOCK, "waitMs": 0})));
    has(&mcp.call("query", stock.clone()), json!({"rows": [[0]]}));
    home.approve(&id).exits(0);
    has(&mcp.call("execute_sql", json!({"reviewId": id})), json!({"status": "ok"}));
    has(&mcp.call("query", stock), json!({"rows": [[1]]}));
    let map = mcp.text("get_db_objects", json!({}));
    assert!(map.contains("items") && map.contains("stock int"), "{map}");
}

#[test]
fn a_connection_test_warns_of_sysadmin_and_suggests_a_reader() {
    let server = StandIn::emulator();
    Home::empty().run(&["connection", "test", &server.url()]).exits(0).says("superuser").says("db_datareader");
}

#[test]
fn a_failed_connection_names_the_address_and_never_the_password() {
    let server = StandIn::emulator();
    let url = server.url().replace("Test-12345", "canary7");
    let failed = Home::empty().run(&["query", &url, "SELECT 1"]).exits(1).says(&format!("127.0.0.1:{}", server.port));
    assert!(!format!("{failed:?}").contains("canary7"));
}
