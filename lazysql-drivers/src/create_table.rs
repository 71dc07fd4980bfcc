//! Reads the `CREATE TABLE` text that a database keeps, for what its catalog doesn't say.

use lazysql_core::catalog::Check;
use lazysql_core::classify::lex::{Kind, Tokens};

/// Each column or constraint.
pub(crate) fn items(statement: Tokens<'_>) -> impl Iterator<Item = Tokens<'_>> {
    statement.inside(statement.until(Kind::Open)).split(&[","])
}

/// The checks, whether they stand in a column or by themselves.
pub(crate) fn checks(statement: Tokens<'_>) -> Vec<Check> {
    let body = statement.inside(statement.until(Kind::Open));
    let check = |at: usize| Check {
        name: if body.is(at.wrapping_sub(2), "constraint") { body.name(at - 1).into_owned() } else { String::new() },
        definition: body.slice(at..body.after(at + 1)).source().to_owned(),
    };
    body.level(0).filter(|&at| body.has(at, "check (")).map(check).collect()
}
