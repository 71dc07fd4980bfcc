//! What a connection test shows of the login, and the SQL for one that can only read.

use lazysql_core::Result;
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::Login;

use super::session::PostgresSession;

pub(super) async fn describe(session: &mut PostgresSession) -> Result<Login> {
    let rows = session.catalog_rows(include_str!("login.sql"), &[]).await?;
    let cell = |index: usize| rows.first().and_then(|row| row.get(index)).cloned().flatten();
    let owners = rows.iter().filter_map(|row| match row.as_slice() {
        [.., Some(schema), Some(owner), Some(is_open)] => Some((schema.as_str(), owner.as_str(), is_open == "t")),
        _ => None,
    });
    let writes = session.catalog_rows(include_str!("write_privilege.sql"), &[]).await?;
    Ok(Login {
        write_privilege: writes.into_iter().flatten().flatten().next(),
        user: cell(0),
        role: cell(1).filter(|role| Some(role) != cell(0).as_ref()),
        encrypted: Some(session.is_encrypted),
        file_privilege: cell(3),
        least_privilege_sql: cell(2).map(|database| reader(&database, &owners.collect::<Vec<_>>())),
    })
}

/// `owners` holds each schema, a role that makes tables in it, and whether every role may.
fn reader(database: &str, owners: &[(&str, &str, bool)]) -> String {
    let quote = |name| dialect::Postgres.quote(name);
    let mut lines = vec![
        "CREATE ROLE lazysql_reader LOGIN PASSWORD <a new password, in single quotes>;".to_owned(),
        format!("GRANT CONNECT ON DATABASE {} TO lazysql_reader;", quote(database)),
    ];
    for owners in owners.chunk_by(|a, b| a.0 == b.0) {
        let (schema, is_open) = (quote(owners[0].0), owners[0].2);
        let owners = owners.iter().map(|(_, owner, _)| quote(owner)).collect::<Vec<_>>().join(", ");
        lines.extend([
            format!("GRANT USAGE ON SCHEMA {schema} TO lazysql_reader;"),
            format!("GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO lazysql_reader;"),
            format!("ALTER DEFAULT PRIVILEGES FOR ROLE {owners} IN SCHEMA {schema} GRANT SELECT ON TABLES TO lazysql_reader;"),
        ]);
        if is_open {
            lines.push(
                "-- Every role may create tables in that schema. This stops them all, so check who relies on it:"
                    .into(),
            );
            lines.push(format!("REVOKE CREATE ON SCHEMA {schema} FROM PUBLIC;"));
        }
    }
    lines.join("\n")
}
