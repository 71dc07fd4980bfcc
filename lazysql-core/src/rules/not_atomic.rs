//! A statement that a later failure can't undo.

use crate::classify::lex::Tokens;
use crate::classify::{Placement, Span, Verdict};

pub(super) fn check(statement: Tokens<'_>, verdict: &Verdict<'_>, report: &mut dyn FnMut(String, Span)) {
    let cause = match verdict.placement {
        Placement::Standalone => "This statement can't be part of a transaction",
        _ if verdict.may_commit => "The code that this statement runs may commit",
        _ => return,
    };
    report(format!("{cause}: if it or a later one fails, what has run so far stays."), statement.whole());
}
