//! `PRAGMA`, which reads, writes or sets by its name and by whether it has an argument.

use crate::classify::lex::{Kind, Tokens};
use crate::classify::{Placement, Role, Verdict, grounds};

/// These only report, and their argument says on what.
const REPORTS: &str = "table_info table_xinfo table_list index_info index_xinfo index_list foreign_key_list \
    foreign_key_check integrity_check quick_check";

/// These act even without an argument.
const ACTIONS: &str = "optimize wal_checkpoint incremental_vacuum shrink_memory";

/// An argument is stored in the database, in a transaction.
const STORED: &str = "user_version application_id default_cache_size";

/// An argument is stored in the database, outside any transaction.
const STORED_ALONE: &str = "journal_mode auto_vacuum page_size encoding";

/// A write script may set these.
const SETTINGS: &str =
    "defer_foreign_keys legacy_alter_table recursive_triggers busy_timeout cache_size analysis_limit";

/// Likewise, but they only work before a transaction opens.
const EARLY_SETTINGS: &str = "foreign_keys synchronous temp_store";

pub(super) fn judge(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let at = if statement.kind(2) == Kind::Dot { 3 } else { 1 };
    let name = statement.folded(at);
    let is_in = |list: &str| list.split(' ').any(|listed| listed == name);
    let has_argument = statement.len() > at + 1;
    if is_in(ACTIONS) || has_argument && (is_in(STORED) || is_in(STORED_ALONE)) {
        verdict.add(&grounds::SIDE_EFFECT, statement);
        if is_in(STORED_ALONE) || name == "wal_checkpoint" {
            verdict.placement = Placement::Standalone;
        }
    } else if !has_argument || is_in(REPORTS) {
        if !verdict.grammar.vocabulary().lookup(&format!("pragma_{name}")).is_harmless {
            verdict.add(&grounds::NOT_A_READ, statement);
        }
    } else if is_in(SETTINGS) {
        verdict.role = Role::Setting;
    } else if is_in(EARLY_SETTINGS) {
        verdict.role = Role::EarlySetting;
    } else {
        let ground = match &*name {
            "query_only" => &grounds::READ_ONLY_OFF,
            "temp_store_directory" | "data_store_directory" => &grounds::FILES,
            _ => &grounds::SESSION_SETTING,
        };
        verdict.add(ground, statement);
    }
}
