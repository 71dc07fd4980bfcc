//! What every session starts with.

use lazysql_core::driver::{Access, Target};
use lazysql_core::{Code, Error, Result, text};

/// Each setting that a connection may have, its words after `SET`, and its values. Without any, it takes a number.
const SETTINGS: [(&str, &str, &[&str]); 4] = [
    ("lock_timeout", "LOCK_TIMEOUT", &[]),
    ("datefirst", "DATEFIRST", &["1", "2", "3", "4", "5", "6", "7"]),
    ("dateformat", "DATEFORMAT", &["ymd", "mdy", "dmy"]),
    (
        "isolation_level",
        "TRANSACTION ISOLATION LEVEL",
        &["read uncommitted", "read committed", "snapshot", "repeatable read", "serializable"],
    ),
];

pub(super) fn set(target: &mut Target, name: &str, value: &str) -> Result<()> {
    let (name, value) = (name.to_ascii_lowercase(), value.trim().to_ascii_lowercase());
    statement(&name, &value)?;
    target.settings.insert(name, value);
    Ok(())
}

/// The batch that pins a new session's lexing, whatever the server's `user options` say, and applies the settings.
pub(super) fn batch(target: &Target, access: Access) -> Result<String> {
    let mut batch = "SET QUOTED_IDENTIFIER ON; SET IMPLICIT_TRANSACTIONS OFF; SET ARITHABORT ON;".to_owned();
    if access == Access::Read {
        // An error ends the whole read, and a deadlock ends the read rather than someone's write.
        batch.push_str(" SET XACT_ABORT ON; SET DEADLOCK_PRIORITY LOW;");
    }
    for (name, value) in &target.settings {
        batch.push_str(&statement(name, value)?);
    }
    Ok(batch)
}

fn statement(name: &str, value: &str) -> Result<String> {
    let Some((_, words, values)) = SETTINGS.iter().find(|(known, ..)| *known == name) else {
        let cause = format!("a SQL Server connection has no setting `{}`", text::excerpt(name, 40));
        let names = SETTINGS.map(|(name, ..)| name).join(", ");
        return Err(Error::new(Code::InvalidConfig, cause).help(format!("the settings are {names}")));
    };
    if values.contains(&value) || values.is_empty() && value.parse::<i32>().is_ok_and(|number| number >= -1) {
        return Ok(format!(" SET {words} {value};"));
    }
    let wanted = if values.is_empty() { "a number of milliseconds".to_owned() } else { values.join(" or ") };
    Err(Error::new(Code::InvalidConfig, format!("the setting `{name}` can't have that value"))
        .help(format!("use {wanted}")))
}
