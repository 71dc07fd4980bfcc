//! `register` and `unregister`, always in a scratch home.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::harness::{BINARY, Home, RESTOCK, has};

const CURSOR: &str = ".cursor/mcp.json";
const OTHERS: &str = "{\n  \"mcpServers\": {\n    \"other\": {\"env\": {\"KEY\": \"canary\"}}\n  }\n}\n";

fn entry(home: &Home, file: &str) -> Json {
    fs::read_to_string(home.path(file)).unwrap().parse::<Json>().unwrap()["mcpServers"]["lazy-sql"].take()
}

#[test]
fn the_entry_works_with_no_environment_but_its_own() {
    let home = Home::new().env("LAZY_SQL_DATA_DIR", ".lazy-sql").env("LAZY_SQL_URL", "postgres://u:canary@localhost/d");
    home.run(&["register", "cursor", "--connections", "shop", "--read-only"]).exits(0);
    let entry = entry(&home, CURSOR);
    assert!(entry["args"] == json!(["mcp"]) && !entry.to_string().contains("canary"), "{entry}");
    let run = |arguments: &[&str]| {
        let variables = entry["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap()));
        let mut command = Command::new(entry["command"].as_str().unwrap());
        command.args(arguments).env_clear().envs(variables).current_dir("/").output().unwrap().status.code()
    };
    let codes = [run(&["mcp"]), run(&["count", "shop", "items"]), run(&["propose", "shop", RESTOCK])];
    assert_eq!(codes, [Some(0), Some(0), Some(3)]);
}

#[test]
fn a_person_sees_each_change_and_no_secret() {
    let home = Home::new();
    home.write(CURSOR, OTHERS);
    home.write(".gemini/settings.json", "{\"key\": \"canary\",}");
    home.write("project/.keep", "");
    let mut shown = String::new();
    for line in [
        "register cursor --read-only --dry-run",
        "register cursor --read-only",
        "register cursor",
        "register cursor --workspace project --connections shop",
        "register gemini",
        "register",
        "unregister cursor",
    ] {
        let ran = home.run(&line.split(' ').collect::<Vec<_>>());
        shown += &format!("$ {line}: {}\n{}{}\n", ran.code, ran.err, ran.out);
    }
    assert_eq!(fs::read_to_string(home.path(CURSOR)).unwrap(), OTHERS);
    let shown = shown.replace(BINARY, "/bin/lazysql").replace(home.path("").to_str().unwrap(), "~/");
    insta::assert_snapshot!(shown.lines().filter(|line| !line.starts_with('─')).collect::<Vec<_>>().join("\n"));
}

#[test]
fn mistakes_and_dry_runs_write_nothing() {
    let home = Home::new();
    for (arguments, wanted) in [
        (&["cursor", "--connections", ""][..], "list of connections is empty"),
        (&["cursor", "--connections", " , "], "list of connections is empty"),
        (&["cursor", "--connections", "shop,shpo"], "did you mean shop?"),
        (&["cursor", "--connections", "postgres://u:canary@localhost/d"], "names of configured connections"),
        (&["curser"], "did you mean cursor?"),
        (&["cursor", "--workspace", "nowhere"], "is not a folder"),
        (&["claude-desktop", "--workspace", "."], "has no workspace"),
        (&["--read-only"], "TOOL"),
    ] {
        let ran = home.run(&[&["register"], arguments].concat()).exits(2).says(wanted);
        assert!(!format!("{ran:?}").contains("canary"));
    }
    has(&home.json(&["register", "cursor", "--dry-run"])["changes"][0], json!({"action": "added"}));
    assert!(!home.path(".cursor").exists());
    home.write(CURSOR, "{");
    let refusal = home.run(&["register", "cursor", "--json"]).exits(2).json();
    has(&refusal, json!({"status": "error", "code": "invalid_config"}));
    assert!(refusal["snippet"].as_str().unwrap().parse::<Json>().unwrap()["mcpServers"]["lazy-sql"].is_object());
}

#[test]
fn the_backup_is_private_and_made_once() {
    let home = Home::new();
    let real = home.write("dotfiles/claude.json", OTHERS);
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, home.path(".claude.json")).unwrap();
    home.run(&["register", "claude-code"]).exits(0).says(".claude.json.lazy-sql-backup");
    home.run(&["register", "claude-code", "--read-only"]).exits(0);
    let backup = home.path(".claude.json.lazy-sql-backup");
    assert_eq!(fs::read_to_string(&backup).unwrap(), OTHERS);
    assert_eq!([&real, &backup].map(|file| file.metadata().unwrap().permissions().mode() & 0o777), [0o640, 0o600]);
    assert!(entry(&home, "dotfiles/claude.json").is_object());
}

#[test]
fn a_link_on_the_path_is_registered_and_missed_when_it_goes() {
    let home = Home::new();
    let (folder, link) = (home.path(""), home.path("lazysql"));
    let home = home.env("PATH", folder.to_str().unwrap());
    symlink(BINARY, &link).unwrap();
    home.run(&["register", "codex", "--read-only"]).exits(0);
    has(
        &home.json(&["register"])[0],
        json!({"tool": "codex", "scope": "user", "state": "registered", "command": link}),
    );
    fs::remove_file(link).unwrap();
    home.run(&["register"]).says("command missing").says("run: lazysql register codex --read-only");
}

#[test]
fn from_a_cache_it_registers_a_copy_and_names_commands_that_exist() {
    let home = Home::new();
    let cached = home.write(".npm/_npx/1/node_modules/p/.keep", "").with_file_name("lazysql");
    // By another process, so that no child of this one inherits it open for writing.
    assert!(Command::new("cp").arg(BINARY).arg(&cached).status().unwrap().success());
    let copy = home.path(".lazy-sql/bin/lazysql");
    let run = |program: &std::path::Path, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).env_clear().envs(home.variables()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(run(&cached, &["register", "cursor", "--dry-run"]).contains(".lazy-sql/bin/lazysql") && !copy.exists());
    assert!(run(&cached, &["propose", "shop", RESTOCK, "--json"]).contains("runs: npx -y lazysql-cli@"));
    run(&cached, &["register", "cursor"]);
    fs::remove_dir_all(home.path(".npm")).unwrap();
    assert_eq!(entry(&home, CURSOR)["command"], json!(copy));
    assert!(run(&copy, &["propose", "shop", RESTOCK, "--json"]).contains(".lazy-sql/bin/lazysql apply "));
}

#[test]
fn the_plugins_hook_installs_once_and_reports_a_failure() {
    let home = Home::empty();
    let cargo = home.write("bin/cargo", "#!/bin/sh\necho \"$@\" >> \"$HOME/calls\"\nexit 1\n");
    fs::set_permissions(cargo, PermissionsExt::from_mode(0o700)).unwrap();
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let hook = || {
        let mut command = Command::new(format!("{root}/.claude-plugin/install"));
        command
            .env_clear()
            .env("HOME", home.path(""))
            .env("PATH", format!("{}:/usr/bin:/bin", home.path("bin").display()));
        command.env("CLAUDE_PLUGIN_ROOT", root).env("CLAUDE_PLUGIN_DATA", home.path("data"));
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    assert!(hook().contains("being built"));
    crate::harness::until("the build failed", || hook().contains("failed"));
    assert_eq!(fs::read_to_string(home.path("calls")).unwrap().matches("install --locked --path").count(), 1);
    symlink(BINARY, home.path("bin/lazysql")).unwrap();
    assert_eq!(hook(), "");
}
