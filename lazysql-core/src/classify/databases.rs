//! The databases that a statement names.
//!
//! `a.b` is a database and its table, or a table and its column, by where it stands. Wherever a table can stand, it
//! counts as a database.

use super::Grammar;
use super::lex::{Kind, Lexed, Tokens};

/// How an engine's SQL names another database.
#[derive(Debug, Clone, Copy)]
pub struct DatabaseNames {
    /// How many parts a table's name has when the first is its database. `None` if a session reaches only its own.
    pub parts: Option<usize>,
    /// The words for a database, as in `DROP DATABASE`.
    pub words: &'static [&'static str],
    /// Whether letter case never tells two databases apart.
    pub ignores_case: bool,
    /// The catalog that every session needs.
    pub catalog: Option<&'static str>,
    /// Whether the name at an index is a method of a column's value, which is called as `table.column.method()`.
    pub is_method: fn(Tokens<'_>, usize) -> bool,
}

impl DatabaseNames {
    /// An engine whose sessions reach only their own database.
    pub const OWN_ONLY: Self =
        Self { parts: None, words: &["database"], ignores_case: false, catalog: None, is_method: |_, _| false };

    /// Whether `name` is among `allowed`, or is the catalog.
    pub fn is_among(&self, name: &str, allowed: &[String]) -> bool {
        self.catalog.is_some_and(|catalog| catalog.eq_ignore_ascii_case(name))
            || allowed.iter().any(|allowed| allowed == name || self.ignores_case && allowed.eq_ignore_ascii_case(name))
    }
}

/// Calls `visit` with the byte offset and the name of each database in `sql`, and in the strings that it runs.
pub fn each(grammar: &dyn Grammar, sql: &str, visit: &mut dyn FnMut(usize, &str)) {
    scan(grammar, sql, 0, visit);
}

const MOST_NESTED_STRINGS: usize = 4;

fn scan(grammar: &dyn Grammar, sql: &str, depth: usize, visit: &mut dyn FnMut(usize, &str)) {
    let lexed = Lexed::new(grammar.lexicon(), sql);
    // The marks of a comment that runs may stand in the middle of a name.
    let (all, mut code) = (lexed.tokens(), sql.to_owned());
    for at in (0..all.len()).filter(|&at| matches!(all.kind(at), Kind::Hint | Kind::CommentStart | Kind::CommentEnd)) {
        code.replace_range(all.span(at), &" ".repeat(all.span(at).len()));
    }
    let lexed = Lexed::new(grammar.lexicon(), &code);
    for tokens in super::statements(grammar, lexed.tokens()) {
        let mut found = |at: usize| visit(tokens.span(at).start, &tokens.name(at));
        named_outright(&grammar.database_names(), tokens, &mut found);
        qualifying(&grammar.database_names(), tokens, &mut found);
        let runner = (0..tokens.len()).find(|&at| tokens.is_any(at, grammar.vocabulary().tables.dynamic));
        let code = runner.and_then(|runner| (runner..runner + 5).find(|&at| tokens.kind(at) == Kind::String));
        if let Some(at) = code.filter(|_| depth < MOST_NESTED_STRINGS) {
            scan(grammar, &tokens.value(at), depth + 1, &mut |_, name| visit(tokens.span(at).start, name));
        }
    }
}

/// `DROP DATABASE x`, `USE x`, `SHOW TABLES FROM x` and their like.
fn named_outright(names: &DatabaseNames, tokens: Tokens<'_>, found: &mut impl FnMut(usize)) {
    let is_show = tokens.is(0, "show");
    let mut wants_table =
        is_show && (1..4).any(|at| tokens.is_any(at, &["columns", "fields", "index", "indexes", "keys"]));
    for at in (0..tokens.len()).take_while(|&at| !(is_show && tokens.is(at, "where"))) {
        let mut name = at + 1;
        let is_database = if tokens.is_any(at, names.words) {
            while tokens.is_any(name, &["if", "not", "exists", "::"]) {
                name += 1;
            }
            tokens.is_any(at.wrapping_sub(1), &["create", "replace", "alter", "drop", "on"])
                && !tokens.is_any(name, &["current", "default", "character", "collate", "for", "after", "scoped"])
                && !(tokens.is(at.wrapping_sub(1), "on") && names.parts == Some(2))
        } else if is_show && tokens.is_any(at, &["from", "in"]) {
            !std::mem::take(&mut wants_table)
        } else if tokens.is(at, "template") && tokens.has(0, "create database") {
            name += usize::from(tokens.is(name, "="));
            true
        } else {
            tokens.is(at, "use") && at == 0
        };
        if is_database && tokens.is_name(name) {
            found(name);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Tables,
    /// After a join's `ON`, where a comma leads back to tables.
    Condition,
    Values,
}

/// What is known inside one pair of parentheses.
#[derive(Clone, Copy)]
struct Level {
    zone: Zone,
    is_query: bool,
    is_write: bool,
    has_join: bool,
}

/// Outside a query, any name may be an object's.
const OUTSIDE: Level = Level { zone: Zone::Tables, is_query: false, is_write: false, has_join: false };

/// The first parts of names that are long enough to start with a database, and stand where one would.
fn qualifying(names: &DatabaseNames, tokens: Tokens<'_>, found: &mut impl FnMut(usize)) {
    let Some(parts) = names.parts else { return };
    let is_grant = tokens.is_any(0, &["grant", "revoke", "deny"]);
    let (mut level, mut enclosing, mut in_trigger, mut at) = (OUTSIDE, Vec::new(), false, 0_usize);
    while at < tokens.len() {
        let before = at.wrapping_sub(1);
        match tokens.kind(at) {
            Kind::Open => {
                enclosing.push(level);
                let opens_tables = !tokens.is_name(before)
                    || tokens.is_any(before, &["from", "join", "straight_join", "apply", "update", "using", "oj"]);
                let is_tables = level.zone == Zone::Tables && (opens_tables || !level.is_query && !level.has_join);
                let zone = if is_tables { Zone::Tables } else { Zone::Values };
                level = Level { zone, has_join: level.has_join && is_tables, ..OUTSIDE };
            }
            Kind::Close => level = enclosing.pop().unwrap_or(OUTSIDE),
            Kind::Semicolon => level = OUTSIDE,
            Kind::Comma if level.zone == Zone::Condition => level.zone = Zone::Tables,
            _ if tokens.is_name(at) && tokens.kind(at + 1) == Kind::Dot && !is_before_bare_dot(tokens, at) => {
                let (end, length) = path(tokens, at);
                let is_call = tokens.kind(end) == Kind::Open;
                let is_exempt = in_trigger && tokens.is_any(at, &["new", "old"])
                    || tokens.is(end - 1, "*") && length == 2 && level.is_query
                    || is_call && (names.is_method)(tokens, end - 1);
                let is_object = level.zone == Zone::Tables || is_call || takes_object(tokens, before);
                // Only a database can stand before MySQL's `table.column`.
                if !is_exempt && (length >= parts && is_object || parts == 2 && length > 2) {
                    found(at);
                }
                at = end - 1;
            }
            Kind::Word if !is_grant => {
                in_trigger |= tokens.has(at, "for each row");
                level.pass(tokens, at);
            }
            _ => {}
        }
        at += 1;
    }
}

impl Level {
    /// Moves past a word. Only reserved words lead away from tables, since any other may be an alias.
    fn pass(&mut self, tokens: Tokens<'_>, at: usize) {
        let (before, is) = (at.wrapping_sub(1), |words| tokens.is_any(at, words));
        let is_write =
            is(&["update"]) || is(&["insert", "replace", "delete", "merge"]) && tokens.kind(at + 1) != Kind::Open;
        if is(&["select"]) {
            *self = Self { zone: Zone::Values, is_query: true, has_join: false, ..*self };
        } else if is(&["update"]) && tokens.is(before, "key") {
            self.zone = Zone::Values;
        } else if is_write
            && self.zone != Zone::Condition
            && !tokens.is_any(before, &["on", "before", "after", "or", "for"])
        {
            *self = Self { zone: Zone::Tables, is_query: true, is_write: true, has_join: false };
        } else if is(&["from"]) && self.is_query && !tokens.is(before, "distinct")
            || is(&["join"])
            || is(&["straight_join", "apply", "using"]) && self.zone != Zone::Values
        {
            (self.zone, self.has_join) = (Zone::Tables, true);
        } else if is(&["table", "into"]) {
            self.zone = Zone::Tables;
        } else if is(&["on"]) && self.has_join {
            self.zone = Zone::Condition;
        } else if self.is_query
            && (is(&["where", "having"])
                || tokens.has(at, "group|order by") && !tokens.is(before, "for")
                || self.is_write && (is(&["set", "returning"]) || is(&["values"]) && !self.has_join))
        {
            self.zone = Zone::Values;
        }
    }
}

/// A name may start with its dot: `FROM .t`.
fn is_before_bare_dot(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.is_any(at, &["from", "join", "straight_join"])
}

/// Where the dotted name at `start` ends, and its number of parts. A part may be left out, as in `db..table`.
fn path(tokens: Tokens<'_>, start: usize) -> (usize, usize) {
    let (mut end, mut length) = (start + 1, 1);
    while tokens.kind(end) == Kind::Dot {
        end += 1 + usize::from(tokens.is_name(end + 1) || tokens.is(end + 1, "*"));
        length += 1;
    }
    (end, length)
}

/// Whether a routine or a sequence follows the token at `at`, even among values.
fn takes_object(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.is_any(at, &["call", "exec", "execute"])
        || ["value for", "nextval|lastval|setval ("].iter().any(|phrase| tokens.has(at.wrapping_sub(1), phrase))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::{MsSql, MySql, Postgres};

    fn check(grammar: &dyn Grammar, statements: &str, wanted: &[&str]) {
        for sql in statements.lines().map(str::trim) {
            let mut found = Vec::new();
            each(grammar, sql, &mut |_, name| found.push(name.to_owned()));
            found.dedup();
            assert_eq!(found, wanted, "{sql}");
        }
    }

    #[test]
    fn a_database_is_found_wherever_it_can_stand() {
        let mysql = "SELECT * FROM o.t
            SELECT o.x FROM t o, `o` /* */ . `t`
            SELECT * FROM t a JOIN u b ON a.x = b.x, o.t
            SELECT * FROM t a JOIN u b ON a.x = values(b.x) AND merge = 1 STRAIGHT_JOIN o.t
            SELECT * FROM ((t, o.t))
            SELECT * FROM (t a JOIN u b ON a.x = b.x, o.t)
            SELECT * FROM { OJ (o.t) LEFT JOIN u ON 1 }
            SELECT * FROM t returning USE INDEX FOR ORDER BY (i), o.t
            SELECT * FROM /*!50000 o */.t
            SELECT (SELECT 1 FROM o.t), a.x FROM t a
            SELECT 1 WHERE 1 IN (TABLE o.t)
            SELECT 1 FROM t WHERE 1 UNION SELECT 2 FROM o.t
            WITH c AS (SELECT 1 FROM o.t) SELECT c.* FROM c
            SELECT o.f(a.x) FROM t a
            SELECT PREVIOUS VALUE FOR o.s, lastval(o.s)
            EXPLAIN SELECT * FROM o.t
            DESCRIBE o.t
            SHOW TABLES FROM o
            SHOW TABLE STATUS IN o LIKE 't'
            SHOW FULL COLUMNS FROM t FROM o
            SHOW INDEX FROM o.t
            SHOW CREATE TABLE o.t
            SHOW CREATE SCHEMA IF NOT EXISTS o
            CHECKSUM TABLE t, o.t
            INSERT IGNORE o.t VALUES (1)
            UPDATE LOW_PRIORITY t a, o.t b SET a.x = b.x
            DELETE FROM a USING t a, o.t
            ALTER TABLE o RENAME TO o.t
            CREATE TABLE t (a int, FOREIGN KEY (a) REFERENCES u (a) ON DELETE SET NULL, FOREIGN KEY (a) REFERENCES o.u (a))
            CREATE INDEX i ON o.t (a)
            CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW INSERT INTO o.t VALUES (NEW.a)
            GRANT SELECT, UPDATE ON o.* TO u
            DROP DATABASE IF EXISTS o
            CALL o.p
            EXECUTE IMMEDIATE 'SELECT * FROM o.t'";
        check(&MySql, mysql, &["o"]);
        let mssql = "SELECT * FROM o.dbo.t
            SELECT * FROM dbo.t a JOIN [o]..u b ON a.x = b.x
            SELECT * FROM t CROSS APPLY o.dbo.f(t.x)
            SELECT o.dbo.f(1)
            SELECT o.dbo.value(1)
            SELECT o..ToString()
            SELECT * INTO o.dbo.t FROM t
            DELETE TOP (5) o..t
            MERGE t USING o.dbo.u s ON t.x = s.x WHEN MATCHED THEN DELETE;
            EXEC o.sys.sp_help
            EXEC ('SELECT * FROM o.dbo.t')";
        check(&MsSql, mssql, &["o"]);
        check(&Postgres, "DROP DATABASE o\nGRANT ALL ON DATABASE o TO u\nCREATE DATABASE o TEMPLATE = o", &["o"]);
    }

    #[test]
    fn a_table_and_its_column_are_no_database() {
        let mysql = "SELECT a.x, a.* FROM t a JOIN u b ON a.x = b.x AND b.y > f(a.y, b.y) WHERE a.z IN (b.x, b.y)
            SELECT STRAIGHT_JOIN a.x FROM t a GROUP BY a.x, a.y HAVING a.x ORDER BY a.x, a.y
            SELECT EXTRACT(YEAR FROM a.d), TRIM(a.x FROM a.y), REPLACE(a.x, a.y, a.z), CONVERT(a.x USING utf8) FROM t a
            SELECT * FROM (t a JOIN u b ON (a.x = b.x)) LEFT JOIN (SELECT c.x FROM v c) d ON d.x = a.x
            SELECT * FROM t a, JSON_TABLE(a.doc, '$' COLUMNS (x int PATH '$')) j WINDOW w AS (ORDER BY a.x)
            SELECT @@session.sql_mode, 1.5, 'o.t' FROM .t FOR UPDATE
            UPDATE t a JOIN u b ON a.x = b.x SET a.y = b.y, a.z = b.z WHERE b.x
            DELETE a.* FROM t a JOIN u b USING (x) WHERE a.x = b.x
            INSERT INTO t (t.a) VALUES (1) AS n ON DUPLICATE KEY UPDATE t.a = n.a, t.b = n.b
            INSERT INTO t SELECT a.x FROM u a ON DUPLICATE KEY UPDATE t.a = a.x, t.b = a.y
            CREATE VIEW v AS SELECT a.x FROM t a
            CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW SET NEW.a = OLD.a
            SHOW COLUMNS FROM t
            SHOW TABLES WHERE 1 IN (a)";
        check(&MySql, mysql, &[]);
        let mssql = "SELECT dbo.t.x, a.doc.value('.', 'int'), dbo.f(1) FROM dbo.t JOIN dbo.u a ON dbo.t.x = a.x
            SELECT n.c.query('.'), a.place.STAsText() FROM t a CROSS APPLY a.doc.nodes('/') n(c)";
        check(&MsSql, mssql, &[]);
        check(&Postgres, "SELECT s.t.x FROM s.t JOIN u ON database = 1\nDROP SCHEMA s", &[]);
    }
}
