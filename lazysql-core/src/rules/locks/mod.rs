//! Rules about statements that keep others waiting.

mod blocking_detach;
mod blocking_index;
mod blocking_index_drop;
mod blocking_refresh;
mod blocking_reindex;
mod blocking_unique;
mod check_scan;
mod copying_alter;
mod domain_scan;
mod explicit_lock;
mod filled_column;
mod foreign_key_scan;
mod lock_timeout;
mod set_not_null;
mod table_rewrite;
mod type_change;
mod unbatched_backfill;
mod validate_in_transaction;
mod volatile_default;

use super::{Rule, Step, Trait};
use crate::classify::lex::Tokens;
use crate::syntax::{Action, Command, Name, Op};

pub(super) static RULES: &[&Rule] = &[
    &lock_timeout::RULE,
    &blocking_index::RULE,
    &blocking_index_drop::RULE,
    &blocking_reindex::RULE,
    &blocking_detach::RULE,
    &blocking_refresh::RULE,
    &foreign_key_scan::RULE,
    &check_scan::RULE,
    &validate_in_transaction::RULE,
    &blocking_unique::RULE,
    &set_not_null::RULE,
    &type_change::RULE,
    &volatile_default::RULE,
    &filled_column::RULE,
    &table_rewrite::RULE,
    &copying_alter::RULE,
    &domain_scan::RULE,
    &explicit_lock::RULE,
    &unbatched_backfill::RULE,
];

/// Whether the statement says `CONCURRENTLY` or `ONLINE = ON`.
fn is_online(tokens: Tokens<'_>) -> bool {
    (0..tokens.len()).any(|at| tokens.is(at, "concurrently") || tokens.is(at, "online") && tokens.has(at + 1, "= on"))
}

/// How to do it without blocking. The concurrent `form` is no use in a transaction, so this says how to leave one.
fn online_help(step: &Step<'_>, form: &str) -> String {
    match step.script.opt_out {
        _ if step.has(Trait::OnlineOption) => "Add WITH (ONLINE = ON), where the edition has it.".into(),
        _ if !step.script.in_transaction() => format!("Outside a transaction, use {form}."),
        Some(comment) => format!("Move it to a file of its own, marked `{comment}`, and there use {form}."),
        None => format!("Move it to a file of its own that runs without a transaction, and there use {form}."),
    }
}

/// Whether the table that a maintenance command names is one that the script has created.
fn ends_with_new_table(step: &Step<'_>) -> bool {
    let tokens = step.tokens;
    let last = tokens.find(&["using"]).unwrap_or(tokens.len()) - 1;
    Name::at(step.profile, tokens, tokens.path_start(last)).is_some_and(|name| step.script.is_new(&name))
}

/// Whether the statement needs, on an existing table, a lock that reads or writes would queue behind.
pub(super) fn takes_strong_lock(step: &Step<'_>) -> bool {
    let (tokens, script) = (step.tokens, step.script);
    let is_existing = |name: &Name<'_>| !script.is_new(name);
    let table_after_on = || tokens.find(&["on"]).and_then(|on| Name::at(step.profile, tokens, on + 1));
    let is_strong = |action: &Action<'_>| match action.op {
        Op::Validate(_) => false,
        Op::DropColumn(_) | Op::DropConstraint(_) => !script.is_down,
        Op::Other if action.tokens.is(0, "drop") => !script.is_down,
        Op::Other => {
            let weak =
                ["set|reset (", "attach|cluster|algorithm|lock", "alter … set statistics", "disable|enable keys"];
            !weak.iter().any(|start| action.tokens.has(0, start))
        }
        _ => true,
    };
    let locks = match &step.command {
        Command::Drop(_) | Command::Truncate(_) if script.is_down => false,
        Command::Drop(object) if matches!(object.kind, "table" | "index" | "trigger") && !object.is_temporary => {
            table_after_on().map_or_else(|| object.names.iter().any(is_existing), |table| is_existing(&table))
        }
        Command::Truncate(tables) => tables.iter().any(is_existing),
        Command::Create(object) if object.kind == "trigger" => {
            table_after_on().is_some_and(|table| is_existing(&table))
        }
        _ if matches!(&*step.verb, "reindex" | "cluster" | "refresh") => !ends_with_new_table(step),
        _ => step.on_existing().any(is_strong),
    };
    locks && tokens.find(&["concurrently"]).is_none()
}
