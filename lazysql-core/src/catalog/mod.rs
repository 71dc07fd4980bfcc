//! Questions that core asks of a database's catalog, and their answers.
//!
//! The answers are plain data, the same for every engine. Their serde form, in camel case and without what is empty,
//! is what `lazysql schema --json` prints. A driver can build them from flat rows with an [`Assembler`].

mod assembler;
mod column;
mod keys;
mod name;
mod object;
mod words;

pub use assembler::Assembler;
pub use column::{Column, Generated, Identity};
pub use keys::{Action, Check, ForeignKey, Index, IndexPart};
pub use name::Name;
pub use object::{Event, Object, ObjectKind, Partition, Timing, Trigger};
pub use words::Words;

use crate::vet::Definition;

/// A question for [`Session::catalog`](crate::driver::Session::catalog). Answers are never cached, and finding one
/// runs no view or routine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CatalogQuery {
    /// Everything by one of these names that could hide a call.
    Definitions(Vec<String>),
    /// The same in another database, for a dialect whose three-part names reach one. Nothing if the login can't enter it.
    DefinitionsIn(String, Vec<String>),
    /// The code that using one of these names runs without naming it: the checks, defaults and casts of a type, or of
    /// the types in a table or a function, and a table's row policies. The empty name stands for any statement.
    Implied(Vec<String>),
    /// Which of these function names, for which no definition was found, lead to nothing that can do harm: no native
    /// code has been loaded under them. Leave out any that this login can't be sure of.
    SafeToCall(Vec<String>),
    /// Every object, without a query for each. Partitions and the objects of extensions stay out.
    Objects {
        /// The one schema to list. Without it: the connection's database, less the system's schemas.
        schema: Option<String>,
        /// How much to say of each.
        depth: Depth,
    },
    /// A shortcut for a schema whose rows and keys are slow to list. A driver that needs none answers with nothing.
    Sketch {
        /// As for `Objects`.
        schema: Option<String>,
        /// These tables alone, at [`Depth::Columns`]. If there are none: every object, without its rows and keys.
        tables: Vec<Name>,
        /// Whether a sketch of every object needs their columns.
        with_columns: bool,
        /// For a search: only objects and columns whose name or comment these may match need more than that.
        words: Option<Words>,
    },
    /// The one table or view that this name means in a statement, or nothing. It has every part but its definition.
    Relation(Name),
    /// Every object of any kind that this name means, with every part and its definition.
    Named(Name),
}

/// How much [`CatalogQuery::Objects`] says of each object. Each depth includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Its schema, name and kind. Only this depth also covers a MySQL server's other databases, as tables.
    Names,
    /// Its comment, rows, signature and labels; its columns with their types and comments; its unique and foreign keys.
    Columns,
    /// All of its indexes.
    Indexes,
}

/// The answer to a [`CatalogQuery`]. Parts that weren't asked for are empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalog {
    /// The answer to [`CatalogQuery::Definitions`] and [`CatalogQuery::Implied`].
    pub definitions: Vec<Definition>,
    /// The answer to [`CatalogQuery::SafeToCall`].
    pub safe_to_call: Vec<String>,
    /// The answer to every other question.
    pub objects: Vec<Object>,
}

impl From<Vec<Object>> for Catalog {
    fn from(objects: Vec<Object>) -> Self {
        Self { objects, ..Self::default() }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
