//! Which databases exist, and what may be done with each.

mod connection;
mod environment;
mod file;
mod resolver;
mod root;
mod select;
mod settings;

pub use connection::{Connection, Limits};
pub use environment::Environment;
pub use resolver::{ConfigFile, Resolver};
pub use root::FileRoot;

/// The connections of one moment, and the environment that narrows them.
#[derive(Debug, Clone, Default)]
pub struct Config {
    /// The named connections, in the file's order.
    pub connections: Vec<Connection>,
    /// What the process's environment adds.
    pub environment: Environment,
}
