use super::*;

#[test]
fn each_tool_gets_the_entry_in_its_own_words() {
    let launch = Launch::new("/opt/lazysql", narrow()).forwarding("password = '${PW}'\n# '${OLD}'\nurl = '$${NO}'");
    let snippet = |tool| Home::new().registrar().snippet(tool, &launch).unwrap().split_whitespace().collect::<String>();
    insta::assert_snapshot!(Tool::ALL.map(|tool| format!("{tool}: {}", snippet(tool))).join("\n"));
}

#[test]
fn registering_again_keeps_what_the_user_added() {
    let json = r#"{"context_servers": {"lazy-sql": {
  // mine
  "command": "op", "args": ["run", "--", "/old/lazysql", "mcp", "--format", "toon"],
  "timeout": 1e3,
  "env": {"TOKEN": "canary", "LAZY_SQL_FORCE_READ_ONLY": "1"}
}}}"#;
    let toml = "[mcp_servers.'lazy-sql'] # mine\ncommand  = '/old/lazysql' # here\nargs = ['mcp', '--url', 'canary']\n\n\
                [other]\n\n[mcp_servers.'lazy-sql'.env]\n# why\nLAZY_SQL_FORCE_READ_ONLY = '1'\nTOKEN = 'canary'\n";
    let mut shown = String::new();
    for (tool, text) in [(Tool::Zed, json), (Tool::Codex, toml)] {
        let home = Home::new();
        home.write(tool, text);
        let change = home.register(tool, Access { read_only: false, ..narrow() }).unwrap();
        assert_eq!((change.action, change.previous.unwrap().read_only), (Action::Updated, true));
        shown += &format!("{}\n", home.read(tool));
        assert!(!format!("{}{}", change.diff, home.unregister(tool).diff).contains("canary"));
        shown += &format!("-- without it:\n{}\n\n", home.read(tool));
        assert_eq!(std::fs::read_to_string(change.backup.unwrap()).unwrap(), text);
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn a_file_that_its_tool_would_refuse_is_left_alone() {
    for (tool, text, cause) in [
        (Tool::ClaudeCode, "{\n// note\n}", ":2:1: Comments are not allowed"),
        (Tool::Gemini, "{\"a\": 1,}", "Trailing commas"),
        (Tool::Gemini, "\u{feff}{}", "byte-order mark"),
        (Tool::Zed, "{\"a\": 1 \"b\": 2}", "comma"),
        (Tool::Zed, "{'a': 1}", "quote"),
        (Tool::Cursor, "{\u{a0}}", "invisible"),
        (Tool::Cursor, "[]", "Expected an object"),
        (Tool::Cursor, "{\"mcpServers\": []}", "must be an object"),
        (Tool::Cursor, "{\"mcpServers\": {}, \"mcpServers\": {}}", "appears twice"),
        (Tool::Cursor, "{\"mcpServers\": {\"lazy-sql\": {\"url\": \"x\"}}}", "remote server"),
        (Tool::Codex, "a = 1\na = 2", ":2:1: duplicate key"),
        (Tool::Codex, "[[mcp_servers]]", "must be a table"),
    ] {
        let home = Home::new();
        home.write(tool, text);
        let error = home.register(tool, narrow()).unwrap_err();
        assert!(error.message.contains(cause), "{text}: {error}");
        assert_eq!(home.read(tool), text);
        assert_eq!(home.file(tool).parent().unwrap().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn opencode_2s_table_is_used_where_it_exists() {
    let home = Home::new();
    home.write(Tool::Opencode, r#"{"mcp": {"servers": {}}}"#);
    home.register(Tool::Opencode, narrow()).unwrap();
    let settings: serde_json::Value = home.read(Tool::Opencode).parse().unwrap();
    assert_eq!(settings["mcp"]["servers"]["lazy-sql"]["type"], "local");
}

#[test]
fn what_was_added_in_between_outlives_the_entry() {
    let home = Home::new();
    home.register(Tool::Zed, narrow()).unwrap();
    home.write(Tool::Zed, &home.read(Tool::Zed).replace("    \"lazy-sql", "    // mine\n    \"lazy-sql"));
    home.unregister(Tool::Zed);
    assert!(home.read(Tool::Zed).contains("\"context_servers\": {\n    // mine\n  }"), "{}", home.read(Tool::Zed));
}

#[test]
fn the_state_says_why_a_tool_will_not_start_lazysql() {
    let own = serde_json::json!(std::env::current_exe().unwrap());
    for (entry, state) in [
        (format!(r#"{{"command": {own}, "args": ["mcp"]}}"#), State::Registered),
        (format!(r#"{{"command": {own}, "args": ["mcp"], "disabled": true}}"#), State::Disabled),
        (format!(r#"{{"command": {own}, "args": ["index.js"]}}"#), State::Invalid),
        (
            format!(r#"{{"command": {own}, "args": ["mcp"], "env": {{"LAZY_SQL_FORCE_READ_ONLY": "ture"}}}}"#),
            State::Invalid,
        ),
        (r#"{"command": "/gone/lazysql", "args": ["mcp"]}"#.into(), State::CommandMissing),
        ("7".into(), State::Invalid),
        ("{".into(), State::Unreadable),
    ] {
        let home = Home::new();
        home.write(Tool::Kiro, &format!(r#"{{"mcpServers": {{"lazy-sql": {entry}}}}}"#));
        let status = home.registrar().status(Tool::Kiro, &Scope::User).unwrap();
        assert_eq!((status.state, status.problem.is_none()), (state, state == State::Registered), "{entry}");
    }
}

#[test]
fn no_connections_and_paths_that_a_tool_would_expand_are_refused() {
    let home = Home::new();
    assert!(home.register(Tool::Zed, Access { connections: Some(vec![]), read_only: false }).is_err());
    let snippet = |tool, program| home.registrar().snippet(tool, &Launch::new(program, narrow()));
    assert!(snippet(Tool::Gemini, "/a$b/lazysql").unwrap_err().message.contains("for a variable"));
    assert!(snippet(Tool::Codex, "/a$b/lazysql").is_ok() && snippet(Tool::Codex, "lazysql").is_err());
}

#[test]
fn only_a_path_that_survives_an_update_is_registered() {
    let lasting = |platform, path: &str| Host::new(platform, [("PATH", "")]).lasting_path(path.into());
    assert_eq!(lasting(Platform::Linux, "/usr/bin/lazysql (deleted)").unwrap().to_str(), Some("/usr/bin/lazysql"));
    let in_app = |folder| lasting(Platform::MacOs, &format!("{folder}/lazysql.app/Contents/MacOS/lazysql"));
    assert!(in_app("/Applications").is_ok() && in_app("/Volumes/Work/Applications").is_ok());
    for folder in ["/Volumes/lazysql", "/private/var/folders/x/T/AppTranslocation/1/d"] {
        assert!(in_app(folder).unwrap_err().to_string().contains("won't last"));
    }
}
