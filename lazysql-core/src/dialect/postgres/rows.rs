//! How PostgreSQL's rows are previewed, locked and restored.

use super::Postgres;
use crate::catalog::{Column, Identity, Name, Object, Trigger};
use crate::classify::Grammar;
use crate::classify::lex::{Lexed, Tokens};
use crate::impact::{Habits, RowSql};
use crate::value::Value;

const HABITS: Habits = Habits {
    clauses: &["returning"],
    volatile: "uuid_generate_v1 uuid_generate_v4 pg_backend_pid txid_current pg_current_xact_id",
    clocks: "now current_timestamp current_date current_time localtime localtimestamp transaction_timestamp \
        statement_timestamp",
    infers_types: true,
    returning: true,
    ignores_keys: Some("pg_catalog.current_setting('session_replication_role') = 'replica'"),
    written_here: Some("pg_catalog.age(xmin) <= 0"),
    // An upsert locks the row that it updates, and the new version keeps that lock.
    was_there: Some("xmax <> 0"),
    ..Habits::STANDARD
};

/// The types that an assignment rounds, cuts or converts a value to.
const CONVERTING: &str = "smallint integer bigint numeric real double date time timestamp interval character text";

const EXCLUSIVE: &str = "ACCESS EXCLUSIVE: reads and writes wait until the write ends";
const BLOCKS_WRITES: &str = "SHARE ROW EXCLUSIVE: writes wait until the write ends";
const BLOCKS_DDL: &str = "SHARE UPDATE EXCLUSIVE: reads and writes go on";

/// A literal of no type takes that of its column, and is read as the server wrote it.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn oid(table: &Name) -> String {
    format!("CAST({} AS pg_catalog.regclass)", quoted(&table.quoted(&Postgres)))
}

impl RowSql for Postgres {
    fn habits(&self) -> &'static Habits {
        &HABITS
    }

    fn literal(&self, column: Option<&Column>, value: &Value<'_>) -> String {
        match value {
            Value::Null => "NULL".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::Int(value) if column.is_some() => value.to_string(),
            Value::Int(value) => format!("'{value}'"),
            Value::Float(value) => format!("'{value:?}'"),
            Value::Decimal(text) | Value::Text(text) => quoted(text),
            Value::Bytes(bytes) => format!("'\\x{}'", hex::encode(bytes)),
        }
    }

    fn refuses(&self, column: &Column, image: &Value<'_>) -> Option<&'static str> {
        // Text that isn't UTF-8, from a SQL_ASCII database.
        (matches!(image, Value::Bytes(_)) && column.type_name != "bytea")
            .then_some("pg_catalog.current_setting('server_encoding') = 'SQL_ASCII'")
    }

    fn stored(&self, column: &Column, value: &str) -> String {
        // A cast cuts a value to its type's length, where an assignment only drops spaces or else fails.
        let name = &column.type_name;
        let unlimited = match name.split_once('(').map(|(kind, _)| kind) {
            Some("character varying") => "varchar",
            Some("character") => "bpchar",
            Some("bit" | "bit varying") => "varbit",
            _ => return format!("CAST(({value}) AS {name})"),
        };
        let whole = format!("CAST(({value}) AS pg_catalog.{unlimited}{})", if name.ends_with(']') { "[]" } else { "" });
        if name.ends_with(']') || unlimited == "varbit" {
            return whole;
        }
        let cut = format!("CAST({whole} AS {name})");
        let fits = format!("CAST({whole} AS pg_catalog.bpchar) = CAST({cut} AS pg_catalog.bpchar)");
        format!("CASE WHEN {fits} THEN {cut} ELSE {whole} END")
    }

    fn as_key(&self, column: &Column, value: &str) -> Option<String> {
        let kind = column.type_name.split(['(', ' ']).next().unwrap_or_default();
        Some(match CONVERTING.split(' ').any(|it| it == kind) {
            true => format!("CAST(({value}) AS {})", column.type_name),
            false => format!("({value})"),
        })
    }

    fn may_set(&self, trigger: &Trigger, column: &Column) -> bool {
        let body = trigger.body.as_deref().map(|body| Lexed::new(self.lexicon(), body));
        body.is_none_or(|body| body.error.is_some() || super::triggers::may_set(body.tokens(), &column.name))
    }

    fn blinds(&self, table: &Name) -> Option<(String, &'static str)> {
        Some((format!("pg_catalog.row_security_active({})", oid(table)), "has row-level security for this login"))
    }

    fn cannot_lock(&self, table: &Name) -> Option<String> {
        Some(format!("NOT pg_catalog.has_any_column_privilege({}, 'UPDATE')", oid(table)))
    }

    fn reinsert(&self, table: &Object, insert: &str, values: &str) -> Vec<String> {
        let overrides = table.columns.iter().any(|column| column.identity == Some(Identity::Always));
        vec![format!("{insert} {}{values}", if overrides { "OVERRIDING SYSTEM VALUE " } else { "" })]
    }

    fn lock(&self, statement: Tokens<'_>) -> Option<&'static str> {
        let has = |phrase| statement.has(0, phrase);
        Some(match () {
            () if has("… concurrently") || has("comment") => BLOCKS_DDL,
            () if has("create [unique] index") => "SHARE: writes wait until the write ends",
            () if has("create [or] [replace] [constraint] trigger") => BLOCKS_WRITES,
            () if has("alter table") && statement.find(&[","]).is_none() => match () {
                () if has("… validate constraint") || has("… set statistics") || has("… attach partition") => {
                    BLOCKS_DDL
                }
                () if has("… foreign key") || has("… enable|disable trigger") => BLOCKS_WRITES,
                () if has("… set|reset (") => "SHARE UPDATE EXCLUSIVE for most storage parameters",
                () => EXCLUSIVE,
            },
            () if has("alter|drop [materialized] table|view") || has("drop index|trigger|schema") => EXCLUSIVE,
            () if has("truncate") || has("create or replace view") || has("create|alter|drop policy|rule") => EXCLUSIVE,
            () => return None,
        })
    }

    fn dependents(&self, object: &Name) -> Option<String> {
        Some(include_str!("dependents.sql").replace("{oid}", &oid(object)))
    }
}
