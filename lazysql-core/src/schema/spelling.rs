//! Names as a statement needs them, and other people's text on one line.

use std::borrow::Cow;

use crate::catalog::{Name, Object, ObjectKind};
use crate::dialect::Dialect;
use crate::text;

/// Writes names so that they can be copied into SQL. Whatever isn't a plain word is quoted, so no name can pass for
/// the punctuation around it.
#[derive(Clone, Copy)]
pub(crate) struct Speller<'a>(pub &'a dyn Dialect);

impl Speller<'_> {
    pub fn word<'n>(self, name: &'n str) -> Cow<'n, str> {
        let is_bare = self.0.grammar().is_some_and(|grammar| {
            let folds = grammar.lexicon().folds_names;
            let is_letter =
                |c: char| c == '_' || c.is_alphabetic() && !(folds && c.is_uppercase()) && !text::is_hidden(c);
            name.starts_with(is_letter)
                && name.chars().all(|c| c.is_ascii_digit() || is_letter(c))
                && !grammar.vocabulary().lookup(name).is_reserved
        });
        if is_bare { name.into() } else { self.0.quote(name).into() }
    }

    pub fn list<S: AsRef<str>>(self, names: &[S]) -> String {
        names.iter().map(|name| self.word(name.as_ref())).collect::<Vec<_>>().join(", ")
    }

    /// With its schema only if a statement needs that.
    pub fn object(self, object: &Object) -> String {
        self.qualified(object.needs_schema.then_some(&object.schema), &object.name)
    }

    /// The name of another table, as it stands in the text about `from`.
    pub fn relative(self, name: &Name, from: &Object) -> String {
        let is_beside = !from.needs_schema && name.schema.as_ref() == Some(&from.schema);
        self.qualified(name.schema.as_ref().filter(|_| !is_beside), &name.name)
    }

    pub fn qualified(self, schema: Option<&String>, name: &str) -> String {
        match schema {
            Some(schema) => format!("{}.{}", self.word(schema), self.word(name)),
            None => self.word(name).into_owned(),
        }
    }
}

impl Name {
    /// As a statement of `dialect` must write it.
    pub fn in_sql(&self, dialect: &dyn Dialect) -> String {
        Speller(dialect).qualified(self.schema.as_ref(), &self.name)
    }
}

/// Every line passes through here, so that no name, comment or expression can start another.
pub(crate) fn one_line(line: &str) -> String {
    if line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return line.to_owned();
    }
    text::visible_line(&line.replace("\r\n", "\\n").replace('\n', "\\n").replace('\t', "\\t")).into_owned()
}

/// ` -- "comment"`, in quotes so that its end is plain.
pub(crate) fn comment(comment: Option<&String>, chars: usize) -> String {
    comment.map(|words| format!(" -- {}", serde_json::Value::from(text::excerpt(words, chars)))).unwrap_or_default()
}

pub(crate) fn labels(labels: &[String]) -> String {
    let quoted: Vec<_> = labels.iter().map(|label| format!("'{}'", label.replace('\'', "''"))).collect();
    format!("enum({})", quoted.join(","))
}

pub(crate) fn kind(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::Table => "table",
        ObjectKind::ForeignTable => "foreign table",
        ObjectKind::View => "view",
        ObjectKind::MaterializedView => "materialized view",
        ObjectKind::Function => "function",
        ObjectKind::Procedure => "procedure",
        ObjectKind::Sequence => "sequence",
        ObjectKind::Type => "type",
    }
}

/// A rough number, such as `~347`, `~12k` or `~1.5M`.
pub(crate) fn about(rows: u64) -> String {
    match rows {
        ..10_000 => format!("~{rows}"),
        10_000..999_500 => format!("~{}k", (rows + 500) / 1000),
        _ => format!("~{}M", (rows as f64 / 1e5).round() / 10.0),
    }
}

/// `3503 rows` or `~12k rows`.
pub(crate) fn rows(object: &Object) -> Option<String> {
    object.rows.map(|rows| if object.rows_exact { count(rows as usize, "row") } else { about(rows) + " rows" })
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
