//! Tables, views, routines and sequences.
//!
//! MariaDB reads its `information_schema` quickly only by schema and table, and joins it slowly. So each part is a
//! query of its own, and they travel as one batch. What it hides from a login that can only read is taken from DDL.

mod batch;
mod ddl;

use lazysql_core::Result;
use lazysql_core::catalog::{Assembler, Depth, Name, Object, ObjectKind, Words};
use lazysql_core::dialect::MySql;

use self::batch::Rows;
use super::batch::text;
use super::session::MySqlSession;

const TABLES: &str = include_str!("tables.sql");
const NAMES: &str = include_str!("names.sql");
const COLUMN_OUTLINES: &str = include_str!("column_outlines.sql");
const ROUTINES: &str = include_str!("routines.sql");
const INDEXES: &str = include_str!("indexes.sql");
const FOREIGN_KEYS: &str = include_str!("foreign_keys.sql");
const MATCHING: &str = include_str!("matching.sql");

/// Past this many, tables no longer stay open in a default server's cache.
const MANY_TABLES: u32 = 1_000;

const ANY_NAME: &str = "IS NOT NULL";
const USERS_SCHEMAS: &str = "NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";

/// The conditions on a query's `{schema}` and `{name}`.
struct Scope(String, String);

impl Scope {
    fn of(name: &Name) -> Self {
        Self(name.schema.as_deref().map_or("= DATABASE()".to_owned(), equals), equals(&name.name))
    }

    fn fill(&self, sql: &str) -> String {
        sql.replace("{schema}", &self.0).replace("{name}", &self.1)
    }
}

/// No name has a character past the basic plane, and the server refuses to compare one with a name.
fn equals(name: &str) -> String {
    if name.chars().all(|c| c.len_utf8() < 4) { format!("= {}", text(name)) } else { "= ''".to_owned() }
}

fn outlines(scope: &Scope, depth: Depth) -> Vec<String> {
    let indexes = format!("{INDEXES} AND (non_unique = 0 OR {})", depth == Depth::Indexes);
    [TABLES, COLUMN_OUTLINES, &indexes, FOREIGN_KEYS, include_str!("actions.sql")].map(|sql| scope.fill(sql)).to_vec()
}

fn show_create(kind: &str, name: &Name) -> String {
    format!("SHOW CREATE {kind} {}", name.quoted(&MySql))
}

fn assemble(results: &[Rows]) -> Result<Vec<Object>> {
    let mut objects = Assembler::default();
    for row in results.iter().flatten() {
        if let [part, schema, name, position, json] = row.as_slice() {
            objects.add(part, &format!("{schema}\0{name}"), position.parse().unwrap_or_default(), json)?;
        }
    }
    let mut objects = objects.finish()?;
    for sequence in objects.iter_mut().filter(|object| object.kind == ObjectKind::Sequence) {
        sequence.columns.clear();
    }
    Ok(objects)
}

impl MySqlSession {
    /// Every object in `schema`; without one, in the connection's database, or else in all but the server's own.
    fn listing(&mut self, schema: Option<&str>) -> Scope {
        let own = self.has_database().then(|| "= DATABASE()".to_owned());
        Scope(schema.map(equals).or(own).unwrap_or_else(|| USERS_SCHEMAS.to_owned()), ANY_NAME.to_owned())
    }

    pub async fn objects(&mut self, schema: Option<&str>, depth: Depth) -> Result<Vec<Object>> {
        let scope = self.listing(schema);
        let mut queries = if depth == Depth::Names { vec![scope.fill(NAMES)] } else { outlines(&scope, depth) };
        queries.push(scope.fill(ROUTINES));
        if depth == Depth::Names && schema.is_none() {
            queries.push(include_str!("names_elsewhere.sql").replace("{schema}", USERS_SCHEMAS));
        }
        assemble(&self.run_all(&queries, &[]).await?)
    }

    /// The server opens each table for its rows and again for each kind of key, but not for its columns.
    pub async fn sketch(
        &mut self,
        schema: Option<&str>,
        tables: &[Name],
        with_columns: bool,
        words: Option<Words>,
    ) -> Result<Vec<Object>> {
        let mut queries: Vec<_> = tables.iter().flat_map(|table| outlines(&Scope::of(table), Depth::Columns)).collect();
        if tables.is_empty() {
            let scope = self.listing(schema);
            let counted = self.run_all(&[scope.fill(include_str!("count.sql"))], &[]).await?;
            if counted.first().and_then(|rows| batch::cell(rows, 0)?.parse().ok()) > Some(MANY_TABLES) {
                let matching = words.map(|words| format!("{MATCHING} {}", text(&words.pattern()))).unwrap_or_default();
                let columns = format!("{COLUMN_OUTLINES} {matching}");
                let parts = [NAMES, ROUTINES].into_iter().chain(with_columns.then_some(columns.as_str()));
                queries.extend(parts.map(|sql| scope.fill(sql)));
            }
        }
        assemble(&self.run_all(&queries, &[]).await?)
    }

    /// One round trip, and a second if any table refers to this one.
    pub async fn relation(&mut self, name: &Name) -> Result<Vec<Object>> {
        let found = self.table(name).await?.filter(|table| table.kind.is_relation());
        Ok(found.map(|table| Object { definition: None, ..table }).into_iter().collect())
    }

    pub async fn named(&mut self, name: &Name) -> Result<Vec<Object>> {
        let mut objects = assemble(&self.run_all(&[Scope::of(name).fill(ROUTINES)], &[]).await?)?;
        let kind = |routine: &Object| if routine.kind == ObjectKind::Function { "FUNCTION" } else { "PROCEDURE" };
        let shows: Vec<_> = objects.iter().map(|routine| show_create(kind(routine), &routine.full_name())).collect();
        for (routine, shown) in objects.iter_mut().zip(self.run_all(&[], &shows).await?) {
            routine.definition = batch::cell(&shown, 2).map(str::to_owned);
        }
        let mut table = self.table(name).await?;
        if let Some(sequence) = table.as_mut().filter(|table| table.kind == ObjectKind::Sequence) {
            let shown = self.run_all(&[], &[show_create("SEQUENCE", name)]).await?;
            ddl::describe_sequence(sequence, shown.first().and_then(|shown| batch::cell(shown, 1)));
        }
        Ok(table.into_iter().chain(objects).collect())
    }

    async fn table(&mut self, name: &Name) -> Result<Option<Object>> {
        let server = &self.link.server;
        let referrers = match server.is_mariadb && server.info.superuser {
            true => include_str!("referrers_in_innodb.sql"),
            false => include_str!("referrers.sql"),
        };
        let (scope, columns) = (Scope::of(name), include_str!("columns.sql"));
        let parts = [referrers, TABLES, columns, INDEXES, FOREIGN_KEYS, include_str!("triggers.sql")];
        let results = self.run_all(&parts.map(|sql| scope.fill(sql)), &[show_create("TABLE", name)]).await?;
        let [referrers, parts @ .., shown] = results.as_slice() else { return Ok(None) };
        let Some(mut table) = assemble(parts)?.pop() else { return Ok(None) };
        ddl::describe(&mut table, batch::cell(shown, 1));

        let referrers = referrers.iter().filter_map(|row| Some(Name::new(Some(row.get(1)?), row.get(2)?)));
        let referrers: Vec<_> = referrers.collect();
        let queries = referrers.iter().flat_map(|name| [TABLES, FOREIGN_KEYS].map(|sql| Scope::of(name).fill(sql)));
        let shows: Vec<_> = referrers.iter().map(|name| show_create("TABLE", name)).collect();
        let results = self.run_all(&queries.collect::<Vec<_>>(), &shows).await?;
        let (parts, shown) = results.split_at(results.len() - shows.len());
        for (parts, shown) in parts.chunks(2).zip(shown) {
            let Some(mut referrer) = assemble(parts)?.pop() else { continue };
            ddl::describe(&mut referrer, batch::cell(shown, 1));
            let target = table.full_name();
            table.referenced_by.extend(referrer.foreign_keys.into_iter().filter(|key| key.target == target));
        }
        table.referenced_by.sort_by(|a, b| (&a.table, &a.name).cmp(&(&b.table, &b.name)));
        Ok(Some(table))
    }
}
