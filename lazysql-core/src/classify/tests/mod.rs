mod effects;
mod properties;
mod scripts;
mod warnings;

use serde::Deserialize;

use crate::dialect::{self, Dialect};

#[derive(Deserialize)]
struct Case {
    id: String,
    dialect: String,
    expect: super::Effect,
    sql: String,
    /// False where only a catalog can tell.
    #[serde(rename = "static")]
    is_static: Option<bool>,
}

/// The model-labelled cases that the text alone decides.
fn cases() -> Vec<(&'static dyn Dialect, Case)> {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases/gate.jsonl")).unwrap();
    let cases = text.lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    let dialect = |case: &Case| *dialect::built_in().iter().find(|dialect| dialect.name() == case.dialect).unwrap();
    cases.filter(|case| case.is_static != Some(false)).map(|case| (dialect(&case), case)).collect()
}
