//! What a script may do, in the terms that rules are written in.

use std::fmt;

use serde::Serialize;

use crate::catalog::Name;
use crate::text;

/// The kinds of statement that rules name. `MERGE`, `REPLACE` and an upsert count as each thing that they can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// Adding rows.
    Insert,
    /// Changing rows.
    Update,
    /// Removing rows.
    Delete,
    /// `TRUNCATE`, of a table or a partition.
    Truncate,
    /// `CREATE`, and `SELECT … INTO`.
    Create,
    /// `ALTER`, `RENAME`, `COMMENT` and `REFRESH`.
    Alter,
    /// `DROP` of an object, a column or a partition.
    Drop,
    /// `GRANT`, `REVOKE` and `DENY`.
    Grant,
}

impl Act {
    /// Every kind.
    pub const ALL: [Self; 8] =
        [Self::Insert, Self::Update, Self::Delete, Self::Truncate, Self::Create, Self::Alter, Self::Drop, Self::Grant];

    /// Whether it writes rows one by one.
    pub fn is_row_write(self) -> bool {
        matches!(self, Self::Insert | Self::Update | Self::Delete)
    }
}

/// What a deed is done to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// A table or a view, as the catalog spells it.
    Table { name: Name, needs_schema: bool },
    /// A name that the catalog doesn't have, as it is written.
    Named(Name),
    /// Nobody can tell which tables.
    Anywhere,
    /// Something other than a table.
    Elsewhere,
}

/// How a deed comes about, which decides whether its rows can be counted. A chain takes its last in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The statement itself, whose rows the server reports.
    Statement,
    /// A foreign key, whose rows the row guard holds to the preview.
    Cascade,
    /// A CTE, a function or an `INSTEAD OF` trigger, whose rows nobody reports.
    Hidden,
    /// A trigger's side effect.
    Trigger,
}

/// One thing that a script may do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Deed {
    /// `None` for what can't be analysed.
    pub act: Option<Act>,
    pub place: Place,
    pub origin: Origin,
    /// How it is reached, or why it isn't known.
    pub cause: Option<String>,
}

/// What the server's count of a statement's rows leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rows {
    /// The statement writes none.
    None,
    /// Nothing.
    Own,
    /// Those of cascades.
    WithCascades,
}

/// All that a script may do, whatever rows there are.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    pub deeds: Vec<Deed>,
    /// One for each statement.
    pub rows: Vec<Rows>,
}

impl Footprint {
    /// What stored code may do that no undo takes back. Adding rows and stamping a written table are harmless.
    pub(crate) fn lasting(&self) -> Option<&Deed> {
        let is_written =
            |place: &Place| self.deeds.iter().any(|deed| deed.origin < Origin::Hidden && deed.place == *place);
        self.deeds.iter().filter(|deed| deed.origin >= Origin::Hidden).find(|deed| match deed.act {
            Some(Act::Insert) => false,
            Some(Act::Update) => !is_written(&deed.place),
            _ => true,
        })
    }
}

impl Deed {
    pub(super) fn unknown(origin: Origin, why: String) -> Self {
        Self { act: None, place: Place::Anywhere, origin, cause: Some(why) }
    }
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.act {
            Some(act) => f.write_str(&text::name_of(&act).to_uppercase())?,
            None => f.write_str("SQL that can't be analysed")?,
        }
        match &self.place {
            Place::Table { name, needs_schema: false } => write!(f, " on {}", name.name)?,
            Place::Table { name, .. } | Place::Named(name) => {
                let schema = name.schema.as_ref().map(|schema| format!("{schema}.")).unwrap_or_default();
                write!(f, " on {}", text::excerpt(&format!("{schema}{}", name.name), 200))?;
            }
            Place::Anywhere if self.act.is_some() => f.write_str(" on tables that can't be told")?,
            Place::Anywhere | Place::Elsewhere => {}
        }
        self.cause.iter().try_for_each(|cause| write!(f, " ({cause})"))
    }
}
