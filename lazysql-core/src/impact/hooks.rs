//! What a dialect supplies for previews, the row guard and undo.

use crate::catalog::{Column, Name, Object, Trigger};
use crate::classify::lex::Tokens;
use crate::dialect::Dialect;
use crate::value::Value;

/// Facts about an engine. Start from [`Habits::STANDARD`]. Lists of words have spaces between them.
#[derive(Debug, Clone, Copy)]
pub struct Habits {
    /// The words that start a clause of UPDATE or DELETE, besides `SET`, `FROM`, `USING` and `WHERE`.
    pub clauses: &'static [&'static str],
    /// The `FROM` or `USING` list may name the target again, and then means the same rows.
    pub lists_target: bool,
    /// An assignment sees the values that those before it set.
    pub assigns_in_order: bool,
    /// A column of an integer type holds nothing else.
    pub strict_types: bool,
    /// A parameter that `INSERT … SELECT` selects takes the type of its column.
    pub infers_types: bool,
    /// Functions whose value changes from call to call, or from session to session.
    pub volatile: &'static str,
    /// Functions that give the time.
    pub clocks: &'static str,
    /// Words that ask about the statement before, so that no query may come in between.
    pub diagnostics: &'static str,
    /// What follows a table's name in a query that locks its rows.
    pub lock_hint: &'static str,
    /// What ends such a query.
    pub lock_clause: &'static str,
    /// What ends a query that must see the rows that `INSERT … SELECT` will.
    pub share_clause: &'static str,
    /// An INSERT can end in `RETURNING`.
    pub returning: bool,
    /// Without `RETURNING`: a setting under which a transaction sees no one else's new rows.
    pub isolation: Option<&'static str>,
    /// A condition that holds if foreign keys are switched off.
    pub ignores_keys: Option<&'static str>,
    /// A condition on a row that holds if this transaction wrote it.
    pub written_here: Option<&'static str>,
    /// A condition on a row that an upsert returned, which holds if it was there before. Without one, a table's rows
    /// are counted before and after.
    pub was_there: Option<&'static str>,
    /// Foreign keys set off the triggers of the rows that they change.
    pub cascades_fire_triggers: bool,
}

impl Habits {
    /// Standard SQL.
    pub const STANDARD: Self = Self {
        clauses: &[],
        lists_target: false,
        assigns_in_order: false,
        strict_types: true,
        infers_types: false,
        volatile: "",
        clocks: "",
        diagnostics: "",
        lock_hint: "",
        lock_clause: " FOR UPDATE",
        share_clause: "",
        returning: false,
        isolation: None,
        ignores_keys: None,
        written_here: None,
        was_there: None,
        cascades_fire_triggers: true,
    };
}

/// How one engine reads, locks and restores rows. An *image* is a value as [`RowSql::image`] reads it.
pub trait RowSql: Dialect {
    /// The facts.
    fn habits(&self) -> &'static Habits;

    /// SQL that reads `value`, of this column's type, without loss and alike in every session.
    fn image(&self, _column: &Column, value: &str) -> String {
        value.to_owned()
    }

    /// An image as a query of its column would give it.
    fn plain(&self, _column: &Column, image: Value<'static>) -> Value<'static> {
        image
    }

    /// SQL, without a NUL, for an image of `column`; or without a column, for a value that a query gave.
    fn literal(&self, column: Option<&Column>, value: &Value<'_>) -> String;

    /// A condition under which the server wouldn't store this image again as it is.
    fn refuses(&self, _column: &Column, _image: &Value<'_>) -> Option<&'static str> {
        None
    }

    /// Whether an INSERT without a list of columns gives this one a value.
    fn takes_value(&self, column: &Column) -> bool {
        !column.invisible
    }

    /// SQL for what `column` would hold after it is assigned `value`.
    fn stored(&self, _column: &Column, value: &str) -> String {
        format!("({value})")
    }

    /// SQL that `column` equals in just the rows where it holds what assigning `value` stores, if there is any.
    fn as_key(&self, _column: &Column, value: &str) -> Option<String> {
        Some(format!("({value})"))
    }

    /// Whether a trigger that runs before each row may give `column` another value.
    fn may_set(&self, _trigger: &Trigger, _column: &Column) -> bool {
        true
    }

    /// A condition under which a query doesn't show what a write to this table touches, and the reason in words.
    fn blinds(&self, _table: &Name) -> Option<(String, &'static str)> {
        None
    }

    /// A hidden column that numbers this table's rows, and a condition under which an undo must restore it.
    fn row_number(&self, _table: &Object) -> Option<(Column, String)> {
        None
    }

    /// A condition under which the login may not lock this table's rows.
    fn cannot_lock(&self, _table: &Name) -> Option<String> {
        None
    }

    /// Statements that put back rows, given `INSERT INTO … (…)` and `VALUES …`.
    fn reinsert(&self, _table: &Object, insert: &str, values: &str) -> Vec<String> {
        vec![format!("{insert} {values}")]
    }

    /// A setting that an undo of these tables starts with.
    fn restoring(&self, _tables: &[&Object]) -> Option<&'static str> {
        None
    }

    /// The lock that DDL takes on the tables that it names, and whom that holds up.
    fn lock(&self, _statement: Tokens<'_>) -> Option<&'static str> {
        None
    }

    /// A query for the views and routines that depend on a table or view, a line for each.
    fn dependents(&self, _object: &Name) -> Option<String> {
        None
    }
}

/// A value in standard SQL.
pub fn standard_literal(value: &Value<'_>) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Bool(value) => u8::from(*value).to_string(),
        Value::Int(value) => value.to_string(),
        Value::Float(value) => format!("{value:e}"),
        Value::Decimal(text) if text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte)) => {
            text.to_string()
        }
        Value::Decimal(text) | Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Bytes(bytes) => format!("X'{}'", hex::encode(bytes)),
    }
}
