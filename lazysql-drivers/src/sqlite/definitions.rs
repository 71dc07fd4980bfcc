//! The views behind some names. A database file can define nothing else that a query runs.

use std::time::Duration;

use lazysql_core::catalog::Catalog;
use lazysql_core::vet::Definition;
use lazysql_core::{Result, Value};

use super::session::SqliteSession;
use super::statement::Request;
use crate::collected::Collected;

const PATIENCE: Duration = Duration::from_millis(50);

impl SqliteSession {
    pub async fn definitions(&mut self, names: &[String]) -> Result<Catalog> {
        let names = Value::Text(serde_json::Value::from(names).to_string().into());
        let mut rows = Collected::default();
        let request = Request::new(include_str!("definitions.sql"), [Some(&names)].into_iter(), &mut rows);
        match self.worker.stream(&mut rows, move |database, out| database.read(&request, PATIENCE, out)).await {
            // The statement itself waits for a lock, up to its own deadline. Whatever a view hides, the authorizer stops.
            Err(error) if error.message.contains("database is locked") => return Ok(Catalog::default()),
            other => other?,
        };
        let text = |cell: &Value<'_>| cell.as_str().unwrap_or_default().to_owned();
        let definitions = rows.0.iter().map(|row| Definition::from_row(row.iter().map(text))).collect();
        Ok(Catalog { definitions, ..Catalog::default() })
    }
}
