//! What differs between the engines' languages.

use crate::classify::Analysis;

/// One engine's SQL.
pub trait Dialect: Send + Sync {
    /// The name that `--dialect` takes.
    fn name(&self) -> &'static str;

    /// Splits and judges a whole text, from the text alone. It never panics, whatever the input.
    fn analyze(&self, sql: &str) -> Analysis;

    /// Quotes one identifier so that it stays a name.
    fn quote(&self, identifier: &str) -> String;
}
