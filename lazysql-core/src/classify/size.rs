//! Refuses nesting that needs no parentheses, which would take a server to the end of its stack.

use super::Grammar;
use super::lex::{Kind, MAX_DEPTH, Tokens};
use crate::error::{Code, Error};

/// The most operators in a row. `AND` and `OR` start a new row, because servers keep their terms in a flat list.
pub const MAX_CHAIN: usize = 10_000;

const OPERATORS: &[&str] = &["not", "is", "isnull", "notnull", "collate", "in", "like"];

pub(super) fn check(grammar: &dyn Grammar, statement: Tokens<'_>, sql: &str) -> Result<(), Error> {
    if statement.len() <= MAX_DEPTH {
        return Ok(());
    }
    let refuse = |at, cause: String, help| Err(Error::new(Code::TooLarge, cause).help(help).at(sql, at));
    let (mut chain, mut cases, mut enclosing) = (0, 0_usize, Vec::new());
    for at in 0..statement.len() {
        match statement.kind(at) {
            Kind::Open => enclosing.push(std::mem::take(&mut chain)),
            Kind::Close => chain = enclosing.pop().unwrap_or(0),
            Kind::Comma | Kind::Semicolon => chain = 0,
            Kind::Symbol => chain += 1,
            Kind::Word if statement.is_any(at, OPERATORS) => chain += 1,
            Kind::Word if statement.is_any(at, &["null", "true", "false"]) => {}
            Kind::Word if statement.is(at, "end") => cases = cases.saturating_sub(1),
            Kind::Word if statement.is(at, "case") => {
                cases += usize::from(!statement.is_any(at.wrapping_sub(1), &["end", "as"]));
            }
            Kind::Word if grammar.vocabulary().entry(statement, at).is_reserved => chain = 0,
            _ => {}
        }
        if chain > MAX_CHAIN {
            let help = "use a function that takes a list, or an aggregate over VALUES";
            return refuse(statement.span(at).start, format!("more than {MAX_CHAIN} operators stand in a row"), help);
        } else if cases > MAX_DEPTH {
            let help = "write one CASE with many WHENs, or join a table of values";
            return refuse(statement.span(at).start, format!("CASE nests more than {MAX_DEPTH} deep"), help);
        }
    }
    grammar.check_size(statement).map_err(|error| error.at(sql, statement.whole().start))
}
