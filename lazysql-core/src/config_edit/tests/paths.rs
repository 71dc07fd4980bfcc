use std::path::Path;

use super::*;

fn user_file(home: &Home, tool: Tool, platform: Platform, folders: &[(&str, &str)]) -> PathBuf {
    let files = tool.files(&Scope::User, &home.host(platform, folders)).unwrap();
    files[0].strip_prefix(home.0.path()).unwrap().to_owned()
}

#[test]
fn each_tool_has_its_file_on_each_platform() {
    let home = Home::new();
    let row = |tool: Tool| {
        let user = [Platform::Linux, Platform::MacOs, Platform::Windows].map(|on| user_file(&home, tool, on, &[]));
        let workspace = tool.files(&Scope::Workspace("project".into()), &home.host(Platform::Linux, &[]));
        let files = user.iter().chain(workspace.iter().flatten()).map(|file| format!("\n  {}", file.display()));
        format!("{tool}{}", files.collect::<String>()).replace('\\', "/")
    };
    insta::assert_snapshot!(Tool::ALL.map(row).join("\n"));
}

#[test]
fn the_tools_own_variables_move_their_files() {
    use {Platform::*, Tool::*};
    for (tool, platform, variable, wanted) in [
        (ClaudeCode, Linux, "CLAUDE_CONFIG_DIR", "x/.claude.json"),
        (ClaudeDesktop, Windows, "AppData", "x/Claude/claude_desktop_config.json"),
        (Opencode, Windows, "XDG_CONFIG_HOME", "x/opencode/opencode.json"),
        (Kiro, MacOs, "KIRO_HOME", "x/settings/mcp.json"),
        (Copilot, Linux, "COPILOT_HOME", "x/mcp-config.json"),
        (Codex, Linux, "CODEX_HOME", "x/config.toml"),
        (Gemini, Linux, "GEMINI_CLI_HOME", "x/.gemini/settings.json"),
        (Zed, Linux, "XDG_CONFIG_HOME", "x/zed/settings.json"),
        (Zed, MacOs, "XDG_CONFIG_HOME", ".config/zed/settings.json"),
        (Devin, Linux, "XDG_CONFIG_HOME", "x/devin/mcp_config.json"),
    ] {
        assert_eq!(user_file(&Home::new(), tool, platform, &[(variable, "x")]), Path::new(wanted));
    }
}

#[test]
fn a_file_that_the_tool_already_uses_comes_first() {
    let store = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    for (tool, file) in [
        (Tool::Opencode, ".config/opencode/opencode.jsonc"),
        (Tool::ClaudeCode, ".claude/.config.json"),
        (Tool::Devin, ".codeium/windsurf/mcp_config.json"),
        (Tool::ClaudeDesktop, store),
    ] {
        let home = Home::new();
        assert!(!tool.is_found(&home.host(Platform::Windows, &[])));
        TextFile::update(&home.0.path().join(file), |_| Ok(Some("{}".into()))).unwrap();
        assert_eq!(user_file(&home, tool, Platform::Windows, &[]), Path::new(file));
        assert!(tool.is_found(&home.host(Platform::Windows, &[])));
    }
}
