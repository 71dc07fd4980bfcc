//! Times each feature through each interface, at its usual size and at ten times that. `scripts/bench` runs it.
//!
//! Arguments keep only the subjects and the engines that they name. `mssql` runs only when it is named, since it needs a
//! server of your own.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod classify;
mod connections;
mod database;
mod delay;
mod export;
mod home;
mod interfaces;
mod lint;
mod log;
mod mssql;
mod overhead;
mod reads;
mod reviews;
mod schema;
mod scripts;
mod start;
mod timing;
mod undo;
mod writes;

use database::{Database, ENGINES};

/// The subjects that are the same on every engine.
const LOCAL: [&str; 5] = ["classify", "lint", "connections", "reviews", "log"];
/// The schema comes last, since it leaves 10,000 tables.
const ON_EACH_ENGINE: [&str; 9] =
    ["overhead", "start", "reads", "delay", "export", "scripts", "writes", "undo", "schema"];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_named = |name: &&str| named.iter().any(|named| named == name);
    if is_named(&"mssql") {
        return mssql::run().await;
    }
    let subjects = [&LOCAL[..], &ON_EACH_ENGINE].concat();
    for name in &named {
        assert!(subjects.contains(&&**name) || ENGINES.contains(&&**name), "name some of {subjects:?} or {ENGINES:?}");
    }
    let picked = |all: &[&'static str]| -> Vec<_> {
        all.iter().copied().filter(|name| is_named(name) || !all.iter().any(is_named)).collect()
    };
    let (local, on_each): (Vec<_>, Vec<_>) = picked(&subjects).into_iter().partition(|name| LOCAL.contains(name));
    for subject in local {
        timing::heading(subject);
        match subject {
            "classify" => classify::run().await,
            "lint" => lint::run().await,
            "connections" => connections::run().await,
            "reviews" => reviews::run().await,
            _ => log::run().await,
        }
    }
    for engine in picked(&ENGINES).into_iter().filter(|_| !on_each.is_empty()) {
        let mut database = Database::load(engine).await;
        for &subject in &on_each {
            timing::heading(&format!("{subject} on {engine}"));
            match subject {
                "overhead" => overhead::run(&mut database).await,
                "start" => start::run(&database).await,
                "reads" => reads::run(&database).await,
                "delay" => delay::run(&database).await,
                "export" => export::run(&database).await,
                "scripts" => scripts::run(&database).await,
                "writes" => writes::run(&database).await,
                "undo" => undo::run(&mut database).await,
                _ => schema::run(&mut database).await,
            }
        }
    }
}
