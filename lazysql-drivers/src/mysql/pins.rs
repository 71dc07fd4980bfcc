//! Pins what the classifier and the read guard rely on, and learns what kind of server this is.

use lazysql_core::driver::{Access, ServerInfo};
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error, Result};

use super::{batch, errors};

/// Modes that change how text is split into tokens, and the combinations that bring them back.
const LEXING_MODES: [&str; 8] =
    ["ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ANSI", "DB2", "MAXDB", "MSSQL", "ORACLE", "POSTGRESQL"];

const FOR_ALL: &str =
    "NAMES utf8mb4, autocommit = 1, completion_type = 'NO_CHAIN', sql_select_limit = 18446744073709551615";

/// DDL ends the transaction before it runs, and MariaDB lets one statement lift the session's flag, so it takes both.
/// Under SERIALIZABLE a read would block writers. An open transaction holds nothing until it reads.
const FOR_READS: &str =
    "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; START TRANSACTION READ ONLY;";

pub(super) struct Server {
    pub info: ServerInfo,
    pub is_mariadb: bool,
    pub max_packet: usize,
    /// Tells this server from others behind the same address.
    pub identity: String,
}

pub(super) const IDENTITY: &str = "CONCAT(@@hostname, ':', @@port)";

pub(super) fn changes_lexing(mode: &str) -> bool {
    LEXING_MODES.contains(&mode)
}

pub(super) async fn pin(conn: &mut Conn, access: Access) -> Result<Server> {
    let strange = |what: &str| Error::Other(format!("the server {what}").into());
    let facts = format!("SET {FOR_ALL}; SELECT @@version, @@sql_mode, @@max_allowed_packet, {IDENTITY}; SHOW GRANTS");
    let mut result = conn.query_iter(facts).await?;
    result.next().await?;
    let facts = result.try_collect::<(String, String, usize, String)>().await?.pop().and_then(|row| row.ok());
    let (version, mode, max_packet, identity) = facts.ok_or_else(|| strange("didn't report its settings"))?;
    let superuser = match result.try_collect_and_drop::<String>().await {
        Ok(grants) => grants.iter().flatten().any(|grant| grants_globally(grant, &["ALL PRIVILEGES", "SUPER"])),
        Err(cause) if cause.is_fatal() => return Err(cause),
        // A server started with --skip-grant-tables has no grants to show, and checks none.
        Err(cause) => errors::number(&cause) == Some(errors::OPTION_PREVENTS_STATEMENT),
    };

    // The other modes stay: without strictness an approved write would do something else.
    let kept = mode.split(',').filter(|mode| !changes_lexing(mode)).collect::<Vec<_>>().join(",");
    let guard = if access == Access::Read { FOR_READS } else { "" };
    let pins = format!("SET sql_mode = {}; SELECT @@sql_mode; {guard}", batch::text(&kept));
    let mut result = conn.query_iter(pins).await?;
    result.next().await?;
    let pinned = result.try_collect_and_drop::<String>().await?.pop().and_then(|row| row.ok());
    if pinned.is_none_or(|mode| mode.split(',').any(changes_lexing)) {
        return Err(strange("keeps ANSI_QUOTES or NO_BACKSLASH_ESCAPES in `sql_mode`, so SQL can't be judged safely"));
    }

    let is_mariadb = version.contains("MariaDB");
    let number = version.split('-').next().unwrap_or_default();
    let version = format!("{} {number}", if is_mariadb { "MariaDB" } else { "MySQL" });
    Ok(Server { info: ServerInfo { version, superuser }, is_mariadb, max_packet, identity })
}

/// Whether a line of SHOW GRANTS, which covers active roles too, gives one of these rights on the whole server.
pub(super) fn grants_globally(grant: &str, wanted: &[&str]) -> bool {
    let global = grant.strip_prefix("GRANT ").and_then(|grant| grant.split_once(" ON *.* TO "));
    global.is_some_and(|(rights, _)| rights.split(',').any(|right| wanted.contains(&right.trim())))
}
