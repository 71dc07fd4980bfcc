//! An UPDATE or DELETE without a WHERE.

use crate::classify::lex::Tokens;
use crate::classify::{Span, Verdict};

pub(super) fn check(statement: Tokens<'_>, _: &Verdict<'_>, report: &mut dyn FnMut(String, Span)) {
    for change in super::changes(statement).filter(|change| change.find(&["where"]).is_none()) {
        let reach = if change.find(&["limit", "top"]).is_some() {
            "any rows, up to its limit"
        } else if change.find(&["join"]).is_some() {
            "every row that its join matches"
        } else {
            "every row of the table"
        };
        report(format!("This {} has no WHERE: it affects {reach}.", change.text(0).to_uppercase()), change.whole());
    }
}
