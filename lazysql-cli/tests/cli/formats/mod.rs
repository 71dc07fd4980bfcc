//! Every stored format, as a release wrote it. A sample is never edited: a new format gets a folder of its own.
//!
//! In a sample's names `dot.` stands for a dot, and in its text `/home/user` for the home folder.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::path::Path;

use jiff::Timestamp;
use lazysql_core::audit::Event;
use lazysql_core::config::{Discovery, Environment};
use lazysql_core::review::{Claim, Outcome, Proposal};
use lazysql_core::undo::UndoData;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::harness::{Home, Terminal, has, review_id};

/// A home with the samples, whose clock shows the day on which they were written.
fn sample() -> Home {
    let home = Home::empty().with_clock().env("SHOP_PASSWORD", "x");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/formats/v1");
    for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap().replace("dot.", ".");
        let text = std::fs::read_to_string(file.path()).unwrap();
        home.write(&name, text.replace("/home/user", home.path("").to_str().unwrap().trim_end_matches('/')));
    }
    home.direct(&text(&home, "shop.sql"));
    home.set_clock("2027-01-02T13:00:00Z".parse::<Timestamp>().unwrap().as_second() - Timestamp::now().as_second());
    home
}

fn text(home: &Home, name: &str) -> String {
    std::fs::read_to_string(home.path(name)).unwrap()
}

fn stored(home: &Home, name: &str) -> Json {
    serde_json::from_str(&text(home, name)).unwrap()
}

/// Whether `new` has all that `old` has. It may have more fields.
fn covers(new: &Json, old: &Json) -> bool {
    match (new, old) {
        (_, Json::Object(old)) => old.iter().all(|(key, old)| key == "version" || covers(&new[key], old)),
        (Json::Array(new), Json::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| covers(new, old))
        }
        _ => new == old,
    }
}

#[track_caller]
fn opens_whole<T: Serialize + DeserializeOwned>(text: &str) {
    let (new, old) = (json!(serde_json::from_str::<T>(text).unwrap()), serde_json::from_str(text).unwrap());
    assert!(covers(&new, &old), "{old} was read as {new}");
}

#[test]
fn the_log_and_the_reviews_lose_no_field() {
    let home = sample();
    let log = text(&home, ".lazy-sql/logs/2027-01-02.jsonl");
    log.lines().for_each(opens_whole::<Event<'_>>);
    assert_eq!(home.log().len(), log.lines().count());
    let files = walkdir::WalkDir::new(home.path(".lazy-sql/reviews")).min_depth(2).into_iter().flatten();
    let open = |file: walkdir::DirEntry| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        match file.file_name().to_str().unwrap() {
            "request.json" => opens_whole::<Proposal>(&text),
            "claim.json" => opens_whole::<Claim>(&text),
            "outcome.json" => opens_whole::<Outcome>(&text),
            _ => opens_whole::<UndoData>(&text),
        }
    };
    assert_eq!(files.map(open).count(), 22);
}

#[test]
fn a_stored_review_is_applied_and_a_stored_write_is_undone() {
    let home = sample();
    let states: Vec<_> =
        home.json(&["proposal", "list"]).as_array().unwrap().iter().map(|it| it["status"].clone()).collect();
    assert_eq!(states, ["applied", "applied", "applied", "failed", "rejected", "pending", "withdrawn"]);
    home.approve("n2zx9y55").exits(0);
    for id in ["tg4bxxr7", "fd3adh4h"] {
        home.approve(&review_id(&home.json(&["undo", id]))).exits(0);
    }
    let rows = json!([[1, "thé", 3.5, "0x00ff", 1], [2, "brown rice", null, null, null]]);
    let sql = "SELECT i.id, name, price, picture, p.id FROM items i LEFT JOIN parts p ON p.item = i.id ORDER BY 1";
    has(&home.json(&["query", "shop", sql]), json!({"rows": rows}));
}

#[test]
fn the_config_and_its_export_give_the_same_connections() {
    let (home, other) = (sample(), Home::empty().env("SHOP_PASSWORD", "x"));
    let export = stored(&home, "export.json");
    assert!(covers(&home.run(&["connection", "export"]).exits(0).json(), &export));
    other.run(&["connection", "import", "--allow-commands", home.path("export.json").to_str().unwrap()]).exits(0);
    let (mut wanted, imported) = (export, other.run(&["connection", "export"]).exits(0).json());
    // An import leaves allow rules out.
    wanted["connections"][0]["policy"].as_object_mut().unwrap().remove("allow");
    assert!(covers(&imported, &wanted), "{imported}");
}

#[test]
fn a_trusted_catalog_stays_trusted_and_a_registration_is_taken_back() {
    let home = sample();
    let in_project = |arguments: &[&str]| {
        crate::harness::Ran::from(home.command(arguments).current_dir(home.path("project")).output().unwrap())
    };
    in_project(&["query", "team", "SELECT name FROM items"]).exits(0).says("rice");
    in_project(&["propose", "team", "DELETE FROM items"]).exits(3).says("read-only");
    in_project(&["unregister", "cursor", "--workspace", "."]).exits(0);
    assert_eq!(text(&home, "project/.cursor/mcp.json"), "{}\n");
}

#[test]
fn requests_discovered_servers_and_ages_are_remembered() {
    let home = sample();
    let mut terminal = Terminal::run(&home, &["apply", "jubttzjx"]);
    let shown = terminal.answer("[y/N]", "n");
    assert!(shown.contains("app@test.invalid") && shown.contains("for the tests"), "{shown}");
    Terminal::run(&home, &["apply", "882uvj4c"]).finish().exits(2);

    let environment = Environment { data_dir: Some(home.path(".lazy-sql")), discovers: true, ..Environment::default() };
    let known = Discovery::of(&environment).unwrap().known();
    assert!(covers(&json!({"instances": known}), &stored(&home, ".lazy-sql/discovered.json")));

    let mut ages = stored(&home, ".lazy-sql/retention.json");
    ages["days"]["2027-01-02"]["bytes"] = json!(text(&home, ".lazy-sql/logs/2027-01-02.jsonl").len());
    ages["days"]["2027-01-02"]["age"] = json!(5);
    home.write(".lazy-sql/retention.json", ages.to_string());
    home.json(&["prune", "--witnessed"]);
    assert!(covers(&stored(&home, ".lazy-sql/retention.json"), &ages));
}
