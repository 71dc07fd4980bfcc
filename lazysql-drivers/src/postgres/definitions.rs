//! The views, functions and operators behind some names.

use lazysql_core::Result;
use lazysql_core::catalog::Catalog;
use lazysql_core::vet::Definition;

use super::session::PostgresSession;

impl PostgresSession {
    pub async fn definitions(&mut self, names: &[String]) -> Result<Catalog> {
        self.by_names(include_str!("definitions.sql"), names).await
    }

    pub async fn implied(&mut self, names: &[String]) -> Result<Catalog> {
        self.by_names(include_str!("implied.sql"), names).await
    }

    async fn by_names(&mut self, sql: &str, names: &[String]) -> Result<Catalog> {
        let quoted: Vec<_> =
            names.iter().map(|name| format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))).collect();
        let rows = self.catalog_rows(sql, &[&format!("{{{}}}", quoted.join(","))]).await?;
        let read = |row: Vec<Option<String>>| Definition::from_row(row.into_iter().map(Option::unwrap_or_default));
        Ok(Catalog { definitions: rows.into_iter().map(read).collect(), ..Catalog::default() })
    }
}
