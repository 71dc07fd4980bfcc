//! PostgreSQL's SQL.

#[cfg(feature = "gate")]
mod plan;
mod profile;
#[cfg(feature = "gate")]
mod rows;
mod settings;
mod tables;
#[cfg(feature = "gate")]
mod triggers;

use std::sync::LazyLock;

use super::Dialect;
use crate::classify::body::{self, Context};
use crate::classify::lex::{Kind, Lexicon, Markers, Tokens};
use crate::classify::{self, Analysis, Grammar, Role, Verdict, Vocabulary, grounds, query};
use crate::rules::Profile;

/// PostgreSQL, with `standard_conforming_strings` on and UTF-8 as the client's encoding.
#[derive(Debug, Clone, Copy, Default)]
pub struct Postgres;

const LEXICON: Lexicon = Lexicon {
    extended_quotes: true,
    nested_comments: true,
    return_ends_comment: true,
    custom_operators: true,
    folds_names: true,
    name_bytes: 63,
    markers: Markers::Dollar,
    ..Lexicon::STANDARD
};

const ROUTINE: &str = "create [or] [replace] function|procedure";

impl Dialect for Postgres {
    fn name(&self) -> &'static str {
        "postgres"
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

    fn placeholder(&self, number: usize) -> String {
        format!("${number}")
    }

    #[cfg(feature = "gate")]
    fn row_sql(&self) -> Option<&dyn crate::impact::RowSql> {
        Some(self)
    }

    fn grammar(&self) -> Option<&dyn Grammar> {
        Some(self)
    }
}

impl Grammar for Postgres {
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
        if !rest.is(0, "create") || !rest.has(0, ROUTINE) && !rest.has(0, "create [or] [replace] rule") {
            return rest.until(Kind::Semicolon);
        }
        // A rule's actions are in parentheses, and BEGIN ATOMIC ends at an END where a statement would start.
        let mut in_body = false;
        let end = rest.level(0).find(|&at| {
            in_body |= rest.has(at, "begin atomic");
            in_body &= !(rest.is(at, "end") && rest.is_any(at - 1, &[";", "atomic"]));
            !in_body && rest.kind(at) == Kind::Semicolon
        });
        end.unwrap_or(rest.len())
    }

    fn judge(&self, statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
        if query::starts(statement) {
            query::judge(statement, verdict);
            let is_balanced = statement.level(0).last().is_some_and(|last| {
                statement.after(last) == statement.len()
                    && (statement.kind(last) != Kind::Open || statement.partner(last).is_some())
            });
            let only_reads = verdict.reasons.iter().all(|reason| reason.code == grounds::UNKNOWN_FUNCTION.code);
            verdict.is_wrappable = is_balanced && only_reads;
            return settings::judge_select(verdict);
        }
        match &*statement.folded(0) {
            _ if statement.kind(0) != Kind::Word => verdict.write(statement),
            "show" => {}
            "explain" => explain(statement, verdict),
            "copy" => copy(statement, verdict),
            "set" | "reset" => settings::judge(statement, verdict),
            "begin" | "start" => verdict.role = Role::Begin,
            "commit" | "end" if statement.find(&["prepared"]).is_some() || statement.has(0, "… and chain") => {
                verdict.add(&grounds::TRANSACTION, statement);
            }
            "commit" | "end" => verdict.role = Role::Commit,
            "savepoint" | "release" => verdict.role = Role::Savepoint,
            "do" => {
                verdict.add_statement(&grounds::RUNS_CODE, statement);
                routine(statement, Context::Immediate, verdict);
            }
            verb => {
                verdict.write(statement);
                verdict.takes_parameters = verb != "prepare";
                if statement.has(0, ROUTINE) {
                    routine(statement, Context::Stored, verdict);
                }
            }
        }
    }

    fn judge_word(&self, tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
        settings::judge_word(tokens, at, verdict);
    }

    fn is_syntax(&self, tokens: Tokens<'_>, at: usize) -> bool {
        let before = at.wrapping_sub(1);
        // Any other keyword there is the name of a column or a table, or the start of a join.
        let follows_operand = || {
            tokens.kind(before) == Kind::Word
                && (!self.vocabulary().entry(tokens, before).is_reserved || tokens.is_any(before, &["asc", "desc"]))
                && !tokens.is_any(before, tables::LEADERS)
        };
        let is_grouping = || {
            let clause = (at.saturating_sub(500)..at).rfind(|&word| tokens.is_any(word, &["by", "select", "having"]));
            clause.is_some_and(|by| tokens.has(by.wrapping_sub(1), "group by"))
        };
        tokens.is(at, "operator") && tokens.kind(at + 3) == Kind::Dot && tokens.kind(at + 4) == Kind::Symbol
            || tokens.is_any(at, &["rollup", "cube"]) && tokens.kind(before) != Kind::Dot && is_grouping()
            || tokens.has(at.wrapping_sub(2), "passing by ref|value")
            || tokens.is_any(at, &["join", "ilike", "escape", "rows", "range", "groups"]) && follows_operand()
    }
}

fn explain(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    const ANALYZE: &[&str] = &["analyze", "analyse"];
    let has_options = statement.kind(1) == Kind::Open && !query::starts(statement.skip(2));
    let (runs, explained) = if has_options {
        let last = statement.inside(1).split(&[","]).filter(|option| ANALYZE.contains(&&*option.folded(0))).last();
        let is_off = |option: Tokens<'_>| option.len() == 2 && matches!(&*option.folded(1), "false" | "off" | "0");
        (last.is_some_and(|option| !is_off(option)), statement.skip(statement.after(1)))
    } else {
        let runs = statement.is_any(1, ANALYZE);
        let start = 1 + usize::from(runs);
        (runs, statement.skip(start + usize::from(statement.is(start, "verbose"))))
    };
    if !runs && query::has_plan(explained) {
        // The planner calls functions, too.
        query::calls(explained, verdict);
    } else if query::starts(explained) {
        query::judge(explained, verdict);
    } else {
        verdict.write(explained);
    }
}

fn copy(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let direction = statement.find(&["to", "from"]).unwrap_or(statement.len());
    let end = statement.slice(direction..direction + 2);
    if end.is(1, "program") {
        verdict.add(&grounds::PROGRAM, end);
    } else if end.kind(1) == Kind::String || end.is(1, "%") || end.len() == 1 {
        verdict.add(&grounds::FILES, end);
    } else if !end.has(0, "to stdout|stdin") {
        verdict.add_statement(&grounds::CHANGES_DATA, statement);
    } else if statement.kind(1) == Kind::Open {
        query::judge(statement.inside(1), verdict);
    }
}

/// A function, a procedure or a DO block.
fn routine(statement: Tokens<'_>, context: Context, verdict: &mut Verdict<'_>) {
    verdict.takes_parameters = false;
    for at in statement.level(0) {
        if statement.is(at, "language") && tables::UNTRUSTED_LANGUAGES.contains(&&*statement.folded(at + 1)) {
            verdict.add(&grounds::PROGRAM, statement.slice(at..at + 2));
        } else if statement.kind(at) == Kind::String && (statement.is(0, "do") || statement.is(at - 1, "as")) {
            body::strings(statement.slice(at..at + 1), context, verdict);
        } else if statement.has(at, "begin atomic") {
            return body::code(statement.skip(at), context, verdict);
        }
    }
}
