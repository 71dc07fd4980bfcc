//! Edits files that people also edit by hand, and changes nothing else in them.

mod file;
mod toml;

pub use file::TextFile;
pub use toml::TomlText;
