//! `lazysql lint`, as a shell, a hook and a CI job run it.

use serde_json::json;

use crate::harness::{Home, Ran, has};

const RISKY: &str = "SET lock_timeout = '5s';\nCREATE INDEX orders_user\n  ON orders (user_id);\nDELETE FROM orders WHERE paid = NULL;\n";

fn lint(home: &Home, arguments: &[&str]) -> Ran {
    home.run(&[&["lint", "--dialect", "postgres"], arguments].concat())
}

fn places(ran: &Ran) -> Vec<String> {
    let place = |finding: &serde_json::Value| format!("{} {}:{}", finding["rule"], finding["file"], finding["line"]);
    ran.json().as_array().unwrap().iter().map(|finding| place(finding).replace('"', "")).collect()
}

#[test]
fn people_see_the_place_the_reason_and_the_safe_way() {
    let home = Home::empty();
    home.write("db/1.sql", RISKY);
    insta::assert_snapshot!(lint(&home, &["db"]).exits(1).out);
    assert!(!home.path(".lazy-sql").exists());
}

#[test]
fn programs_get_json_and_sarif() {
    let home = Home::empty();
    home.write("a b.sql", "DROP TABLE t;");
    let found = lint(&home, &["--json", "a b.sql"]).exits(1).json();
    has(&found[0], json!({"rule": "drop", "severity": "warning", "file": "a b.sql", "line": 1, "column": 1}));
    let keys: Vec<_> = found[0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["rule", "severity", "file", "line", "column", "message", "help"]);

    let sarif = lint(&home, &["--format", "sarif", "a b.sql"]).exits(1).json();
    let result = &sarif["runs"][0]["results"][0];
    has(result, json!({"ruleId": "drop", "level": "warning"}));
    let region = json!({"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 13});
    has(
        &result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%20b.sql"}, "region": region}),
    );
}

#[test]
fn users_text_can_start_no_workflow_command_and_steer_no_terminal() {
    let home = Home::empty();
    home.write("db/a,b:%.sql", "SET lock_timeout = 5; ALTER TABLE t DROP \"x\n::error::\x1b[2J\";");
    let out = lint(&home, &["--format", "github", "db"]).exits(1).out;
    assert!(
        out.starts_with("::warning file=db/a%2Cb%3A%25.sql,line=1,endLine=2,title=drop_column::Dropping \"x%0A::"),
        "{out}"
    );
    for (out, commands) in [(out, 1), (lint(&home, &["db"]).out, 0)] {
        assert_eq!(out.lines().filter(|line| line.trim_start().starts_with("::")).count(), commands, "{out}");
        assert!(!out.contains('\x1b'), "{out}");
    }
}

#[test]
fn the_exit_status_tells_clean_from_findings_from_nothing_checked() {
    let home = Home::empty();
    home.write("clean/1.SQL", "CREATE TABLE t (id bigint);");
    home.write("empty/notes.txt", "DROP TABLE t;");
    lint(&home, &["clean"]).exits(0).says("No findings in 1 file.");
    assert_eq!(lint(&home, &["clean", "--json"]).exits(0).json(), json!([]));
    lint(&home, &["empty/notes.txt"]).exits(1);
    lint(&home, &["clean", "empty"]).exits(2).says("there is no .sql file in empty");
    lint(&home, &["absent.sql"]).exits(2).says("can't read absent.sql");
    lint(&home, &[]).exits(2).says("there is no SQL to lint");
    home.run(&["lint", "clean"]).exits(2).says("no dialect is given");
    lint(&home, &["clean", "--rule", "no_wehre=off"]).exits(2).says("did you mean `no_where`?");
}

#[test]
fn standard_input_is_read_in_any_encoding_with_a_mark() {
    let (home, sql) = (Home::empty(), "\u{feff}-- é\r\nGO\r\nDELETE FROM t\r\nGO\r\n");
    let wide = |bytes: fn(u16) -> [u8; 2]| sql.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let arguments = ["lint", "-d", "mssql", "--json", "--stdin-name", "x.sql", "-"];
    for bytes in [sql.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes), b"-- \xe9\nGO\nDELETE FROM t".to_vec()] {
        assert_eq!(places(&home.pipe(&arguments, &bytes).exits(1)), ["no_where x.sql:3"]);
    }
    home.pipe(&arguments, &wide(u16::to_le_bytes)[2..]).exits(1).says("UTF-16");
}

#[test]
fn a_folder_is_read_in_the_runners_order() {
    let home = Home::empty();
    home.write("db/9_add/up.sql", "CREATE TABLE t (a varchar(10));");
    home.write("db/9_add/down.sql", "DROP TABLE t;");
    home.write("db/10_widen/up.sql", "ALTER TABLE t ALTER a TYPE varchar(20);");
    home.write("db/10_widen/down.sql", "ALTER TABLE t ALTER a TYPE varchar(10);");
    home.write("other/1.sql", "ALTER TABLE t ALTER a TYPE text;");
    let ran = lint(&home, &["--json", "--rule", "lock_timeout=off", "."]);
    assert_eq!(places(&ran), ["type_change db/10_widen/down.sql:1", "type_change other/1.sql:1"]);
}

#[test]
fn the_projects_file_sets_rules_from_any_folder_below_it_without_trust() {
    let home = Home::empty();
    let config = "\u{feff}[db.x]\r\nurl = 'sqlite:x.db'\r\n[lint]\r\ndialect = 'postgres'\r\nserver_version = 10\r\ntransaction = true\r\n\
        exclude = ['db/old']\r\n[lint.rules]\r\nlock-timeout = 'off'\r\nprefer_bigint = 'error'\r\n";
    home.write(".lazy-sql.toml", config);
    home.write("db/old/1.sql", "DROP TABLE t;");
    home.write("db/2.sql", "ALTER TABLE t ADD a int\nDEFAULT 0;\nVACUUM;");
    let output = home.command(&["lint", "--json", "."]).current_dir(home.path("db")).output().unwrap();
    let ran = Ran { code: 1, out: String::from_utf8(output.stdout).unwrap(), err: String::new() };
    assert_eq!(places(&ran), ["prefer_bigint 2.sql:1", "volatile_default 2.sql:2", "fails_in_transaction 2.sql:3"]);
    assert_eq!(ran.json()[0]["severity"], "error");
    home.run(&["lint", "db", "--transaction=false", "--server-version", "15", "--rule", "prefer_bigint=off"]).exits(0);
}

#[test]
fn a_slip_in_the_projects_file_names_its_line_and_the_nearest_word() {
    let home = Home::empty();
    for (config, said) in [
        ("[lint]\ndailect = 'mysql'", "did you mean `dialect`?"),
        ("[lint.rules]\ndrop_colum = 'off'", "did you mean `drop_column`?"),
        ("[lint.rules]\ndrop = false", "use off, warning or error"),
        ("[lint]\ndrop = 'off'", "move it under [lint.rules]"),
        ("\n[lnit]\ndialect = 'mysql'", "under [lint]"),
    ] {
        home.write(".lazy-sql.toml", config);
        lint(&home, &["-"]).exits(2).says(".lazy-sql.toml, line 2").says(said);
    }
}

#[test]
fn a_rule_is_explained() {
    let home = Home::empty();
    home.run(&["lint", "--explain", "blocking-index"]).exits(0).says("CREATE INDEX CONCURRENTLY");
    home.run(&["lint", "--explain"]).exits(0).says("no_where");
    home.run(&["lint", "--explain", "truncat"]).exits(2).says("did you mean `truncate`?");
}
