//! The SQL of MySQL and MariaDB.

mod compound;
#[cfg(feature = "gate")]
mod plan;
mod profile;
#[cfg(feature = "gate")]
mod rows;
mod settings;
mod tables;

use std::sync::LazyLock;

use super::Dialect;
use crate::classify::body::{self, Context};
use crate::classify::databases::DatabaseNames;
use crate::classify::lex::{Directive, Kind, Lexicon, Numbers, Tokens};
use crate::classify::{self, Analysis, Grammar, Placement, Role, Verdict, Vocabulary, grounds, query};
use crate::rules::Profile;

/// MySQL and MariaDB, in `utf8mb4`, without `ANSI_QUOTES` and `NO_BACKSLASH_ESCAPES`.
#[derive(Debug, Clone, Copy, Default)]
pub struct MySql;

const LEXICON: Lexicon = Lexicon {
    backslash_escapes: true,
    double_quoted_strings: true,
    backticks: true,
    active_comments: true,
    numbers: Numbers::OrNames,
    directive: Directive::Delimiter,
    ..Lexicon::STANDARD
};

impl Dialect for MySql {
    fn name(&self) -> &'static str {
        "mysql"
    }

    fn analyze(&self, sql: &str) -> Analysis {
        classify::analyze(self, sql)
    }

    #[cfg(feature = "gate")]
    fn planner(&self) -> Option<&dyn crate::plan::Planner> {
        Some(self)
    }

    fn quote(&self, identifier: &str) -> String {
        format!("`{}`", identifier.replace('`', "``"))
    }

    /// MySQL has no RETURNING, but it numbers the rows of one plain INSERT in a single run, from `LAST_INSERT_ID()`.
    fn insert(&self, insert: &super::Insert<'_>) -> String {
        let super::Insert { table, rows, .. } = insert;
        let sql = if insert.columns.is_empty() { format!("INSERT INTO {table} () VALUES ()") } else { insert.with("") };
        let Some(key) = insert.numbered else { return sql };
        format!("{sql};\nSELECT {key} FROM {table} WHERE {key} >= LAST_INSERT_ID() ORDER BY {key} LIMIT {}", rows.len())
    }

    #[cfg(feature = "gate")]
    fn row_sql(&self) -> Option<&dyn crate::impact::RowSql> {
        Some(self)
    }

    fn grammar(&self) -> Option<&dyn Grammar> {
        Some(self)
    }
}

impl Grammar for MySql {
    fn database_names(&self) -> DatabaseNames {
        let (words, catalog) = (&["database", "schema"], Some("information_schema"));
        DatabaseNames { parts: Some(2), words, catalog, ..DatabaseNames::OWN_ONLY }
    }

    fn lexicon(&self) -> &Lexicon {
        &LEXICON
    }

    fn vocabulary(&self) -> &Vocabulary {
        static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(&tables::TABLES));
        &VOCABULARY
    }

    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn statement_length(&self, rest: Tokens<'_>) -> usize {
        compound::length(rest)
    }

    fn judge(&self, statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
        let Some(entered) = statement.without_comments() else { return judge_plain(statement, verdict) };
        let mut may_execute = false;
        for at in 0..statement.len() {
            match statement.kind(at) {
                Kind::Hint => settings::judge_hint(statement.slice(at..at + 1), verdict),
                Kind::CommentStart | Kind::AmbiguousComment => may_execute = true,
                _ => {}
            }
        }
        if !entered.tokens().is_empty() {
            verdict.judge(entered.tokens());
        }
        if may_execute {
            judge_executable_comments(statement, verdict);
        }
    }

    fn judge_word(&self, tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
        let name = tokens.folded(at);
        if name == "last_insert_id" && tokens.kind(at + 1) == Kind::Open && tokens.kind(at + 2) != Kind::Close {
            verdict.add(&grounds::VARIABLE, tokens.slice(at..tokens.after(at + 1)));
        } else if name == "engine" && tokens.is_any(0, &["create", "alter"]) {
            let engine = at + 1 + usize::from(tokens.is(at + 1, "="));
            if tables::REMOTE_ENGINES.contains(&&*tokens.folded(engine)) {
                verdict.add(&grounds::REMOTE, tokens.slice(at..engine + 1));
            }
        }
    }
}

/// Whether such a comment runs depends on the server and its version, so the text is judged both ways.
fn judge_executable_comments(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let mut inside = false;
    let skipped = statement.filtered(|at| {
        let kind = statement.kind(at);
        inside = inside && kind != Kind::CommentEnd || kind == Kind::CommentStart;
        !inside && !matches!(kind, Kind::Hint | Kind::CommentEnd | Kind::AmbiguousComment)
    });
    if !skipped.tokens().is_empty() {
        verdict.judge(skipped.tokens());
    }
    // Some comments may run and others not, or one may hide a quote: then neither order nor quoting can be trusted.
    let is_ambiguous = statement.until(Kind::AmbiguousComment) < statement.len();
    verdict.may_commit |= is_ambiguous;
    let text = statement.source().to_ascii_lowercase();
    for word in tables::FILE_WORDS {
        if is_ambiguous && text.contains(word) || (0..statement.len()).any(|at| statement.is(at, word)) {
            verdict.add_at(&grounds::FILES, word, statement.whole());
        }
    }
    let first = statement.until(Kind::CommentStart).min(statement.until(Kind::AmbiguousComment));
    verdict.add(&grounds::EXECUTABLE_COMMENT, statement.slice(first..first + 1));
    // As a setting it must still be in a script with a write; as BEGIN or COMMIT it might not run at all.
    if matches!(verdict.role, Role::Begin | Role::Commit) {
        verdict.add(&grounds::TRANSACTION, statement);
    }
}

fn judge_plain(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    if query::starts(statement) {
        return query::judge(statement, verdict);
    }
    if compound::is_block(statement) {
        verdict.add_statement(&grounds::RUNS_CODE, statement);
        verdict.may_commit = true;
        return body::code(statement.skip(1), Context::Immediate, verdict);
    }
    match &*statement.folded(0) {
        _ if statement.kind(0) != Kind::Word => verdict.write(statement),
        "show" => show(statement, verdict),
        "help" => {}
        "checksum" if statement.is_any(1, &["table", "tables"]) => {}
        "explain" | "describe" | "desc" => explain(statement, verdict),
        "analyze" if statement.find(&["table", "tables"]).is_none_or(|at| at > 2) => explain(statement, verdict),
        "set" => settings::judge(statement, verdict),
        "begin" => verdict.role = Role::Begin,
        "start" if statement.is(1, "transaction") => verdict.role = Role::Begin,
        "commit" if statement.find(&["chain", "release"]).is_some() => verdict.add(&grounds::TRANSACTION, statement),
        "commit" => verdict.role = Role::Commit,
        "savepoint" | "release" => verdict.role = Role::Savepoint,
        verb => {
            verdict.write(statement);
            verdict.may_commit = matches!(verb, "call" | "execute");
            if matches!(verb, "prepare" | "execute") {
                body::strings(statement, Context::Dynamic, verdict);
            } else if compound::defines_routine(statement) {
                body::code(statement.skip(1), Context::Stored, verdict);
            }
            let is_transactional = tables::TRANSACTIONAL.iter().any(|start| statement.has(0, start));
            verdict.placement = if is_transactional { Placement::Transaction } else { Placement::Standalone };
        }
    }
}

/// Outside a `SELECT`, InnoDB locks each row that a subquery or a stored function reads.
fn show(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    query::clauses(statement.skip(1), verdict);
    let has_subquery = (1..statement.len()).any(|at| statement.is(at, "select") || statement.has(at, "( table"));
    if has_subquery || verdict.has(&grounds::UNKNOWN_FUNCTION) {
        verdict.add_at(&grounds::LOCK, "a subquery or a stored function in SHOW", statement.whole());
    }
}

/// `EXPLAIN`, `DESCRIBE`, and MariaDB's `ANALYZE` of a statement. A read-only session refuses to explain a write.
fn explain(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let start = statement.level(1).find(|&at| query::has_plan(statement.skip(at)));
    query::clauses(statement.slice(1..start.unwrap_or(statement.len())), verdict);
    match start.map(|start| statement.skip(start)) {
        Some(explained) if query::starts(explained) => query::judge(explained, verdict),
        Some(explained) => verdict.write(explained),
        None if statement.is(0, "analyze") => verdict.write(statement),
        None => {}
    }
}
