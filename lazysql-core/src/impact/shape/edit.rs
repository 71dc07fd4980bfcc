//! UPDATE and DELETE.

use std::collections::HashSet;

use super::{Assignment, Reach, Reference, items, not_understood, words};
use crate::classify::lex::{Kind, Tokens};
use crate::error::Result;
use crate::impact::doubt;
use crate::impact::sql::Author;

/// No server updates through a join of more tables.
const MAX_JOINED: usize = 64;

/// The parts that choose a statement's rows. Each optional one is empty or starts with a space.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub with: String,
    /// What the target's columns are qualified with.
    pub alias: String,
    /// The `FROM` list that holds the target, cut where a hint for the target belongs.
    pub from: (String, String),
    /// Whether that list has other tables, so that a row may come more than once.
    pub is_joined: bool,
    /// A second list, of which a row needs one match.
    pub others: Option<String>,
    pub predicate: Option<String>,
    pub top: String,
    pub order: String,
    pub limit: String,
}

#[derive(Debug, Clone)]
pub struct Edit {
    /// The target; or, where only the catalog can tell, each table that it may be.
    pub targets: Vec<(Reference, Selection)>,
    /// `None` for DELETE.
    pub assignments: Option<Vec<Assignment>>,
    /// The names in the parts that choose rows.
    pub words: HashSet<String>,
    /// The columns that the predicate holds to one constant.
    pub pinned: HashSet<String>,
    /// The columns that it is ordered by.
    pub ordered_by: HashSet<String>,
    pub reach: Reach,
}

impl Selection {
    pub fn is_limited(&self) -> bool {
        !self.top.is_empty() || !self.limit.is_empty()
    }

    /// A query of the rows, without its `WITH`. Only a joined selection repeats a row.
    pub fn query(&self, list: &str, also: Option<&str>, (hint, lock): (&str, &str)) -> String {
        let Self { from: (head, tail), top, order, limit, .. } = self;
        let exists = |others| format!("EXISTS (SELECT 1 FROM {others}{})", filter(self.predicate.as_deref(), None));
        let condition = self.others.as_ref().map(exists).or_else(|| self.predicate.clone());
        let hint = if tail.trim_start().to_lowercase().starts_with("with") { "" } else { hint };
        let order = if limit.is_empty() { "" } else { order };
        format!("SELECT{top} {list} FROM {head}{hint}{tail}{}{order}{limit}{lock}", filter(condition.as_deref(), also))
    }

    /// What follows `SELECT` in a query where the other tables' columns can be named. It knows no limit.
    pub fn with_others(&self, list: &str, also: Option<&str>) -> String {
        let Self { from: (head, tail), order, .. } = self;
        let others = self.others.as_ref().map(|others| format!(", {others}")).unwrap_or_default();
        format!("{list} FROM {head}{tail}{others}{}{order}", filter(self.predicate.as_deref(), also))
    }
}

fn filter(predicate: Option<&str>, also: Option<&str>) -> String {
    match (predicate, also) {
        (Some(predicate), Some(also)) => format!(" WHERE ({predicate}) AND {also}"),
        (Some(only), None) | (None, Some(only)) => format!(" WHERE {only}"),
        (None, None) => String::new(),
    }
}

/// The part before any clause, and each clause without its keyword.
struct Clauses<'a> {
    head: Tokens<'a>,
    named: Vec<(&'static str, Tokens<'a>)>,
}

impl<'a> Clauses<'a> {
    fn of(tokens: Tokens<'a>, more: &'static [&'static str]) -> Self {
        let (mut starts, mut has_join): (Vec<(&'static str, usize)>, _) = (Vec::new(), false);
        for at in tokens.level(0) {
            has_join |= tokens.is(at, "join");
            let is_inner = tokens.is(at.wrapping_sub(1), "distinct") || has_join && tokens.has(at, "using (");
            let word = ["set", "from", "using", "where"].iter().chain(more).find(|word| tokens.is(at, word));
            starts.extend(word.filter(|word| !is_inner && starts.iter().all(|it| it.0 != **word)).map(|it| (*it, at)));
        }
        let end = |index: usize| starts.get(index).map_or(tokens.len(), |(_, at)| *at);
        let named = starts.iter().enumerate().map(|(index, (word, at))| (*word, tokens.slice(at + 1..end(index + 1))));
        Self { head: tokens.slice(0..end(0)), named: named.collect() }
    }

    fn get(&self, word: &str) -> Option<Tokens<'a>> {
        self.named.iter().find(|(name, _)| *name == word).map(|(_, clause)| *clause)
    }
}

impl Author<'_> {
    pub fn edit(&self) -> Result<Edit> {
        let (tokens, habits) = (self.tokens.skip(self.verb()), self.dialect.habits());
        let (mut at, mut top) = (1, tokens.slice(0..0));
        loop {
            at += match () {
                () if tokens.has(at, "or replace") => return Err(doubt("it may replace rows that it doesn't name")),
                () if tokens.is(at, "or") => 2,
                () if tokens.has(at, "top (") => {
                    let end = tokens.after(at + 1);
                    top = tokens.slice(at..end + usize::from(tokens.is(end, "percent")));
                    top.len()
                }
                () if tokens.kind(at) == Kind::Hint => 1,
                () if tokens.is_any(at, &["low_priority", "quick", "ignore"]) && tokens.is_name(at + 1) => 1,
                () => break,
            };
        }
        let clauses = Clauses::of(tokens.skip(at + usize::from(tokens.is(at, "from"))), habits.clauses);
        let (head, list) = (clauses.head, clauses.get("from").or(clauses.get("using")));
        let assignments =
            tokens.is(0, "update").then(|| self.assignments(clauses.get("set").ok_or_else(not_understood)?));
        let assignments = assignments.transpose()?;
        let (from, others, candidates) = targets(head, list, assignments.as_deref(), habits.lists_target)?;
        let first = candidates.first().filter(|_| candidates.len() <= MAX_JOINED).ok_or_else(not_understood)?;
        let none = tokens.slice(0..0);
        let [predicate, order, limit] = ["where", "order", "limit"].map(|word| clauses.get(word));
        let choosing = [head, list.unwrap_or(none), predicate.unwrap_or(none), top, limit.unwrap_or(none)];
        self.must_be_steady(&choosing)?;
        self.must_be_steady(&[order.filter(|_| limit.is_some()).unwrap_or(none)])?;
        let led = |start: &str, part: Option<Tokens<'_>>| part.map(|it| format!("{start}{}", self.text(it)));
        let selection = Selection {
            with: self.with(&first.name)?,
            is_joined: is_join(from),
            others: led("", others),
            predicate: led("", predicate),
            top: led(" ", Some(top).filter(|top| !top.is_empty())).unwrap_or_default(),
            order: led(" ORDER ", order).unwrap_or_default(),
            limit: led(" LIMIT ", limit).unwrap_or_default(),
            ..Selection::default()
        };
        if selection.is_joined && selection.is_limited() {
            return Err(doubt("it limits the rows of a join"));
        }
        let reach = self.reach(first, selection.is_joined || others.is_some());
        let is_alone = !selection.is_joined && others.is_none();
        let select = |target: Reference| {
            let from =
                (self.text(from.slice(0..target.end)), led(" ", Some(from.skip(target.end))).unwrap_or_default());
            let from = (from.0, from.1.trim_end().to_owned());
            let alias = target.alias.clone();
            (target, Selection { from, alias, ..selection.clone() })
        };
        let plain_order = items(order.unwrap_or(none).skip(1)).into_iter().filter_map(|item| {
            column_of(
                item.slice(0..item.len() - usize::from(item.is_any(item.len().wrapping_sub(1), &["asc", "desc"]))),
            )
        });
        Ok(Edit {
            targets: candidates.into_iter().map(select).collect(),
            assignments,
            words: words(&[choosing.as_slice(), &[order.unwrap_or(none)]].concat()),
            pinned: predicate.filter(|_| is_alone).map(pinned).unwrap_or_default(),
            ordered_by: plain_order.collect(),
            reach,
        })
    }
}

fn is_join(list: Tokens<'_>) -> bool {
    list.find(&[",", "join", "straight_join", "apply"]).is_some()
}

/// The list that holds the target, any second list, and the tables that the target may be.
fn targets<'a>(
    head: Tokens<'a>,
    list: Option<Tokens<'a>>,
    assignments: Option<&[Assignment]>,
    lists_target: bool,
) -> Result<(Tokens<'a>, Option<Tokens<'a>>, Vec<Reference>)> {
    let several = || doubt("it may change more than one table");
    let mut named = Reference::list(head);
    if is_join(head) {
        let mut qualifiers = assignments.ok_or_else(several)?.iter().filter_map(|it| it.qualifier.as_ref());
        if let Some(first) = qualifiers.next() {
            named.retain(|table| table.known_as == *first);
            if qualifiers.any(|other| other != first) || named.len() > 1 {
                return Err(several());
            }
        }
        return Ok((head, None, named));
    }
    let (Some(target), Some(list), true) = (named.first(), list, lists_target) else { return Ok((head, list, named)) };
    let listed = Reference::list(list);
    let by = |is: &dyn Fn(&Reference) -> bool| listed.iter().filter(|table| is(table)).cloned().collect::<Vec<_>>();
    let mut same = by(&|table| table.known_as == target.known_as);
    if same.is_empty() {
        same = by(&|table| table.name.name.eq_ignore_ascii_case(&target.name.name));
    }
    let is_same_schema = |table: &Reference| target.name.schema.is_none() || table.name.schema == target.name.schema;
    match same.as_slice() {
        [] if !words(&[list]).contains(&target.known_as) || !lists_in_parentheses(list) => {
            Ok((head, Some(list), named))
        }
        [only] if is_same_schema(only) => Ok((list, None, same)),
        _ => Err(not_understood()),
    }
}

/// Whether a list has a group or a subquery, which may be what the target's name means.
fn lists_in_parentheses(list: Tokens<'_>) -> bool {
    list.level(0).any(|at| list.kind(at) == Kind::Open && (at == 0 || list.is_any(at - 1, &[",", "join", "apply"])))
}

/// The name in `column` or `table.column`.
fn column_of(part: Tokens<'_>) -> Option<String> {
    let last = part.len().checked_sub(1)?;
    (part.is_name(last) && part.path_start(last) == 0).then(|| part.name(last).to_lowercase())
}

fn pinned(predicate: Tokens<'_>) -> HashSet<String> {
    if predicate.find(&["or", "xor", "||", "between", "case"]).is_some() {
        return HashSet::new();
    }
    let constant = |term: Tokens<'_>| {
        let sign = term.len().checked_sub(2).filter(|&sign| term.is(sign, "="))?;
        matches!(term.kind(sign + 1), Kind::Number | Kind::String | Kind::Parameter).then_some(())?;
        column_of(term.slice(0..sign))
    };
    predicate.split(&["and"]).filter_map(constant).collect()
}
