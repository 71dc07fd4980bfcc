//! What a statement can leave behind, judged from its words, where the server doesn't say.

use lazysql_core::driver::Step;

/// What matters of a statement after it has run.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nature {
    /// It counts rows: INSERT, UPDATE and their like.
    pub changes_rows: bool,
    /// It counts twice a row that it replaced or updated in place of inserting.
    pub upserts: bool,
    pub may_return_rows: bool,
    /// It runs other statements, which may commit.
    pub runs_others: bool,
    /// It may make a table that can't roll back.
    pub picks_engine: bool,
    /// What may have stayed if it failed outside a transaction.
    pub if_failed: Option<&'static str>,
}

impl Nature {
    pub fn of(step: Step<'_>, is_mariadb: bool) -> Self {
        let kind = step.statement().kind.as_str();
        let verb = kind.split(' ').next().unwrap_or_default();
        let is = |verbs: &str| verbs.split(' ').any(|known| known == verb);
        let says =
            |word: &str| step.sql().split(|c: char| !c.is_ascii_alphabetic()).any(|w| w.eq_ignore_ascii_case(word));
        let changes_rows = is("INSERT REPLACE UPDATE DELETE LOAD WITH");
        let is_ddl = is("CREATE ALTER DROP RENAME TRUNCATE GRANT REVOKE");
        let is_inert = is("SELECT TABLE VALUES SHOW DESCRIBE DESC EXPLAIN SAVEPOINT RELEASE LOCK UNLOCK USE")
            || step.statement().is_setting;
        // MySQL's DDL happens whole or not at all. MariaDB's does so for one object at a time.
        let lists_objects = is("DROP GRANT REVOKE") || kind.ends_with("USER") || kind.ends_with("ROLE");
        let if_failed = if is_inert {
            None
        } else if !is_ddl {
            Some("The failed statement ran outside a transaction, so whatever it did before it failed has stayed.")
        } else if is_mariadb && lists_objects && step.sql().contains(',') {
            Some("MariaDB handles each object of the failed statement by itself, so it may have changed the others.")
        } else if is_mariadb && verb == "CREATE" && kind.contains("TABLE") && says("OR") && says("REPLACE") {
            Some("MariaDB drops the old table before it creates the new one, so the old one may be gone.")
        } else {
            None
        };
        Self {
            changes_rows,
            upserts: (verb == "REPLACE" || verb == "INSERT" && says("DUPLICATE")) && !says("RETURNING"),
            may_return_rows: !is_ddl && (!changes_rows || verb == "WITH" || says("RETURNING")),
            runs_others: !(changes_rows || is_ddl || is_inert),
            picks_engine: is_ddl && says("ENGINE") && !says("InnoDB"),
            if_failed,
        }
    }
}
