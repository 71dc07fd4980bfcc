//! The schema map: a line for each object.

use std::collections::HashMap;
use std::fmt::Write;

use super::page::Page;
use super::search::Hit;
use super::spelling::{self, Speller, one_line};
use crate::catalog::{Column, ForeignKey, Name, Object, ObjectKind};
use crate::text;

const LEGEND: &str = "? nullable, > foreign key (to the pk unless named), ~ rows";
const COMMENT_CHARS: usize = 100;
const SIGNATURE_CHARS: usize = 300;

/// The best matches come with all their columns, so that a query can be written at once.
const WHOLE_HITS: usize = 5;
const COLUMNS_OF_A_HIT: usize = 8;

/// The standard's long names for types, which cost tokens on every line.
const SHORT_TYPES: [(&str, &str); 5] = [
    ("character varying", "varchar"),
    ("character", "char"),
    ("integer", "int"),
    (" without time zone", ""),
    (" with time zone", "tz"),
];

/// Writes the lines of some objects, knowing all of them.
pub(crate) struct Map<'a> {
    pub speller: Speller<'a>,
    by_name: HashMap<(&'a str, &'a str), &'a Object>,
}

impl<'a> Map<'a> {
    pub fn new(speller: Speller<'a>, all: &'a [Object]) -> Self {
        let tables = all.iter().filter(|object| object.kind.is_relation());
        Self { speller, by_name: tables.map(|table| ((table.schema.as_str(), table.name.as_str()), table)).collect() }
    }

    /// Every line, if they all fit.
    pub fn lines(&self, page: &Page<'_>, objects: &[&Object]) -> Option<String> {
        let heading = format!("{}. {LEGEND}", page.heading);
        let lines = objects.iter().map(|object| self.line(object, None, false));
        Page { heading: &heading, ..*page }.whole(lines)
    }

    /// As many names as fit.
    pub fn names(&self, page: &Page<'_>, objects: &[&Object]) -> String {
        let advice = "Too large for columns. Use filter to search names and comments, name for one object, or limit.";
        let name = |(at, object): (usize, &&Object)| {
            let name = one_line(&self.speller.object(object));
            if at > 0 && objects[at - 1].kind == object.kind {
                format!(" {name}")
            } else {
                format!("\n{}s: {name}", spelling::kind(object.kind))
            }
        };
        Page { heading: &format!("{}. {advice}", page.heading), ..*page }.start(objects.iter().enumerate().map(name))
    }

    pub fn hits(&self, page: &Page<'_>, hits: &[Hit<'_>]) -> String {
        let lines = hits.iter().enumerate().map(|(at, hit)| {
            let whole = (page.offset + at < WHOLE_HITS || hit.columns.is_empty())
                .then(|| self.line(hit.object, Some(&hit.columns), false));
            whole
                .filter(|line| line.len() < page.max_chars / 10)
                .unwrap_or_else(|| self.line(hit.object, Some(&hit.columns), true))
        });
        Page { heading: &format!("{}. {LEGEND}", page.heading), ..*page }.start(lines)
    }

    /// The `matched` columns have their comments, and with `only_matched` no others are shown.
    fn line(&self, object: &Object, matched: Option<&[usize]>, only_matched: bool) -> String {
        let mut line = String::new();
        if object.kind != ObjectKind::Table {
            let _ = write!(line, "{} ", spelling::kind(object.kind));
        }
        line += &self.speller.object(object);
        if let Some(rows) = object.rows {
            let _ = write!(line, " {}", spelling::about(rows));
        }
        if object.partitions > 0 {
            let _ = write!(line, " in {}", spelling::count(object.partitions as usize, "partition"));
        }
        if let Some(signature) = object.signature.as_ref().filter(|_| object.kind != ObjectKind::Sequence) {
            let space = if signature.starts_with('(') { "" } else { " " };
            let _ = write!(line, "{space}{}", text::excerpt(signature, SIGNATURE_CHARS));
        }
        if !object.labels.is_empty() {
            let _ = write!(line, " {}", text::excerpt(&spelling::labels(&object.labels), SIGNATURE_CHARS));
        }
        let matched = matched.unwrap_or_default();
        let shown: Vec<_> = match only_matched {
            true => matched.iter().copied().take(COLUMNS_OF_A_HIT).collect(),
            false => (0..object.columns.len()).filter(|at| !object.columns[*at].invisible).collect(),
        };
        let (primary, unique) = (object.primary_key().unwrap_or_default(), object.unique_keys().collect::<Vec<_>>());
        for (place, &at) in shown.iter().enumerate() {
            let column = &object.columns[at];
            line += if place == 0 { ": " } else { ", " };
            self.column(&mut line, object, column, &primary, &unique);
            if matched.contains(&at) {
                line += &spelling::comment(column.comment.as_ref(), 2 * COMMENT_CHARS);
            }
        }
        if only_matched && shown.len() < object.columns.len() {
            let _ = write!(line, " (+{})", spelling::count(object.columns.len() - shown.len(), "column"));
        } else {
            for key in unique.iter().filter(|key| key.len() > 1 && **key != primary) {
                let _ = write!(line, "; unique({})", self.speller.list(key));
            }
            for key in object.foreign_keys.iter().filter(|key| key.columns.len() > 1) {
                let (own, target) = (self.speller.list(&key.columns), self.target(key, object).0);
                let _ = write!(line, "; ({own})>{target}({})", self.speller.list(&key.target_columns));
            }
        }
        line += &spelling::comment(object.comment.as_ref(), COMMENT_CHARS);
        format!("\n{}", one_line(&line))
    }

    fn column(&self, line: &mut String, table: &Object, column: &Column, primary: &[&str], unique: &[Vec<&str>]) {
        let name = column.name.as_str();
        *line += &self.speller.word(name);
        if !column.type_name.is_empty() {
            line.push(' ');
            *line += &short_type(&column.type_name);
        }
        // The catalog can't tell for a view.
        if column.nullable && matches!(table.kind, ObjectKind::Table | ObjectKind::ForeignTable) {
            line.push('?');
        }
        if primary.contains(&name) {
            *line += " pk";
        } else if unique.iter().any(|key| *key == [name]) {
            *line += " unique";
        }
        for key in table.foreign_keys.iter().filter(|key| key.columns == [name]) {
            let _ = match self.target(key, table) {
                (target, true) => write!(line, " >{target}"),
                (target, false) => write!(line, " >{target}({})", self.speller.list(&key.target_columns)),
            };
        }
    }

    /// The name of a key's target, and whether the key refers to its primary key.
    fn target(&self, key: &ForeignKey, from: &Object) -> (String, bool) {
        let Name { schema, name } = &key.target;
        match self.by_name.get(&(schema.as_deref().unwrap_or_default(), name.as_str())) {
            Some(target) => {
                (self.speller.object(target), target.primary_key().is_some_and(|pk| key.target_columns == pk))
            }
            None => (self.speller.relative(&key.target, from), false),
        }
    }
}

/// A type without its lengths. Quoted names and labels stay as they are.
pub(crate) fn short_type(exact: &str) -> String {
    if exact.contains(['"', '\'']) {
        return text::excerpt(exact, SIGNATURE_CHARS).into_owned();
    }
    let mut short = exact.to_ascii_lowercase();
    if let Some((open, close)) = short.find('(').zip(short.find(')')).filter(|(open, close)| open < close)
        && short[open + 1..close].bytes().all(|byte| byte.is_ascii_digit() || b", ".contains(&byte))
    {
        short.replace_range(open..=close, "");
    }
    let base = short.trim_end_matches("[]").len();
    let is_meant =
        |long: &str| if long.starts_with(' ') { short[..base].ends_with(long) } else { short[..base] == *long };
    if let Some((long, brief)) = SHORT_TYPES.iter().find(|(long, _)| is_meant(long)) {
        short.replace_range(base - long.len()..base, brief);
    }
    short
}

/// How many objects there are of each kind, such as `11 tables, 1 view`.
pub(crate) fn census(objects: &[&Object]) -> String {
    let mut kinds = std::collections::BTreeMap::new();
    objects.iter().for_each(|object| *kinds.entry(object.kind).or_insert(0) += 1);
    let counts: Vec<_> =
        kinds.into_iter().map(|(kind, number)| spelling::count(number, spelling::kind(kind))).collect();
    if counts.is_empty() { "nothing that this login can see".to_owned() } else { counts.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_type_loses_only_its_lengths() {
        let exact =
            ["character varying(40)[]", "timestamp(3) with time zone", "int(10) unsigned", "enum('A(1)')", ")("];
        assert_eq!(exact.map(short_type), ["varchar[]", "timestamptz", "int unsigned", "enum('A(1)')", ")("]);
        assert_eq!(["characters", "geometry(Point,4326)"].map(short_type), ["characters", "geometry(point,4326)"]);
    }
}
