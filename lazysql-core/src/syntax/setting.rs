//! `SET`, `RESET` and `PRAGMA`.

use super::cursor::{Cursor, commas};
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Profile;

/// One setting of the session, with its name and value in lower case.
#[derive(Debug, Clone)]
pub(crate) struct Setting {
    pub name: String,
    pub value: String,
    /// It ends with the transaction.
    pub is_local: bool,
}

impl Setting {
    pub fn is_off(&self) -> bool {
        matches!(&*self.value, "0" | "off" | "false" | "no")
    }
}

pub(super) fn read(profile: &'static Profile, statement: Tokens<'_>) -> Vec<Setting> {
    let last = statement.len() - 1;
    let read_one = |tokens| {
        let mut cursor = Cursor::new(profile, tokens);
        let is_local = cursor.eat("local");
        cursor.eat("session");
        let is_zone = cursor.eat_all(&["time", "zone"]);
        let name = if is_zone { "timezone".into() } else { cursor.try_name()?.last().trim_start_matches("@@").into() };
        cursor.eat_any(&["=", "to", ":=", "("]);
        let value = match cursor.rest() {
            _ if statement.is(0, "reset") => "default".into(),
            // `SET NOCOUNT, XACT_ABORT ON` sets both.
            rest if rest.is_empty() && statement.is_any(last, &["on", "off"]) => statement.folded(last).into(),
            rest if rest.is_empty() => return None,
            rest if rest.is(0, "-") => format!("-{}", rest.text(1)),
            rest => rest.folded(0).into(),
        };
        Some(Setting { name, value, is_local })
    };
    commas(statement.skip(1)).filter_map(read_one).collect()
}

/// `SELECT set_config('name', 'value', true)`.
pub(super) fn read_call(statement: Tokens<'_>) -> Option<Setting> {
    let at = if statement.kind(2) == Kind::Dot { 3 } else { 1 };
    (statement.has(at + 1, "( ' , ' ,") && statement.folded(at) == "set_config").then(|| Setting {
        name: statement.folded(at + 2).into(),
        value: statement.folded(at + 4).into(),
        is_local: statement.is(at + 6, "true"),
    })
}
