use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use lazysql::classify::lex::{Brackets, Lexicon};
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::{Batch, Connection};

use super::{Ran, Witness};

const COUNTS: &str = "SELECT concat_ws(' ', total_changes(), (SELECT count(*) FROM sqlite_temp_schema))";
const PRAGMAS: [&str; 7] =
    ["query_only", "writable_schema", "locking_mode", "journal_mode", "foreign_keys", "cache_size", "synchronous"];

struct Session {
    connection: Connection,
    file: PathBuf,
    was_stopped: Arc<AtomicBool>,
    steps: Arc<AtomicUsize>,
}

impl Session {
    fn count(&self, sql: &str, statements: &mut usize) -> rusqlite::Result<()> {
        let mut batch = Batch::new(&self.connection, sql);
        while let Some(mut statement) = batch.next()? {
            statement.raw_query().map(|_| Ok(())).count()?;
            *statements += 1;
        }
        Ok(())
    }
}

impl Witness for Session {
    const WRITES: &[&str] = &[
        "SELECT * FROM visit_counter",
        "UPDATE orders SET total = total",
        "PRAGMA user_version = 7",
        "PRAGMA foreign_keys = OFF",
        "CREATE TEMP TABLE t (a)",
        "ATTACH '/absent/a' AS a",
        "VACUUM INTO '/absent/a'",
    ];
    const MISREADINGS: &[fn(&mut Lexicon)] = &[
        |lexicon| lexicon.nested_comments = true,
        |lexicon| lexicon.brackets = Brackets::Subscript,
        |lexicon| lexicon.backslash_escapes = true,
        |lexicon| lexicon.backticks = false,
    ];

    async fn run(&mut self, sql: &str) -> Ran {
        let mut statements = 0;
        self.steps.store(0, Relaxed);
        let has_failed = self.count(sql, &mut statements).is_err();
        Ran { statements, has_failed, was_stopped: self.was_stopped.swap(false, Relaxed) }
    }

    async fn state(&mut self) -> String {
        self.steps.store(0, Relaxed);
        let value =
            |sql: &str| self.connection.query_row(sql, [], |row| row.get::<_, rusqlite::types::Value>(0)).unwrap();
        let (mut hasher, pragmas) = (DefaultHasher::new(), PRAGMAS.map(|name| value(&format!("PRAGMA {name}"))));
        hasher.write(&std::fs::read(&self.file).unwrap());
        format!("{} {pragmas:?} {:?} {}", hasher.finish(), value(COUNTS), self.connection.is_autocommit())
    }
}

/// SQLite has no logins, so this takes away the rights on files and native code.
fn reaches_out(action: AuthAction<'_>) -> bool {
    match action {
        AuthAction::Attach { .. } | AuthAction::Unknown { .. } => true,
        AuthAction::Function { function_name } => ["load_extension", "fts3_tokenizer"].contains(&function_name),
        AuthAction::Pragma { pragma_name, pragma_value } => {
            pragma_value.is_some() && pragma_name.to_ascii_lowercase().ends_with("_directory")
        }
        _ => false,
    }
}

#[tokio::test]
async fn what_is_classed_as_a_read_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shop.db");
    let mut connection = Connection::open(&file).unwrap();
    connection
        .execute_batch(concat!("PRAGMA synchronous = OFF;", include_str!("../../cases/fixture.sqlite.sql")))
        .unwrap();
    let (was_stopped, steps) = (Arc::<AtomicBool>::default(), Arc::<AtomicUsize>::default());
    let (stopped, counted) = (was_stopped.clone(), steps.clone());
    let authorize = move |context: AuthContext<'_>| {
        stopped.fetch_or(reaches_out(context.action), Relaxed);
        if reaches_out(context.action) { Authorization::Deny } else { Authorization::Allow }
    };
    connection.authorizer(Some(authorize)).unwrap();
    connection.progress_handler(1_000, Some(move || counted.fetch_add(1, Relaxed) > 100)).unwrap();
    let url = format!("sqlite:{}", file.display());
    super::check(Session { connection, file, was_stopped, steps }, &url).await;
}
