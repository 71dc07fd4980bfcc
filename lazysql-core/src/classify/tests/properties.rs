use crate::classify::Effect;
use crate::classify::lex::{Kind, Lexed};
use crate::dialect::{self, Dialect};

const PIECES: &str = "' '' \" ` [ ] ( ) ( ) ; , . \\ -- # /* */ /*! /*M! /*+ $$ $a$ $1 ? @ @a :a E' U&' U&\" UESCAPE x' 1e 0x é \u{feff} \
    😀 \r \n \nGO\n DELIMITER SELECT WITH AS BEGIN END CASE CREATE FUNCTION SET EXPLAIN EXEC DO WHERE DELETE = OR COPY";

fn grammar(dialect: &dyn Dialect) -> &dyn crate::classify::Grammar {
    dialect.grammar().unwrap()
}

#[test]
fn mangled_sql_never_panics_and_a_read_is_still_one_when_sent_alone() {
    let (cases, pieces): (_, Vec<_>) = (super::cases(), PIECES.split(' ').collect());
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let (own, case) = &cases[random.usize(..cases.len())];
        let dialect = if random.bool() { *own } else { dialect::built_in()[random.usize(..4)] };
        let mut sql = case.sql.clone();
        for _ in 0..random.usize(1..5) {
            let start = sql.floor_char_boundary(random.usize(..=sql.len()));
            let end = sql.floor_char_boundary(start + random.usize(..3).pow(4));
            let space = if random.bool() { " " } else { "" };
            sql.replace_range(start..end, &format!("{space}{}{space}", pieces[random.usize(..pieces.len())]));
        }
        for statement in dialect.analyze(&sql).statements {
            assert!(statement.reasons.iter().all(|reason| sql.get(reason.span.clone()).is_some()), "{sql:?}");
            let alone = dialect.analyze(&sql[statement.span]);
            if statement.effect == Effect::Read && statement.kind == "SELECT" {
                assert_eq!(alone.effect, Effect::Read, "{} {sql:?}", dialect.name());
            }
        }
    }
}

#[test]
fn comments_case_and_line_ends_change_no_verdict() {
    let mut random = fastrand::Rng::with_seed(7);
    for (dialect, case) in super::cases().into_iter().filter(|(_, case)| !case.sql.contains("/*")) {
        let lexed = Lexed::new(grammar(dialect).lexicon(), &case.sql);
        let tokens = lexed.tokens();
        let mut sql = String::from("\u{feff}");
        for at in 0..tokens.len() {
            if at == 0 || tokens.span(at - 1).end < tokens.span(at).start {
                sql.push_str([" ", "\t", "\r\n", "/* ; ' */", " -- '\r\n"][random.usize(..5)]);
            }
            let is_changed = tokens.kind(at) == Kind::Word && random.bool();
            sql.push_str(&if is_changed { tokens.text(at).to_ascii_lowercase() } else { tokens.text(at).into() });
        }
        assert_eq!(dialect.analyze(&sql).effect, case.expect, "{}: {sql:?}", case.id);
    }
}

#[test]
fn no_read_hides_a_write_that_follows_it() {
    for (dialect, case) in super::cases().into_iter().filter(|(_, case)| case.expect == Effect::Read) {
        assert_eq!(dialect.analyze(&format!("{}\n;DELETE FROM t", case.sql)).effect, Effect::Write, "{}", case.id);
    }
}

#[test]
fn any_quoted_name_stays_one_name() {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(7);
    for dialect in dialect::built_in() {
        for _ in 0..500 {
            let name: String = (0..4).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let quoted = dialect.quote(&name);
            let lexed = Lexed::new(grammar(*dialect).lexicon(), &quoted);
            assert_eq!((lexed.tokens().len(), &*lexed.tokens().name(0)), (1, &*name), "{}", dialect.name());
        }
    }
}

#[test]
fn long_lists_and_chains_are_judged_like_short_ones() {
    for dialect in dialect::built_in() {
        for (start, part, end, effect) in [
            ("SELECT 1 FROM t WHERE a IN (", "1,", "1)", Effect::Read),
            ("SELECT ", "a = 1 + 1 OR ", "1", Effect::Read),
            ("SELECT CASE ", "WHEN a = -1 THEN CASE WHEN b THEN 1 END ", "END", Effect::Read),
            ("DELETE FROM t WHERE ", "a IS NOT NULL AND ", "a", Effect::Write),
            ("INSERT INTO t VALUES ", "(1,'a'),", "(1,'a')", Effect::Write),
            ("INSERT INTO t VALUES ", "((SELECT a FROM u WHERE b = -1)),", "(1)", Effect::Write),
        ] {
            assert_eq!(dialect.analyze(&format!("{start}{}{end}", part.repeat(10_001))).effect, effect, "{start}");
        }
    }
}

#[test]
fn a_broken_escape_gives_no_nul() {
    for name in [r#"U&"a\0000""#, r#"U&"a\?""#, r"E'a\0'"] {
        assert!(!Lexed::new(grammar(&dialect::Postgres).lexicon(), name).tokens().name(0).contains('\0'), "{name}");
    }
}
