//! What rules need to know of an engine. Each dialect brings its own.

use crate::classify::lex::Tokens;

/// A way in which an engine behaves. Rules ask for these, never for an engine by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// It is a server, with logins and with sessions that queue behind a lock.
    Server,
    /// A column holds only values of its type.
    EnforcedTypes,
    /// Work on indexes, partitions and materialized views blocks others unless it says `CONCURRENTLY`.
    Concurrently,
    /// A constraint can be added `NOT VALID`, and validated later under a weak lock.
    NotValid,
    /// Some changes write a table anew under an exclusive lock.
    RewritesTables,
    /// It has domains and enum types, and a choice among similar built-in types.
    UserTypes,
    /// It has row security, and functions that find names through the caller's search path.
    SearchPath,
    /// Some forms of `ALTER TABLE` copy the table, and `ALGORITHM` and `LOCK` can forbid that.
    CopyingAlter,
    /// Each table has a storage engine and a character set.
    StorageEngines,
    /// DDL commits the open transaction.
    ImplicitCommits,
    /// It has `LOCK TABLE`.
    ExplicitLocks,
    /// Work on indexes and columns blocks others unless it says `ONLINE = ON`.
    OnlineOption,
    /// A constraint that was added or enabled without a check is not trusted.
    TrustedConstraints,
    /// Statements are compiled a batch at a time, and need no semicolon.
    Batches,
    /// One `ADD` or `DROP` leads a whole list, and `ALTER COLUMN` takes a whole definition.
    ListedActions,
    /// `INSERT` needs no `INTO`.
    OptionalInto,
    /// `UPDATE` and `DELETE` take a `LIMIT` or a `TOP`.
    WriteLimit,
    /// `ALTER TABLE` can do little, so that tables are rebuilt.
    LimitedAlter,
    /// `PRAGMA` sets up the session and the file.
    Pragmas,
}

/// The statements that a statement runs at once.
#[derive(Debug)]
pub enum Body<'a> {
    /// It is a simple statement.
    None,
    /// It is nothing but these.
    Statements(Vec<Tokens<'a>>),
    /// It runs this procedural code.
    Code(Tokens<'a>),
    /// It runs the procedural code in the string at this index.
    QuotedCode(usize),
    /// It runs the SQL in the string at this index, as a batch of its own.
    QuotedSql(usize),
}

/// One engine, as rules see it. Start from [`Profile::STANDARD`].
#[derive(Debug, Clone, Copy)]
pub struct Profile {
    /// How it behaves.
    pub traits: &'static [Trait],
    /// The schema that a name without one is taken to be in.
    pub default_schema: &'static str,
    /// The character that starts a command of its own client.
    pub client_prefix: u8,
    /// The words that a statement in a file can start with, besides the classifier's verbs.
    pub verbs: &'static str,
    /// The words that start an index among a table's columns.
    pub index_words: &'static [&'static str],
    /// The functions that give each row another value, besides those that the classifier calls volatile.
    pub volatile: &'static [&'static str],
    /// The most characters in a name.
    pub longest_name: usize,
    /// The settings that bound the wait for a lock, each with the value that means no bound.
    pub lock_timeouts: &'static [(&'static str, &'static str)],
    /// A statement that sets one.
    pub set_lock_timeout: &'static str,
    /// Finds the statements within one.
    pub body: fn(Tokens<'_>) -> Body<'_>,
}

impl Profile {
    /// An engine to which only the rules for every engine apply.
    pub const STANDARD: Self = Self {
        traits: &[],
        default_schema: "",
        client_prefix: b'\\',
        verbs: "",
        index_words: &[],
        volatile: &[],
        longest_name: usize::MAX,
        lock_timeouts: &[],
        set_lock_timeout: "",
        body: |_| Body::None,
    };

    /// Whether the engine behaves in this way.
    pub fn has(&self, behaviour: Trait) -> bool {
        self.traits.contains(&behaviour)
    }
}
