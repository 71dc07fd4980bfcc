//! Cells from either protocol, as the same exact values.

use std::fmt::Write;

use lazysql_core::Value;
use mysql_async::consts::ColumnFlags;
use mysql_async::consts::ColumnType::*;
use mysql_async::{Column, Value as Wire};

const BINARY_CHARSET: u16 = 63;

/// A column's `decimals` is this or more when a float has no fixed scale.
const NO_SCALE: u8 = 31;

/// Whether the text protocol rounds this column, to six digits.
pub(super) fn is_rounded_as_text(column: &Column) -> bool {
    column.column_type() == MYSQL_TYPE_FLOAT && column.decimals() >= NO_SCALE
}

pub(super) fn describe(column: &Column) -> lazysql_core::Column {
    let has = |flag| column.flags().contains(flag);
    let by_charset = |binary, text| if column.character_set() == BINARY_CHARSET { binary } else { text };
    let name = match column.column_type() {
        _ if has(ColumnFlags::ENUM_FLAG) => "enum",
        _ if has(ColumnFlags::SET_FLAG) => "set",
        MYSQL_TYPE_TINY => "tinyint",
        MYSQL_TYPE_SHORT => "smallint",
        MYSQL_TYPE_INT24 => "mediumint",
        MYSQL_TYPE_LONG => "int",
        MYSQL_TYPE_LONGLONG => "bigint",
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => "decimal",
        MYSQL_TYPE_FLOAT => "float",
        MYSQL_TYPE_DOUBLE => "double",
        MYSQL_TYPE_BIT => "bit",
        MYSQL_TYPE_YEAR => "year",
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => "date",
        MYSQL_TYPE_TIME => "time",
        MYSQL_TYPE_DATETIME => "datetime",
        MYSQL_TYPE_TIMESTAMP => "timestamp",
        MYSQL_TYPE_JSON => "json",
        MYSQL_TYPE_GEOMETRY => "geometry",
        MYSQL_TYPE_VECTOR => "vector",
        MYSQL_TYPE_NULL => "null",
        MYSQL_TYPE_STRING => by_charset("binary", "char"),
        MYSQL_TYPE_VARCHAR | MYSQL_TYPE_VAR_STRING => by_charset("varbinary", "varchar"),
        _ => by_charset("blob", "text"),
    };
    let unsigned = if name.ends_with("int") && has(ColumnFlags::UNSIGNED_FLAG) { " unsigned" } else { "" };
    lazysql_core::Column { name: column.name_str().into_owned(), type_name: format!("{name}{unsigned}") }
}

pub(super) fn value<'a>(cell: &'a Wire, column: &Column, is_mariadb: bool) -> Value<'a> {
    match *cell {
        Wire::NULL => Value::Null,
        Wire::Bytes(ref bytes) if column.column_type() == MYSQL_TYPE_BIT => bits(bytes, column, is_mariadb),
        Wire::Bytes(ref bytes) => from_text(bytes, column),
        Wire::Int(n) => Value::Int(n),
        Wire::UInt(n) => unsigned(n),
        Wire::Float(x) if is_rounded_as_text(column) => float(widen(x)),
        Wire::Float(x) => scaled(x.into(), column),
        Wire::Double(x) => scaled(x, column),
        Wire::Date(year, month, day, hour, minute, second, micros) => {
            let date = format!("{year:04}-{month:02}-{day:02}");
            match column.column_type() {
                MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => Value::Text(date.into()),
                _ => with_fraction(format!("{date} {hour:02}:{minute:02}:{second:02}"), micros, column),
            }
        }
        Wire::Time(is_negative, days, hours, minute, second, micros) => {
            let (sign, hours) = (if is_negative { "-" } else { "" }, u64::from(days) * 24 + u64::from(hours));
            with_fraction(format!("{sign}{hours:02}:{minute:02}:{second:02}"), micros, column)
        }
    }
}

fn from_text<'a>(bytes: &'a [u8], column: &Column) -> Value<'a> {
    let Ok(text) = str::from_utf8(bytes) else { return Value::Bytes(bytes.into()) };
    match column.column_type() {
        MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG | MYSQL_TYPE_LONGLONG
        | MYSQL_TYPE_YEAR => text.parse().map_or(Value::Decimal(text.into()), Value::Int),
        MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => text.parse().map_or(Value::Decimal(text.into()), float),
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => Value::Decimal(text.into()),
        // These are text, although the server labels them binary.
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE | MYSQL_TYPE_TIME | MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP
        | MYSQL_TYPE_JSON => Value::Text(text.into()),
        _ if column.character_set() == BINARY_CHARSET => Value::Bytes(bytes.into()),
        _ => Value::Text(text.into()),
    }
}

fn unsigned(n: u64) -> Value<'static> {
    i64::try_from(n).map_or_else(|_| Value::Decimal(n.to_string().into()), Value::Int)
}

fn float<'a>(x: f64) -> Value<'a> {
    if x.is_finite() { Value::Float(x) } else { Value::Decimal(x.to_string().into()) }
}

/// A FLOAT's exact value where that is short (1234567.75), and else the shortest that reads back as it (0.1).
fn widen(x: f32) -> f64 {
    let exact = f64::from(x);
    if format!("{exact:.9e}").parse() == Ok(exact) { exact } else { x.to_string().parse().unwrap_or(exact) }
}

/// A float with a declared scale, as the text protocol gives it.
fn scaled(x: f64, column: &Column) -> Value<'static> {
    let scale = usize::from(column.decimals());
    float(if column.decimals() < NO_SCALE { format!("{x:.scale$}").parse().unwrap_or(x) } else { x })
}

fn with_fraction(mut time: String, micros: u32, column: &Column) -> Value<'static> {
    let digits = match column.decimals() {
        digits @ 0..=6 => usize::from(digits),
        _ if micros == 0 => 0,
        _ => 6,
    };
    if digits > 0 {
        let _ = write!(time, ".{:.digits$}", format!("{micros:06}"));
    }
    Value::Text(time.into())
}

/// A stored BIT comes as its bytes, but a computed one may come as decimal digits.
fn bits<'a>(bytes: &'a [u8], column: &Column, is_mariadb: bool) -> Value<'a> {
    let packed = bytes.iter().fold(0_u64, |n, byte| n << 8 | u64::from(*byte));
    let spelled = str::from_utf8(bytes).ok().filter(|text| !text.starts_with('+')).and_then(|text| text.parse().ok());
    let Some(spelled) = spelled else { return unsigned(packed) };
    let width = column.column_length();
    let could_be_packed = bytes.len() == width.div_ceil(8) as usize && u64::BITS - packed.leading_zeros() <= width;
    match (is_mariadb, could_be_packed) {
        (true, _) if column.flags().contains(ColumnFlags::BINARY_FLAG) => unsigned(spelled),
        (_, false) => unsigned(spelled),
        // MySQL doesn't say which it sent, so the bytes stay bytes.
        (false, true) if column.org_table_ref().is_empty() => Value::Bytes(bytes.into()),
        _ => unsigned(packed),
    }
}
