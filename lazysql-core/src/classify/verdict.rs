//! What is found out about one statement while it is judged.

use super::grounds::{self, Ground};
use super::lex::{Kind, Tokens};
use super::{Effect, Grammar, Placement, Reason, Span, hazards};

/// More reasons of one kind would tell a reader nothing new.
const MAX_REASONS_OF_A_KIND: usize = 8;

/// A statement's part in a script.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It stands for itself.
    Plain,
    /// It opens a transaction.
    Begin,
    /// It commits one.
    Commit,
    /// It sets or releases a savepoint.
    Savepoint,
    /// It is a setting that a write script may hold.
    Setting,
    /// It is such a setting, and does nothing once a transaction is open.
    EarlySetting,
}

/// The findings on one statement.
pub struct Verdict<'g> {
    /// The grammar that it is judged by.
    pub grammar: &'g dyn Grammar,
    /// Its part in a script.
    pub role: Role,
    /// Where it runs.
    pub placement: Placement,
    /// See [`Statement::is_wrappable`](super::Statement::is_wrappable).
    pub is_wrappable: bool,
    /// Whether its placeholders are the caller's, rather than those of a routine that it defines.
    pub takes_parameters: bool,
    /// Whether code that it runs may commit.
    pub may_commit: bool,
    pub(crate) reasons: Vec<Reason>,
    /// How many bodies and strings it lies within.
    pub(crate) depth: usize,
}

impl<'g> Verdict<'g> {
    pub(crate) fn new(grammar: &'g dyn Grammar, depth: usize) -> Self {
        Self {
            grammar,
            role: Role::Plain,
            placement: Placement::Transaction,
            is_wrappable: false,
            takes_parameters: true,
            may_commit: false,
            reasons: Vec::new(),
            depth,
        }
    }

    /// Judges a statement: the hazards in it, then its form.
    pub fn judge(&mut self, statement: Tokens<'_>) {
        hazards::scan(statement, self);
        self.grammar.judge(statement, self);
        if self.grammar.vocabulary().tables.standalone.iter().any(|start| statement.has(0, start)) {
            self.placement = Placement::Standalone;
        }
    }

    /// The worst effect so far.
    pub fn effect(&self) -> Effect {
        self.reasons.iter().map(|reason| reason.effect).max().unwrap_or(Effect::Read)
    }

    /// Whether a ground has been given.
    pub fn has(&self, ground: &Ground) -> bool {
        self.reasons.iter().any(|reason| reason.code == ground.code)
    }

    /// Gives a ground, found in these tokens.
    pub fn add(&mut self, ground: &Ground, found: Tokens<'_>) {
        self.add_at(ground, found.source(), found.whole());
    }

    pub(crate) fn add_at(&mut self, ground: &Ground, subject: &str, span: Span) {
        if self.has_room(ground.code) {
            self.push(ground.reason(subject, span));
        }
    }

    fn has_room(&self, code: &str) -> bool {
        self.reasons.iter().filter(|reason| reason.code == code).count() < MAX_REASONS_OF_A_KIND
    }

    pub(crate) fn push(&mut self, reason: Reason) {
        if self.has_room(reason.code) && self.reasons.iter().all(|known| known.message != reason.message) {
            self.reasons.push(reason);
        }
    }

    /// Gives a ground about a statement as a whole.
    pub fn add_statement(&mut self, ground: &Ground, statement: Tokens<'_>) {
        self.add_at(ground, &kind(statement), statement.whole());
    }

    /// Calls a statement a write, for the reason that its verb suggests.
    pub fn write(&mut self, statement: Tokens<'_>) {
        let ground = match &*statement.folded(verb(statement)) {
            "insert" | "update" | "delete" | "merge" | "replace" | "truncate" => &grounds::CHANGES_DATA,
            "create" | "alter" | "drop" | "rename" | "comment" | "grant" | "revoke" | "deny" => {
                &grounds::CHANGES_SCHEMA
            }
            "call" | "exec" | "execute" => &grounds::RUNS_CODE,
            "lock" => &grounds::LOCK,
            _ => &grounds::NOT_A_READ,
        };
        self.add_statement(ground, statement);
    }
}

/// The index of the word that says what a statement does, past parentheses and CTEs.
fn verb(statement: Tokens<'_>) -> usize {
    let first = (0..statement.len()).find(|&at| statement.kind(at) == Kind::Word).unwrap_or(0);
    if statement.is(first, "with") { super::query::after_ctes(statement, first).unwrap_or(first) } else { first }
}

/// A statement's leading keywords, in capitals.
pub(crate) fn kind(statement: Tokens<'_>) -> String {
    const OBJECTS: &[&str] = &[
        "table",
        "view",
        "index",
        "schema",
        "database",
        "function",
        "procedure",
        "proc",
        "trigger",
        "sequence",
        "type",
        "domain",
        "extension",
        "role",
        "user",
        "login",
        "event",
        "policy",
        "rule",
        "server",
        "system",
        "synonym",
    ];
    let at = verb(statement);
    if statement.kind(at) != Kind::Word {
        return if statement.kind(at) == Kind::Open { "SELECT" } else { "STATEMENT" }.into();
    }
    let mut kind = crate::text::excerpt(statement.text(at), 32).to_ascii_uppercase();
    if statement.is_any(at, &["create", "alter", "drop"]) {
        let object = statement.level(at + 1).take(12).find(|&next| statement.is_any(next, OBJECTS)).unwrap_or(at + 1);
        let first = object - usize::from(statement.is_any(object - 1, &["materialized", "foreign"]));
        for word in (first..=object).filter(|&word| statement.kind(word) == Kind::Word) {
            kind.push(' ');
            kind.push_str(&crate::text::excerpt(statement.text(word), 32).to_ascii_uppercase());
        }
    }
    kind
}
