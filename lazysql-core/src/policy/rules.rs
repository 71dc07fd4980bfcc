//! A connection's rules, and what they make of a script. Nothing here touches a database.

use std::fmt;

use super::Act;
use super::deed::{Deed, Footprint, Origin, Place};
use crate::catalog::Name;
use crate::error::{Code, Error, Result};
use crate::text;

/// The `policy` table of a connection.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// A write that may match any of these is refused.
    pub deny: Vec<Rule>,
    /// A write runs without a human if these cover all that it may do.
    pub allow: Vec<Rule>,
    /// The most rows that one write may insert, change or delete, with cascades.
    pub max_affected_rows: Option<u64>,
}

/// Kinds of statement, on some tables. In a deny rule, a part that is empty stands for all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rule {
    /// The kinds of statement.
    pub statements: Vec<Act>,
    /// The tables.
    pub tables: Vec<Pattern>,
    /// For an allow rule, the most rows that it covers.
    pub max_affected_rows: Option<u64>,
}

/// `table` or `schema.table`, where either part may end in `*`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern(Name);

impl std::str::FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut parts, mut part, mut close) = (Vec::new(), String::new(), None);
        for c in text.trim().chars() {
            match (c, close) {
                (c, Some(quote)) if c == quote => close = None,
                ('"' | '`', None) => close = Some(c),
                ('[', None) => close = Some(']'),
                ('.', None) => parts.push(std::mem::take(&mut part)),
                // Several names in one string would match no table, and so protect none.
                (',' | '%' | '?' | ' ', None) => parts.push(String::new()),
                (c, _) => part.push(c),
            }
        }
        parts.push(part);
        let is_part = |part: &String| !part.is_empty() && !part.strip_suffix('*').unwrap_or(part).contains('*');
        match &parts[..] {
            [schema @ .., name] if schema.len() < 2 && close.is_none() && parts.iter().all(is_part) => {
                Ok(Self(Name::new(schema.first().map(String::as_str), name)))
            }
            _ => Err(Error::new(Code::InvalidConfig, "this is not a table's name")
                .help("write 'table' or 'schema.table'; a part may end in *, and one with a space needs \"quotes\"")),
        }
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

impl Pattern {
    /// In any letter case, and without a schema in any schema.
    fn may_match(&self, place: &Place) -> bool {
        let fits = |pattern: &str, name: &str| fits(&pattern.to_lowercase(), &name.to_lowercase());
        let (Place::Table { name, .. } | Place::Named(name)) = place else { return *place == Place::Anywhere };
        fits(&self.0.name, &name.name)
            && match (&self.0.schema, &name.schema) {
                (Some(wanted), Some(schema)) => fits(wanted, schema),
                (Some(wanted), None) => self.0.name != "*" || wanted == "*",
                (None, _) => true,
            }
    }

    /// As the catalog spells it, and without a schema only the table that a bare name finds.
    fn surely_matches(&self, place: &Place) -> bool {
        let Place::Table { name, needs_schema } = place else { return false };
        let schemas = self.0.schema.as_ref().zip(name.schema.as_ref());
        fits(&self.0.name, &name.name) && schemas.map_or(!needs_schema, |(wanted, schema)| fits(wanted, schema))
    }
}

impl Rule {
    fn may_match(&self, deed: &Deed) -> bool {
        (self.statements.is_empty() || deed.act.is_none_or(|act| self.statements.contains(&act)))
            && (self.tables.is_empty() || self.tables.iter().any(|table| table.may_match(&deed.place)))
    }

    fn covers(&self, deed: &Deed) -> bool {
        deed.act.is_some_and(|act| act.is_row_write() && self.statements.contains(&act))
            && self.tables.iter().any(|table| table.surely_matches(&deed.place))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds: Vec<_> = self.statements.iter().map(text::name_of).collect();
        f.write_str(&if kinds.is_empty() { "any write".to_owned() } else { kinds.join(", ") })?;
        for (index, Pattern(Name { schema, name })) in self.tables.iter().enumerate() {
            let schema = schema.as_ref().map(|schema| format!("{schema}.")).unwrap_or_default();
            write!(f, "{}{schema}{name}", if index == 0 { " on " } else { ", " })?;
        }
        self.max_affected_rows.iter().try_for_each(|rows| write!(f, ", up to {rows} rows"))
    }
}

impl Rules {
    /// Whether there are none, so that every write is reviewed.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Takes on every restriction of `other`, and none of its allow rules.
    pub fn tighten(&mut self, other: &Self) {
        let new: Vec<_> = other.deny.iter().filter(|rule| !self.deny.contains(rule)).cloned().collect();
        self.deny.extend(new);
        self.max_affected_rows = self.max_affected_rows.into_iter().chain(other.max_affected_rows).min();
    }

    pub(super) fn denies(&self, deed: &Deed) -> bool {
        self.deny.iter().any(|rule| rule.may_match(deed))
    }

    /// Why a deny rule refuses the script, if one does. What is known comes before what is only possible.
    pub(crate) fn denial(&self, footprint: &Footprint) -> Option<String> {
        let pairs =
            footprint.deeds.iter().filter_map(|deed| Some((deed, self.deny.iter().find(|it| it.may_match(deed))?)));
        let (deed, rule) = pairs.min_by_key(|(deed, _)| (deed.place == Place::Anywhere, deed.origin))?;
        Some(format!("it denies {rule}, and this involves {deed}"))
    }

    /// The allow rules that cover the script between them, or else why they don't.
    pub(crate) fn allowance(&self, footprint: &Footprint) -> Result<Vec<&Rule>, String> {
        let mut used = Vec::new();
        for deed in &footprint.deeds {
            let covering = self.allow.iter().filter(|rule| rule.covers(deed));
            let rule = covering.max_by_key(|rule| rule.max_affected_rows.unwrap_or(u64::MAX));
            let rule = rule.ok_or_else(|| format!("it involves {deed}"))?;
            used.extend((!used.contains(&rule)).then_some(rule));
        }
        let is_plain = footprint.deeds.iter().any(|deed| deed.origin <= Origin::Hidden);
        if is_plain { Ok(used) } else { Err("it writes no table".into()) }
    }
}
