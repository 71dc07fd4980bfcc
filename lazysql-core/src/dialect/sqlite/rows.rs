//! How SQLite's rows are previewed and restored. A write holds the whole file, so no row is locked.

use super::Sqlite;
use crate::catalog::{Column, Name, Object, Trigger};
use crate::classify::lex::Tokens;
use crate::impact::{Habits, RowSql, standard_literal};
use crate::value::Value;

const HABITS: Habits = Habits {
    clauses: &["returning", "order", "limit"],
    strict_types: false,
    volatile: "random randomblob last_insert_rowid changes total_changes",
    clocks: "current_timestamp current_date current_time unixepoch",
    lock_clause: "",
    returning: true,
    ignores_keys: Some("(SELECT foreign_keys FROM pragma_foreign_keys) = 0"),
    ..Habits::STANDARD
};

fn quoted(text: &str) -> String {
    standard_literal(&text.into())
}

/// The blob that an image spells in hex. Other bytes are text that isn't UTF-8.
fn blob(image: &[u8]) -> Option<Vec<u8>> {
    // A UTF-16 database pads each digit.
    hex::decode(image.iter().copied().filter(|byte| *byte != 0).collect::<Vec<_>>()).ok()
}

/// SQLite may round a long decimal to the wrong float, so such a one is built from exact steps.
fn real(number: f64) -> String {
    let short = format!("{number:?}");
    if short.len() <= 12 && !short.contains('e') {
        return short;
    }
    let (field, fraction) = ((number.to_bits() >> 52 & 0x7ff) as i32, number.to_bits() & ((1 << 52) - 1));
    let (whole, mut exponent) = if field == 0 { (fraction, -1074) } else { (fraction | 1 << 52, field - 1075) };
    let mut sql = format!("(CAST({}{whole} AS REAL)", if number < 0.0 { "-" } else { "" });
    while exponent != 0 {
        let step = exponent.clamp(-62, 62);
        sql += &format!(" {} {}", if step < 0 { '/' } else { '*' }, 1_u64 << step.abs());
        exponent -= step;
    }
    sql + ")"
}

impl RowSql for Sqlite {
    fn habits(&self) -> &'static Habits {
        &HABITS
    }

    /// A blob and text that isn't UTF-8 would both come as bytes.
    fn image(&self, column: &Column, value: &str) -> String {
        match column.identity {
            Some(_) => value.to_owned(),
            None => format!("CASE WHEN +{value} >= x'' THEN CAST(hex({value}) AS BLOB) ELSE {value} END"),
        }
    }

    fn plain(&self, _: &Column, image: Value<'static>) -> Value<'static> {
        match &image {
            Value::Bytes(bytes) => blob(bytes).map_or(image, |blob| Value::Bytes(blob.into())),
            _ => image,
        }
    }

    fn literal(&self, column: Option<&Column>, value: &Value<'_>) -> String {
        let as_text = |bytes: &[u8]| format!("CAST(X'{}' AS TEXT)", hex::encode(bytes));
        match value {
            Value::Float(number) => real(*number),
            Value::Decimal(infinity) => if infinity.starts_with('-') { "-9e999" } else { "9e999" }.to_owned(),
            Value::Text(text) if text.contains('\0') => as_text(text.as_bytes()),
            Value::Bytes(bytes) if column.is_some() => {
                blob(bytes).map_or_else(|| as_text(bytes), |blob| standard_literal(&Value::Bytes(blob.into())))
            }
            _ => standard_literal(value),
        }
    }

    fn takes_value(&self, column: &Column) -> bool {
        !column.invisible && column.generated.is_none()
    }

    /// `NEW` can only be read.
    fn may_set(&self, _: &Trigger, _: &Column) -> bool {
        false
    }

    fn blinds(&self, table: &Name) -> Option<(String, &'static str)> {
        let condition = format!(
            "EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = {} AND sql LIKE '%on%conflict%replace%')",
            quoted(&table.name)
        );
        Some((condition, "replaces rows on a conflict by its own definition"))
    }

    /// `VACUUM` may change such a row id and new rows take it, so it is only kept where the schema may rely on it.
    fn row_number(&self, table: &Object) -> Option<(Column, String)> {
        let is_shown = table.columns.iter().any(|it| it.identity.is_some() || it.name.eq_ignore_ascii_case("rowid"));
        if is_shown || table.row_key().is_none() {
            return None;
        }
        let column = Column { name: "rowid".into(), type_name: "INTEGER".into(), invisible: true, ..Column::default() };
        Some((column, include_str!("needs_rowid.sql").trim_end().replace("{name}", &quoted(&table.name))))
    }

    fn lock(&self, _: Tokens<'_>) -> Option<&'static str> {
        Some("the file's write lock: other writers wait until the write ends")
    }

    fn dependents(&self, object: &Name) -> Option<String> {
        let name: String =
            object.name.to_ascii_lowercase().chars().map(|c| if "*?[".contains(c) { '?' } else { c }).collect();
        let sql =
            include_str!("dependents.sql").replace("{pattern}", &quoted(&format!("*[^a-z0-9_]{name}[^a-z0-9_]*")));
        Some(sql.replacen("{name}", &quoted(&object.name), 1))
    }
}
