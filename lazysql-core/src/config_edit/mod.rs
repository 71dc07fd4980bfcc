//! Edits files that people also edit by hand, and changes nothing else in them.
//!
//! [`TextFile`] and [`TomlText`] do that for any file. A [`Registrar`] uses them to put lazysql into the MCP
//! configuration of an AI [`Tool`], to take it out again, and to say how it stands.

mod access;
mod entry;
mod file;
mod host;
mod installed;
mod json;
mod layout;
mod ledger;
mod plan;
mod registrar;
mod status;
mod syntax;
#[cfg(test)]
mod tests;
mod toml;
mod toml_syntax;
mod tool;

pub use access::Access;
pub use entry::{ENTRY_NAME, Launch};
pub use file::TextFile;
pub use host::{Host, Platform};
pub use installed::typed_command;
pub use plan::{Action, Change, Mode};
pub use registrar::{Attempt, Registrar};
pub use status::{Registration, State};
pub use toml::TomlText;
pub use tool::{Scope, Tool};
