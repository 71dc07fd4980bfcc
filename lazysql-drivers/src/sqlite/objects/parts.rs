//! A table's columns, indexes, keys and triggers, from the pragmas.

use lazysql_core::catalog::{
    Action, Column, ForeignKey, Generated, Identity, Index, IndexPart, Name, Object, ObjectKind,
};
use rusqlite::{CachedStatement, Connection, ErrorCode, Result};

use super::{SCHEMA, ddl, text};

/// The statements, compiled once for all tables and calls.
pub(super) struct Parts<'a> {
    connection: &'a Connection,
    columns: CachedStatement<'a>,
    indexes: CachedStatement<'a>,
    foreign_keys: CachedStatement<'a>,
}

impl<'a> Parts<'a> {
    pub fn prepare(connection: &'a Connection) -> Result<Self> {
        Ok(Self {
            connection,
            columns: connection.prepare_cached(include_str!("columns.sql"))?,
            indexes: connection.prepare_cached(include_str!("indexes.sql"))?,
            foreign_keys: connection.prepare_cached(include_str!("foreign_keys.sql"))?,
        })
    }

    pub fn add_to(&mut self, table: &mut Object) -> Result<()> {
        let is_stored = table.kind == ObjectKind::Table && table.engine.is_none();
        let key = match self.add_columns(table) {
            // A view of a dropped table, or a virtual table whose module is missing, mustn't hide the others.
            Err(cause) if !is_stored && cause.sqlite_error_code() != Some(ErrorCode::OperationInterrupted) => {
                table.comment = Some(format!("Can't be read: {cause}"));
                return Ok(());
            }
            key => key?,
        };
        if is_stored {
            self.add_indexes(table, key)?;
            let sql = table.definition.clone().unwrap_or_default();
            if may_refer(sql.as_bytes()) {
                table.foreign_keys = self.foreign_keys(&table.name, &sql)?;
            }
            ddl::describe(table, &sql);
        }
        Ok(())
    }

    /// Returns the first column of the primary key.
    fn add_columns(&mut self, table: &mut Object) -> Result<Option<usize>> {
        let (mut rows, mut key) = (self.columns.query([&table.name])?, None);
        while let Some(row) = rows.next()? {
            let hidden: u8 = row.get(5)?;
            key = key.or((row.get::<_, u32>(4)? == 1).then_some(table.columns.len()));
            table.columns.push(Column {
                name: text(row, 0)?.unwrap_or_default(),
                type_name: text(row, 1)?.unwrap_or_default(),
                nullable: !row.get(2)?,
                default: text(row, 3)?,
                generated: (hidden > 1).then(|| Generated { expression: String::new(), stored: hidden == 3 }),
                invisible: hidden == 1,
                ..Column::default()
            });
        }
        Ok(key)
    }

    fn add_indexes(&mut self, table: &mut Object, key: Option<usize>) -> Result<()> {
        let mut rows = self.indexes.query([&table.name])?;
        while let Some(row) = rows.next()? {
            let name = text(row, 0)?.unwrap_or_default();
            let part = IndexPart {
                column: text(row, 4)?,
                descending: row.get(5)?,
                collation: text(row, 6)?,
                ..IndexPart::default()
            };
            match table.indexes.last_mut().filter(|index| index.name == name) {
                Some(index) => index.parts.push(part),
                None => {
                    let (unique, primary, predicate) =
                        (row.get(1)?, row.get(2)?, row.get::<_, bool>(3)?.then(String::new));
                    table.indexes.push(Index {
                        name,
                        parts: vec![part],
                        unique,
                        primary,
                        predicate,
                        ..Index::default()
                    });
                }
            }
        }
        for index in &mut table.indexes {
            if index.predicate.is_some() || index.parts.iter().any(|part| part.column.is_none()) {
                let sql =
                    self.connection.query_row(include_str!("index_sql.sql"), [&index.name], |row| text(row, 0))?;
                ddl::describe_index(index, &sql.unwrap_or_default());
            }
        }
        // A primary key without an index is the row id.
        if let (Some(column), None) =
            (key.and_then(|key| table.columns.get_mut(key)), table.indexes.iter().find(|index| index.primary))
        {
            (column.identity, column.nullable) = (Some(Identity::ByDefault), false);
            let parts = vec![IndexPart { column: Some(column.name.clone()), ..IndexPart::default() }];
            table.indexes.insert(0, Index { parts, primary: true, unique: true, ..Index::default() });
        }
        Ok(())
    }

    fn foreign_keys(&mut self, table: &str, sql: &str) -> Result<Vec<ForeignKey>> {
        let (mut rows, mut keys) = (self.foreign_keys.query([table])?, Vec::new());
        while let Some(row) = rows.next()? {
            let cell = |column| text(row, column).map(Option::unwrap_or_default);
            if row.get::<_, u32>(0)? == 0 {
                keys.push(ForeignKey {
                    table: Name::new(Some(SCHEMA), table),
                    target: Name::new(Some(SCHEMA), &cell(1)?),
                    on_delete: action(&cell(4)?),
                    on_update: action(&cell(5)?),
                    ..ForeignKey::default()
                });
            }
            if let Some(key) = keys.last_mut() {
                key.columns.push(cell(2)?);
                key.target_columns.push(cell(3)?);
            }
        }
        ddl::describe_keys(&mut keys, sql);
        Ok(keys)
    }

    /// Adds what takes a pass over the whole schema.
    pub fn add_belongings(&mut self, table: &mut Object) -> Result<()> {
        let mut belongings = self.connection.prepare_cached(include_str!("belongings.sql"))?;
        let mut rows = belongings.query([table.name.clone()])?;
        // A quote in a name is doubled where it is written.
        let start = table.name.split(['"', '\'', '`']).next().unwrap_or_default().to_ascii_lowercase();
        let mut found = Vec::new();
        while let Some(row) = rows.next()? {
            let cell = |column| text(row, column).map(Option::unwrap_or_default);
            let sql = row.get_ref(2)?.as_bytes().unwrap_or_default();
            let names_it = || memchr::memmem::find(&sql.to_ascii_lowercase(), start.as_bytes()).is_some();
            if row.get(3)? || may_refer(sql) && names_it() {
                found.push((cell(0)?, cell(1)?, cell(2)?));
            }
        }
        found.sort_unstable();
        let mut definition: Vec<_> = table.definition.take().into_iter().collect();
        for (kind, name, sql) in found {
            if kind == "table" {
                let keys = self.foreign_keys(&name, &sql)?.into_iter();
                table.referenced_by.extend(keys.filter(|key| key.target.name.eq_ignore_ascii_case(&table.name)));
                continue;
            } else if kind == "trigger" {
                table.triggers.push(ddl::trigger(name, &sql));
            }
            definition.push(sql);
        }
        table.definition = Some(definition.join(";\n") + ";");
        Ok(())
    }
}

/// Whether a table's SQL has the word `REFERENCES`. Each description asks this of every table, so it copies nothing.
fn may_refer(sql: &[u8]) -> bool {
    const STEM: &[u8] = b"reference";
    memchr::memchr2_iter(b's', b'S', sql).any(|at| sql[at.saturating_sub(STEM.len())..at].eq_ignore_ascii_case(STEM))
}

fn action(words: &str) -> Action {
    match words {
        "CASCADE" => Action::Cascade,
        "SET NULL" => Action::SetNull,
        "SET DEFAULT" => Action::SetDefault,
        "RESTRICT" => Action::Restrict,
        _ => Action::NoAction,
    }
}
