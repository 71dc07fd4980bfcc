//! Places, sizes and pieces.

use super::settings;
use crate::dialect::{MsSql, MySql, Postgres, built_in};
use crate::lint::{Finding, Linter, Settings};
use crate::rules;

fn places(findings: &[Finding]) -> Vec<(&str, usize, usize)> {
    findings.iter().map(|finding| (finding.rule, finding.line, finding.column)).collect()
}

#[test]
fn a_finding_is_placed_by_characters_even_inside_a_block() {
    let sql = "\u{feff}SELECT 'é'; DROP TABLE t;\r\nDO $$\nBEGIN\n  DELETE FROM\n  u;\nEND $$;";
    let findings = Linter::new(&Postgres, settings()).unwrap().lint("1.sql", sql);
    assert_eq!(places(&findings), [("drop", 1, 13), ("no_where", 4, 3)]);
    assert_eq!((findings[1].end_line, findings[1].end_column), (5, 4));
    assert_eq!(&findings[0].excerpt.text[findings[0].excerpt.marked.clone()], "DROP TABLE t");
}

#[test]
fn a_finding_at_the_end_of_a_line_has_the_same_place_with_crlf() {
    let sql = "\\copy t from stdin\n1\n\\.\nDROP TABLE t;\n\\copy t from stdin\n1\n";
    for sql in [sql.to_owned(), sql.replace('\n', "\r\n")] {
        let findings = Linter::new(&Postgres, settings()).unwrap().lint("1.sql", &sql);
        assert_eq!(places(&findings), [("drop", 4, 1), ("not_understood", 5, 19)]);
    }
}

#[test]
fn an_empty_item_is_reported_at_its_own_statement() {
    let sql = "SELECT 1;\nALTER TABLE t , RENAME b TO a;";
    let findings = Linter::new(&Postgres, settings()).unwrap().lint("1.sql", sql);
    assert_eq!(places(&findings), [("not_understood", 2, 1), ("rename_column", 2, 17)]);
    assert!(findings[0].message.contains("an empty item"), "{}", findings[0].message);
}

#[test]
fn a_template_is_one_word_wherever_a_long_file_is_cut() {
    let sql = "SELECT {{ a;\nDROP TABLE t;\nSELECT b;\n}};\nDROP TABLE u;\n";
    for cut in 0..sql.len() {
        let padded = format!("-- {}\n{sql}", "a".repeat(crate::lint::file::WINDOW_BYTES - cut - 4));
        let findings = Linter::new(&Postgres, settings()).unwrap().lint("1.sql", &padded);
        assert_eq!(places(&findings), [("drop", 6, 1)], "{cut}");
    }
}

#[test]
fn a_down_migration_is_known_by_its_name_and_leaves_the_schema_alone() {
    let mut linter = Linter::new(&Postgres, Settings::default()).unwrap();
    linter.lint("1/up.sql", "CREATE TABLE t (a bigint);");
    for path in ["1/down.sql", "1_t.down.sql", "U1__t.sql", "db\\revert\\t.sql"] {
        assert_eq!(linter.lint(path, "DROP TABLE t;"), [], "{path}");
    }
    for path in ["2_countdown.sql", "Users__2.sql", "2_scale_down.sql"] {
        assert!(linter.lint(path, "DROP TABLE u;").iter().any(|finding| finding.rule == "drop"), "{path}");
    }
    assert!(
        linter.lint("2/up.sql", "ALTER TABLE t ALTER a TYPE int;").iter().any(|found| found.rule == "narrowed_type")
    );
}

#[test]
fn advice_names_the_runners_way_out_of_its_transaction() {
    let findings = Linter::new(&Postgres, settings()).unwrap().lint("1.sql", "-- +goose Up\nCREATE INDEX ON t (a);");
    assert!(findings[0].help.contains("`-- +goose NO TRANSACTION`"), "{findings:?}");
}

#[test]
fn a_long_file_gives_the_findings_of_its_parts() {
    let parts: [(&dyn crate::dialect::Dialect, &str); 3] = [
        (
            &Postgres,
            "DROP TABLE a; -- lazysql-ignore drop\nCOPY t FROM stdin;\n'é\n\\.\n/* a\n;*/ DELETE\nFROM t;\nSELECT $$\n;$$;\n",
        ),
        (
            &MySql,
            "DELIMITER //\nCREATE PROCEDURE p() BEGIN\nDROP TABLE a;\nEND//\nDELIMITER ;\n-- lazysql-ignore drop\nDROP TABLE a;\nDELETE FROM t;\n",
        ),
        (&MsSql, "CREATE PROC p AS\nSELECT 1;\nDROP TABLE a\nGO\nUPDATE t SET a = 1\nWHERE id = 2\nDELETE t\nGO\n"),
    ];
    for (dialect, part) in parts {
        let mut linter = Linter::new(dialect, settings()).unwrap();
        let [one] = &linter.lint("1.sql", part)[..] else { panic!("{part}") };
        let (copies, lines) = (4000, part.lines().count());
        let expected: Vec<_> = (0..copies).map(|copy| (one.rule, one.line + copy * lines, one.column)).collect();
        assert!(places(&linter.lint("1.sql", &part.repeat(copies))) == expected, "{part}");
    }
}

#[test]
fn a_value_past_the_gates_limits_hides_nothing() {
    let sql = format!("INSERT INTO t VALUES ($a${}$a$);\nDROP TABLE t;", "é;\n".repeat(5 << 20));
    let findings = Linter::new(&Postgres, settings()).unwrap().lint("1.sql", &sql);
    assert_eq!(places(&findings), [("drop", (5 << 20) + 2, 1)]);
}

#[test]
fn shuffled_sql_never_panics_and_keeps_its_places_in_the_text() {
    let examples: Vec<_> = rules::all().flat_map(|rule| [rule.bad, rule.good]).collect();
    let cases = [
        include_str!("postgres.sql"),
        include_str!("mysql.sql"),
        include_str!("mssql.sql"),
        include_str!("sqlite.sql"),
    ];
    let lines: Vec<_> = cases.iter().flat_map(|cases| cases.lines()).chain(examples).collect();
    let odd = ["(", ")", ",", ";", "'", "é", "\n", "\\", "${", "/*", "$$", ".", ":", "\"", "\0", "\nGO\n", "/*!", "*/"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut settings = Settings::default();
    rules::all().for_each(|rule| settings.set_severity(rule.id, rules::Severity::Warning).unwrap());
    for dialect in built_in() {
        let mut linter = Linter::new(*dialect, settings.clone()).unwrap();
        for _ in 0..2000 {
            let start = random.usize(..lines.len());
            let source = lines[start..].iter().take(3).copied().collect::<Vec<_>>().join("\n");
            let mut sql = String::new();
            for piece in source.split_inclusive([' ', '(', ')', ';']) {
                sql += match random.u8(..16) {
                    0 => "",
                    1 => odd[random.usize(..odd.len())],
                    _ => piece,
                };
            }
            dialect.analyze(&sql);
            for finding in linter.lint("1.sql", &sql) {
                assert!(finding.end_line <= sql.split('\n').count(), "{sql}");
                assert!(finding.excerpt.text.get(finding.excerpt.marked).is_some(), "{sql}");
            }
        }
    }
}
