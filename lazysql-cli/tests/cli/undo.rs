//! Evidence, the row guard and undo, as the human at the terminal meets them.

use serde_json::json;

use crate::harness::{Home, RESTOCK, Terminal, has, review_id};

#[test]
fn a_delete_is_shown_with_its_cascade_applied_and_undone() {
    let home = Home::new();
    home.direct(
        "CREATE TABLE parts (id integer PRIMARY KEY, item REFERENCES items ON DELETE CASCADE);
         CREATE TRIGGER noted AFTER DELETE ON parts BEGIN SELECT 1; END;
         INSERT INTO parts VALUES (1, 1), (2, 1); UPDATE items SET name = char(27) || '[2J' || char(10, 8238) WHERE id = 1",
    );
    let contents = || home.json(&["query", "shop", "SELECT * FROM items; SELECT * FROM parts"]);
    let (before, id) = (contents(), home.propose(&format!("{RESTOCK}; DELETE FROM items WHERE id < 3")));
    has(&home.json(&["proposal", "show", &id])["impact"], json!({"rows": 5, "guarded": true, "undoable": true}));
    let shown = home.run(&["proposal", "show", &id]).out;
    insta::assert_snapshot!(shown[shown.find("  Impact").unwrap()..shown.find("\n  In all").unwrap()]);
    let first = home.run(&["proposal", "show", &home.propose("DELETE FROM items WHERE id = 1")]).says("<U+202E>").out;
    assert!(!first.contains(['\x1b', '\u{202e}']), "{first:?}");

    home.approve(&id).exits(0).says(&format!("lazysql undo {id}"));
    has(&home.json(&["proposal", "show", &id])["impact"], json!({"rows": 5}));
    let undo = home.json(&["undo", &id]);
    has(&undo, json!({"status": "pending_review"}));
    assert_ne!(contents(), before);
    home.approve(&review_id(&undo)).exits(0).says("Inserts 2 rows in parts");
    assert_eq!(contents(), before);
    home.run(&["undo", &id]).exits(3).says("undone once");
}

#[test]
fn a_tripped_guard_tells_the_reviewer_and_the_requester() {
    let home = Home::new();
    let id = home.propose("UPDATE items SET stock = 1 WHERE name = 'old'");
    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.expect("[y/N]");
    home.direct("UPDATE items SET name = 'old' WHERE id = 1");
    terminal.press("y\n");
    terminal.finish().exits(3).says("id = 1, which the preview didn't cover");
    has(&home.json(&["proposal", "show", &id])["outcome"], json!({"code": "row_guard"}));
    assert_eq!(home.stock(), 0);
}

#[test]
fn the_reviewer_gives_an_unguarded_statement_a_ceiling() {
    let home = Home::new();
    let id = home.propose("UPDATE items SET stock = 1 WHERE random() IS NOT NULL");
    let mut terminal = Terminal::run(&home, &["apply", &id]);
    assert!(terminal.answer("[y/N]", "c 1").contains("UNGUARDED"));
    terminal.answer("[y/N]", "y");
    terminal.finish().exits(3).says("ceiling of 1");
    assert_eq!(home.stock(), 0);
}
