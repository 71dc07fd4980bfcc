//! The linter alone: on many small files, on one large one, and on dumps of growing size.

use lazysql::dialect::Postgres;
use lazysql::lint::{Linter, Settings};

use crate::home::Home;
use crate::interfaces::cli;
use crate::timing::{Samples, report};

fn migration(n: usize) -> String {
    format!(
        "SET lock_timeout = '5s';
CREATE TABLE orders_{n} (id bigint PRIMARY KEY, user_id bigint NOT NULL REFERENCES users, note text DEFAULT '');
CREATE INDEX orders_{n}_user ON orders_{n} (user_id);
ALTER TABLE users ADD COLUMN seen_{n} timestamptz DEFAULT now();
UPDATE users SET seen_{n} = NULL WHERE id < {n};
CREATE INDEX users_{n} ON users (seen_{n});\n"
    )
}

pub async fn run() {
    let files: Vec<_> = (0..1000).map(migration).collect();
    let dump = |megabytes: usize| {
        let rows = format!("INSERT INTO events VALUES {}(0, '');\n", "(12345, 'some text here'), ".repeat(36));
        vec![rows.repeat(megabytes * 1_000_000 / rows.len()) + "CREATE INDEX ON events (id);"]
    };
    let large = vec![(0..10_000).map(migration).collect()];
    for (what, files) in
        [("1,000 files", files), ("60,000 statements", large), ("10 MB dump", dump(10)), ("100 MB dump", dump(100))]
    {
        let mut samples = Samples::default();
        while samples.wants_more(5) {
            let mut linter = Linter::new(&Postgres, Settings::default()).unwrap();
            assert!(samples.time(async { files.iter().all(|sql| !linter.lint("1.sql", sql).is_empty()) }).await);
        }
        let (home, mut whole) = (Home::with_small_file(""), Samples::default());
        for (n, sql) in files.iter().enumerate() {
            std::fs::write(home.path().join(format!("{n}.sql")), sql).unwrap();
        }
        while whole.wants_more(5) {
            let arguments = ["lint", "--json", "--dialect", "postgres", "."];
            assert!(whole.time(async { cli::run(&home, &arguments, "") }).await.contains("rule"));
        }
        report(what, format_args!("library {:<11}cli {}", samples.median(), whole.median()));
    }
}
