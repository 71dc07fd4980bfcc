//! What SQLite may compile. It is asked while a statement is prepared, which is when a PRAGMA takes effect.

use std::sync::Arc;

use lazysql_core::driver::Access;
use parking_lot::{Mutex, MutexGuard};
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

/// Pragmas whose argument only says what to report on.
const REPORTS: &str = "foreign_key_check foreign_key_list index_info index_list index_xinfo integrity_check \
    quick_check table_info table_list table_xinfo";

/// Pragmas that only read when they have no argument.
const SETTINGS: &str = "analysis_limit application_id auto_vacuum automatic_index busy_timeout cache_size cache_spill \
    case_sensitive_like cell_size_check checkpoint_fullfsync collation_list compile_options count_changes data_version \
    database_list default_cache_size defer_foreign_keys empty_result_callbacks encoding foreign_keys freelist_count \
    full_column_names fullfsync function_list hard_heap_limit ignore_check_constraints journal_mode journal_size_limit \
    legacy_alter_table legacy_file_format locking_mode max_page_count mmap_size module_list page_count page_size \
    pragma_list query_only read_uncommitted recursive_triggers reverse_unordered_selects schema_version secure_delete \
    short_column_names soft_heap_limit synchronous temp_store threads trusted_schema user_version wal_autocheckpoint \
    writable_schema";

/// Pragmas that reach past this connection, to other folders or the whole process.
const PROCESS_WIDE: &str = "data_store_directory hard_heap_limit soft_heap_limit temp_store_directory";

const NATIVE_CODE: &str = "load_extension fts3_tokenizer";

/// What the authorizer is told about one statement, and what it saw of it.
#[derive(Default)]
pub(super) struct Seen {
    /// The statement is an EXPLAIN, so what it compiles never runs.
    pub is_explain: bool,
    pub was_denied: bool,
    pub dropped_table: Option<String>,
}

pub(super) struct Authorizer(Arc<Mutex<Seen>>);

impl Authorizer {
    pub fn install(connection: &mut Connection, access: Access) -> rusqlite::Result<Self> {
        let shared = Arc::default();
        let inside = Self(Arc::clone(&shared));
        connection.authorizer(Some(move |context: AuthContext<'_>| {
            let mut seen = inside.seen();
            if let (AuthAction::DropTable { table_name }, Some("main")) = (context.action, context.database_name) {
                seen.dropped_table.get_or_insert_with(|| table_name.to_owned());
            }
            let allowed = match access {
                Access::Read => may_read(context.action, seen.is_explain),
                Access::Write => may_write(context.action),
            };
            seen.was_denied |= !allowed;
            if allowed { Authorization::Allow } else { Authorization::Deny }
        }))?;
        Ok(Self(shared))
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock()
    }
}

fn among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

fn may_read(action: AuthAction<'_>, is_explain: bool) -> bool {
    match action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        // Full-text search's `optimize()` rewrites its index.
        AuthAction::Function { function_name } => may_write(action) && !function_name.eq_ignore_ascii_case("optimize"),
        AuthAction::Pragma { pragma_name, pragma_value } => {
            among(REPORTS, pragma_name) || pragma_value.is_none() && among(SETTINGS, pragma_name)
        }
        AuthAction::Attach { .. } => false,
        _ if is_explain => may_write(action),
        // Opening a virtual table compiles these and never runs them. The read-only file would refuse them.
        AuthAction::Insert { table_name }
        | AuthAction::Update { table_name, .. }
        | AuthAction::Delete { table_name } => {
            table_name == "sqlite_master" || ["_node", "_rowid", "_parent"].iter().any(|end| table_name.ends_with(end))
        }
        _ => false,
    }
}

fn may_write(action: AuthAction<'_>) -> bool {
    match action {
        // VACUUM attaches a nameless scratch file; VACUUM INTO attaches its destination.
        AuthAction::Attach { filename } => filename.is_empty(),
        AuthAction::Function { function_name } => !among(NATIVE_CODE, function_name),
        AuthAction::Pragma { pragma_name, pragma_value } => pragma_value.is_none() || !among(PROCESS_WIDE, pragma_name),
        // This is also how an ATTACH of a computed name arrives.
        AuthAction::Unknown { .. } => false,
        _ => true,
    }
}
