//! INSERT, REPLACE and upserts.

use super::{Assignment, Expression, Reach, Reference, items, not_understood};
use crate::classify::lex::{Kind, Tokens};
use crate::error::Result;
use crate::impact::doubt;
use crate::impact::sql::{Author, Stability};

#[derive(Debug, Clone)]
pub struct Insert {
    pub with: String,
    pub target: Reference,
    /// `None` if it gives every column.
    pub columns: Option<Vec<String>>,
    pub rows: Rows,
    /// For a query that selects bare parameters: each item with whether it is one, and the text after the list.
    pub selected: Option<(Vec<(String, bool)>, String)>,
    pub conflict: Conflict,
    /// Whether it ends in a `RETURNING` of its own.
    pub returns: bool,
    pub reach: Reach,
}

#[derive(Debug, Clone)]
pub enum Rows {
    Values(Vec<Vec<Expression>>),
    /// The query, and whether it gives the same values each time.
    Query(String, bool),
}

/// What happens to a row whose key is taken.
#[derive(Debug, Clone)]
pub enum Conflict {
    Fail,
    Skip,
    Replace,
    Update {
        /// The columns of the one key that counts, or else every key does.
        columns: Option<Vec<String>>,
        /// Or that key's name.
        constraint: Option<String>,
        assignments: Vec<Assignment>,
    },
}

impl Author<'_> {
    pub fn insert(&self) -> Result<Insert> {
        let tokens = self.tokens.skip(self.verb());
        let modifiers = ["or", "replace", "ignore", "abort", "rollback", "fail", "low_priority", "high_priority"];
        let is_modifier = |&at: &usize| tokens.is_any(at, &modifiers) || tokens.kind(at) == Kind::Hint;
        let mut at = 1 + (1..tokens.len()).take_while(is_modifier).count();
        let says = |word| tokens.slice(0..at).find(&[word]).is_some();
        let (replaces, skips) = (says("replace"), says("ignore"));
        at += usize::from(tokens.is(at, "into"));
        let target = Reference::at(tokens, at).filter(|_| !tokens.has(at, "top (")).ok_or_else(not_understood)?;
        at = if tokens.has(target.end, "with (") { tokens.after(target.end + 1) } else { target.end };
        let mut columns = None;
        if tokens.kind(at) == Kind::Open && !tokens.is_any(at + 1, &["select", "with", "values", "table", "("]) {
            let name =
                |item: Tokens<'_>| (item.len() == 1).then(|| item.name(0).into_owned()).ok_or_else(not_understood);
            columns = Some(items(tokens.inside(at)).into_iter().map(name).collect::<Result<_>>()?);
            at = tokens.after(at);
        }
        at += if tokens.has(at, "overriding system value") { 3 } else { 0 };
        if tokens.is(at, "output") {
            at += tokens.skip(at).find(&["values", "select", "default"]).ok_or_else(not_understood)?;
        }
        let rest = tokens.skip(at);
        let returning = rest.find(&["returning"]);
        let rest = rest.slice(0..returning.unwrap_or(rest.len()));
        let conflicts: Vec<_> = rest.level(0).filter(|&at| rest.has(at, "on conflict|duplicate")).collect();
        let source = rest.slice(0..conflicts.first().copied().unwrap_or(rest.len()));
        let conflict = match conflicts[..] {
            [] if replaces => Conflict::Replace,
            [] if skips => Conflict::Skip,
            [] => Conflict::Fail,
            [only] if !replaces => self.conflict(rest.skip(only))?,
            _ => return Err(not_understood()),
        };
        let rows = self.rows(source, &mut columns)?;
        let reach = self.reach(&target, false);
        Ok(Insert {
            with: self.with(&target.name)?,
            target,
            columns,
            rows,
            selected: self.selected(source),
            conflict,
            returns: returning.is_some(),
            reach,
        })
    }

    fn rows(&self, source: Tokens<'_>, columns: &mut Option<Vec<String>>) -> Result<Rows> {
        // MySQL can name the new row: `VALUES (…) AS new`.
        let listed = source.slice(1..source.find(&["as"]).unwrap_or(source.len()));
        if source.has(0, "default values") || source.has(0, "values|value ( )") && source.len() == 3 {
            *columns = Some(Vec::new());
            return Ok(Rows::Values(vec![Vec::new()]));
        }
        if source.is(0, "set") {
            let (names, values) = self.assignments(listed)?.into_iter().map(|it| (it.column, it.value)).unzip();
            *columns = Some(names);
            return Ok(Rows::Values(vec![values]));
        }
        if source.is_any(0, &["values", "value"]) {
            let tuple = |item: Tokens<'_>| {
                let open = usize::from(item.is(0, "row"));
                let values = items(item.inside(open)).into_iter().map(|value| self.expression(value));
                (item.kind(open) == Kind::Open && item.after(open) == item.len()).then(|| values.collect())
            };
            return items(listed)
                .into_iter()
                .map(tuple)
                .collect::<Option<_>>()
                .map(Rows::Values)
                .ok_or_else(not_understood);
        }
        if !source.is_any(0, &["select", "with", "table", "("]) {
            return Err(not_understood());
        }
        // A changing value in a plain list of columns doesn't change how many rows there are.
        let is_plain =
            source.is(0, "select") && !source.is(1, "distinct") && source.find(&["group", "union"]).is_none();
        self.must_be_steady(&[source.skip(source.find(&["from"]).filter(|_| is_plain).unwrap_or(0))])?;
        Ok(Rows::Query(self.text(source), self.stability(source) != Stability::Volatile))
    }

    fn selected(&self, source: Tokens<'_>) -> Option<(Vec<(String, bool)>, String)> {
        if !source.is(0, "select") || source.find(&["union", "intersect", "except"]).is_some() {
            return None;
        }
        let end = source.find(&["from", "where"]);
        let list = items(source.slice(1..end.unwrap_or(source.len())));
        if list.iter().any(|item| item.is_empty() || item.source().ends_with('*')) {
            return None;
        }
        let item = |item: Tokens<'_>| (self.text(item), item.len() == 1 && item.kind(0) == Kind::Parameter);
        let list: Vec<_> = list.into_iter().map(item).collect();
        let rest = end.map(|end| self.text(source.skip(end))).unwrap_or_default();
        list.iter().any(|(_, is_bare)| *is_bare).then_some((list, rest))
    }

    fn conflict(&self, clause: Tokens<'_>) -> Result<Conflict> {
        let Some(update) = clause.find(&["update"]) else { return Ok(Conflict::Skip) };
        let list = clause.skip(update + 1 + usize::from(clause.is(update + 1, "set")));
        let assignments = self.assignments(list.slice(0..list.find(&["where"]).unwrap_or(list.len())))?;
        let column = |item: Tokens<'_>| match item.len() {
            1 => Ok(item.name(0).into_owned()),
            _ => Err(doubt("it looks for conflicts in an index on an expression")),
        };
        let listed = (clause.kind(2) == Kind::Open).then(|| items(clause.inside(2)).into_iter().map(column).collect());
        let constraint = clause.has(2, "on constraint").then(|| clause.name(4).into_owned());
        Ok(Conflict::Update { columns: listed.transpose()?, constraint, assignments })
    }
}
