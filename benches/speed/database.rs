//! A million rows on each engine, the reads to time, and the bare drivers.

use mysql_async::prelude::Queryable;
use url::Url;

pub const ENGINES: [&str; 3] = ["postgres", "mysql", "sqlite"];
/// Every row has it.
pub const REMARK: &str = "settled overnight, by transfer";
pub const ROWS: u32 = 1_000_000;
const NAME: &str = "lazysql_bench";
const TABLE: &str = "CREATE TABLE events (id integer PRIMARY KEY, account integer, kind varchar(12), \
                     amount decimal(12, 2), day date, reference varchar(40), remark varchar(80))";

pub struct Workload {
    pub name: &'static str,
    pub sql: fn(u32) -> String,
    pub rows: usize,
    pub calls: usize,
}

pub const WORKLOADS: [Workload; 3] = [
    Workload { name: "1 row", sql: |id| format!("SELECT * FROM events WHERE id = {id}"), rows: 1, calls: 3_000 },
    Workload {
        name: "200 rows",
        sql: |id| format!("SELECT * FROM events WHERE id >= {id} ORDER BY id LIMIT 200"),
        rows: 200,
        calls: 500,
    },
    Workload {
        name: "CTE report",
        sql: |id| {
            format!(
                "WITH latest AS (SELECT * FROM events WHERE id BETWEEN {id} AND {id} + 19)
                 SELECT l.id, upper(e.kind), sum(l.amount) OVER (ORDER BY l.id), coalesce(e.remark, '-')
                 FROM latest l JOIN events e ON e.id = l.id ORDER BY l.id"
            )
        },
        rows: 20,
        calls: 1_000,
    },
];

pub fn any_id() -> u32 {
    fastrand::u32(1..ROWS - 10_000)
}

/// A one-row read with a name that is new, so that the catalog is asked about it.
pub fn unvetted_read() -> String {
    format!("WITH w{0} AS (SELECT * FROM events WHERE id = 7) SELECT * FROM w{0}", fastrand::u32(..))
}

pub struct Database {
    pub engine: &'static str,
    pub url: String,
    pub bare: Bare,
    _scratch: tempfile::TempDir,
}

pub enum Bare {
    Postgres(tokio_postgres::Client),
    MySql(mysql_async::Conn),
    Sqlite(rusqlite::Connection),
}

impl Database {
    pub async fn load(engine: &'static str) -> Self {
        let (scratch, variable) =
            (tempfile::tempdir().unwrap(), format!("LAZY_SQL_TEST_{}_URL", engine.to_uppercase()));
        let mut url = match engine {
            "sqlite" => scratch.path().join("bench.db").display().to_string(),
            _ => std::env::var(&variable).unwrap_or_else(|_| panic!("run scripts/bench, or set {variable}")),
        };
        if let Ok(mut own) = Url::parse(&url) {
            let mut admin = Bare::connect(engine, &url).await;
            admin.rows(&format!("DROP DATABASE IF EXISTS {NAME}")).await;
            admin.rows(&format!("CREATE DATABASE {NAME}")).await;
            own.set_path(NAME);
            url = own.into();
        }
        let mut bare = Bare::connect(engine, &url).await;
        let thousand: Vec<_> = (0..1_000).map(|n| format!("({n})")).collect();
        for sql in [
            TABLE,
            "CREATE TABLE loaded (id integer PRIMARY KEY, remark varchar(80))",
            "CREATE TABLE steps (n integer)",
            &format!("INSERT INTO steps VALUES {}", thousand.join(", ")),
            &format!(
                "INSERT INTO events SELECT a.n * 1000 + b.n + 1, b.n, 'payment', a.n * 1.25, '2026-05-01',
               concat('ref-', a.n * 7919 + b.n), '{REMARK}' FROM steps a, steps b ORDER BY 1"
            ),
        ] {
            bare.rows(sql).await;
        }
        bare.rows(if engine == "mysql" { "ANALYZE TABLE events" } else { "ANALYZE" }).await;
        Self { engine, url, bare, _scratch: scratch }
    }
}

impl Bare {
    async fn connect(engine: &str, url: &str) -> Self {
        match engine {
            "postgres" => {
                let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls).await.unwrap();
                tokio::spawn(connection);
                Self::Postgres(client)
            }
            "mysql" => {
                let options = mysql_async::OptsBuilder::from_opts(url).prefer_socket(false);
                Self::MySql(mysql_async::Conn::new(options).await.unwrap())
            }
            _ => Self::Sqlite(rusqlite::Connection::open(url).unwrap()),
        }
    }

    pub async fn script(&mut self, sql: &str) {
        match self {
            Self::Postgres(client) => client.batch_execute(sql).await.unwrap(),
            Self::MySql(connection) => connection.query_drop(sql).await.unwrap(),
            Self::Sqlite(connection) => connection.execute_batch(&format!("BEGIN; {sql} COMMIT")).unwrap(),
        }
    }

    /// Fetches every value in the driver's quickest way, and counts the rows.
    pub async fn rows(&mut self, sql: &str) -> usize {
        match self {
            Self::Postgres(client) => {
                let messages = client.simple_query(sql).await.unwrap();
                messages.iter().filter(|message| matches!(message, tokio_postgres::SimpleQueryMessage::Row(_))).count()
            }
            Self::MySql(connection) => connection.query::<mysql_async::Row, _>(sql).await.unwrap().len(),
            Self::Sqlite(connection) => {
                let mut statement = connection.prepare(sql).unwrap();
                let width = statement.column_count();
                let values = |row: &rusqlite::Row<'_>| (0..width).map(|at| row.get(at)).collect();
                let rows: Result<Vec<Vec<rusqlite::types::Value>>, _> =
                    statement.query_map([], values).unwrap().collect();
                rows.unwrap().len()
            }
        }
    }
}
