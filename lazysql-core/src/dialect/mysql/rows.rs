//! How MySQL's and MariaDB's rows are previewed, locked and restored.

use jiff::Timestamp;

use super::MySql;
use crate::catalog::{Column, Name, Object, Trigger};
use crate::classify::lex::Tokens;
use crate::impact::{Habits, RowSql, standard_literal};
use crate::value::Value;

const HABITS: Habits = Habits {
    clauses: &["order", "limit", "returning"],
    lists_target: true,
    assigns_in_order: true,
    volatile: "rand uuid uuid_short uuid_v4 uuid_v7 sys_guid random_bytes last_insert_id row_count found_rows \
        connection_id sleep nextval lastval",
    clocks: "now sysdate curdate curtime current_timestamp current_date current_time localtime localtimestamp \
        utc_date utc_time utc_timestamp unix_timestamp",
    diagnostics: "row_count found_rows warnings errors diagnostics @@warning_count",
    share_clause: " LOCK IN SHARE MODE",
    isolation: Some("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"),
    ignores_keys: Some("@@foreign_key_checks = 0"),
    cascades_fire_triggers: false,
    ..Habits::STANDARD
};

fn kind(column: &Column) -> &str {
    column.type_name.split(['(', ' ']).next().unwrap_or_default()
}

/// What stands in brackets after the type's name.
fn size(column: &Column) -> Option<&str> {
    Some(column.type_name.split_once('(')?.1.split_once(')')?.0)
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''").replace('\0', "\\0"))
}

/// Whether the image of a TIMESTAMP is the zero date.
fn is_zero(seconds: &Value<'_>) -> bool {
    *seconds == Value::Int(0) || seconds.as_str().is_some_and(|text| text.trim_matches(['0', '.']).is_empty())
}

impl RowSql for MySql {
    fn habits(&self) -> &'static Habits {
        &HABITS
    }

    fn image(&self, column: &Column, value: &str) -> String {
        match kind(column) {
            // The text protocol gives six digits of a FLOAT, and all of a DOUBLE.
            "float" => format!("({value} * 1e0)"),
            "bit" => format!("CAST({value} AS UNSIGNED)"),
            // A local time names two moments when the clocks go back. MariaDB gives NULL for the zero date.
            "timestamp" => format!("IF({value} IS NULL, NULL, IFNULL(UNIX_TIMESTAMP({value}), 0))"),
            _ => value.to_owned(),
        }
    }

    fn plain(&self, column: &Column, image: Value<'static>) -> Value<'static> {
        match (kind(column), &image) {
            ("float", Value::Float(exact)) => Value::Float((*exact as f32).to_string().parse().unwrap_or(*exact)),
            ("timestamp", _) if is_zero(&image) => "0000-00-00 00:00:00".into(),
            ("timestamp", Value::Int(_) | Value::Decimal(_)) => {
                let text = standard_literal(&image);
                let (seconds, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
                let time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
                time.map_or(image, |time| Value::Text(format!("{}{fraction} UTC", time.strftime("%F %T")).into()))
            }
            _ => image,
        }
    }

    fn literal(&self, column: Option<&Column>, value: &Value<'_>) -> String {
        match value {
            Value::Text(text) => quoted(text),
            Value::Int(_) | Value::Decimal(_) if column.is_some_and(|column| kind(column) == "timestamp") => {
                match is_zero(value) {
                    true => "'0000-00-00 00:00:00'".to_owned(),
                    false => format!("FROM_UNIXTIME({})", standard_literal(value)),
                }
            }
            _ => standard_literal(value),
        }
    }

    fn refuses(&self, column: &Column, image: &Value<'_>) -> Option<&'static str> {
        let text = image.as_str().unwrap_or("?");
        match kind(column) {
            _ if column.identity.is_some() && *image == Value::Int(0) => {
                Some("@@sql_mode NOT LIKE '%NO_AUTO_VALUE_ON_ZERO%'")
            }
            "timestamp" if is_zero(image) => Some("@@sql_mode LIKE '%NO_ZERO%'"),
            "date" | "datetime" if text.contains("-00") => Some("@@sql_mode LIKE '%NO_ZERO%'"),
            "date" | "datetime" if text.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_err()) => {
                Some("@@sql_mode NOT LIKE '%ALLOW_INVALID_DATES%'")
            }
            "enum" if text.is_empty() && !column.type_name.contains("''") => Some("@@sql_mode LIKE '%STRICT%'"),
            _ => None,
        }
    }

    fn stored(&self, column: &Column, value: &str) -> String {
        match kind(column) {
            "decimal" => format!("CAST(({value}) AS {})", column.type_name.split(' ').next().unwrap_or_default()),
            "tinyint" | "smallint" | "mediumint" | "int" | "bigint" if !column.type_name.contains("unsigned") => {
                format!("CAST(CAST(({value}) AS DECIMAL(65, 0)) AS SIGNED)")
            }
            "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "bit" => format!("CAST(({value}) AS UNSIGNED)"),
            "date" => format!("CAST(({value}) AS DATE)"),
            "datetime" | "timestamp" => format!("CAST(({value}) AS DATETIME({}))", size(column).unwrap_or("0")),
            "time" => format!("CAST(({value}) AS TIME({}))", size(column).unwrap_or("0")),
            "binary" => format!("CAST(({value}) AS BINARY({}))", size(column).unwrap_or("1")),
            _ => format!("({value})"),
        }
    }

    fn as_key(&self, column: &Column, value: &str) -> Option<String> {
        Some(match kind(column) {
            "tinyint" | "smallint" | "mediumint" | "int" | "bigint" => match value.parse::<i64>() {
                Ok(_) => value.to_owned(),
                Err(_) => format!("CAST(({value}) AS DECIMAL(65, 0))"),
            },
            "decimal" | "bit" | "date" | "datetime" | "timestamp" | "time" | "binary" => self.stored(column, value),
            // Unlike a cast, these make text that takes the column's collation.
            "char" => format!("RTRIM(LEFT(({value}), {}))", size(column)?),
            "varchar" => format!("LEFT(({value}), {})", size(column)?),
            "tinytext" | "text" | "mediumtext" | "longtext" => format!("CONCAT(({value}))"),
            "varbinary" => format!("LEFT(CAST(({value}) AS BINARY), {})", size(column)?),
            "enum" | "year" | "uuid" | "inet4" | "inet6" => format!("({value})"),
            _ => return None,
        })
    }

    /// A trigger has to name what it sets, but not every login is shown its text.
    fn may_set(&self, trigger: &Trigger, column: &Column) -> bool {
        let (action, name) = (trigger.action.to_lowercase(), column.name.to_lowercase());
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        action.is_empty() || !name.chars().all(is_letter) || action.split(|c| !is_letter(c)).any(|word| word == name)
    }

    fn restoring(&self, tables: &[&Object]) -> Option<&'static str> {
        // A trigger's own idea of the time must stay the server's.
        let has_moments = tables.iter().flat_map(|table| &table.columns).any(|column| kind(column) == "timestamp");
        let computes =
            |table: &&Object| !table.triggers.is_empty() || table.columns.iter().any(|it| it.generated.is_some());
        (has_moments && !tables.iter().any(computes)).then_some("SET time_zone = '+00:00'")
    }

    fn lock(&self, statement: Tokens<'_>) -> Option<&'static str> {
        let has = |phrase| statement.has(0, phrase);
        Some(match () {
            () if has("alter [online] [ignore] table") || has("create|drop [unique|fulltext|spatial] index") => {
                "an exclusive metadata lock at its start and end; if the table is copied, writes wait throughout"
            }
            () if has("drop|truncate|rename") || has("create … trigger") => {
                "an exclusive metadata lock: it waits for open transactions, and reads and writes wait for it"
            }
            () => return None,
        })
    }

    fn dependents(&self, object: &Name) -> Option<String> {
        let (schema, name) = (quoted(object.schema.as_deref()?), quoted(&object.name));
        let sql = include_str!("dependents.sql").replace("{quoted}", &quoted(&object.quoted(self)));
        Some(sql.replacen("{name}", &name, 1).replacen("{schema}", &schema, 1))
    }
}
