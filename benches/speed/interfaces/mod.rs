//! One question, put to the library, the MCP server, the command line and the console's API.

pub mod cli;
mod library;
pub mod mcp;
mod web;

use lazysql::gate::Gate;

use crate::home::Home;
use crate::timing::{Samples, report};

const MOST_CALLS: usize = 1_000;

/// A feature, with its input.
#[derive(Clone)]
pub enum Ask {
    /// SQL, and the most rows wanted.
    Read(String, Option<u64>),
    Head(&'static str),
    Explain(String),
    Export(String),
    Map,
    Search(&'static str),
    Describe(String),
    /// Every object, as data.
    Catalog,
    Propose(String),
    /// Opens the review with this id, and gathers its evidence.
    Preview(String),
    /// The same, and then approves it.
    Apply(String),
    Undo(String),
    Reviews,
    PendingReviews,
    /// The newest 200 entries.
    Log,
    LogOfReview(&'static str),
    LogWithText(&'static str),
    Connections,
}

impl Ask {
    pub fn read(sql: impl Into<String>) -> Self {
        Self::Read(sql.into(), None)
    }
}

pub struct Interfaces<'a> {
    home: &'a Home,
    pub gate: Gate,
    mcp: mcp::Server,
    web: web::Console,
}

impl<'a> Interfaces<'a> {
    pub fn start(home: &'a Home) -> Self {
        Self { home, gate: home.gate(), mcp: mcp::Server::start(home), web: web::Console::start(home) }
    }

    /// Reports how long each interface that has the feature takes to give an answer that holds `expected`.
    pub async fn time(&mut self, what: &str, expected: &str, ask: impl Fn() -> Ask) {
        self.time_prepared(what, expected, MOST_CALLS, async |_| ask()).await;
    }

    /// The same, for a question that takes work of the gate to prepare, which isn't timed.
    pub async fn time_prepared(&mut self, what: &str, expected: &str, most: usize, ask: impl AsyncFn(&Gate) -> Ask) {
        let mut figures = String::new();
        'interfaces: for interface in ["library", "mcp", "cli", "web"] {
            let mut samples = Samples::default();
            while samples.wants_more(most) {
                let ask = ask(&self.gate).await;
                let Some(answer) = samples.time(self.ask(interface, ask)).await else {
                    figures += &" ".repeat(19);
                    continue 'interfaces;
                };
                assert!(answer.contains(expected), "{what} through {interface}: no {expected} in {answer:.500}");
            }
            figures += &format!("{:<19}", format!("{interface} {}", samples.median()));
        }
        report(what, figures.trim_end());
    }

    async fn ask(&mut self, interface: &str, ask: Ask) -> Option<String> {
        match interface {
            "library" => Some(library::ask(&self.gate, self.home, ask).await),
            "mcp" => self.mcp.ask(ask),
            "cli" => cli::ask(self.home, ask),
            _ => self.web.ask(ask),
        }
    }
}
