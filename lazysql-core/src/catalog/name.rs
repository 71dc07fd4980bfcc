//! The name of an object.

use serde::{Deserialize, Serialize};

use crate::classify::lex::{Kind, Tokens};
use crate::dialect::Dialect;

/// A name as the catalog spells it: without quotes, and already folded where the engine folds bare names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name {
    /// Its schema, which on MySQL is its database. Answers always have one; a question without one searches as the
    /// server does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// Its own name.
    pub name: String,
}

impl Name {
    /// A name from its parts.
    pub fn new(schema: Option<&str>, name: &str) -> Self {
        Self { schema: schema.map(str::to_owned), name: name.to_owned() }
    }

    /// Reads the dotted name whose last part is the token `last`. Parts before its schema are ignored.
    pub fn ending_at(tokens: Tokens<'_>, last: usize) -> Self {
        let is_qualified = tokens.kind(last.wrapping_sub(1)) == Kind::Dot && tokens.is_name(last.wrapping_sub(2));
        Self { schema: is_qualified.then(|| tokens.name(last - 2).into_owned()), name: tokens.name(last).into_owned() }
    }

    /// The name for a statement, with each part quoted.
    pub fn quoted(&self, dialect: &dyn Dialect) -> String {
        self.schema.iter().chain([&self.name]).map(|part| dialect.quote(part)).collect::<Vec<_>>().join(".")
    }
}
