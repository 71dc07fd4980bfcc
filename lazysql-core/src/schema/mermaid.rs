//! Tables and their relations as a Mermaid `erDiagram`.

use std::collections::HashMap;
use std::fmt::Write;

use super::map::short_type;
use crate::catalog::{Name, Object};
use crate::text;

/// Draws `tables`. A table that they refer to, or that refers to them, appears by name.
pub(crate) fn diagram(tables: &[&Object]) -> String {
    let home = tables.iter().find(|table| !table.needs_schema).map(|table| table.schema.clone());
    let mut entities = Entities { home, ids: HashMap::new(), taken: HashMap::new() };
    let mut out = String::from("erDiagram\n");
    for table in tables {
        let _ = writeln!(out, "  {} {{", entities.id(&table.full_name()));
        let primary = table.primary_key().unwrap_or_default();
        for column in &table.columns {
            let name = column.name.as_str();
            let marks = [
                ("PK", primary.contains(&name)),
                ("FK", table.foreign_keys.iter().any(|key| key.columns.contains(&column.name))),
                ("UK", primary != [name] && table.unique_keys().any(|key| key == [name])),
            ];
            let marks: Vec<_> = marks.iter().filter(|(_, holds)| *holds).map(|(mark, _)| *mark).collect();
            let kind = short_type(column.type_name.split("('").next().unwrap_or_default()).replace("[]", "_array");
            let original = if word(name) == name { String::new() } else { quoted(name) };
            let parts = [word(if kind.is_empty() { "any" } else { &kind }), word(name), marks.join(", "), original];
            let _ = writeln!(
                out,
                "    {}",
                parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
            );
        }
        out.push_str("  }\n");
    }
    for table in tables {
        for key in &table.foreign_keys {
            let is_optional = key.columns.iter().any(|name| table.column(name).is_none_or(|column| column.nullable));
            let is_single =
                table.unique_keys().any(|unique| unique.iter().all(|name| key.columns.iter().any(|own| own == name)));
            let ends = format!("{}--{}", if is_optional { "|o" } else { "||" }, if is_single { "o|" } else { "o{" });
            let (target, own) = (entities.id(&key.target), entities.id(&key.table));
            let _ = writeln!(out, "  {target} {ends} {own} : {}", quoted(&key.columns.join(", ")));
        }
        for key in table.referenced_by.iter().filter(|key| tables.iter().all(|drawn| drawn.full_name() != key.table)) {
            let (own, other) = (entities.id(&key.target), entities.id(&key.table));
            let _ = writeln!(out, "  {own} |o--o{{ {other} : {}", quoted(&key.columns.join(", ")));
        }
    }
    out
}

/// Keeps apart the tables whose names would be drawn alike.
struct Entities {
    home: Option<String>,
    ids: HashMap<Name, String>,
    taken: HashMap<String, usize>,
}

impl Entities {
    fn id(&mut self, name: &Name) -> String {
        let Self { home, ids, taken } = self;
        let new = || {
            let schema = name.schema.as_ref().filter(|_| name.schema != *home);
            let full = schema.map_or_else(|| name.name.clone(), |schema| format!("{schema}.{}", name.name));
            match *taken.entry(quoted(&full)).and_modify(|twins| *twins += 1).or_insert(1) {
                1 => quoted(&full),
                twin => quoted(&format!("{full} ({twin})")),
            }
        };
        ids.entry(name.clone()).or_insert_with(new).clone()
    }
}

/// Mermaid has no escapes, and reads HTML, Markdown and its own directives even in quotes.
fn quoted(words: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() && !text::is_hidden(c) || " _-.,()/$".contains(c);
    let safe: String = words.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    format!("\"{:_<1}\"", safe.replace("direction ", "direction_"))
}

fn word(name: &str) -> String {
    let word: String = name.chars().map(|c| if c.is_alphanumeric() && !text::is_hidden(c) { c } else { '_' }).collect();
    let is_mark = ["pk", "fk", "uk"].iter().any(|mark| word.eq_ignore_ascii_case(mark));
    if is_mark || !word.starts_with(|c: char| c.is_alphabetic() || c == '_') { format!("_{word}") } else { word }
}
