//! Finds the passwords that SQL sets or carries, by where they stand.

use super::Span;
use super::lex::{Kind, Lexed, Lexicon, Tokens};

/// One of these is in any text that holds a password, and most text has none.
const CLUES: [&str; 6] = ["password", "identified", "secret", "pwd", "://", "key"];
/// Their strings are the application's data, unless they reach for another server.
const DATA_VERBS: [&str; 8] = ["select", "with", "insert", "update", "delete", "merge", "replace", "values"];
const REMOTE_CALLS: [&str; 3] = ["dblink", "openrowset", "opendatasource"];

/// The bytes of each password in `sql`, without their quotes.
pub(crate) fn find(lexicon: &Lexicon, sql: &str) -> Vec<Span> {
    let folded = sql.to_ascii_lowercase();
    let mut found = Vec::new();
    // A URL that was given in place of the SQL.
    if !sql.trim().contains(char::is_whitespace) && is_connection_string(&folded) {
        found.push(sql.find("://").map_or(0, |scheme| scheme + 3)..sql.len());
    } else if CLUES.iter().any(|clue| folded.contains(clue)) {
        scan(lexicon, &folded, 0, 2, &mut found);
    }
    found
}

fn scan(lexicon: &Lexicon, sql: &str, base: usize, depth: u8, found: &mut Vec<Span>) {
    let lexed = Lexed::new(lexicon, sql);
    let mut rest = lexed.tokens();
    while !rest.is_empty() {
        let statement = rest.slice(0..rest.until(Kind::Semicolon));
        rest = rest.skip(statement.len() + 1);
        let is_remote =
            (0..statement.len()).any(|at| REMOTE_CALLS.iter().any(|call| statement.text(at).starts_with(call)));
        if statement.is_any(0, &DATA_VERBS) && !is_remote {
            continue;
        }
        for at in (0..statement.len()).filter(|&at| matches!(statement.kind(at), Kind::String | Kind::Quoted)) {
            let inside = inside_quotes(statement.text(at), statement.span(at).start);
            let content = sql.get(inside.clone()).unwrap_or_default();
            if is_password(statement, at) || is_connection_string(content) && !statement.text(at).starts_with('$') {
                found.push(base + inside.start..base + inside.end);
            } else if depth > 0 && statement.text(at).starts_with('$') {
                scan(lexicon, content, base + inside.start, depth - 1, found);
            } else if let Some(start) = ["password ''", "password = ''", " by ''"]
                .iter()
                .find_map(|lead| Some(content.find(lead)? + lead.len()))
            {
                // SQL inside a plain string, where quotes are doubled.
                found.push(base + inside.start + start..base + inside.end);
            }
        }
    }
}

fn inside_quotes(token: &str, start: usize) -> Span {
    let (open, close) = match token.strip_prefix('$').and_then(|rest| rest.find('$')) {
        Some(tag) => (tag + 2, tag + 2),
        None => {
            (token.find(['\'', '"']).map_or(1, |quote| quote + 1), usize::from(token.ends_with(['\'', '"', '`', ']'])))
        }
    };
    start + open..start + token.len().saturating_sub(close).max(open)
}

fn is_password(statement: Tokens<'_>, at: usize) -> bool {
    let is_joined = statement.is_any(at.wrapping_sub(1), &["=", "("]);
    let word = statement.text(at.wrapping_sub(1 + usize::from(is_joined)));
    let is_login = || (at.saturating_sub(8)..at).any(|before| statement.is(before, "identified"));
    // `SET password = …` in a routine's UPDATE is masked too: in doubt, it is one.
    statement.kind(at) == Kind::String && (word.ends_with("password") || word == "secret")
        || matches!(word, "by" | "as" | "using" | "replace") && is_login()
        || statement.has(0, "set password") && statement.is_any(at.wrapping_sub(1), &["=", "replace"])
        || matches!(word, "key" | "rekey") && statement.is_any(0, &["pragma", "attach"])
}

fn is_connection_string(content: &str) -> bool {
    let has_login = content
        .split_once("://")
        .and_then(|(_, rest)| rest.split_once('@'))
        .is_some_and(|(login, _)| login.contains(':'));
    has_login || content.contains("password=") || content.contains("pwd=")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classify::Grammar;
    use crate::dialect::{MsSql, MySql, Postgres};

    #[test]
    fn a_login_s_password_is_found_and_data_is_not() {
        let cases: [(&dyn Grammar, &str); 10] = [
            (&Postgres, "ALTER ROLE app ENCRYPTED Password E'canary7'"),
            (&Postgres, "SELECT 1; DO $x$ BEGIN CREATE ROLE a PASSWORD $$canary7$$; END $x$"),
            (&Postgres, "DO $$ BEGIN EXECUTE 'CREATE ROLE a PASSWORD ''canary7'''; END $$"),
            (&Postgres, "SELECT dblink_exec('host=h password=canary7', 'SELECT 1')"),
            (&Postgres, "CREATE USER MAPPING FOR a SERVER s OPTIONS (user 'u', password 'canary7')"),
            (&MySql, "CREATE USER 'a'@'%' IDENTIFIED WITH caching_sha2_password BY \"canary7\""),
            (&MySql, "SET PASSWORD FOR 'a'@'%' = 'canary7'"),
            (&MySql, "CHANGE MASTER TO MASTER_HOST = 'h', MASTER_PASSWORD = 'canary7'"),
            (&MySql, "ALTER USER a IDENTIFIED VIA ed25519 USING PASSWORD('canary7')"),
            (&MsSql, "CREATE LOGIN a WITH PASSWORD = N'canary7'"),
        ];
        for (grammar, sql) in cases {
            let found = find(grammar.lexicon(), sql);
            assert!(matches!(&found[..], [span] if sql[span.clone()].contains("canary7")), "{sql}: {found:?}");
        }
        assert_eq!(find(Postgres.lexicon(), "UPDATE t SET password = 'x' WHERE url = 'https://a:b@c'"), []);
    }
}
