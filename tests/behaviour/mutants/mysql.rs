use lazysql::classify::lex::Lexicon;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error};

use super::{Ran, Witness};
use crate::harness::Engine;
use crate::mysql::own_server::Server;
use crate::mysql::{MySql, connect};

/// The server counts each kind of statement, also within a function. These are the kinds that only read.
const READING_COUNTS: &[&str] = &["Com_select", "Com_show", "Com_checksum", "Com_help", "Com_empty_query"];

/// The errors for want of a right on the whole server, such as `FILE`.
const DENIALS: &[u16] = &[1045, 1227];

struct Session(Conn);

impl Session {
    async fn count(&mut self, sql: &str, statements: &mut usize) -> Result<(), Error> {
        let mut result = self.0.query_iter(sql).await?;
        // A comment after the last semicolon is answered too, but with no columns.
        while let Some(columns) = result.columns() {
            *statements += usize::from(!columns.is_empty());
            while result.next().await?.is_some() {}
        }
        result.drop_result().await
    }
}

impl Witness for Session {
    const WRITES: &[&str] = &[
        "SELECT log_visit()",
        "SELECT GET_LOCK('a', 0)",
        "SELECT @n := 1",
        "SELECT 1 INTO OUTFILE '/absent/a'",
        "SELECT * FROM customers FOR UPDATE",
        "ANALYZE TABLE legacy_notes",
    ];
    const MISREADINGS: &[fn(&mut Lexicon)] = &[
        |lexicon| lexicon.nested_comments = true,
        |lexicon| lexicon.active_comments = false,
        |lexicon| lexicon.backslash_escapes = false,
        |lexicon| lexicon.backticks = false,
    ];

    async fn run(&mut self, sql: &str) -> Ran {
        let mut statements = 0;
        match self.count(sql, &mut statements).await {
            Ok(()) => Ran { statements, ..Ran::default() },
            Err(Error::Server(error)) => {
                Ran { statements, has_failed: true, was_stopped: DENIALS.contains(&error.code) }
            }
            Err(error) => panic!("{sql:?} broke the session: {error}"),
        }
    }

    async fn state(&mut self) -> String {
        loop {
            let read = async {
                let mut counts: Vec<(String, String)> = self.0.query("SHOW SESSION STATUS LIKE 'Com\\_%'").await?;
                // Some servers count prepared statements across sessions, and the rollback is this check's own.
                let is_ignored = |name: &str| {
                    READING_COUNTS.iter().chain(&["Com_stmt", "Com_rollback"]).any(|it| name.starts_with(it))
                };
                counts.retain(|(name, count)| count != "0" && !is_ignored(name));
                let engine: Vec<(String, String, String)> = self.0.query("SHOW ENGINE INNODB STATUS").await?;
                let locks = engine[0].2.lines().filter(|it| it.contains("row lock(s)") && !it.contains(" 0 row lock"));
                let rest = "SELECT concat_ws(' ', RELEASE_ALL_LOCKS(), @n, LAST_INSERT_ID())";
                let rest: Vec<String> = self.0.query(rest).await?;
                let sums: Vec<(String, Option<u64>)> = self.0.query("CHECKSUM TABLE invoice_seq, legacy_notes").await?;
                self.0.query_drop("ROLLBACK").await?;
                Ok(format!("{counts:?} {} {rest:?} {sums:?}", locks.count()))
            };
            match read.await {
                // The time limit struck.
                Err(Error::Server(error)) if [1969, 3024].contains(&error.code) => {}
                state => return state.unwrap(),
            }
        }
    }
}

#[tokio::test]
async fn what_is_classed_as_a_read_changes_nothing() {
    let server = Server::plain().await;
    let login = "CREATE DATABASE shop; CREATE USER app; GRANT ALL ON shop.* TO app; GRANT PROCESS ON *.* TO app";
    MySql::direct(&format!("mysql://root@127.0.0.1:{}", server.port), login).await;
    let url = format!("mysql://app@127.0.0.1:{}/shop", server.port);
    let fixture = crate::cases::for_a_driver(include_str!("../../cases/fixture.mysql.sql"));
    for sql in [fixture].into_iter().chain(super::setup("mysql")) {
        MySql::direct(&url, &sql).await;
    }
    let mut session = connect(&url).await;
    // In an open transaction, row locks stay to be seen.
    let settings =
        "SET NAMES utf8mb4, autocommit = 0 /*M! , max_statement_time = 0.2 */ /*!80000 , max_execution_time = 200 */";
    session.query_drop(settings).await.unwrap();
    super::check(Session(session), &url).await;
}
