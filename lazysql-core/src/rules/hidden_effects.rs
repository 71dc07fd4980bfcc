//! A statement that runs a procedure, a block or dynamic SQL.

use crate::classify::lex::Tokens;
use crate::classify::{Span, Verdict, grounds};

pub(super) fn check(_: Tokens<'_>, verdict: &Verdict<'_>, report: &mut dyn FnMut(String, Span)) {
    if let Some(reason) = verdict.reasons.iter().find(|reason| reason.code == grounds::RUNS_CODE.code) {
        let message = "This runs code that can do things the text doesn't show, even things that lazysql would refuse.";
        report(message.into(), reason.span.clone());
    }
}
