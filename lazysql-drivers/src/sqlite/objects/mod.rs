//! Tables and views, read on the session's thread under one lock on the file.

mod ddl;
mod parts;
mod rows;

use std::collections::{HashMap, HashSet};

use lazysql_core::Result;
use lazysql_core::catalog::{Depth, Name, Object, ObjectKind, Words};
use lazysql_core::driver::Affected;
use rusqlite::Row;

use self::parts::Parts;
use super::authorizer::Seen;
use super::connect::Database;
use super::session::SqliteSession;
use super::worker::LOCK_PATIENCE;
use crate::collected::Collected;

const SCHEMA: &str = "main";

/// A column as text, whatever it holds.
fn text(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<String>> {
    Ok(row.get_ref(column)?.as_bytes().ok().map(|bytes| {
        // Checking is several times as quick as repairing.
        String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned())
    }))
}

impl SqliteSession {
    pub async fn objects(&mut self, schema: Option<&str>, depth: Depth) -> Result<Vec<Object>> {
        self.ask(schema, move |database| find(database, None, depth, None)).await
    }

    /// Every object's name, and the outlines of those that a search may show.
    pub async fn matching(&mut self, schema: Option<&str>, words: Words) -> Result<Vec<Object>> {
        self.ask(schema, move |database| find(database, None, Depth::Columns, Some(&words))).await
    }

    pub async fn relation(&mut self, name: &Name) -> Result<Vec<Object>> {
        Ok(self.named(name).await?.into_iter().map(|table| Object { definition: None, ..table }).collect())
    }

    pub async fn named(&mut self, name: &Name) -> Result<Vec<Object>> {
        let own = name.name.clone();
        self.ask(name.schema.as_deref(), move |database| find(database, Some(&own), Depth::Indexes, None)).await
    }

    async fn ask(
        &mut self,
        schema: Option<&str>,
        find: impl FnOnce(&Database) -> rusqlite::Result<Vec<Object>> + Send + 'static,
    ) -> Result<Vec<Object>> {
        if schema.is_some_and(|schema| !schema.eq_ignore_ascii_case(SCHEMA)) {
            return Ok(Vec::new());
        }
        let (reply, answer) = std::sync::mpsc::channel();
        let job = move |database: &mut Database, _: &mut _| {
            database.reopen_if_changed()?;
            database.brake.wait_at_most(LOCK_PATIENCE);
            *database.authorizer.seen() = Seen::default();
            let found = find(database).map_err(|cause| database.error(&cause));
            let _ = reply.send(database.check_read().and(found)?);
            Ok(Affected::default())
        };
        self.worker.stream(&mut Collected::default(), job).await?;
        Ok(answer.try_recv().unwrap_or_default())
    }
}

fn find(database: &Database, name: Option<&str>, depth: Depth, words: Option<&Words>) -> rusqlite::Result<Vec<Object>> {
    let connection = &database.connection;
    // A statement that hasn't finished keeps the lock, so that every part comes from one state of the file.
    let mut lock = connection.prepare_cached("SELECT 1 FROM main.sqlite_schema")?;
    let mut locked = lock.query([])?;
    locked.next()?;

    let outline = |row: &Row<'_>| {
        let definition = text(row, 3)?;
        Ok(Object {
            schema: SCHEMA.to_owned(),
            name: text(row, 0)?.unwrap_or_default(),
            kind: if row.get(1)? { ObjectKind::View } else { ObjectKind::Table },
            engine: row.get::<_, bool>(2)?.then(|| ddl::module(definition.as_deref().unwrap_or_default())),
            definition,
            ..Object::default()
        })
    };
    let mut listed = connection.prepare_cached(include_str!("listed.sql"))?;
    // Names are unique in any letter case, so the search for one ends where it finds it.
    let most = if name.is_some() { 1 } else { usize::MAX };
    let mut objects: Vec<_> = listed.query_map([name], outline)?.take(most).collect::<Result<_, _>>()?;
    drop(listed);
    if name.is_none() && objects.iter().any(|object| object.engine.is_some()) {
        let mut shadows = connection.prepare_cached(include_str!("shadows.sql"))?;
        let shadows: Vec<_> = shadows.query_map([], |row| text(row, 0))?.collect::<Result<_, _>>()?;
        objects.retain(|object| !shadows.iter().flatten().any(|shadow| *shadow == object.name));
    }
    if depth > Depth::Names {
        let mut parts = Parts::prepare(connection)?;
        let mut fill = |object: &mut Object| {
            parts.add_to(object)?;
            if name.is_some() {
                parts.add_belongings(object)?;
            } else if depth == Depth::Columns {
                object.indexes.retain(|index| index.unique);
            }
            rows::count(connection, object)
        };
        let (mut wanted, rest): (Vec<_>, Vec<_>) = objects.iter_mut().partition(|object| may_match(object, words));
        wanted.iter_mut().try_for_each(|object| fill(object))?;
        // A key's line says whether it refers to its target's primary key.
        let keys = wanted.iter().flat_map(|table| &table.foreign_keys);
        let targets: HashSet<_> = keys.map(|key| key.target.name.to_ascii_lowercase()).collect();
        rest.into_iter().filter(|table| targets.contains(&table.name.to_ascii_lowercase())).try_for_each(fill)?;
        spell_targets(database, &mut objects)?;
    }
    for object in objects.iter_mut().filter(|_| name.is_none()) {
        (object.definition, object.checks) = (None, Vec::new());
    }
    Ok(objects)
}

/// Only a stored table's SQL names all of its columns.
fn may_match(object: &Object, words: Option<&Words>) -> bool {
    let sql = object.definition.as_deref().filter(|_| object.kind == ObjectKind::Table && object.engine.is_none());
    words.zip(sql).is_none_or(|(words, sql)| words.may_match(sql))
}

/// Gives the target of each foreign key the letter case that its own table has.
fn spell_targets(database: &Database, objects: &mut [Object]) -> rusqlite::Result<()> {
    let mut keys =
        objects.iter_mut().flat_map(|table| table.foreign_keys.iter_mut().chain(&mut table.referenced_by)).peekable();
    if keys.peek().is_none() {
        return Ok(());
    }
    let mut names = database.connection.prepare_cached(include_str!("listed.sql"))?;
    let names = names.query_map([None::<&str>], |row| Ok(text(row, 0)?.unwrap_or_default()))?;
    let names: HashMap<_, _> =
        names.map(|name| name.map(|name| (name.to_ascii_lowercase(), name))).collect::<Result<_, _>>()?;
    for key in keys {
        if let Some(name) = names.get(&key.target.name.to_ascii_lowercase()) {
            key.target.name.clone_from(name);
        }
    }
    Ok(())
}
