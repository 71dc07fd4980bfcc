//! Questions that core asks of a database's catalog, and their answers.

use crate::vet::Definition;

/// A question for [`Session::catalog`](crate::driver::Session::catalog).
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CatalogQuery {
    /// Everything by one of these names that could hide a call.
    Definitions(Vec<String>),
}

/// The answer to a [`CatalogQuery`]. Parts that weren't asked for are empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalog {
    /// The answer to [`CatalogQuery::Definitions`].
    pub definitions: Vec<Definition>,
}
