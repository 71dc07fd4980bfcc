//! Answers questions about the catalog.

use lazysql_core::catalog::{Catalog, CatalogQuery, Depth};
use lazysql_core::{Result, Value};

use super::session::SqliteSession;
use super::statement::Request;
use super::worker::LOCK_PATIENCE;
use crate::collected::Collected;

impl SqliteSession {
    pub async fn answer(&mut self, query: CatalogQuery) -> Result<Catalog> {
        match query {
            CatalogQuery::Definitions(names) => self.definitions(&names).await,
            // No extension is ever loaded.
            CatalogQuery::DefinitionsIn(..) | CatalogQuery::Implied(_) => Ok(Catalog::default()),
            CatalogQuery::SafeToCall(names) => Ok(Catalog { safe_to_call: names, ..Catalog::default() }),
            CatalogQuery::Objects { schema, depth } => self.objects(schema.as_deref(), depth).await.map(Catalog::from),
            CatalogQuery::Sketch { schema, with_columns: false, .. } => {
                self.objects(schema.as_deref(), Depth::Names).await.map(Catalog::from)
            }
            CatalogQuery::Sketch { schema, tables, words: Some(words), .. } if tables.is_empty() => {
                self.matching(schema.as_deref(), words).await.map(Catalog::from)
            }
            CatalogQuery::Sketch { .. } => Ok(Catalog::default()),
            CatalogQuery::Relation(name) => self.relation(&name).await.map(Catalog::from),
            CatalogQuery::Named(name) => self.named(&name).await.map(Catalog::from),
        }
    }

    /// Runs one of the driver's own queries, with a text for each `?`.
    #[allow(dead_code)]
    pub async fn catalog_rows(&mut self, sql: &str, params: &[&str]) -> Result<Vec<Vec<Value<'static>>>> {
        let params: Vec<Value<'_>> = params.iter().map(|text| Value::Text((*text).into())).collect();
        let mut rows = Collected::default();
        let request = Request::new(sql, params.iter().map(Some), &mut rows);
        self.worker.stream(&mut rows, move |database, out| database.read(&request, LOCK_PATIENCE, out)).await?;
        Ok(rows.0)
    }
}
