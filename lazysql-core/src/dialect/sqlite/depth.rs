//! How deep a statement can get inside SQLite, which runs on this process's stack.
//!
//! SQLite bounds each expression and the nesting of queries, but not their product, and it merges a subquery's
//! expressions into those of the query around it.

use crate::classify::lex::{Kind, Tokens};
use crate::error::{Code, Error};

/// The driver's threads have a stack for this many.
const MAX_LEVELS: usize = 20_000;

/// SQLite's own limit on one expression.
const MAX_EXPRESSION: usize = 1_000;

/// What lies between a pair of parentheses.
#[derive(Default)]
struct Group {
    is_cte: bool,
    operators: usize,
    /// Each term of a compound query may lie within the next, and each CTE too.
    stacked: usize,
    /// Its two deepest other groups: one in an expression, and one in `FROM` that is merged into that.
    deepest: [usize; 2],
}

impl Group {
    fn levels(&self) -> usize {
        1 + self.operators.min(MAX_EXPRESSION) + self.stacked + self.deepest[0] + self.deepest[1]
    }

    fn hold(&mut self, inner: &Self) {
        if inner.is_cte {
            self.stacked += inner.levels();
        } else {
            self.deepest[0] = self.deepest[0].max(inner.levels());
            self.deepest.sort_unstable();
        }
    }
}

pub(super) fn check(statement: Tokens<'_>) -> Result<(), Error> {
    let (mut group, mut enclosing) = (Group::default(), Vec::new());
    for at in 0..statement.len() {
        match statement.kind(at) {
            Kind::Open => {
                let is_cte = statement.is_any(at.wrapping_sub(1), &["as", "materialized"]);
                enclosing.push(std::mem::replace(&mut group, Group { is_cte, ..Group::default() }));
            }
            Kind::Close => {
                if let Some(mut outer) = enclosing.pop() {
                    outer.hold(&group);
                    group = outer;
                }
            }
            Kind::Word if statement.is_any(at, &["union", "intersect", "except"]) => group.stacked += 1,
            Kind::Word if statement.is_any(at, OPERATORS) => group.operators += 1,
            Kind::Symbol => group.operators += 1,
            _ => {}
        }
    }
    if group.levels() <= MAX_LEVELS {
        return Ok(());
    }
    let cause = format!("its expressions, subqueries and CTEs together nest more than {MAX_LEVELS} deep");
    Err(Error::new(Code::TooLarge, cause).help("split it into several statements"))
}

const OPERATORS: &[&str] = &[
    "and", "or", "not", "is", "isnull", "notnull", "in", "between", "like", "glob", "match", "regexp", "collate",
    "case", "select",
];
