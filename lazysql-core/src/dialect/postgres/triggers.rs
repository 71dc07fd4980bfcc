//! Which columns a PL/pgSQL trigger may set.

use crate::classify::lex::{Kind, Tokens};

/// What a variable follows where it is assigned, unless it is later in a list.
const BEFORE_TARGET: &[&str] = &[";", "begin", "then", "else", "loop", ">>", "into", "strict", "for", "foreach"];
/// These give a variable another name, or assign to it in ways of their own.
const UNFOLLOWED: &[&str] = &["alias", "call", "diagnostics"];

/// Whether a trigger with this body may return a row with another value in `column`. In doubt, it may.
pub(super) fn may_set(body: Tokens<'_>, column: &str) -> bool {
    let is_row = |at: usize| body.is_name(at) && matches!(&*body.name(at), "new" | "old");
    let returns_its_row = |at: usize| {
        (is_row(at) || body.is(at, "null")) && body.is(at + 1, ";")
            || body.has(at, "coalesce (") && body.is(body.after(at + 1), ";") && {
                let rows = at + 2..body.after(at + 1) - 1;
                rows.into_iter().all(|at| is_row(at) || body.is(at, ","))
            }
    };
    let sets = |at: usize| {
        let is_other = body.kind(at + 1) == Kind::Dot && body.is_name(at + 2) && body.name(at + 2) != column;
        is_row(at) && !is_other && is_target(body, body.path_start(at))
    };
    (0..body.len()).any(|at| {
        // A block may declare a row of its own under the same name.
        let is_shadowed = is_row(at) && body.is(at.wrapping_sub(1), "declare");
        body.is_any(at, UNFOLLOWED) || is_shadowed || body.is(at, "return") && !returns_its_row(at + 1) || sets(at)
    })
}

/// Whether the variable that starts at `at` is assigned, alone or in a list.
fn is_target(body: Tokens<'_>, mut at: usize) -> bool {
    while body.is(at.wrapping_sub(1), ",") && body.is_name(at.wrapping_sub(2)) {
        at = body.path_start(at - 2);
    }
    body.is_any(at.wrapping_sub(1), BEFORE_TARGET)
}

#[cfg(test)]
mod tests {
    use super::super::Postgres;
    use crate::classify::Grammar;
    use crate::classify::lex::Lexed;

    fn may_set(code: &str) -> bool {
        super::may_set(Lexed::new(Postgres.lexicon(), &format!("BEGIN {code}; RETURN NEW; END")).tokens(), "id")
    }

    #[test]
    fn every_way_to_set_a_column_is_seen() {
        for code in [
            "NEW.id := 1",
            "IF true THEN new.\"id\"=-1; END IF",
            "NEW.id[1] = 1",
            "fold.new.id := 1",
            "NEW := json_populate_record(NEW, '{}')",
            "SELECT 1, 2 INTO STRICT NEW.n, NEW.id",
            "EXECUTE 'SELECT 1' INTO NEW",
            "FOR NEW.id IN SELECT 1 LOOP END LOOP",
            "GET DIAGNOSTICS n = ROW_COUNT, NEW.id = ROW_COUNT",
            "CALL renumber(NEW.id)",
            "DECLARE r ALIAS FOR NEW; BEGIN r.id = 1; END",
            "DECLARE n int; new t := ROW(1); BEGIN RETURN NEW; END",
            "OLD.id = 1; RETURN OLD",
            "RETURN ROW(1, 2)",
            "RETURN coalesce(other, NEW)",
        ] {
            assert!(may_set(code), "{code}");
        }
    }

    #[test]
    fn reading_a_column_or_setting_another_leaves_it_alone() {
        for code in [
            "NEW.at := now(); NEW.slug = NEW.id || 'x'",
            "IF NEW.id = 1 THEN RETURN NULL; END IF",
            "INSERT INTO trail VALUES (NEW.n, NEW.id, row_to_json(NEW))",
            "SELECT NEW.id, 2 INTO NEW.n, NEW.m",
            "RAISE NOTICE '% %', NEW.n, NEW.id; RETURN COALESCE(NEW, OLD)",
        ] {
            assert!(!may_set(code), "{code}");
        }
    }
}
