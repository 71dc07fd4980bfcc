//! Queries put together from the author's own text.
//!
//! No SQL holds a NUL, so a pair of them marks what is filled in last: a parameter, or the ends of a list of keys.

use std::collections::HashMap;

use super::RowSql;
use crate::classify::Statement;
use crate::classify::lex::{Kind, Markers, Tokens};
use crate::dialect::Dialect;
use crate::value::Value;

const LIST_LENGTH: usize = 1_000;
/// SQLite nests each `OR` one level deeper.
const ALTERNATIVES: usize = 200;

/// One statement, whose parts can be quoted in any order and any number of times.
pub(super) struct Author<'a> {
    pub tokens: Tokens<'a>,
    pub dialect: &'a dyn RowSql,
    /// The caller's parameter for the placeholder at each byte.
    params: HashMap<usize, usize>,
}

/// How far an expression's value can be told in advance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stability {
    Stable,
    /// It depends on the time.
    Clock,
    Volatile,
}

impl<'a> Author<'a> {
    pub fn new(dialect: &'a dyn RowSql, tokens: Tokens<'a>, statement: &Statement) -> Self {
        let (mut params, mut named, mut slots) = (HashMap::new(), HashMap::new(), 0);
        for at in (0..tokens.len()).filter(|&at| tokens.kind(at) == Kind::Parameter) {
            let text = tokens.text(at);
            let number = text.trim_start_matches(['$', '?', '@', 'P', 'p']).parse::<usize>().ok();
            let slot = match number.filter(|_| tokens.lexicon().markers != Markers::Named || text.starts_with('?')) {
                Some(number) => number.saturating_sub(1),
                None if text == "?" => slots,
                None => *named.entry(text).or_insert(slots),
            };
            slots = slots.max(slot + 1);
            params.extend(statement.slots.get(slot).copied().flatten().map(|index| (tokens.span(at).start, index)));
        }
        Self { tokens, dialect, params }
    }

    /// The text of a part, with its placeholders marked.
    pub fn text(&self, part: Tokens<'_>) -> String {
        let (source, start) = (part.source(), part.whole().start);
        let (mut text, mut done) = (String::new(), 0);
        for span in (0..part.len()).filter(|&at| part.kind(at) == Kind::Parameter).map(|at| part.span(at)) {
            if let Some(index) = self.params.get(&span.start) {
                text += &format!("{}\0{index}\0", &source[done..span.start - start]);
                done = span.end - start;
            }
        }
        text + &source[done..]
    }

    pub fn stability(&self, part: Tokens<'_>) -> Stability {
        let habits = self.dialect.habits();
        let of = |at: usize| {
            let is_call = part.is_name(at) && part.kind(at + 1) == Kind::Open;
            let is_listed = |list: &str| list.split(' ').any(|word| part.text(at).eq_ignore_ascii_case(word));
            let is_volatile = || {
                self.dialect.grammar().is_some_and(|grammar| grammar.vocabulary().entry(part, at).is_volatile)
                    || is_listed(habits.volatile)
            };
            match part.kind(at) {
                Kind::Variable => Stability::Volatile,
                _ if is_call && is_volatile() || part.is(at, "tablesample") => Stability::Volatile,
                Kind::String if part.text(at).eq_ignore_ascii_case("'now'") => Stability::Clock,
                Kind::Word | Kind::Member if is_listed(habits.clocks) => Stability::Clock,
                _ => Stability::Stable,
            }
        };
        (0..part.len()).map(of).max().unwrap_or(Stability::Stable)
    }
}

/// The text to send, and its parameters.
pub(crate) fn bind(dialect: &dyn Dialect, marked: &str, params: &[Value<'static>]) -> (String, Vec<Value<'static>>) {
    // Where placeholders have numbers, one that stands twice must keep its one type.
    let is_numbered = dialect.placeholder(1) != dialect.placeholder(2);
    let (mut sql, mut values, mut numbers) = (String::with_capacity(marked.len()), Vec::new(), HashMap::new());
    for (index, piece) in marked.split('\0').enumerate() {
        if index % 2 == 0 {
            sql += piece;
        } else if let Some(value) = piece.parse::<usize>().ok().and_then(|at| params.get(at)) {
            let next = values.len() + 1;
            let number = if is_numbered { *numbers.entry(piece).or_insert(next) } else { next };
            values.extend((number == next).then(|| value.clone()));
            sql += &dialect.placeholder(number);
        }
    }
    (sql, values)
}

/// A query without the keys of rows that it lists.
pub(crate) fn without_keys(marked: &str) -> String {
    let mut pieces = marked.split("\0[\0");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |sql, piece| sql + "…" + piece.split_once("\0]\0").map_or("", |(_, rest)| rest))
}

/// Conditions that between them match each of `tuples` once. `is_whole` says that the last column only holds integers.
pub(crate) fn any_of(columns: &[String], mut tuples: Vec<Vec<String>>, is_whole: bool) -> Vec<String> {
    let Some((last, leading)) = columns.split_last() else { return Vec::new() };
    if !leading.is_empty() {
        tuples.sort_unstable();
    }
    let mut terms = Vec::new();
    for group in tuples.chunk_by(|a, b| a[..leading.len()] == b[..leading.len()]) {
        let start: String =
            leading.iter().zip(&group[0]).map(|(name, value)| format!("{name} = {value} AND ")).collect();
        let values = group.iter().map(|tuple| tuple[leading.len()].as_str());
        let numbers = is_whole.then(|| values.clone().map(|value| value.parse().ok()).collect()).flatten();
        let lists = numbers.map_or_else(|| lists(last, values.collect()), |numbers| ranges(last, numbers));
        terms.extend(lists.into_iter().map(|(weight, term)| (weight, format!("{start}{term}"))));
    }
    chunked(terms)
}

/// As [`any_of`], for one column that only holds integers.
pub(crate) fn any_number(column: &str, numbers: Vec<i64>) -> Vec<String> {
    chunked(ranges(column, numbers))
}

fn chunked(terms: Vec<(usize, String)>) -> Vec<String> {
    let mut chunks: Vec<(usize, Vec<String>)> = Vec::new();
    for (weight, term) in terms {
        match chunks.last_mut() {
            Some((total, terms)) if *total + weight <= LIST_LENGTH && terms.len() < ALTERNATIVES => {
                *total += weight;
                terms.push(term);
            }
            _ => chunks.push((weight, vec![term])),
        }
    }
    let joined =
        |terms: Vec<String>| if terms.len() == 1 { terms.concat() } else { format!("({})", terms.join(" OR ")) };
    chunks.into_iter().map(|(_, terms)| format!("\0[\0{}\0]\0", joined(terms))).collect()
}

fn lists(column: &str, mut values: Vec<&str>) -> Vec<(usize, String)> {
    values.sort_unstable();
    values.dedup();
    let term = |values: &[&str]| match values {
        [only] => (1, format!("{column} = {only}")),
        _ => (values.len(), format!("{column} IN ({})", values.join(", "))),
    };
    values.chunks(LIST_LENGTH).map(term).collect()
}

fn ranges(column: &str, mut numbers: Vec<i64>) -> Vec<(usize, String)> {
    numbers.sort_unstable();
    numbers.dedup();
    let (mut terms, mut loose) = (Vec::new(), Vec::new());
    for run in numbers.chunk_by(|a, b| a + 1 == *b) {
        match run {
            [first, .., last] if run.len() > 8 => terms.push((1, format!("{column} BETWEEN {first} AND {last}"))),
            _ => loose.extend(run.iter().map(i64::to_string)),
        }
    }
    terms.extend(lists(column, loose.iter().map(String::as_str).collect()));
    terms
}
