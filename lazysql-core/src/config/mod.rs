//! Which databases exist, and what may be done with each.

mod admit;
mod catalog;
mod connection;
mod databases;
mod discovered;
mod environment;
mod file;
mod password;
mod policy;
mod request;
mod resolver;
mod retention;
mod root;
mod select;
mod settings;
mod template;

pub use catalog::Trust;
pub(crate) use connection::is_production;
pub use connection::{Connection, Limits};
pub use databases::Databases;
pub use discovered::Discovery;
pub use environment::{DesktopApp, Environment};
pub use file::{FileKind, KEYS, is_name, parse};
pub use password::PasswordSource;
pub use request::{ConfigRequest, Receipt};
pub use resolver::{ConfigFile, Resolver};
pub use retention::Retention;
pub use root::FileRoot;
pub use template::{Expanded, Template};

/// The connections of one moment, and the environment that narrows them.
#[derive(Debug, Clone, Default)]
pub struct Config {
    /// The named connections, in the file's order.
    pub connections: Vec<Connection>,
    /// What the process's environment adds.
    pub environment: Environment,
}
