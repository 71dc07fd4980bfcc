//! How SQL Server's rows are previewed, locked and restored.

use super::MsSql;
use crate::catalog::{Column, Name, Object};
use crate::classify::lex::Tokens;
use crate::impact::{Habits, RowSql, standard_literal};
use crate::value::Value;

const HABITS: Habits = Habits {
    clauses: &["output", "option"],
    lists_target: true,
    volatile: "rand newid newsequentialid crypt_gen_random scope_identity ident_current rowcount_big",
    clocks: "getdate getutcdate sysdatetime sysutcdatetime sysdatetimeoffset current_timestamp current_date",
    diagnostics: "@@rowcount rowcount_big @@error",
    lock_hint: " WITH (UPDLOCK, HOLDLOCK)",
    lock_clause: "",
    ..Habits::STANDARD
};

/// The types whose images are known to be exact.
const EXACT: &str = "bit tinyint smallint int bigint decimal numeric money smallmoney real float date time datetime \
    datetime2 smalldatetime datetimeoffset char varchar text nchar nvarchar ntext sysname binary varbinary image \
    uniqueidentifier";

fn kind(column: &Column) -> &str {
    column.type_name.split('(').next().unwrap_or_default()
}

fn quoted(text: &str) -> String {
    // A backslash before a line's end would join the lines.
    let text = text.replace('\'', "''").replace("\\\n", "\\' + N'\n").replace("\\\r", "\\' + N'\r");
    let text = text.replace('\0', "' + NCHAR(0) + N'");
    if text.contains("' + N") { format!("(CAST(N'' AS nvarchar(max)) + N'{text}')") } else { format!("N'{text}'") }
}

impl RowSql for MsSql {
    fn habits(&self) -> &'static Habits {
        &HABITS
    }

    fn image(&self, column: &Column, value: &str) -> String {
        if kind(column) == "money" { format!("CAST({value} AS decimal(19, 4))") } else { value.to_owned() }
    }

    fn literal(&self, column: Option<&Column>, value: &Value<'_>) -> String {
        match value {
            // Only with a T is the order of day and month the same in every language.
            Value::Text(text) if column.is_some_and(|it| matches!(kind(it), "datetime" | "smalldatetime")) => {
                standard_literal(&Value::Text(text.replacen(' ', "T", 1).into()))
            }
            Value::Text(text) => quoted(text),
            Value::Bytes(bytes) => format!("0x{}", hex::encode(bytes)),
            // The rows of one VALUES list share a type, which a number's own would round to.
            Value::Decimal(text) if column.is_some() => quoted(text),
            _ => standard_literal(value),
        }
    }

    fn refuses(&self, column: &Column, image: &Value<'_>) -> Option<&'static str> {
        let is_exact = EXACT.split(' ').any(|exact| exact == kind(column));
        let may_be_replaced = image.as_str().is_some_and(|text| text.contains('\u{fffd}'));
        (*image != Value::Null && (!is_exact || may_be_replaced)).then_some("1 = 1")
    }

    fn takes_value(&self, column: &Column) -> bool {
        !column.invisible
            && column.identity.is_none()
            && column.generated.as_ref().is_none_or(|it| it.expression.is_empty())
    }

    fn stored(&self, column: &Column, value: &str) -> String {
        format!("CAST(({value}) AS {})", column.type_name)
    }

    fn reinsert(&self, table: &Object, insert: &str, values: &str) -> Vec<String> {
        let (name, insert) = (table.full_name().quoted(self), format!("{insert} {values}"));
        match table.columns.iter().any(|column| column.identity.is_some()) {
            true => vec![format!("SET IDENTITY_INSERT {name} ON"), insert, format!("SET IDENTITY_INSERT {name} OFF")],
            false => vec![insert],
        }
    }

    fn lock(&self, statement: Tokens<'_>) -> Option<&'static str> {
        let has = |phrase| statement.has(0, phrase);
        Some(match () {
            () if has("create [unique] [nonclustered] index") => {
                "shared, unless ONLINE is on: writes wait until the write ends"
            }
            () if has("alter|drop|truncate table|index|view") || has("create [unique] clustered index") => {
                "schema modification: reads and writes wait until the write ends"
            }
            () => return None,
        })
    }

    fn dependents(&self, object: &Name) -> Option<String> {
        Some(include_str!("dependents.sql").replace("{name}", &quoted(&object.quoted(self))))
    }
}
