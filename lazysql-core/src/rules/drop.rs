//! A DROP of an object, a column or a partition.

use crate::classify::lex::Tokens;
use crate::classify::{Span, Verdict};

/// What `ALTER … DROP` can remove without losing data.
const NOT_DATA: &[&str] =
    &["default", "not", "constraint", "index", "key", "primary", "foreign", "check", "identity", "expression"];

pub(super) fn check(statement: Tokens<'_>, _: &Verdict<'_>, report: &mut dyn FnMut(String, Span)) {
    if statement.is(0, "drop") && !statement.is(1, "prepare") {
        let cascades = statement.find(&["cascade"]).is_some();
        let more = if cascades { ", and CASCADE removes whatever depends on it" } else { "" };
        report(format!("DROP removes the object and all that it holds{more}."), statement.whole());
    } else if statement.has(0, "create or replace table|database|schema") {
        report("OR REPLACE drops the existing object and all that it holds.".into(), statement.slice(0..4).whole());
    } else if statement.has(0, "alter [online] [ignore] table") {
        for at in statement.level(0).filter(|&at| statement.is(at, "drop") && !statement.is_any(at + 1, NOT_DATA)) {
            report("DROP removes part of the table, with its data.".into(), statement.slice(at..at + 3).whole());
        }
    }
}
