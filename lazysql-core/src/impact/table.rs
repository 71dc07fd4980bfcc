//! A table, as its rows' images are laid out.

use super::RowSql;
use super::image::Row;
use super::sql::{any_number, any_of};
use crate::catalog::{Column, Event, ForeignKey, Name, Object};
use crate::text::excerpt;
use crate::value::Value;

#[derive(Debug)]
pub(crate) struct Table {
    pub object: Object,
    pub name: Name,
    pub quoted: String,
    /// The key's columns, then the others. Generated ones are left out, unless a key has them.
    pub columns: Vec<Column>,
    /// How many columns the key has; 0 if there is none.
    pub key_len: usize,
    /// Why a query doesn't show what a write touches here.
    pub blind: Option<&'static str>,
    pub can_lock: bool,
}

impl Table {
    pub fn new(dialect: &dyn RowSql, object: Object) -> Self {
        let key = object.row_key().unwrap_or_default();
        let is_linked = |name: &String| {
            object.foreign_keys.iter().any(|key| key.columns.contains(name))
                || object.referenced_by.iter().any(|key| key.target_columns.contains(name))
        };
        let others = object.columns.iter().filter(|column| !key.contains(&column.name.as_str()));
        let others = others.filter(|column| column.generated.is_none() || is_linked(&column.name));
        let columns = key.iter().filter_map(|name| object.column(name)).chain(others).cloned().collect();
        let (name, key_len) = (object.full_name(), key.len());
        Self { quoted: name.quoted(dialect), name, columns, key_len, object, blind: None, can_lock: true }
    }

    /// Where an image has this column. SQLite's foreign keys spell names as their authors did.
    pub fn position(&self, name: &str) -> Option<usize> {
        let names = || self.columns.iter().map(|column| &column.name);
        names().position(|own| own == name).or_else(|| names().position(|own| own.eq_ignore_ascii_case(name)))
    }

    pub fn positions(&self, names: &[String]) -> Vec<usize> {
        names.iter().filter_map(|name| self.position(name)).collect()
    }

    pub fn key_positions(&self) -> Vec<usize> {
        (0..self.key_len).collect()
    }

    /// What tells a row from the others: its key, or for want of one all of it.
    pub fn key<'r>(&self, row: &'r Row) -> &'r str {
        row.start(if self.has_key(row) { self.key_len } else { self.columns.len() })
    }

    /// SQLite lets a primary key be NULL.
    pub fn has_key(&self, row: &Row) -> bool {
        let may_be_null = self.columns[..self.key_len].iter().any(|column| column.nullable);
        self.key_len > 0 && (!may_be_null || row.texts(0..self.key_len).is_some())
    }

    /// The foreign keys that refer to any of these columns.
    pub fn referrers<'t>(&'t self, columns: &'t [usize]) -> impl Iterator<Item = &'t ForeignKey> {
        let refers = |key: &&ForeignKey| self.positions(&key.target_columns).iter().any(|at| columns.contains(at));
        self.object.referenced_by.iter().filter(refers)
    }

    /// A column's name for a query. `alias` may be empty.
    pub fn column(&self, dialect: &dyn RowSql, alias: &str, at: usize) -> String {
        format!("{alias}{}{}", if alias.is_empty() { "" } else { "." }, dialect.quote(&self.columns[at].name))
    }

    /// The list that selects images of the first `count` columns.
    pub fn images(&self, dialect: &dyn RowSql, alias: &str, count: usize) -> String {
        let image = |at| dialect.image(&self.columns[at], &self.column(dialect, alias, at));
        (0..count).map(image).collect::<Vec<_>>().join(", ")
    }

    /// Conditions that between them match the rows with the values that `rows` have in `columns`.
    pub fn matching<'r>(
        &self,
        dialect: &dyn RowSql,
        alias: &str,
        columns: &[usize],
        rows: impl IntoIterator<Item = &'r Row>,
    ) -> Vec<String> {
        let literal = |row: &Row, at: usize| dialect.literal(Some(&self.columns[at]), &row.cell(at).value());
        let rows: Vec<_> = rows.into_iter().collect();
        let names: Vec<_> = columns.iter().map(|&at| self.column(dialect, alias, at)).collect();
        let is_whole = columns.last().map(|&at| &self.columns[at]).is_some_and(|last| {
            let kind = last.type_name.split(['(', ' ']).next().unwrap_or_default();
            let is_integer = kind == "integer" || kind.ends_with("int") && !kind.ends_with("point");
            if dialect.habits().strict_types { is_integer } else { last.identity.is_some() }
        });
        // The usual key needs no literal for each row.
        if let ([name], true) = (&names[..], is_whole) {
            let number = |row: &&Row| if let Value::Int(it) = row.cell(columns[0]).value() { Some(it) } else { None };
            if let Some(numbers) = rows.iter().map(number).collect::<Option<Vec<_>>>() {
                return any_number(name, numbers);
            }
        }
        let tuples = rows.into_iter().map(|row| columns.iter().map(|&at| literal(row, at)).collect()).collect();
        any_of(&names, tuples, is_whole)
    }

    /// A row's key for a person, such as `id = 7`.
    pub fn label(&self, dialect: &dyn RowSql, row: &Row) -> String {
        let part = |(column, cell): (&Column, super::image::Packed<'_>)| {
            let value = dialect.plain(column, cell.value().to_static());
            format!("{} = {}", column.name, excerpt(&serde_json::json!(value.plain()).to_string(), 80))
        };
        self.columns[..self.key_len].iter().zip(row.cells()).map(part).collect::<Vec<_>>().join(", ")
    }

    /// A row for a message.
    pub fn row_name(&self, dialect: &dyn RowSql, row: &Row) -> String {
        match self.key_len {
            0 => format!("a row of {}", self.name.name),
            _ => format!("the row of {} with {}", self.name.name, self.label(dialect, row)),
        }
    }

    pub fn triggers(&self, event: Event) -> impl Iterator<Item = String> {
        let fired = self.object.triggers.iter().filter(move |it| !it.disabled && it.events.contains(&event));
        fired.map(|trigger| format!("{} on {}", trigger.name, self.name.name))
    }

    pub fn has_triggers(&self) -> bool {
        self.object.triggers.iter().any(|trigger| !trigger.disabled)
    }

    /// Whether `other` is this table, as far as a preview depends on it.
    pub fn is_still(&self, other: &Object) -> bool {
        let own = &self.object;
        (&own.columns, &own.referenced_by, &own.triggers, &own.heirs, own.no_rollback, own.row_security)
            == (
                &other.columns,
                &other.referenced_by,
                &other.triggers,
                &other.heirs,
                other.no_rollback,
                other.row_security,
            )
            && differing(own).eq(differing(other))
            && own.unique_keys().eq(other.unique_keys())
    }
}

fn differing(table: &Object) -> impl Iterator<Item = &Name> {
    table.partition_tree.iter().filter(|partition| partition.has_own_effects).map(|partition| &partition.name)
}
