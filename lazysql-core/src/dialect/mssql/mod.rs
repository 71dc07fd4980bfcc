//! Transact-SQL. SQL Server has no read-only transaction, so a query is a read only if every word is accounted for.

#[cfg(feature = "gate")]
mod plan;
mod profile;
#[cfg(feature = "gate")]
mod rows;
mod select;
mod split;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::Dialect;
use crate::classify::body::{self, Context};
use crate::classify::databases::DatabaseNames;
use crate::classify::lex::{Brackets, Directive, Kind, Lexicon, Markers, Numbers, Spaces, Tokens};
use crate::classify::{self, Analysis, Effect, Grammar, Role, Verdict, Vocabulary, grounds, query, references};
use crate::rules::Profile;

/// SQL Server, with `QUOTED_IDENTIFIER` on.
#[derive(Debug, Clone, Copy, Default)]
pub struct MsSql;

const LEXICON: Lexicon = Lexicon {
    brackets: Brackets::NameWithEscapes,
    nested_comments: true,
    return_ends_comment: true,
    spaces: Spaces::Unicode,
    numbers: Numbers::Loose,
    markers: Markers::At,
    directive: Directive::Go,
    ..Lexicon::STANDARD
};

impl MsSql {
    /// The first of the reserved words that no read has. It rests on the lexer alone, so a driver can use it as a
    /// second check of the classifier.
    pub fn writing_word(tokens: Tokens<'_>) -> Option<usize> {
        (0..tokens.len()).find(|&at| tokens.is(at, "into") || tokens.is_any(at, split::WRITERS))
    }

    /// The single statements of one [`Statement`](crate::classify::Statement), which holds several where variables or
    /// control flow tie them together. A procedure, function or trigger is one, with its body.
    pub fn parts(unit: Tokens<'_>) -> impl Iterator<Item = Tokens<'_>> {
        let is_module = split::defines_module(unit);
        is_module.then_some(unit).into_iter().chain(split::parts(if is_module { unit.slice(0..0) } else { unit }))
    }
}

impl Dialect for MsSql {
    fn name(&self) -> &'static str {
        "mssql"
    }

    fn analyze(&self, sql: &str) -> Analysis {
        classify::analyze(self, sql)
    }

    fn quote(&self, identifier: &str) -> String {
        format!("[{}]", identifier.replace(']', "]]"))
    }

    fn placeholder(&self, number: usize) -> String {
        format!("@P{number}")
    }

    fn first_rows(&self, query: &str, rows: u64) -> String {
        format!("SELECT TOP ({rows}) {query}")
    }

    fn insert(&self, insert: &super::Insert<'_>) -> String {
        let keys: Vec<_> = insert.keys.iter().map(|key| format!("inserted.{key}")).collect();
        // The server refuses OUTPUT on a table with a trigger.
        insert.with(&if keys.is_empty() || insert.has_triggers {
            String::new()
        } else {
            format!(" OUTPUT {}", keys.join(", "))
        })
    }

    #[cfg(feature = "gate")]
    fn planner(&self) -> Option<&dyn crate::plan::Planner> {
        Some(self)
    }

    #[cfg(feature = "gate")]
    fn row_sql(&self) -> Option<&dyn crate::impact::RowSql> {
        Some(self)
    }

    fn grammar(&self) -> Option<&dyn Grammar> {
        Some(self)
    }
}

impl Grammar for MsSql {
    fn database_names(&self) -> DatabaseNames {
        DatabaseNames { parts: Some(3), ignores_case: true, is_method: select::is_method, ..DatabaseNames::OWN_ONLY }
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
        split::unit_length(rest)
    }

    fn judge(&self, unit: Tokens<'_>, verdict: &mut Verdict<'_>) {
        four_part_names(unit, verdict);
        if split::defines_module(unit) {
            verdict.write(unit);
            verdict.takes_parameters = false;
            if body::dynamic_word(unit, verdict).is_some() {
                body::strings(unit, Context::Stored, verdict);
            }
            return split::parts(unit.skip(2)).for_each(|part| body::code(part, Context::Stored, verdict));
        }
        if split::length(unit) == unit.len() {
            return judge_one(unit, verdict);
        }
        let mut setting = None;
        for part in split::parts(unit) {
            verdict.judge(part);
            match std::mem::replace(&mut verdict.role, Role::Plain) {
                Role::Begin | Role::Commit => verdict.add(&grounds::TRANSACTION, part),
                Role::Plain => {}
                _ if split::is_preamble(part) && split::parts(unit).any(query::starts) => {}
                _ => setting = Some(part),
            }
        }
        if let Some(setting) = setting.filter(|_| verdict.effect() == Effect::Read) {
            verdict.add(&grounds::LONE_SETTING, setting);
        }
        if verdict.has(&grounds::RUNS_CODE) {
            body::strings(unit, Context::Dynamic, verdict);
        }
    }

    fn judge_word(&self, tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
        if tokens.folded(at) == "openrowset" {
            let ground = if tokens.is(at + 2, "bulk") { &grounds::FILES } else { &grounds::REMOTE };
            verdict.add(ground, tokens.slice(at..at + 1));
        } else if tokens.folded(at).starts_with("file") {
            let names_files = tokens.has(0, "create|alter database|server|event|certificate|asymmetric");
            if names_files && tokens.has(at + 1, "= '") {
                verdict.add(&grounds::FILES, tokens.slice(at..at + 3));
            }
        } else {
            select::judge_hint(tokens, at, verdict);
        }
    }

    fn is_syntax(&self, tokens: Tokens<'_>, at: usize) -> bool {
        select::is_syntax(tokens, at)
    }
}

fn judge_one(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    if query::starts(statement) && !statement.is_any(0, &["table", "values"]) {
        query::judge(statement, verdict);
        return select::account_for(statement, 0, verdict);
    }
    let is_transaction = statement.is_any(1, &["tran", "transaction"]);
    match &*statement.folded(0) {
        _ if statement.kind(0) != Kind::Word => execute(statement, 0, verdict),
        "begin" if is_transaction => verdict.role = Role::Begin,
        "commit" => verdict.role = Role::Commit,
        "save" => verdict.role = Role::Savepoint,
        "begin" | "end" if statement.len() == 1 || statement.len() == 2 && statement.is_any(1, &["try", "catch"]) => {}
        "else" if statement.len() == 1 => {}
        // Variables end with their batch.
        "declare" | "set" if statement.kind(1) == Kind::Variable => expression(statement, verdict),
        "if" | "print" => expression(statement, verdict),
        "set" => set(statement, verdict),
        "exec" | "execute" => execute(statement, 1, verdict),
        _ if verdict.grammar.vocabulary().entry(statement, 0).is_reserved || split::starts(statement, 0) => {
            verdict.write(statement);
            if let Some(at) = statement.find(&["exec", "execute"]).filter(|_| statement.is(0, "insert")) {
                execute(statement, at + 1, verdict);
            }
        }
        // First in a batch, a procedure's name is enough to run it.
        _ => execute(statement, 0, verdict),
    }
}

fn expression(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    query::clauses(statement, verdict);
    select::account_for(statement, 1, verdict);
}

fn set(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let is_on = statement.is(statement.len() - 1, "on");
    for option in statement.skip(1).split(&[","]) {
        match &*option.folded(0) {
            "quoted_identifier" if is_on => {}
            "quoted_identifier" | "ansi_defaults" => verdict.add(&grounds::LEXING_SETTING, statement),
            "implicit_transactions" => verdict.add(&grounds::TRANSACTION, statement),
            name if tables::SETTINGS.split(' ').any(|allowed| allowed == name) => {}
            _ => verdict.add(&grounds::SESSION_SETTING, statement),
        }
    }
    // A transaction can't become a snapshot once it has begun.
    let is_early = statement.has(1, "transaction isolation level snapshot");
    verdict.role = if is_early { Role::EarlySetting } else { Role::Setting };
}

/// A call of the procedure named at `start`, or of a string.
fn execute(statement: Tokens<'_>, start: usize, verdict: &mut Verdict<'_>) {
    if statement.is(start, "as") {
        return verdict.add(&grounds::SESSION_SETTING, statement);
    }
    let start = start + if statement.is(start + 1, "=") { 2 } else { 0 };
    let mut name = start;
    while statement.kind(name + 1) == Kind::Dot || statement.kind(name) == Kind::Dot {
        name += 1;
    }
    let path = statement.slice(start..name + 1);
    let procedure = statement.folded(name);
    let is_system = name == start || statement.folded(name.wrapping_sub(2)) == "sys";
    let arguments = statement.skip(name + 1);
    let is_plain = |at| {
        !matches!(arguments.kind(at), Kind::Word | Kind::Open) || at == 0 || arguments.is_any(at - 1, &[",", "=", "."])
    };
    if let Some(ground) = verdict.grammar.vocabulary().hazard(procedure.trim_end()) {
        verdict.add(ground, path);
    } else if statement.kind(start) == Kind::Open && statement.is(statement.after(start), "at") {
        verdict.add(&grounds::REMOTE, statement.skip(statement.after(start)));
    } else if is_system
        // Its second argument would have it correct the counts.
        && (tables::DESCRIBERS.split(' ').any(|known| known == procedure)
            || procedure == "sp_spaceused" && (arguments.len() <= 1 || arguments.len() == 3 && arguments.text(0) == "@objname"))
        && (0..arguments.len()).all(is_plain)
    {
        return select::account_for(arguments, 0, verdict);
    }
    verdict.add(&grounds::RUNS_CODE, statement.slice(0..name + 1));
    body::strings(statement, Context::Dynamic, verdict);
}

/// `server.database.schema.table` is on a linked server. In a query, `database.schema.table.column` is not.
fn four_part_names(tokens: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let grammar = verdict.grammar;
    let mut check = |at: usize| {
        let path = tokens.slice(tokens.path_start(at)..at + 1);
        let is_method = tokens.kind(at + 1) == Kind::Open && select::is_method(tokens, at);
        // The strings of a module are judged joined, and JSON paths then look like one long name.
        let is_json = verdict.depth > 0 && path.source().matches("$.").count() >= 3;
        if (0..path.len()).filter(|&part| path.kind(part) == Kind::Dot).count() >= 3 && !is_method && !is_json {
            verdict.add(&grounds::REMOTE, path);
        }
    };
    if query::has_plan(tokens) && tokens.find(&["exec", "execute"]).is_none() {
        references::each(grammar, tokens, |at, _| check(at));
    } else {
        (0..tokens.len()).filter(|&at| tokens.is_name(at) && tokens.kind(at + 1) != Kind::Dot).for_each(check);
    }
}
