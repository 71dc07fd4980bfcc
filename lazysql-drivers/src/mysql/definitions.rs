//! The views, routines and unusual tables behind some names.

use lazysql_core::catalog::Catalog;
use lazysql_core::vet::Definition;
use lazysql_core::{Code, Result, Value};

use super::session::MySqlSession;

const DEFINITIONS: &str = include_str!("definitions.sql");

impl MySqlSession {
    pub async fn definitions(&mut self, names: &[String]) -> Result<Catalog> {
        // The catalog can't hold a character past U+FFFF, and refuses to be compared with one.
        let names: Vec<_> =
            names.iter().map(String::as_str).filter(|name| name.chars().all(|c| c <= '\u{ffff}')).collect();
        let mut catalog = Catalog::default();
        if names.is_empty() {
            return Ok(catalog);
        }
        let sql = DEFINITIONS.replace("{names}", &vec!["?"; names.len()].join(", "));
        for row in self.catalog_rows(&sql, &names.repeat(DEFINITIONS.matches("{names}").count())).await? {
            let found = Definition::from_row(row.iter().map(text));
            let asked = names.iter().filter(|name| may_be_same(name, &found.name));
            catalog.definitions.extend(asked.map(|name| Definition { name: (*name).to_owned(), ..found.clone() }));
        }
        Ok(catalog)
    }

    pub async fn safe_to_call(&mut self, mut names: Vec<String>) -> Result<Catalog> {
        let loaded = match self.catalog_rows(include_str!("loaded_functions.sql"), &[]).await {
            Ok(rows) => rows.iter().flatten().map(text).collect::<Vec<_>>(),
            // A login that may not see the list can't rule any name out.
            Err(refusal) if refusal.code == Code::SqlError => return Ok(Catalog::default()),
            Err(error) => return Err(error),
        };
        // With accents a name can be another spelling of a built-in function's.
        names.retain(|name| name.is_ascii() && !loaded.iter().any(|function| may_be_same(name, function)));
        Ok(Catalog { safe_to_call: names, ..Catalog::default() })
    }
}

/// Whether the server could take two names for one: it ignores case and accents.
fn may_be_same(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim_end(), b.trim_end());
    a.chars().count() == b.chars().count()
        && a.chars().zip(b.chars()).all(|(a, b)| !a.is_ascii() || !b.is_ascii() || a.eq_ignore_ascii_case(&b))
}

fn text(value: &Value<'_>) -> String {
    match value {
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
