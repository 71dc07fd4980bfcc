//! Answers questions about the catalog, each in one round trip.

mod ddl;
mod parts;

use lazysql_core::catalog::{Catalog, CatalogQuery, Depth, Name, Object};
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::vet::Definition;
use lazysql_core::{Result, Value};
use parts::{Cells, Objects};

use super::link::Link;

/// A query, and what takes each of its rows.
type Part = (&'static str, fn(&mut Objects, Cells<'_>));

const NAMES: [Part; 2] = [(include_str!("names.sql"), Objects::name), (include_str!("types.sql"), Objects::user_type)];
const OUTLINE: [Part; 7] = [
    (include_str!("tables.sql"), Objects::table),
    (include_str!("columns.sql"), Objects::column),
    (include_str!("comments.sql"), Objects::comment),
    (include_str!("indexes.sql"), Objects::index),
    (include_str!("foreign_keys.sql"), Objects::foreign_key),
    (include_str!("parameters.sql"), Objects::parameter),
    (include_str!("signatures.sql"), Objects::signature),
];
const DETAILS: [Part; 4] = [
    (include_str!("checks.sql"), Objects::check),
    (include_str!("triggers.sql"), Objects::trigger),
    (include_str!("sources.sql"), Objects::source),
    (include_str!("policies.sql"), Objects::policy),
];

pub(super) async fn answer(link: &mut Link, query: CatalogQuery) -> Result<Catalog> {
    match query {
        CatalogQuery::Definitions(names) => definitions(link, None, &names).await,
        CatalogQuery::DefinitionsIn(database, names) => {
            match link.tables("SELECT HAS_DBACCESS(@P1)", &[&database]).await?.concat().concat()[..] {
                [Value::Int(1)] => definitions(link, Some(&database), &names).await,
                _ => Ok(Catalog::default()),
            }
        }
        CatalogQuery::Objects { schema, depth } => {
            let parts = [&NAMES[..], if depth > Depth::Names { &OUTLINE } else { &[] }].concat();
            let (filter, type_filter) = match schema {
                Some(_) => ("o.schema_id = SCHEMA_ID(@name)", "t.schema_id = SCHEMA_ID(@name)"),
                None => ("o.is_ms_shipped = 0", "1 = 1"),
            };
            let is_system = schema.as_deref().is_some_and(is_system_schema);
            let scope = Scope { filter, type_filter, referenced: "f.parent_object_id", is_system };
            let mut objects = scope.ask(link, &parts, schema.as_deref().unwrap_or_default()).await?.finish(false);
            if depth < Depth::Indexes {
                objects.iter_mut().for_each(|object| object.indexes.retain(|index| index.unique));
            }
            Ok(objects.into())
        }
        CatalogQuery::Relation(name) => {
            let mut objects = named(link, &name, false).await?;
            objects.retain(|object| object.kind.is_relation());
            Ok(objects.into())
        }
        CatalogQuery::Named(name) => Ok(named(link, &name, true).await?.into()),
        // No unknown function is safe to call here, and no listing needs a shortcut.
        _ => Ok(Catalog::default()),
    }
}

fn is_system_schema(schema: &str) -> bool {
    ["sys", "INFORMATION_SCHEMA"].iter().any(|system| system.eq_ignore_ascii_case(schema))
}

async fn named(link: &mut Link, name: &Name, with_definitions: bool) -> Result<Vec<Object>> {
    let scope = Scope {
        filter: "o.object_id = OBJECT_ID(@name)",
        type_filter: "t.user_type_id = TYPE_ID(@name)",
        referenced: "f.referenced_object_id",
        is_system: name.schema.as_deref().is_some_and(is_system_schema),
    };
    let parts = [&NAMES[..], &OUTLINE, &DETAILS].concat();
    Ok(scope.ask(link, &parts, &name.quoted(&dialect::MsSql)).await?.finish(with_definitions))
}

/// Which objects the queries cover.
struct Scope {
    filter: &'static str,
    type_filter: &'static str,
    /// The other column by which a foreign key belongs to an object.
    referenced: &'static str,
    is_system: bool,
}

impl Scope {
    async fn ask(&self, link: &mut Link, parts: &[Part], name: &str) -> Result<Objects> {
        let mut sql = parts.iter().map(|(sql, _)| *sql).collect::<String>();
        sql = sql.replace("{filter}", self.filter).replace("{type_filter}", self.type_filter);
        sql = sql.replace("{referenced}", self.referenced);
        if self.is_system {
            sql = sql.replace("sys.objects", "sys.all_objects").replace("sys.columns", "sys.all_columns");
        }
        let sql = format!("DECLARE @name nvarchar(600) = {};\n{sql}", super::params::string(name));
        let mut objects = Objects::default();
        for ((_, take), rows) in parts.iter().zip(link.tables(&sql, &[]).await?) {
            rows.iter().for_each(|row| take(&mut objects, Cells(row)));
        }
        Ok(objects)
    }
}

async fn definitions(link: &mut Link, database: Option<&str>, names: &[String]) -> Result<Catalog> {
    let slots: Vec<_> = (1..=names.len()).map(|number| format!("(@P{number})")).collect();
    let database = database.map(|name| format!("{}.", dialect::MsSql.quote(name))).unwrap_or_default();
    let sql = format!(include_str!("definitions.sql"), names = slots.join(", "), database = database);
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let definition = |row: Vec<Value<'_>>| Definition::from_row((0..row.len()).map(|at| Cells(&row).text(at)));
    let definitions = link.tables(&sql, &names).await?.into_iter().flatten().map(definition).collect();
    Ok(Catalog { definitions, ..Catalog::default() })
}
