//! Seeded files in every layout: registering only inserts, and unregistering gives back each byte.

use std::path::Path;

use fastrand::Rng;

use super::super::syntax::{Scaffold, Slot};
use super::*;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn gap(rng: &mut Rng) -> String {
    let gaps = ["", " ", "\n", "\n  ", "\n\t", " \n\n    ", " // a, }\n", "/* \" */", "\n/*\n*/ "];
    (0..rng.usize(..3)).map(|_| pick(rng, &gaps)).collect()
}

fn object(rng: &mut Rng, depth: usize) -> String {
    let mut keys = vec!["context_servers", "é\\\"", "b", "url"];
    rng.shuffle(&mut keys);
    keys.truncate(rng.usize(..4));
    let mut members = Vec::new();
    for key in keys {
        let value = match key == "context_servers" || rng.bool() {
            true if depth < 2 => object(rng, depth + 1),
            _ => pick(rng, &["1.50", "\"//,}\"", "[1, [],]", "null", "12345678901234567890123"]).to_owned(),
        };
        members.push(format!("{}\"{key}\"{}:{}{value}{}", gap(rng), gap(rng), gap(rng), gap(rng)));
    }
    let comma = if members.is_empty() { "" } else { pick(rng, &["", ","]) };
    format!("{{{}{comma}{}}}", members.join(","), gap(rng))
}

fn json(rng: &mut Rng) -> String {
    let root = if rng.usize(..10) == 0 { String::new() } else { object(rng, 0) };
    format!("{}{root}{}{}", gap(rng), gap(rng), pick(rng, &["", "", "// end"]))
}

fn toml(rng: &mut Rng) -> String {
    let servers = [
        "",
        "[mcp_servers]\n",
        "[mcp_servers.a]\ncommand = 'a'\n[x]\n[ \"mcp_servers\" . b ]\t# b\n",
        "mcp_servers = {}\n",
        "mcp_servers = { a = { command = 'a' } } # inline\n",
        "mcp_servers = {\n  a = { command = 'a' }, # a\n}\n",
        "mcp_servers.a.command = 'a'\nz = 1\nmcp_servers.a.args = []\n",
    ];
    let parts: [&[&str]; 3] = [
        &[
            "",
            "model   = \"é\" # m\n",
            "a.x = 1\nb = 0x1F\na.y = 1979-05-27\n",
            "s = '''\n[mcp_servers.lazy-sql]\n\n'''\n",
        ],
        &servers,
        &["", "[[t]]\n\tk = [\n  1,\n]\n", "[projects.\"/a b\"]\ntrust = nan\n"],
    ];
    parts.map(|part| [pick(rng, part), pick(rng, &["", "", "\n", "# note\n", "\n\n  \n"])].concat()).concat()
}

/// The text with a byte-order mark or without, with LF, CRLF or both, and perhaps without its last line end.
fn saved(rng: &mut Rng, text: &str) -> String {
    let text = if rng.bool() { text } else { text.strip_suffix('\n').unwrap_or(text) };
    let ends: &[&str] = [&["\n"][..], &["\r\n"], &["\n", "\r\n"]][rng.usize(..3)];
    let mark = pick(rng, &["", "\u{feff}"]);
    text.chars().fold(mark.to_owned(), |text, c| text + &if c == '\n' { pick(rng, ends).into() } else { c.to_string() })
}

#[test]
fn any_layout_comes_back_byte_for_byte() {
    let host = Home::new().host(Platform::Linux, &[]);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (tool, text) = if seed % 2 == 0 { (Tool::Zed, json(rng)) } else { (Tool::Codex, toml(rng)) };
        let original = saved(rng, &text);
        let keys = tool.keys(&serde_json::Value::Null);
        let slot = Slot { syntax: tool.syntax(&Scope::User), file: Path::new("/file"), keys };
        let (mut scaffold, mut text, mut entry) = (Scaffold::default(), original.clone(), None);
        for _ in 0..3 {
            let access = if rng.bool() { narrow() } else { Access::default() };
            let new = Launch::new("/a \"b\"\\'c'/lazysql", access).entry(tool, &host, entry.as_ref()).unwrap();
            text = slot.put(Some(&text), &new, &mut scaffold).unwrap_or_else(|e| panic!("seed {seed}, {text:?}: {e}"));
            entry = Some(new);
            let mut rest = text.chars();
            assert!(original.chars().all(|c| rest.any(|kept| kept == c)), "seed {seed}: {original:?} became {text:?}");
            let has_bare_lf = |text: &str| text.replace("\r\n", "").contains('\n');
            assert!(!original.contains('\r') || has_bare_lf(&original) || !has_bare_lf(&text), "seed {seed}: {text:?}");
        }
        assert_eq!(slot.take(&text, &scaffold).unwrap(), Some(original), "seed {seed}, from {text:?}");
    }
}

#[test]
fn files_and_folders_made_for_the_entry_go_with_it() {
    let home = Home::new();
    for tool in Tool::ALL {
        assert_eq!(home.register(tool, Access::default()).unwrap().action, Action::Added);
        assert_eq!(home.register(tool, narrow()).unwrap().backup, None);
        assert_eq!(home.register(tool, narrow()).unwrap().action, Action::Unchanged);
        assert_eq!(home.unregister(tool).action, Action::Removed);
        assert_eq!(home.unregister(tool).action, Action::Unchanged);
        std::fs::remove_dir(home.0.path().join(".lazy-sql")).unwrap();
        assert_eq!(home.0.path().read_dir().unwrap().count(), 0, "{tool}");
    }
}
