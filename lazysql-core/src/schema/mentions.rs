//! The tables that a statement names. Nothing about safety rests on this, so a near miss is harmless.

use crate::catalog::Name;
use crate::classify::Grammar;
use crate::classify::lex::{Kind, Tokens};

const STARTS: &[&str] =
    &["from", "join", "straight_join", "into", "update", "table", "using", "references", "truncate"];
const ENDS: &[&str] =
    &["select", "where", "set", "group", "order", "having", "limit", "values", "returning", "window", "with", "add"];
const MODIFIERS: &[&str] =
    &["only", "lateral", "low_priority", "ignore", "if", "not", "exists", "or", "replace", "rollback", "abort", "fail"];

/// One table in a statement.
pub(crate) struct Mention {
    pub name: Name,
    /// What qualifies its columns: its alias, or its own name.
    pub alias: String,
    /// The token of its name.
    pub at: usize,
}

pub(crate) fn tables(grammar: &dyn Grammar, tokens: Tokens<'_>) -> Vec<Mention> {
    let (mut found, mut enclosing) = (Vec::new(), Vec::new());
    // Whether a comma here leads to a table, and whether the next name is one.
    let (mut in_list, mut is_due) = (false, false);
    let has_on_table = tokens.has(0, "create [or] [replace] [unique] index|trigger");
    for at in 0..tokens.len() {
        match tokens.kind(at) {
            Kind::Open => enclosing.push(std::mem::replace(&mut in_list, is_due)),
            Kind::Close => (in_list, is_due) = (enclosing.pop().unwrap_or_default(), false),
            Kind::Comma => is_due = in_list,
            _ if tokens.is_any(at, STARTS) || has_on_table && tokens.is(at, "on") => (in_list, is_due) = (true, true),
            _ if tokens.is_any(at, ENDS) => (in_list, is_due) = (false, false),
            _ if is_due && tokens.is_name(at) && !tokens.is_any(at, MODIFIERS) && tokens.kind(at + 1) != Kind::Dot => {
                let next = at + 1 + usize::from(tokens.is(at + 1, "as"));
                let is_keyword = tokens.kind(next) == Kind::Word && grammar.vocabulary().entry(tokens, next).is_keyword;
                let alias = if tokens.is_name(next) && (next > at + 1 || !is_keyword) { next } else { at };
                found.push(Mention { name: Name::ending_at(tokens, at), alias: tokens.name(alias).into_owned(), at });
                is_due = false;
            }
            _ => {}
        }
    }
    found
}

/// The name before the dot before a token, if there is one.
pub(crate) fn qualifier(tokens: Tokens<'_>, at: usize) -> Option<String> {
    Name::ending_at(tokens, at).schema
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classify::lex::Lexed;
    use crate::dialect::Postgres;

    #[test]
    fn tables_are_found_with_their_aliases_and_columns_are_not() {
        let sql = "UPDATE ONLY s.A x SET a = (SELECT max(b), c FROM \"B\"), d = 1 \
                   FROM (c JOIN d AS e ON f(g, h)), i WHERE j IN (k, l)";
        let lexed = Lexed::new(Postgres.lexicon(), sql);
        let found = tables(&Postgres, lexed.tokens());
        let found: Vec<_> = found.iter().map(|table| format!("{} {}", table.name.name, table.alias)).collect();
        assert_eq!(found, ["a x", "B B", "c c", "d e", "i i"]);
    }
}
