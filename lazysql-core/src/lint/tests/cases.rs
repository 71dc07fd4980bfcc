//! Runs the scripts in the `.sql` files beside this one. Each follows a line `-- finds:` with the rules that it breaks,
//! in order. Among those, `version=12`, `transaction` and `+rule` are settings.

use super::{found, settings};
use crate::dialect::{Dialect, MsSql, MySql, Postgres, Sqlite};
use crate::rules::Severity;

fn run(dialect: &dyn Dialect, cases: &str) {
    let mut wrong = Vec::new();
    for case in cases.split("-- finds:").skip(1) {
        let (head, sql) = case.split_once('\n').unwrap();
        let (mut settings, mut expected) = (settings(), Vec::new());
        for word in head.split_whitespace() {
            match (word.strip_prefix("version="), word.strip_prefix('+')) {
                (Some(version), _) => settings.set_server_version(version).unwrap(),
                (_, Some(rule)) => settings.set_severity(rule, Severity::Warning).unwrap(),
                _ if word == "transaction" => settings.transaction = Some(true),
                _ => expected.push(word),
            }
        }
        for sql in [sql.to_owned(), format!("\u{feff}{}", sql.replace('\n', "\r\n")), sql.replace('\n', "\r")] {
            let found = found(dialect, settings.clone(), &sql);
            if found != expected {
                wrong.push(format!("expected {expected:?}, found {found:?} in\n{sql}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn postgres() {
    run(&Postgres, include_str!("postgres.sql"));
}

#[test]
fn mysql() {
    run(&MySql, include_str!("mysql.sql"));
}

#[test]
fn mssql() {
    run(&MsSql, include_str!("mssql.sql"));
}

#[test]
fn sqlite() {
    run(&Sqlite, include_str!("sqlite.sql"));
}
