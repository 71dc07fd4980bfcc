//! SQLite's SQL.

mod depth;
#[cfg(feature = "gate")]
mod plan;
mod pragma;
mod profile;
#[cfg(feature = "gate")]
mod rows;
mod tables;

use std::sync::LazyLock;

use super::Dialect;
use crate::classify::lex::{Brackets, Kind, Lexicon, Markers, Spaces, Tokens};
use crate::classify::{self, Analysis, Grammar, Role, Verdict, Vocabulary, query};
use crate::error::Error;
use crate::rules::Profile;

/// SQLite.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sqlite;

const LEXICON: Lexicon = Lexicon {
    strings_as_names: true,
    backticks: true,
    brackets: Brackets::Name,
    open_ended_comments: true,
    spaces: Spaces::ByteOrderMark,
    markers: Markers::Named,
    ..Lexicon::STANDARD
};

impl Dialect for Sqlite {
    fn name(&self) -> &'static str {
        "sqlite"
    }

    fn analyze(&self, sql: &str) -> Analysis {
        classify::analyze(self, sql)
    }

    #[cfg(feature = "gate")]
    fn planner(&self) -> Option<&dyn crate::plan::Planner> {
        Some(self)
    }

    fn quote(&self, identifier: &str) -> String {
        format!("\"{}\"", identifier.replace('"', "\"\""))
    }

    #[cfg(feature = "gate")]
    fn row_sql(&self) -> Option<&dyn crate::impact::RowSql> {
        Some(self)
    }

    fn grammar(&self) -> Option<&dyn Grammar> {
        Some(self)
    }
}

impl Grammar for Sqlite {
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
        if !rest.has(0, "[explain] [query] [plan] create [temp|temporary] trigger") {
            return rest.until(Kind::Semicolon);
        }
        let end = (0..rest.len()).find(|&at| rest.has(at, "; end")).map_or(rest.len(), |at| at + 2);
        end + rest.skip(end).until(Kind::Semicolon)
    }

    fn check_size(&self, statement: Tokens<'_>) -> Result<(), Error> {
        depth::check(statement)
    }

    fn judge(&self, statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
        if query::starts(statement) {
            return query::judge(statement, verdict);
        }
        match &*statement.folded(0) {
            _ if statement.kind(0) != Kind::Word => verdict.write(statement),
            "explain" => match statement.skip(if statement.has(1, "query plan") { 3 } else { 1 }) {
                explained if query::has_plan(explained) => query::calls(explained, verdict),
                // Some pragmas act as they are compiled.
                explained if explained.is(0, "pragma") => verdict.judge(explained),
                _ => verdict.write(statement),
            },
            "pragma" => pragma::judge(statement, verdict),
            "begin" => verdict.role = Role::Begin,
            "commit" | "end" => verdict.role = Role::Commit,
            "savepoint" | "release" => verdict.role = Role::Savepoint,
            _ => verdict.write(statement),
        }
    }

    fn judge_word(&self, tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
        verdict.add(&classify::grounds::SIDE_EFFECT, tokens.slice(at..at + 1));
    }
}
