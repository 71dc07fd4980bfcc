//! `SET`, and the optimizer hints that set things.

use crate::classify::grounds::{self, Ground};
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::classify::{Placement, Role, Verdict, query};

/// What a write script may set, besides timeouts and user variables.
const ALLOWED: &str = "foreign_key_checks unique_checks check_constraint_checks time_zone sql_safe_updates sql_notes \
    sql_warnings max_execution_time max_statement_time group_concat_max_len sort_buffer_size innodb_strict_mode \
    default_storage_engine alter_algorithm sql_require_primary_key explicit_defaults_for_timestamp note_verbosity \
    cte_max_recursion_depth max_recursive_iterations optimizer_switch system_versioning_alter_history";

const LEXING_MODES: &[&str] =
    &["ansi", "no_backslash_escapes", "oracle", "mssql", "db2", "maxdb", "postgresql", "ignore_space"];

pub(super) fn judge(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    if statement.is(1, "password") || statement.has(1, "default role") {
        verdict.placement = Placement::Standalone;
        return verdict.add(&grounds::CHANGES_SCHEMA, statement.slice(0..2));
    }
    if statement.has(1, "[session] [local] transaction") {
        verdict.role = Role::EarlySetting;
        if statement.has(0, "… read write|only") {
            verdict.add(&grounds::READ_ONLY_OFF, statement);
        }
        return;
    }
    let is_for_one = statement.is(1, "statement");
    let end = statement.find(&["for"]).filter(|_| is_for_one).unwrap_or(statement.len());
    for assignment in statement.slice(1 + usize::from(is_for_one)..end).split(&[","]) {
        // Within a block, a bare name is most likely one of its own variables.
        let is_local = verdict.depth > 0 && assignment.is_name(0) && assignment.is_any(1, &["=", ":=", "."]);
        if let Some(ground) = refusal(assignment).filter(|ground| !is_local || **ground != grounds::SESSION_SETTING) {
            verdict.add(ground, assignment);
        }
    }
    if !is_for_one {
        verdict.role = Role::Setting;
        return;
    }
    let inner = statement.skip(end + 1);
    if inner.is(0, "set") || query::starts(inner) {
        // A read may not lift its own limits.
        return verdict.add(&grounds::SESSION_SETTING, statement.slice(0..end));
    }
    verdict.judge(inner);
    verdict.add(&grounds::SETTING, statement.slice(0..end));
}

fn refusal(assignment: Tokens<'_>) -> Option<&'static Ground> {
    let equals = assignment.find(&["=", ":="]);
    let target = assignment.slice(0..equals.unwrap_or(1));
    let first = target.folded(0);
    if target.kind(0) == Kind::Variable && !first.starts_with("@@") {
        return None;
    }
    let is_scoped = target.len() > 1 || first.contains('.');
    if is_scoped
        && matches!(first.trim_start_matches('@').split('.').next(), Some("global" | "persist" | "persist_only"))
    {
        return Some(&grounds::SERVER_SETTING);
    }
    let last = target.folded(target.len().wrapping_sub(1));
    let name = last.rsplit(['@', '.']).next().unwrap_or_default();
    let value = assignment.skip(target.len() + usize::from(equals.is_some()));
    let text = value.folded(0);
    match name {
        "names" | "character_set_client" if text == "utf8mb4" => None,
        "sql_mode" if value.len() == 1 && value.kind(0) == Kind::String && value.text(0).starts_with(['\'', '"']) => {
            LEXING_MODES.iter().any(|mode| text.contains(mode)).then_some(&grounds::LEXING_SETTING)
        }
        "sql_mode" | "names" | "charset" | "character" | "char" => Some(&grounds::LEXING_SETTING),
        _ if name.starts_with("character_set_") || name == "collation_connection" => Some(&grounds::LEXING_SETTING),
        "tx_read_only" | "transaction_read_only" => Some(&grounds::READ_ONLY_OFF),
        "autocommit" | "completion_type" => Some(&grounds::TRANSACTION),
        _ if name.ends_with("_timeout") || ALLOWED.split(' ').any(|allowed| allowed == name) => None,
        _ => Some(&grounds::SESSION_SETTING),
    }
}

/// Refuses the hints that set variables or remove the time limit.
pub(super) fn judge_hint(hint: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let text = hint.source().to_ascii_lowercase();
    let lexed = Lexed::new(hint.lexicon(), &text[3..]);
    let words = lexed.tokens();
    let is_bounded = |at| words.text(at + 2).parse::<u32>().is_ok_and(|milliseconds| milliseconds > 0);
    let bounded = (0..words.len()).filter(|&at| words.is(at, "max_execution_time") && is_bounded(at)).count();
    if text.contains("set_var")
        || text.contains("resource_group")
        || text.matches("max_execution_time").count() > bounded
    {
        verdict.add(&grounds::SESSION_SETTING, hint);
    }
}
