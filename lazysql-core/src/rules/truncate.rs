//! A TRUNCATE of a table or a partition.

use crate::classify::lex::Tokens;
use crate::classify::{Span, Verdict};

pub(super) fn check(statement: Tokens<'_>, _: &Verdict<'_>, report: &mut dyn FnMut(String, Span)) {
    if statement.is(0, "truncate") || statement.has(0, "alter table … truncate partition") {
        let cascades = statement.find(&["cascade"]).is_some();
        let more = if cascades { ", and CASCADE empties every table that refers to it" } else { "" };
        report(format!("TRUNCATE removes every row{more}."), statement.whole());
    }
}
