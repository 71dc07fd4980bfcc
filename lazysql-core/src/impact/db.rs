//! The database as a survey sees it, on a reading session or inside a write.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;

use super::image::Row;
use super::table::Table;
use super::{MAX_BYTES, MAX_ROWS, RowSql, doubt};
use crate::catalog::{Catalog, CatalogQuery, Name, ObjectKind, Timing};
use crate::driver::{Flow, RowSink};
use crate::error::{Code, Error, Result};
use crate::value::{Column, Value};

/// Runs queries for a survey. Only the gate has one.
#[async_trait]
pub(crate) trait Source: Send {
    /// Runs a query whose parameters are [marked](super::sql).
    async fn query(&mut self, marked: &str, rows: &mut Images) -> Result<()>;

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog>;
}

/// How many more rows and bytes may be kept.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Room {
    pub rows: usize,
    pub bytes: usize,
}

impl Room {
    pub const FULL: Self = Self { rows: MAX_ROWS, bytes: MAX_BYTES };

    pub fn take(&mut self, row: &Row) -> Result<()> {
        let left = self.rows.checked_sub(1).zip(self.bytes.checked_sub(row.bytes()));
        (self.rows, self.bytes) = left.ok_or_else(too_large)?;
        Ok(())
    }
}

pub(crate) fn too_large() -> Error {
    Error::new(Code::TooLarge, format!("it touches more than {MAX_ROWS} rows or {} MiB", MAX_BYTES >> 20))
}

/// Keeps rows until there is no room.
pub(crate) struct Images {
    pub rows: Vec<Row>,
    pub names: Vec<String>,
    pub room: Room,
    pub overflowed: bool,
}

impl Images {
    pub fn new(room: Room) -> Self {
        Self { rows: Vec::new(), names: Vec::new(), room, overflowed: false }
    }
}

impl RowSink for Images {
    fn columns(&mut self, columns: Vec<Column>) {
        self.names = columns.into_iter().map(|column| column.name).collect();
    }

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        let row = Row::pack(row);
        self.overflowed |= self.room.take(&row).is_err();
        if self.overflowed {
            return Flow::Stop;
        }
        self.rows.push(row);
        Flow::Continue
    }

    fn notice(&mut self, _: &str) {}
}

/// What a preview learned from the catalog, which a write's session can't ask.
#[derive(Debug, Clone, Default)]
pub(crate) struct Known {
    pub tables: HashMap<Name, Option<Arc<Table>>>,
    conditions: HashMap<String, bool>,
}

pub(crate) struct Db<'a> {
    pub dialect: &'a dyn RowSql,
    pub source: &'a mut dyn Source,
    pub known: &'a mut Known,
    /// Whether this is inside a write, where reads lock.
    pub is_writing: bool,
}

impl Db<'_> {
    /// What follows a table's name, and what ends the query.
    pub fn locks(&self) -> (&'static str, &'static str) {
        let habits = self.dialect.habits();
        if self.is_writing { (habits.lock_hint, habits.lock_clause) } else { ("", "") }
    }

    pub async fn read(&mut self, sql: &str, room: Room) -> Result<Images> {
        let mut images = Images::new(room);
        self.source.query(sql, &mut images).await?;
        Ok(images)
    }

    /// All the rows of some queries, or [`Code::TooLarge`].
    pub async fn rows(&mut self, queries: &[String]) -> Result<Vec<Row>> {
        let mut images = Images::new(Room::FULL);
        for query in queries {
            self.source.query(query, &mut images).await?;
            if images.overflowed {
                return Err(too_large());
            }
        }
        Ok(images.rows)
    }

    pub async fn number(&mut self, sql: &str) -> Result<u64> {
        let images = self.read(sql, Room::FULL).await?;
        let number = images.rows.first().and_then(|row| row.cell(0).text()?.parse().ok());
        number.ok_or_else(|| doubt("the database gave no count"))
    }

    /// Whether a condition about the session or the catalog holds.
    pub async fn holds(&mut self, condition: &str) -> Result<bool> {
        if let Some(holds) = self.known.conditions.get(condition) {
            return Ok(*holds);
        }
        let holds = self.number(&format!("SELECT CASE WHEN {condition} THEN 1 ELSE 0 END")).await? == 1;
        self.known.conditions.insert(condition.to_owned(), holds);
        Ok(holds)
    }

    pub async fn enforces_keys(&mut self) -> Result<bool> {
        match self.dialect.habits().ignores_keys {
            Some(condition) => Ok(!self.holds(condition).await?),
            None => Ok(true),
        }
    }

    /// Why queries of a table don't show what a write touches.
    pub async fn blind(&mut self, name: &Name) -> Result<Option<&'static str>> {
        let Some((condition, why)) = self.dialect.blinds(name) else { return Ok(None) };
        Ok(self.holds(&condition).await?.then_some(why))
    }

    pub async fn relation(&mut self, name: &Name) -> Result<Option<Arc<Table>>> {
        if let Some(known) = self.known.tables.get(name) {
            return Ok(known.clone());
        }
        let found = self.source.catalog(CatalogQuery::Relation(name.clone())).await?.objects.pop();
        let mut table = found.map(|object| Table::new(self.dialect, object));
        if let Some(table) = &mut table {
            table.blind = self.blind(&table.name).await?;
            if let Some((column, condition)) = self.dialect.row_number(&table.object)
                && self.holds(&condition).await?
            {
                table.columns.push(column);
            }
            if let Some(condition) = self.dialect.cannot_lock(&table.name) {
                table.can_lock = !self.holds(&condition).await?;
            }
        }
        let table = table.map(Arc::new);
        self.known.tables.insert(name.clone(), table.clone());
        if let Some(table) = &table {
            self.known.tables.insert(table.name.clone(), Some(table.clone()));
        }
        Ok(table)
    }

    /// A table whose rows a query shows as a write will find them.
    pub async fn table(&mut self, name: &Name) -> Result<Arc<Table>> {
        let table = self.relation(name).await?.ok_or_else(|| doubt(format!("there is no table {}", name.name)))?;
        let object = &table.object;
        let why = if matches!(object.kind, ObjectKind::View | ObjectKind::MaterializedView) {
            "is a view"
        } else if !object.heirs.is_empty() {
            "has tables that inherit from it"
        } else if object.triggers.iter().any(|trigger| trigger.timing == Timing::InsteadOf && !trigger.disabled) {
            "has a rule or trigger that runs in a statement's place"
        } else if object.partition_tree.iter().any(|partition| partition.has_own_effects) {
            "has a partition with triggers or children of its own"
        } else if let Some(why) = table.blind {
            why
        } else {
            return Ok(table);
        };
        Err(doubt(format!("{} {why}", name.name)))
    }

    /// The images of the rows that these conditions match.
    pub async fn images(&mut self, table: &Table, conditions: &[String], locks: bool) -> Result<Vec<Row>> {
        let (hint, clause) = if locks { self.locks() } else { ("", "") };
        let list = table.images(self.dialect, "", table.columns.len());
        let query = |condition| format!("SELECT {list} FROM {}{hint} WHERE {condition}{clause}", table.quoted);
        self.rows(&conditions.iter().map(query).collect::<Vec<_>>()).await
    }

    /// The rows that now have the keys of these.
    pub async fn again(&mut self, table: &Table, rows: &[&Row]) -> Result<Vec<Row>> {
        let conditions = table.matching(self.dialect, "", &table.key_positions(), rows.iter().copied());
        self.images(table, &conditions, table.can_lock).await
    }
}
