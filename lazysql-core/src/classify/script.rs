//! Splits a text, judges each statement, and applies the rules that span statements.

use super::body::{self, Context};
use super::grounds::{self, Ground};
use super::lex::{Kind, Lexed, Tokens};
use super::slots::Slots;
use super::verdict::kind;
use super::{Analysis, Effect, Grammar, Placement, Role, Statement, Verdict, size, vocabulary};
use crate::error::{Code, Error};
use crate::rules::Checker;

/// The most statements in one call.
pub const MAX_STATEMENTS: usize = 200_000;

/// Splits and judges a whole text by a grammar.
pub fn analyze(grammar: &dyn Grammar, sql: &str) -> Analysis {
    match judge_all(grammar, sql) {
        Ok(statements) => {
            let effect = statements.iter().map(|statement| statement.effect).max().unwrap_or(Effect::Forbidden);
            Analysis { effect, statements, error: None }
        }
        Err(error) => Analysis { effect: Effect::Forbidden, statements: Vec::new(), error: Some(error) },
    }
}

/// The statements among some tokens, without their terminators and without the empty ones.
pub fn statements<'a>(grammar: &'a dyn Grammar, tokens: Tokens<'a>) -> impl Iterator<Item = Tokens<'a>> {
    let (mut batch, mut rest) = (tokens.slice(0..0), tokens);
    std::iter::from_fn(move || {
        loop {
            if batch.kind(0) == Kind::Semicolon {
                batch = batch.skip(1);
            } else if !batch.is_empty() {
                let statement = batch.slice(0..grammar.statement_length(batch).max(1));
                batch = batch.skip(statement.len());
                if (0..statement.len()).any(|at| statement.kind(at) != Kind::Hint) {
                    return Some(statement);
                }
            } else if rest.is_empty() {
                return None;
            } else {
                batch = rest.slice(0..rest.until(Kind::Separator));
                rest = rest.skip(batch.len() + 1);
            }
        }
    })
}

fn judge_all(grammar: &dyn Grammar, sql: &str) -> Result<Vec<Statement>, Error> {
    let mut lexed = Lexed::new(grammar.lexicon(), sql);
    if let Some(error) = lexed.error.take() {
        return Err(error);
    }
    let mut script = Script { statements: Vec::new(), roles: Vec::new() };
    let mut slots = Slots::default();
    let (mut runs_strings, mut checker) = (false, None);
    for tokens in statements(grammar, lexed.tokens()) {
        if script.statements.len() == MAX_STATEMENTS {
            let message = format!("the script has more than {MAX_STATEMENTS} statements");
            return Err(Error::new(Code::TooLarge, message).help("insert many rows a statement, or send it in parts"));
        }
        size::check(grammar, tokens, sql)?;
        let mut verdict = Verdict::new(grammar, 0);
        verdict.judge(tokens);
        if verdict.effect() != Effect::Read {
            check_spelling(grammar, tokens).map_err(|error| error.at(sql, tokens.whole().start))?;
            runs_strings |= body::dynamic_word(tokens.slice(0..2), &verdict).is_some();
        }
        let mut warnings = Vec::new();
        if verdict.effect() != Effect::Read || verdict.role != Role::Plain {
            warnings = checker.get_or_insert_with(|| Checker::for_review(grammar)).warnings(tokens, &verdict);
        }
        let is_ordered = tokens.level(0).any(|at| tokens.is(at, "order") && tokens.is(at + 1, "by"));
        script.roles.push(verdict.role);
        script.statements.push(Statement {
            span: tokens.whole(),
            kind: kind(tokens),
            effect: verdict.effect(),
            placement: verdict.placement,
            is_setting: matches!(verdict.role, Role::Setting | Role::EarlySetting),
            is_wrappable: verdict.is_wrappable,
            may_run_stored_code: false,
            is_ordered,
            takes_limit: tokens.is_any(0, &["select", "with"])
                && tokens.find(&["limit", "offset", "fetch", "for"]).is_none(),
            own_limit: tokens
                .len()
                .checked_sub(2)
                .filter(|&at| tokens.is(at, "limit"))
                .and_then(|at| tokens.text(at + 1).parse().ok()),
            slots: if verdict.takes_parameters { slots.of(tokens)? } else { Vec::new() },
            reasons: verdict.reasons,
            warnings,
        });
    }
    if script.statements.is_empty() {
        return Err(Error::new(Code::SyntaxError, "the SQL holds no statement").help("send one, such as SELECT 1"));
    }
    if runs_strings {
        // One statement can put SQL in a variable for a later one to run.
        let pairs = statements(grammar, lexed.tokens()).zip(&mut script.statements);
        for (tokens, statement) in pairs.filter(|(tokens, _)| tokens.is_any(0, &["set", "select"])) {
            let mut verdict = Verdict::new(grammar, 0);
            body::strings(tokens, Context::Dynamic, &mut verdict);
            verdict.reasons.into_iter().for_each(|reason| statement.add(reason));
        }
    }
    if script.roles.iter().any(|role| *role != Role::Plain) {
        script.apply_roles(sql);
    }
    Ok(script.statements)
}

/// A mistyped verb is the author's to fix, not a reviewer's to decide.
fn check_spelling(grammar: &dyn Grammar, statement: Tokens<'_>) -> Result<(), Error> {
    let known = grammar.vocabulary();
    let word = statement.text(0);
    if word.starts_with(['\\', '.']) {
        return Err(Error::new(Code::SyntaxError, "this is a command of a database's own shell, not SQL")
            .help("to see tables and columns, use get_db_objects or `lazysql schema`"));
    }
    if statement.kind(0) != Kind::Word || word.len() > 16 || statement.is(1, ":") || known.lookup(word).is_verb {
        return Ok(());
    }
    let typo = word.to_ascii_lowercase();
    match vocabulary::words(known.tables.verbs).find(|verb| strsim::damerau_levenshtein(&typo, verb) == 1) {
        Some(verb) => Err(Error::new(Code::SyntaxError, format!("no statement starts with {word}"))
            .help(format!("did you mean {}?", verb.to_ascii_uppercase()))),
        None => Ok(()),
    }
}

struct Script {
    statements: Vec<Statement>,
    roles: Vec<Role>,
}

impl Script {
    fn apply_roles(&mut self, sql: &str) {
        let all = 0..self.roles.len();
        let is_write = |&at: &usize| self.roles[at] == Role::Plain && self.statements[at].effect != Effect::Read;
        let last_write = all.clone().rfind(is_write);
        let first_change = all.clone().filter(is_write).find(|&at| !only_creates(&self.statements[at]));
        let first_plain = self.roles.iter().position(|role| *role == Role::Plain);
        let wrapper = self.wrapper(last_write);
        for at in all {
            let statement = &mut self.statements[at];
            let ground: &Ground = match (self.roles[at], wrapper) {
                (Role::Plain, _) => continue,
                (Role::Begin, Some((begin, _))) if at == begin => {
                    statement.placement = Placement::Begin;
                    continue;
                }
                (Role::Commit, Some((_, commit))) if at == commit => {
                    statement.placement = Placement::Commit;
                    continue;
                }
                (Role::Begin | Role::Commit, _) => &grounds::TRANSACTION,
                (Role::Savepoint, _) if last_write.is_none() => &grounds::TRANSACTION,
                _ if last_write.is_none() => &grounds::LONE_SETTING,
                (Role::EarlySetting, _) if Some(at) > last_write => &grounds::SETTING,
                (Role::EarlySetting, _) if first_change.is_some_and(|change| change < at) => &grounds::LATE_SETTING,
                (role, _) => {
                    let leads = Some(at) < first_plain && wrapper.is_some_and(|(begin, _)| at < begin);
                    if role == Role::EarlySetting || role == Role::Setting && leads {
                        statement.placement = Placement::Before;
                    }
                    &grounds::SETTING
                }
            };
            if statement.effect != Effect::Forbidden {
                statement.add(ground.reason(&sql[statement.span.clone()], statement.span.clone()));
            }
        }
    }

    /// The script's `BEGIN` and `COMMIT`, if only settings precede the one and no write follows the other.
    fn wrapper(&self, last_write: Option<usize>) -> Option<(usize, usize)> {
        let begin = self.roles.iter().position(|role| !matches!(role, Role::Setting | Role::EarlySetting))?;
        let commit = self.roles.iter().rposition(|role| *role == Role::Commit)?;
        let holds_work = self.roles.get(begin..commit)?.contains(&Role::Plain);
        (self.roles[begin] == Role::Begin && holds_work && last_write < Some(commit)).then_some((begin, commit))
    }
}

/// Such a statement does the same whatever the checks on rows are set to.
fn only_creates(statement: &Statement) -> bool {
    ["CREATE ", "DROP INDEX", "DROP VIEW", "DROP TRIGGER"].iter().any(|start| statement.kind.starts_with(start))
}
