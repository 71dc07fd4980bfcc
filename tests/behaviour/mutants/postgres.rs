use futures_util::StreamExt;
use lazysql::classify::lex::Lexicon;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, NoTls, SimpleQueryMessage};

use super::{Ran, Witness};
use crate::harness::Engine;
use crate::postgres::Postgres;
use crate::postgres::own_server::Server;

/// Any change of rows or of the schema, and any row lock, uses up a transaction id, even if it is rolled back.
const STATE: &str = "SELECT concat_ws(' ', pg_snapshot_xmax(pg_current_snapshot()), now() = statement_timestamp(),
    (SELECT string_agg(concat(last_value), ' ' ORDER BY sequencename) FROM pg_sequences),
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'),
    (SELECT string_agg(name || setting, ' ') FROM pg_settings WHERE source = 'session'), current_user,
    (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors),
    (SELECT count(*) FROM pg_listening_channels()))";

struct Session(Client);

impl Witness for Session {
    const WRITES: &[&str] = &[
        "SELECT log_visit()",
        "SELECT * FROM orders FOR SHARE",
        "SELECT nextval('invoice_seq')",
        "SELECT pg_advisory_lock(1)",
        "SELECT pg_notify('a', 'b')",
        "SELECT set_config('work_mem', '5MB', false)",
        "SELECT pg_read_file('absent')",
        "PREPARE p AS SELECT 1",
    ];
    const MISREADINGS: &[fn(&mut Lexicon)] = &[
        |lexicon| lexicon.nested_comments = false,
        |lexicon| lexicon.return_ends_comment = false,
        |lexicon| lexicon.extended_quotes = false,
        |lexicon| lexicon.backslash_escapes = true,
    ];

    async fn run(&mut self, sql: &str) -> Ran {
        let (mut ran, mut messages) = (Ran::default(), Box::pin(self.0.simple_query_raw(sql).await.unwrap()));
        while let Some(message) = messages.next().await {
            match message {
                Ok(message) => ran.statements += usize::from(matches!(message, SimpleQueryMessage::CommandComplete(_))),
                Err(error) => {
                    let denial = error.as_db_error().filter(|it| *it.code() == SqlState::INSUFFICIENT_PRIVILEGE);
                    let was_stopped = denial.is_some_and(|it| !it.message().contains("denied for table"));
                    return Ran { has_failed: true, was_stopped, ..ran };
                }
            }
        }
        ran
    }

    async fn state(&mut self) -> String {
        loop {
            match self.0.simple_query(STATE).await {
                Err(error) if error.code() == Some(&SqlState::QUERY_CANCELED) => {}
                answer => {
                    let SimpleQueryMessage::Row(row) = &answer.unwrap()[1] else { panic!("the state has no row") };
                    return row.get(0).unwrap().to_owned();
                }
            }
        }
    }
}

#[tokio::test]
async fn what_is_classed_as_a_read_changes_nothing() {
    let server = Server::postgres("host all all 127.0.0.1/32 trust", None);
    let url = |login: &str| format!("postgres://{login}@127.0.0.1:{}/postgres", server.port);
    for sql in [
        "ALTER SYSTEM SET autovacuum = off",
        "ALTER SYSTEM SET log_min_messages = fatal",
        "SELECT pg_reload_conf()",
        "CREATE ROLE app LOGIN; GRANT ALL ON SCHEMA public TO app",
    ] {
        Postgres::direct(&url("postgres"), sql).await;
    }
    let fixture =
        [include_str!("../../cases/fixture.postgres.sql").to_owned()].into_iter().chain(super::setup("postgres"));
    Postgres::direct(&url("app"), &fixture.collect::<Vec<_>>().join(";\n")).await;
    let options = "?options=-c%20statement_timeout%3D100";
    let (client, connection) = tokio_postgres::connect(&(url("app") + options), NoTls).await.unwrap();
    tokio::spawn(connection);
    super::check(Session(client), &url("app")).await;
}
