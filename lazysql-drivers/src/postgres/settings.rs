//! A connection's own settings, such as `role` and `search_path`.

use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::{Step, Target};
use lazysql_core::{Error, Result};

use super::pins::PINS;
use super::request::Request;
use super::wire::{LEXING, Wire};
use super::write::verb;
use crate::settings::{self, DEADLINE, PINNED, READ_ONLY};

/// Settings whose value is a list of names. `SET` would take one literal for one name.
const LISTS: [&str; 2] = ["search_path", "temp_tablespaces"];

pub(super) fn set(target: &mut Target, name: &str, value: &str) -> Result<()> {
    let name = name.to_ascii_lowercase();
    if assignment(&name, value)?.is_some() {
        target.settings.insert(name, value.to_owned());
    }
    Ok(())
}

/// `name = value` for a `SET`, in which no value can be anything else. `None` if it only repeats a pin.
fn assignment(name: &str, value: &str) -> Result<Option<String>> {
    settings::check(name, name.split('.'), value)?;
    let pin = PINS.iter().chain(&LEXING).find(|(pinned, _)| pinned.eq_ignore_ascii_case(name));
    let plain = value.to_ascii_lowercase().replace('-', "").replace("unicode", "utf8");
    let refusal = match name {
        _ if pin.is_some_and(|(_, pinned)| pinned.eq_ignore_ascii_case(&plain)) => return Ok(None),
        _ if pin.is_some() || name == "backslash_quote" => PINNED,
        "statement_timeout" => DEADLINE,
        "transaction_read_only" | "default_transaction_read_only" => READ_ONLY,
        "session_authorization" => "use `role`",
        _ if name.ends_with("transaction_isolation") || name.ends_with("transaction_deferrable") => {
            "a script can start with BEGIN ISOLATION LEVEL, or the role can have it as a default"
        }
        "role" if value.is_empty() => "name a role, or remove it",
        _ if LISTS.contains(&name) && names(value).is_none() => {
            "separate the names with commas, and put one that holds a space in double quotes"
        }
        _ => {
            let values = names(value).filter(|_| LISTS.contains(&name)).unwrap_or_else(|| vec![value.to_owned()]);
            let name: Vec<_> = name.split('.').map(|part| dialect::Postgres.quote(part)).collect();
            let values: Vec<_> = values.iter().map(|value| literal(value)).collect();
            return Ok(Some(format!("{} = {}", name.join("."), values.join(", "))));
        }
    };
    Err(settings::refused(name, refusal))
}

/// Text that reads the same whatever `standard_conforming_strings` is.
fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''"))
}

/// The names in a list, as the server reads them.
fn names(list: &str) -> Option<Vec<String>> {
    let (mut names, mut rest) = (Vec::new(), list.trim());
    loop {
        let mut name = String::new();
        if !rest.starts_with('"') {
            let end = rest.find(|c: char| c == ',' || c.is_whitespace()).unwrap_or(rest.len());
            (name, rest) = (rest[..end].to_ascii_lowercase(), &rest[end..]);
        }
        while let Some(quoted) = rest.strip_prefix('"') {
            let (part, after) = quoted.split_once('"')?;
            name.extend([part, if after.starts_with('"') { "\"" } else { "" }]);
            rest = after;
        }
        names.push(name);
        if rest.is_empty() {
            return Some(names);
        }
        rest = rest.trim_start().strip_prefix(',')?.trim_start();
    }
}

/// Each setting's name and assignment.
#[derive(Clone)]
pub(super) struct Settings(Vec<(String, String)>);

impl Settings {
    /// Checks them again, since an embedder can fill a target by hand.
    pub fn of(target: &Target) -> Result<Self> {
        let mut settings = Vec::new();
        for (name, value) in &target.settings {
            let name = name.to_ascii_lowercase();
            settings.extend(assignment(&name, value)?.map(|assignment| (name, assignment)));
        }
        // The role may lack the right to set the others.
        settings.sort_by_key(|(name, _)| name == "role");
        Ok(Self(settings))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a setting, and returns its assignment, unless the connection has that one already.
    pub fn add_default(&mut self, name: &str, value: u128) -> Option<String> {
        let assignment = self.0.iter().all(|(own, _)| own != name).then(|| format!("{name} = {value}"))?;
        self.0.insert(0, (name.to_owned(), assignment.clone()));
        Some(assignment)
    }

    /// A `SET` for each, where `scope` is `LOCAL` or `SESSION`.
    pub fn commands(&self, scope: &str) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(_, assignment)| format!("SET {scope} {assignment}"))
    }

    /// Sets them for a direct session. Behind a pooler it only tries them, so that a bad one fails the login too.
    pub async fn start(&self, wire: &mut Wire, is_pooled: bool) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let request = Request::new().commands(["BEGIN"])?.commands(self.commands("SESSION"))?;
        let started = wire.rows(request.commands([if is_pooled { "ROLLBACK" } else { "COMMIT" }])?).await;
        let Err(cause) = started else { return Ok(()) };
        let failed = self.0.get(wire.answer.ended.wrapping_sub(1));
        // A pooler closes a server connection that is left in a transaction.
        let _ = wire.run(["ROLLBACK"]).await;
        Err(match failed {
            Some((name, _)) => Error { sql: cause.sql, ..settings::rejected(name, &cause.message) },
            None => cause,
        })
    }

    /// The `SET` that restores one of them, if `step` has put it back to the server's default.
    pub fn reset_by(&self, step: Step<'_>) -> Option<String> {
        let sql = step.sql().to_ascii_lowercase().replace("time zone", "timezone");
        let words = || sql.split(|c: char| c.is_whitespace() || c == '=').map(|word| word.replace('"', ""));
        let resets = step.statement().is_setting && (verb(step) == "RESET" || sql.ends_with("default"));
        let (_, assignment) = self.0.iter().filter(|_| resets).find(|(name, _)| words().any(|word| word == *name))?;
        Some(format!("SET {} {assignment}", if words().any(|word| word == "local") { "LOCAL" } else { "SESSION" }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_path_is_split_as_the_server_splits_it() {
        let split = names(r#" "$user", Shop ,"a"", b" "#).unwrap();
        assert_eq!(split, ["$user", "shop", r#"a", b"#]);
        for list in ["a b", r#""a"#, r#""a"b"#] {
            assert_eq!(names(list), None, "{list}");
        }
    }
}
