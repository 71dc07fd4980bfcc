//! Answers questions about tables and views.

use lazysql::catalog::{Catalog, CatalogQuery, Object};
use lazysql::{Code, Error, Result, Value};

use crate::session::File;
use crate::values::literal;

pub async fn answer(file: &File, query: CatalogQuery) -> Result<Catalog> {
    let (schema, name) = match query {
        CatalogQuery::Objects { schema, .. } => (schema, None),
        CatalogQuery::Relation(name) | CatalogQuery::Named(name) => {
            (name.schema.or(Some("main".into())), Some(name.name))
        }
        // In a read-only process in safe mode, no function or view can write, or reach past the database.
        CatalogQuery::SafeToCall(names) => return Ok(Catalog { safe_to_call: names, ..Catalog::default() }),
        _ => return Ok(Catalog::default()),
    };
    let [schema, name] = [schema, name].map(|part| literal(&part.map_or(Value::Null, |text| Value::Text(text.into()))));
    let script = format!("PREPARE objects AS {};\nEXECUTE objects({schema}, {name});", include_str!("objects.sql"));
    let mut shell = file.reader().await?;
    let rows = shell.texts(&script).await?;
    shell.kill().await;
    let objects: serde_json::Result<Vec<Object>> =
        rows.iter().flatten().map(|json| serde_json::from_str(json)).collect();
    objects.map(Catalog::from).map_err(|cause| Error::new(Code::SqlError, format!("can't read the catalog: {cause}")))
}
