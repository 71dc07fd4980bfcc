//! Answers questions about the catalog.

use std::time::Duration;

use lazysql_core::catalog::{Catalog, CatalogQuery};
use lazysql_core::{Result, Value};

use super::batch::Request;
use super::session::MySqlSession;
use crate::collected::Collected;

const DEADLINE: Duration = Duration::from_secs(60);

impl MySqlSession {
    pub async fn answer(&mut self, query: CatalogQuery) -> Result<Catalog> {
        match query {
            CatalogQuery::Definitions(names) => self.definitions(&names).await,
            CatalogQuery::DefinitionsIn(..) | CatalogQuery::Implied(_) => Ok(Catalog::default()),
            CatalogQuery::SafeToCall(names) => self.safe_to_call(names).await,
            CatalogQuery::Objects { schema, depth } => self.objects(schema.as_deref(), depth).await.map(Catalog::from),
            CatalogQuery::Sketch { schema, tables, with_columns, words } => {
                self.sketch(schema.as_deref(), &tables, with_columns, words).await.map(Catalog::from)
            }
            CatalogQuery::Relation(name) => self.relation(&name).await.map(Catalog::from),
            CatalogQuery::Named(name) => self.named(&name).await.map(Catalog::from),
        }
    }

    /// Runs one of the driver's own queries in one round trip, with a text for each `?`.
    pub async fn catalog_rows(&mut self, sql: &str, params: &[&str]) -> Result<Vec<Vec<Value<'static>>>> {
        let params: Vec<Value<'_>> = params.iter().map(|text| Value::Text((*text).into())).collect();
        let mut rows = Collected::default();
        self.run(&Request { sql, params: params.iter().collect() }, None, DEADLINE, &mut rows).await?;
        Ok(rows.0)
    }
}
