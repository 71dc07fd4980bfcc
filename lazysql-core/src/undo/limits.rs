//! What keeps a write from being undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::UndoData;
use crate::catalog::{Action, Event, ForeignKey, Name, ObjectKind};
use crate::classify::MAX_SQL_BYTES;
use crate::error::{Code, Error, Result};
use crate::impact::RowSql;
use crate::impact::db::Db;
use crate::impact::survey::Group;
use crate::impact::table::Table;
use crate::impact::triggers;

/// A preview promises an undo only well within the limit on SQL, since rows may grow before the approval.
const PROMISED_BYTES: usize = MAX_SQL_BYTES / 8 * 7;

/// More than any literal adds to twice its value's length.
const CELL_BYTES: usize = 24;

fn too_long() -> String {
    format!("the SQL to put its rows back would be longer than {} MiB", PROMISED_BYTES >> 20)
}

/// Why no write to this table can be undone.
pub(crate) fn unfit(table: &Table) -> Option<String> {
    let why = match () {
        () if table.object.no_rollback || table.object.kind != ObjectKind::Table => "can't be rolled back",
        () if table.key_len == 0 => "has no primary key, and no unique key without NULLs",
        () => return None,
    };
    Some(format!("{} {why}", table.name.name))
}

/// Why these rows couldn't be put back. It adds to `bytes` about how much SQL that takes.
pub(crate) async fn obstacle(db: &mut Db<'_>, group: &Group, bytes: &mut usize) -> Result<Option<String>> {
    let Group { table, rows, columns, cascade } = group;
    let name = &table.name.name;
    if let Some(why) = unfit(table) {
        return Ok(Some(why));
    }
    if cascade.is_some() && columns.iter().flatten().any(|&at| at < table.key_len) {
        return Ok(Some(format!("a foreign key changes the keys of {name}")));
    }
    if cascade.is_none()
        && columns.is_some()
        && let Some(why) = displaced(db, table, Event::Update).await?
    {
        return Ok(Some(why));
    }
    let is_restored = |at: usize| columns.as_ref().is_none_or(|columns| at < table.key_len || columns.contains(&at));
    let mut doubts = BTreeSet::new();
    for row in rows {
        if !table.has_key(row) {
            return Ok(Some(format!("a row of {name} has NULL for its key")));
        }
        *bytes += if columns.is_some() { table.quoted.len() + CELL_BYTES } else { 8 };
        for (at, cell) in row.cells().enumerate().filter(|(at, _)| is_restored(*at)) {
            let (column, value) = (&table.columns[at], cell.value());
            *bytes +=
                db.dialect.literal(Some(column), &value).len() + columns.as_ref().map_or(2, |_| column.name.len() + 8);
            let is_written = columns.as_ref().is_none_or(|columns| columns.contains(&at)) && column.generated.is_none();
            doubts.extend(db.dialect.refuses(column, &value).filter(|_| is_written).map(|condition| (condition, at)));
        }
        if *bytes > PROMISED_BYTES {
            return Ok(Some(too_long()));
        }
    }
    for (condition, at) in doubts {
        if db.holds(condition).await? {
            return Ok(Some(format!("a value of {name}.{} can't be stored again as it is", table.columns[at].name)));
        }
    }
    Ok(None)
}

/// Why no undo can work if a trigger adds rows to one of `others` whenever `table` gets one.
pub(crate) async fn refilled(db: &mut Db<'_>, table: &Table, others: &[&Name]) -> Result<Option<String>> {
    if others.is_empty() {
        return Ok(None);
    }
    let filled = triggers::effects(db, &table.object, Event::Insert).await?.filled;
    // A table of the same name is taken for a copy in another schema, such as an audit's.
    let other = others.iter().find(|it| it.name != table.name.name && filled.contains(&it.name.to_lowercase()));
    Ok(other.map(|other| format!("an INSERT trigger of {} adds rows to {}", table.name.name, other.name)))
}

/// Why the rows that a write leaves may not be the ones under their keys, once its triggers have run.
pub(crate) async fn displaced(db: &mut Db<'_>, table: &Table, event: Event) -> Result<Option<String>> {
    let displaces = triggers::effects(db, &table.object, event).await?.displaces;
    Ok(displaces.then(|| format!("a trigger of {} may delete its rows or change their keys", table.name.name)))
}

/// Whether the login can read all the rows that have this foreign key.
pub(super) async fn shows_children(db: &mut Db<'_>, key: &ForeignKey) -> bool {
    let Ok(child) = db.table(&key.table).await else { return false };
    let shown = child.images(db.dialect, "", if child.key_len == 0 { child.columns.len() } else { child.key_len });
    let links: Vec<_> = key.columns.iter().map(|column| db.dialect.quote(column)).collect();
    db.holds(&format!("EXISTS (SELECT {shown}, {} FROM {} WHERE 1 = 0)", links.join(", "), child.quoted)).await.is_ok()
}

/// Whether a foreign key changes rows, where another would make the server refuse.
pub(super) fn spreads(key: &ForeignKey) -> bool {
    key.on_delete.max(key.on_update) > Action::Restrict
}

pub(super) fn unseen(key: &ForeignKey) -> String {
    format!("rows of {} that may refer to its own can't be seen", key.table.name)
}

/// Why new rows of this table couldn't be deleted again, for the rows that may refer to them.
pub(crate) async fn held_by_children(db: &mut Db<'_>, table: &Table) -> Result<Option<String>> {
    let keys = &table.object.referenced_by;
    for key in keys {
        if spreads(key) && !shows_children(db, key).await {
            return Ok(Some(unseen(key)));
        }
    }
    let children: Vec<_> = keys.iter().map(|key| &key.table).collect();
    refilled(db, table, &children).await
}

/// Fails if the SQL of an undo would be too long to send. It only writes that SQL where the rows are large.
pub(super) fn check_size(dialect: &dyn RowSql, data: &UndoData, tables: &[Arc<Table>]) -> Result<()> {
    let mut most = 0;
    for (index, table) in tables.iter().enumerate() {
        let frame = table.quoted.len() + table.columns.iter().map(|it| it.name.len() + CELL_BYTES).sum::<usize>();
        most += data.changes(index).filter_map(|it| it.rows().next()).map(|row| frame + 2 * row.bytes()).sum::<usize>();
    }
    if most > MAX_SQL_BYTES && super::script::text(&super::script::write(dialect, data, tables)).len() > MAX_SQL_BYTES {
        return Err(Error::new(Code::TooLarge, too_long()));
    }
    Ok(())
}
