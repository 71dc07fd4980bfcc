//! The commands, a file each.

mod apply;
mod classify;
mod completions;
pub(crate) mod connection;
mod count;
mod demo;
mod doctor;
mod explain;
mod head;
mod lint;
mod list;
mod log;
mod mcp;
mod proposal;
mod propose;
pub(crate) mod prune;
mod query;
mod register;
mod schema;
mod summary;
mod tables;
mod trust;
mod ui;
mod undo;
mod unregister;

use lazysql_core::Result;

use crate::app::App;
#[cfg(unix)]
use crate::hardened::{self, Part};
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Try it on a small SQLite shop: a read, a block and a review
    Demo,
    /// Serve an AI tool over standard input and output
    Mcp(mcp::Args),
    /// Open the console: connections, a SQL editor, logs and AI tools
    Ui(ui::Args),
    /// Run a read
    Query(query::Args),
    /// Show how a statement would run, without running it
    Explain(explain::Args),
    /// List the tables, with their numbers of rows and columns
    Tables(tables::Args),
    /// Show or search the schema, describe one object, or draw the relations
    Schema(schema::Args),
    /// Show each table's rows, keys and indexes
    Summary(summary::Args),
    /// Show a table's first rows
    Head(head::Args),
    /// Count a table's rows
    Count(count::Args),
    /// Put a write up for review
    Propose(propose::Args),
    /// List, show or reject reviews
    #[command(subcommand)]
    Proposal(proposal::Command),
    /// Decide a review, as a human at a terminal
    Apply(apply::Args),
    /// Put the reversal of an applied write up for review
    Undo(undo::Args),
    /// Say whether SQL is a read, a write or forbidden, without a database
    Classify(classify::Args),
    /// Add, change, test, import and export connections
    #[command(subcommand)]
    Connection(Box<connection::Command>),
    /// Accept the content of this project's .lazy-sql.toml
    Trust(trust::Args),
    /// Under sudo: move a connection's writing login to root, so that only `sudo lazysql apply` can write
    #[cfg(unix)]
    Harden(hardened::setup::Args),
    #[cfg(unix)]
    #[command(hide = true)]
    Deputy,
    /// Check the whole setup, and say how to fix what is wrong
    Doctor,
    /// Check migrations and other SQL files for data loss, locks and broken deploys, without a database
    Lint(lint::Args),
    /// List the connections
    List,
    /// Add lazysql to an AI tool, or list the tools found
    Register(register::Args),
    /// Take lazysql out of an AI tool
    Unregister(unregister::Args),
    /// Show the audit log
    Log(log::Args),
    /// Remove the log entries and reviews that have outlived their retention
    Prune(prune::Args),
    /// Print a script that completes commands in a shell
    Completions(completions::Args),
}

impl Command {
    #[cfg(unix)]
    pub(crate) fn part(&self) -> Part {
        match self {
            Self::Apply(_) | Self::Undo(_) | Self::Log(_) | Self::Prune(_) => Part::Uses,
            Self::Harden(_) => Part::SetsUp,
            Self::Deputy => Part::Deputy,
            _ => Part::None,
        }
    }

    /// Whether it reads or writes a database, and so adds to the log.
    pub(crate) fn logs(&self) -> bool {
        use Command::*;
        matches!(self, Mcp(_) | Query(_) | Explain(_) | Head(_) | Count(_) | Tables(_) | Schema(_) | Summary(_))
            || matches!(self, Ui(_) | Propose(_) | Apply(_) | Undo(_))
    }

    pub(crate) async fn run(self, app: &App) -> Result<Exit> {
        match self {
            Self::Demo => demo::run(app).await,
            Self::Mcp(args) => mcp::run(app, args).await,
            Self::Ui(args) => ui::run(app, &args).await,
            Self::Query(args) => query::run(app, args).await,
            Self::Explain(args) => explain::run(app, args).await,
            Self::Tables(args) => tables::run(app, args).await,
            Self::Schema(args) => schema::run(app, args).await,
            Self::Summary(args) => summary::run(app, args).await,
            Self::Head(args) => head::run(app, args).await,
            Self::Count(args) => count::run(app, args).await,
            Self::Completions(args) => Ok(completions::run(app, &args)),
            Self::Propose(args) => propose::run(app, args).await,
            Self::Proposal(command) => proposal::run(app, command).await,
            Self::Undo(args) => undo::run(app, args).await,
            Self::Apply(args) => apply::run(app, args).await,
            Self::Classify(args) => classify::run(app, args),
            Self::Connection(command) => connection::run(app, *command).await,
            Self::Trust(args) => trust::run(app, &args).await,
            #[cfg(unix)]
            Self::Harden(args) => hardened::setup::run(app, args).await,
            #[cfg(unix)]
            Self::Deputy => hardened::deputy::run(app).await,
            Self::Doctor => doctor::run(app).await,
            Self::Lint(args) => lint::run(app, args),
            Self::List => list::run(app),
            Self::Register(args) => register::run(app, &args),
            Self::Unregister(args) => unregister::run(app, &args),
            Self::Prune(args) => prune::run(app, &args),
            Self::Log(args) => log::run(app, args),
        }
    }
}
