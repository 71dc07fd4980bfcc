//! What a caller wants to know about a database's objects.

use std::str::FromStr;

use crate::catalog::ObjectKind;
use crate::error::{Code, Error};
use crate::gate::Caller;
use crate::text;

/// One call of [`Gate::objects`](crate::gate::Gate::objects). The default asks for the map of the only connection.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
#[must_use]
pub struct ObjectsRequest {
    /// The connection's name. It may be left out when there is one.
    pub connection: Option<String>,
    /// The one object to describe, as SQL writes its name or as the catalog spells it.
    pub name: Option<String>,
    /// Words to look for in names and comments. With `name`, it picks columns.
    pub filter: Option<String>,
    /// The one schema to look in.
    pub schema: Option<String>,
    /// The one type of object to look for.
    pub object_type: Option<ObjectType>,
    /// Whether a description ends with the object's DDL.
    pub include_definition: bool,
    /// The most objects wanted; in the text of a description, the most lines.
    pub limit: Option<usize>,
    /// How many of those to skip.
    pub offset: usize,
    /// The form of the answer.
    pub layout: Layout,
    /// How rows are counted.
    pub counts: Counts,
    /// Who asks.
    pub caller: Caller,
}

/// The form of an answer about objects. Only the first is bounded by the connection's answer size: like an export,
/// the others are for people and programs, and would be wrong in part.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// Dense text for an agent. A map that doesn't fit steps down to names, and then to pages.
    #[default]
    Brief,
    /// The same text, whole.
    Text,
    /// The field `objects`, with the serde form of each [`Object`](crate::catalog::Object).
    Data,
    /// A row for each table and view, with its numbers of rows and columns.
    Tables,
    /// Each table's rows, keys and indexes.
    Summary,
    /// The tables and their relations as a Mermaid diagram.
    Mermaid,
}

impl ObjectsRequest {
    /// The filter, unless it is only wildcards and spaces.
    pub(crate) fn words(&self) -> Option<&str> {
        self.filter.as_deref().filter(|filter| super::search::has_words(filter))
    }
}

impl Layout {
    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Brief | Self::Text)
    }
}

/// How the rows of listed tables are counted. A count is a read like any other, so the gate may refuse it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Counts {
    /// Take what the catalog says.
    #[default]
    Estimated,
    /// Count the tables that have up to 100,000 rows.
    OfSmallTables,
    /// Count every table and view.
    Exact,
}

/// One or more kinds of object, as callers name them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ObjectType(&'static [ObjectKind]);

impl ObjectType {
    const ALL: [(&'static str, &'static [ObjectKind]); 8] = {
        use ObjectKind::*;
        [
            ("table", &[Table, ForeignTable]),
            ("view", &[View, MaterializedView]),
            ("materialized_view", &[MaterializedView]),
            ("routine", &[Function, Procedure]),
            ("function", &[Function]),
            ("procedure", &[Procedure]),
            ("sequence", &[Sequence]),
            ("type", &[Type]),
        ]
    };

    /// Whether it covers this kind.
    pub fn covers(self, kind: ObjectKind) -> bool {
        self.0.contains(&kind)
    }
}

impl FromStr for ObjectType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "").trim_end_matches('s').to_owned();
        let known = Self::ALL.iter().find(|(known, _)| plain(known) == plain(name));
        known.map(|(_, kinds)| Self(kinds)).ok_or_else(|| {
            let names = Self::ALL.map(|(name, _)| name).join(", ");
            Error::new(Code::InvalidArgument, format!("`{}` is not a type of object", text::excerpt(name, 40)))
                .help(format!("use one of {names}; a table's description has its columns, indexes and triggers"))
        })
    }
}
