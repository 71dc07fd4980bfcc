//! The views behind some names. A database file can define nothing else that a query runs.

use lazysql_core::Result;
use lazysql_core::catalog::Catalog;
use lazysql_core::vet::Definition;

use super::session::SqliteSession;

impl SqliteSession {
    pub async fn definitions(&mut self, names: &[String]) -> Result<Catalog> {
        let names = serde_json::Value::from(names).to_string();
        let rows = self.catalog_rows(include_str!("definitions.sql"), &[&names]).await?;
        let definitions = rows
            .iter()
            .map(|row| Definition::from_row(row.iter().map(|cell| cell.as_str().unwrap_or_default().to_owned())))
            .collect();
        Ok(Catalog { definitions, ..Catalog::default() })
    }
}
