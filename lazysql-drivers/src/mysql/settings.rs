//! A connection's own settings: its `role`, system variables and `@variables`.

use std::fmt::Write;

use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::Target;
use lazysql_core::{Error, Result};
use mysql_async::Conn;
use mysql_async::prelude::Queryable;

use super::{batch, errors, pins};
use crate::settings::{self, DEADLINE, PINNED, READ_ONLY};

pub(super) fn set(target: &mut Target, name: &str, value: &str) -> Result<()> {
    let name = name.to_ascii_lowercase();
    if assignment(&name, value)?.is_some() {
        target.settings.insert(name, value.to_owned());
    }
    Ok(())
}

/// What follows `SET`, in which no value can be anything else. `None` if it only repeats a pin.
fn assignment(name: &str, value: &str) -> Result<Option<String>> {
    settings::check(name, name.strip_prefix('@').unwrap_or(name).split('.'), value)?;
    let upper = value.to_ascii_uppercase();
    let is_charset = name == "names" || name.starts_with("character_set_") || name == "collation_connection";
    let refusal = match name {
        "role" if value.is_empty() => "name a role, or remove it",
        "role" => return Ok(Some(format!("ROLE {}", dialect::MySql.quote(value)))),
        "search_path" => "MySQL has no search path; end the URL with the database's name",
        _ if is_charset && upper.starts_with("UTF8") => return Ok(None),
        "autocommit" if matches!(upper.as_str(), "1" | "ON" | "TRUE") => return Ok(None),
        _ if is_charset || name.starts_with("@lazysql") => PINNED,
        "autocommit" | "completion_type" | "tx_isolation" | "transaction_isolation" => {
            "lazysql runs the transactions; a script can start with SET TRANSACTION"
        }
        "sql_mode" if batch::fits_decimal(value) || upper.split(',').any(|mode| pins::changes_lexing(mode.trim())) => {
            "list the modes by name, without ANSI_QUOTES, NO_BACKSLASH_ESCAPES or one that implies them"
        }
        "tx_read_only" | "transaction_read_only" => READ_ONLY,
        "max_execution_time" | "max_statement_time" => DEADLINE,
        "sql_select_limit" => "reads have the connection's `max_rows`; set that instead",
        _ if name.starts_with('@') => return Ok(Some(format!("{name} = {}", batch::text(value)))),
        _ if name.contains('.') => "MySQL has no such names; a variable of your own starts with `@`",
        _ if batch::fits_decimal(value) || matches!(upper.as_str(), "TRUE" | "FALSE") => {
            return Ok(Some(format!("@@SESSION.{name} = {value}")));
        }
        _ => return Ok(Some(format!("@@SESSION.{name} = {}", batch::text(value)))),
    };
    Err(settings::refused(name, refusal))
}

/// Sets them for the session, before the pins. Returns the user variables as further assignments of a `SET`.
pub(super) async fn start(conn: &mut Conn, target: &Target) -> Result<String> {
    let mut variables = String::new();
    if target.settings.is_empty() {
        return Ok(variables);
    }
    let failed = |cause| errors::connecting(target, &cause);
    conn.query_drop("SET NAMES utf8mb4").await.map_err(failed)?;
    for (name, value) in &target.settings {
        // They are checked again, since an embedder can fill a target by hand.
        let Some(assignment) = assignment(&name.to_ascii_lowercase(), value)? else { continue };
        conn.query_drop(format!("SET {assignment}")).await.map_err(|cause| {
            let refusal = settings::rejected(name, &errors::words(&cause));
            Error { message: format!("can't connect to {}: {}", target.address, refusal.message), ..refusal }
        })?;
        if name.starts_with('@') {
            let _ = write!(variables, ", {assignment}");
        }
    }
    if let Some(database) = target.database.as_deref().filter(|_| target.settings.contains_key("role")) {
        conn.query_drop(format!("USE {}", dialect::MySql.quote(database))).await.map_err(failed)?;
    }
    Ok(variables)
}
