//! Cuts a statement into the parts that a query of its rows is made of. What it doesn't know, it refuses.

mod edit;
mod insert;

use std::collections::HashSet;

pub(crate) use edit::{Edit, Selection};
pub(crate) use insert::{Conflict, Insert, Rows};

use super::doubt;
use super::sql::{Author, Stability};
use crate::catalog::Name;
use crate::classify::lex::{Kind, Tokens};
use crate::classify::references::{self, Usage};
use crate::classify::{MAX_NAME_BYTES, MAX_SQL_BYTES};
use crate::error::Result;

/// Words that follow a table's name without being its alias.
const NOT_ALIASES: &str = "set where on using join inner left right cross natural full outer straight_join from order \
    limit returning output with use force ignore indexed not partition for option values value select default \
    overriding table when exec execute";

/// A table in a statement.
#[derive(Debug, Clone)]
pub(crate) struct Reference {
    pub name: Name,
    /// What its columns are qualified with, as written.
    pub alias: String,
    /// The same, to compare.
    known_as: String,
    /// The byte at which its own name starts.
    at: usize,
    /// The token after it.
    pub end: usize,
}

/// An expression in the author's words.
#[derive(Debug, Clone)]
pub(crate) struct Expression {
    /// With marked parameters.
    pub sql: String,
    /// As written.
    pub source: String,
    /// Whether a query gives the value that the statement will store.
    pub is_known: bool,
    pub has_query: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    qualifier: Option<String>,
    pub column: String,
    pub value: Expression,
}

/// What a statement reads and calls besides its target.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reach {
    pub relations: Vec<Name>,
    pub functions: Vec<String>,
}

impl Reference {
    /// Reads `[ONLY] name [[AS] alias]` at a token.
    pub fn at(tokens: Tokens<'_>, start: usize) -> Option<Self> {
        let first = start + usize::from(tokens.is(start, "only") && tokens.is_name(start + 1));
        let last = if tokens.kind(first + 1) == Kind::Dot && tokens.is_name(first + 2) { first + 2 } else { first };
        let mut end = if tokens.has(last + 1, ". *") { last + 3 } else { last + 1 };
        // A longer name leads to another database, which the catalog isn't asked about.
        if !tokens.is_name(first) || tokens.kind(end) == Kind::Dot {
            return None;
        }
        if tokens.has(end, "partition (") {
            end = tokens.after(end + 1);
        }
        let is_bare_alias = tokens.is_name(end) && !NOT_ALIASES.split(' ').any(|word| tokens.is(end, word));
        let alias = if tokens.is(end, "as") { Some(end + 1) } else { is_bare_alias.then_some(end) };
        let known = alias.unwrap_or(last);
        (tokens.text(known).len() <= MAX_NAME_BYTES).then(|| Self {
            name: Name::ending_at(tokens.skip(first), last - first),
            alias: tokens.text(known).to_owned(),
            known_as: tokens.folded(known).into_owned(),
            at: tokens.span(last).start,
            end: alias.map_or(end, |alias| alias + 1),
        })
    }

    /// The tables of a `FROM` list that stand outside parentheses.
    fn list(tokens: Tokens<'_>) -> Vec<Self> {
        let starts = |&at: &usize| at == 0 || tokens.is_any(at - 1, &[",", "join", "straight_join"]);
        tokens.level(0).filter(starts).filter_map(|at| Self::at(tokens, at)).collect()
    }
}

impl Author<'_> {
    /// The index of the statement's own verb, after any `WITH`.
    pub fn verb(&self) -> usize {
        let (tokens, verbs) = (self.tokens, ["insert", "replace", "update", "delete", "merge", "select"]);
        let follows_cte =
            |&at: &usize| tokens.is_any(at, &verbs) && !tokens.is_any(at - 1, &["with", "recursive", ","]);
        if tokens.is(0, "with") { tokens.level(1).find(follows_cte).unwrap_or(0) } else { 0 }
    }

    /// The `WITH` clause and a space, unless it does more than read or hides the target's name.
    pub fn with(&self, target: &Name) -> Result<String> {
        let with = self.tokens.slice(0..self.verb());
        if (0..self.tokens.len()).any(|at| matches!(self.tokens.kind(at), Kind::CommentStart | Kind::AmbiguousComment))
        {
            return Err(doubt("it has a comment that some servers execute"));
        }
        if with.level(0).any(|at| {
            with.has(at, "( insert|update|delete|merge") || with.has(at, "( with … insert|update|delete|merge")
        }) {
            return Err(doubt("its WITH clause changes rows too"));
        }
        if with.level(0).any(|at| with.is_name(at) && with.name(at).eq_ignore_ascii_case(&target.name)) {
            return Err(doubt("its WITH clause has the name of its target"));
        }
        Ok(if with.is_empty() { String::new() } else { self.text(with) + " " })
    }

    /// Refuses parts that choose rows if they may choose others each time.
    pub fn must_be_steady(&self, parts: &[Tokens<'_>]) -> Result<()> {
        let with = self.tokens.slice(0..self.verb());
        match parts.iter().chain([&with]).any(|part| self.stability(*part) == Stability::Volatile) {
            true => Err(doubt("its rows depend on a variable, or on a function whose value changes")),
            false => Ok(()),
        }
    }

    pub fn expression(&self, part: Tokens<'_>) -> Expression {
        let is_default = part.len() == 1 && part.is(0, "default");
        Expression {
            sql: self.text(part),
            source: part.source().to_owned(),
            is_known: !is_default && self.stability(part) == Stability::Stable,
            has_query: has_query(part),
        }
    }

    pub fn assignments(&self, list: Tokens<'_>) -> Result<Vec<Assignment>> {
        let (mut all, mut assigned, mut counted) = (Vec::<Assignment>::new(), HashSet::new(), 0);
        for item in items(list) {
            let is_sign = |&at: &usize| item.kind(at) == Kind::Symbol && item.text(at).contains('=');
            let sign = item.level(0).find(is_sign).ok_or_else(not_understood)?;
            let (left, right) = (item.slice(0..sign), item.skip(sign + 1));
            let opaque = Expression { is_known: false, ..self.expression(item) };
            let named = |at, value| Assignment { qualifier: None, column: left.name(at).into_owned(), value };
            if left.kind(0) == Kind::Open {
                let names: Vec<_> = left.level(1).filter(|&at| left.is_name(at)).collect();
                // Each column gets a copy of the text.
                if names.len() * item.source().len() > MAX_SQL_BYTES {
                    return Err(not_understood());
                }
                let values = items(right.inside(usize::from(right.is(0, "row"))));
                let are_paired = values.len() == names.len() && !has_query(right.slice(0..2));
                let value = |index: usize| if are_paired { self.expression(values[index]) } else { opaque.clone() };
                all.extend(names.iter().enumerate().map(|(index, &at)| named(at, value(index))));
                continue;
            }
            let last = if left.kind(1) == Kind::Dot { if left.kind(3) == Kind::Dot { 4 } else { 2 } } else { 0 };
            // PostgreSQL reads `a=-1` as `a = -1`, and T-SQL has `a += 1`.
            let mut value = if last + 1 == sign && item.is(sign, "=") { self.expression(right) } else { opaque };
            if self.dialect.habits().assigns_in_order {
                assigned.extend(all[counted..].iter().map(|earlier| earlier.column.to_lowercase()));
                counted = all.len();
                value.is_known &= words(&[right]).is_disjoint(&assigned);
            }
            let qualifier = last.checked_sub(2).map(|at| left.folded(at).into_owned());
            all.push(Assignment { qualifier, ..named(last, value) });
        }
        Ok(all)
    }

    pub fn reach(&self, target: &Reference, has_list: bool) -> Reach {
        let (mut reach, tokens) = (Reach::default(), self.tokens);
        let reads_others = has_list || has_query(tokens);
        let Some(grammar) = self.dialect.grammar() else { return reach };
        references::each(grammar, tokens, |at, usage| match usage {
            _ if tokens.span(at).start == target.at => {}
            Usage::Call => reach.functions.push(tokens.name(at).into_owned()),
            Usage::Relation if reads_others => reach.relations.push(Name::ending_at(tokens, at)),
            _ => {}
        });
        reach.functions.sort();
        reach.functions.dedup();
        reach
    }
}

pub(super) fn not_understood() -> crate::Error {
    doubt("lazysql has no preview for this form of statement")
}

fn has_query(part: Tokens<'_>) -> bool {
    (0..part.len()).any(|at| part.is_any(at, &["select", "table"]) || part.is(at, "in") && part.is_name(at + 1))
}

/// The names in some parts, in lower case.
pub(super) fn words(parts: &[Tokens<'_>]) -> HashSet<String> {
    let of = |part: Tokens<'_>| -> Vec<_> {
        (0..part.len()).filter(|&at| part.is_name(at)).map(|at| part.name(at).to_lowercase()).collect()
    };
    parts.iter().copied().flat_map(of).collect()
}

/// The parts between commas, outside parentheses and brackets.
pub(super) fn items(list: Tokens<'_>) -> Vec<Tokens<'_>> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for at in list.level(0) {
        match list.kind(at) {
            Kind::Symbol => depth += i32::from(list.is(at, "[")) - i32::from(list.is(at, "]")),
            Kind::Comma if depth == 0 => items.push(list.slice(std::mem::replace(&mut start, at + 1)..at)),
            _ => {}
        }
    }
    items.extend((!list.is_empty()).then(|| list.skip(start)));
    items
}
