//! A read, in a transaction that is always rolled back.

use lazysql_core::classify::lex::{Kind, Tokens};
use lazysql_core::driver::{RowSink, Step};
use lazysql_core::{Code, Error, Result, dialect};

use super::link::{Link, ROLL_BACK_ANY};
use super::params::Request;

/// Twice, so that a stray COMMIT inside a procedure commits nothing.
const BEGIN: &str = "BEGIN TRANSACTION; BEGIN TRANSACTION; ";
/// On a line of its own, and after a semicolon, so that no unfinished statement can take it in.
const END: &str = "\n; ROLLBACK TRANSACTION";

pub(super) async fn run(link: &mut Link, step: Step<'_>, rows: &mut dyn RowSink) -> Result<()> {
    let lexed = super::lex(step.sql());
    let tokens = lexed.tokens();
    if let Some(at) = dialect::MsSql::writing_word(tokens) {
        return Err(Error::new(Code::NeedsReview, format!("it holds the word {}", tokens.text(at).to_uppercase())));
    }
    link.is_altered |= (0..tokens.len()).any(|at| tokens.has(at, "set transaction"));
    let before = if is_bare_call(tokens) { &format!("{BEGIN}EXEC ") } else { BEGIN };
    let read = link.run(Request::new(before, step, tokens, END), last_result(tokens), rows).await;
    // An error or a cancellation can end the batch before its last line.
    if link.is_in_step && (read.is_err() || link.wire.was_cancelled()) {
        link.is_in_step = link.row(ROLL_BACK_ANY).await.is_ok();
    }
    read.map(drop)
}

/// A procedure's name alone calls it, but only at the start of a batch.
fn is_bare_call(tokens: Tokens<'_>) -> bool {
    let statements = ["select", "with", "declare", "set", "if", "else", "begin", "end", "print", "exec", "execute"];
    tokens.kind(0) != Kind::Open && !tokens.is_any(0, &statements)
}

/// The most result sets that a read can give, unless it calls a procedure.
fn last_result(tokens: Tokens<'_>) -> Option<usize> {
    let mut sets = 0;
    for part in dialect::MsSql::parts(tokens) {
        if is_bare_call(part) || part.is_any(0, &["exec", "execute"]) {
            return None;
        }
        let assigns = part.kind(1) == Kind::Variable && part.is(2, "=");
        sets += usize::from(part.is_any(0, &["select", "with", "("]) && !assigns);
    }
    Some(sets)
}
