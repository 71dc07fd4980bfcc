//! `SET`, `RESET` and `set_config`.

use crate::classify::grounds::{self, Ground};
use crate::classify::lex::{Kind, Tokens};
use crate::classify::{Role, Verdict};

/// What a write script may set, besides timeouts, planner switches and variables with a dot in their name.
const ALLOWED: &str = "search_path schema constraints transaction time timezone datestyle intervalstyle work_mem \
    maintenance_work_mem max_parallel_maintenance_workers max_parallel_workers_per_gather check_function_bodies \
    client_min_messages row_security xml xmloption default_tablespace default_table_access_method default_with_oids \
    default_toast_compression synchronous_commit session_replication_role application_name escape_string_warning jit \
    extra_float_digits default_statistics_target temp_buffers";

pub(super) fn judge(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let setting = statement.skip(1 + usize::from(statement.is_any(1, &["session", "local"])));
    let is_variable = setting.kind(1) == Kind::Dot;
    let value = setting.folded(setting.len().wrapping_sub(1));
    let ground = if statement.has(0, "… read write|only") {
        Some(&grounds::READ_ONLY_OFF)
    } else {
        refusal(&setting.folded(0), &value).filter(|_| !is_variable)
    };
    match ground {
        Some(ground) => verdict.add(ground, statement),
        None => verdict.role = Role::Setting,
    }
}

fn refusal(name: &str, value: &str) -> Option<&'static Ground> {
    match (name, value) {
        ("standard_conforming_strings", "on" | "true") | ("client_encoding" | "names", "utf8" | "utf-8") => None,
        ("standard_conforming_strings" | "client_encoding" | "names" | "backslash_quote", _) => {
            Some(&grounds::LEXING_SETTING)
        }
        _ if name.ends_with("transaction_read_only") => Some(&grounds::READ_ONLY_OFF),
        _ if name.ends_with("_timeout") || name.starts_with("enable_") || name.contains('.') => None,
        _ => ALLOWED.split(' ').all(|allowed| allowed != name).then_some(&grounds::SESSION_SETTING),
    }
}

/// A query that calls `set_config` is a setting, as `SET` is.
pub(super) fn judge_select(verdict: &mut Verdict<'_>) {
    if verdict.has(&grounds::SETTING) && verdict.reasons.iter().all(|reason| reason.code == grounds::SETTING.code) {
        verdict.reasons.clear();
        verdict.role = Role::Setting;
    }
}

/// `set_config`, and `pg_settings`, whose rule turns an UPDATE into that call.
pub(super) fn judge_word(tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
    if tokens.folded(at) == "pg_settings" {
        let before = tokens.path_start(at).wrapping_sub(1);
        if tokens.is(before, "update") || tokens.has(before.wrapping_sub(1), "update only") {
            verdict.add(&grounds::SESSION_SETTING, tokens.slice(before..at + 1));
        }
    } else if tokens.kind(at + 1) == Kind::Open {
        let value = if tokens.has(at + 4, "' ,") { tokens.folded(at + 4) } else { "".into() };
        let is_literal = tokens.has(at + 2, "' ,");
        let ground = if is_literal { refusal(&tokens.folded(at + 2), &value) } else { Some(&grounds::SESSION_SETTING) };
        verdict.add(ground.unwrap_or(&grounds::SETTING), tokens.slice(at..tokens.after(at + 1)));
    }
}
