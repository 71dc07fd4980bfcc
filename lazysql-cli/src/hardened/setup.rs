//! `sudo lazysql harden`

use std::io::{IsTerminal, Read};
use std::path::Path;

use lazysql_connections::doctor::ConnectionReport;
use lazysql_core::config::{self, Config, Connection, FileKind, Template};
use lazysql_core::config_edit::{TextFile, TomlText};
use lazysql_core::driver::{Address, Secret};
use lazysql_core::{Code, Error, Result};
use serde_json::json;
use toml_edit::{DocumentMut, Item, Table, TableLike, value};

use super::advice::write_privilege;
use super::relay::Ask;
use super::{Hardened, refusal};
use crate::app::App;
use crate::output::Exit;
use crate::terminal::Terminal;

/// What root's entry takes from the user's. None of it runs a command, or says where a password goes.
const COPIED: &[&str] = &[
    "environment",
    "policy",
    "databases",
    "aliases",
    "search_path",
    "log_results",
    "terse_errors",
    "max_rows",
    "max_cell_chars",
    "max_response_chars",
    "query_timeout_ms",
    "connect_timeout_ms",
    "lock_timeout_ms",
    "preview_timeout_ms",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A connection in your config.toml. Its writing and reading URLs are asked for, or read as two lines of input
    name: String,
    /// The SSH server that root goes through, with root's own keys
    #[arg(long, value_name = "[USER@]HOST[:PORT]")]
    ssh: Option<String>,
}

pub(crate) async fn run(app: &App, args: Args) -> Result<Exit> {
    let Args { name, ssh } = &args;
    let hardened = app.hardened.as_ref().ok_or_else(|| {
        Error::new(Code::InvalidArgument, "hardening needs sudo, from the account that the agent works in")
            .help("the user must run `sudo lazysql harden NAME`; an agent must not")
    })?;
    let config: String = hardened.relay.ask(Ask::Config).await?;
    let config = TomlText::parse(Path::new("config.toml"), &config)?.document;
    let theirs = config.get("db").and_then(|db| db.get(name)?.as_table_like()).ok_or_else(|| {
        Error::new(Code::UnknownConnection, format!("{} has no connection of that name", hardened.user.name))
            .help("add it first, without sudo: lazysql connection add NAME URL")
    })?;
    if theirs.contains_key("ssh") && ssh.is_none() {
        return Err(refusal(format!("`{name}` goes through a tunnel, and root needs its own"), "add --ssh USER@HOST"));
    }

    let mut answers = Answers::open()?;
    let writer = answers.next("URL of the writing login, or the SQLite file (hidden): ");
    let writer = writer.ok_or_else(|| refusal("no URL was given", "give the writing URL, then the reading one"))?;
    let (entry, writing, report) = tested(app, &args, &writer, theirs).await?;
    hardened.check_files_of(&writing.target)?;
    let reader = match &writing.target.address {
        Address::File(_) => entry.get("url").and_then(Item::as_str).unwrap_or_default().to_owned(),
        _ => {
            let reader = answers.next("URL of a login that can only read (hidden): ");
            reading_url(app, &args, theirs, reader, (&writing, &report)).await?
        }
    };

    let shown = save(hardened, name, entry)?;
    hardened.relay.ask::<()>(Ask::Harden { name: name.clone(), url: reader }).await?;
    let mut notes = vec![format!("Root's settings are in {}:\n{shown}", hardened.dir.join("config.toml").display())];
    if !matches!(writing.target.address, Address::File(_)) {
        notes
            .push("If your files or your keyring ever held the writing password, change it and run this again.".into());
    }
    notes.push("Approve writes with `sudo lazysql apply ID`. Run `lazysql doctor` to look for ways around it.".into());
    match app.output.json {
        true => app.output.print_json(&json!({"status": "ok", "name": name, "target": report.target, "notes": notes})),
        false => app.output.print(&format!(
            "Hardened `{name}`: only root writes to {}.\n{}",
            report.target,
            notes.join("\n")
        )),
    }
    Ok(Exit::Done)
}

/// The URLs hold passwords, so they never come as arguments.
enum Answers {
    Typed(Terminal),
    Piped(std::vec::IntoIter<Secret>),
}

impl Answers {
    fn open() -> Result<Self> {
        if let Some(terminal) = Terminal::open(false).filter(|_| std::io::stdin().is_terminal()) {
            return Ok(Self::Typed(terminal));
        }
        let text = std::io::read_to_string(std::io::stdin().take(64 << 10))
            .map_err(|cause| refusal(format!("can't read the URLs: {cause}"), "send them as UTF-8"))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty());
        Ok(Self::Piped(lines.map(Secret::new).collect::<Vec<_>>().into_iter()))
    }

    fn next(&mut self, question: &str) -> Option<Secret> {
        match self {
            Self::Typed(terminal) => terminal.secret(question),
            Self::Piped(lines) => lines.next(),
        }
    }
}

/// Root's entry for `url`, once root has logged in with it.
async fn tested(
    app: &App,
    args: &Args,
    url: &Secret,
    theirs: &dyn TableLike,
) -> Result<(Table, Connection, ConnectionReport)> {
    let target = app.registry.parse(url.expose())?;
    // A file's path may be relative, or lead through a link.
    let url = match &target.address {
        Address::File(_) => app.registry.driver(&target)?.url(&target),
        _ => url.expose().to_owned(),
    };
    let mut entry = Table::from_iter([("url", value(Template::escape(&url)))]);
    entry.extend(args.ssh.as_deref().map(|ssh| ("ssh", value(ssh))));
    for key in COPIED {
        let copied = theirs.get(key).and_then(|item| item.clone().into_value().ok());
        entry.extend(copied.map(|copied| (*key, value(copied.decorated(" ", "")))));
    }
    let mut document = DocumentMut::new();
    insert(&mut document, &args.name, entry.clone());
    let connections =
        config::parse(Path::new("/root's entry"), &document.to_string(), FileKind::Private, &app.registry)?;
    let first = connections.iter().flat_map(Connection::names).next();
    let config = Config { connections, ..Config::default() };
    let connection = config.select(Some(first.as_deref().unwrap_or(&args.name)), false, &app.registry)?;
    let report = app.connections()?.test(&connection).await;
    report.error.clone().map_or(Ok((entry, connection, report)), Err)
}

/// Checks that `reader` reaches the same database and can't write to it.
async fn reading_url(
    app: &App,
    args: &Args,
    theirs: &dyn TableLike,
    reader: Option<Secret>,
    (writing, writer): (&Connection, &ConnectionReport),
) -> Result<String> {
    let sql = writer.login.as_ref().and_then(|login| login.least_privilege_sql.as_deref());
    let help =
        format!("nothing changed; make a login that can only read, and run this again\n{}", sql.unwrap_or_default());
    let reader = reader.ok_or_else(|| refusal("no reading URL was given", help.trim_end()))?;
    let (_, reading, report) = tested(app, args, &reader, theirs).await?;
    if (&reading.target.driver, &reading.target.database) != (&writing.target.driver, &writing.target.database) {
        return Err(refusal("the two URLs name different databases", "nothing changed; correct one of them"));
    }
    match write_privilege(&report) {
        Some(privilege) => Err(refusal(format!("the reading login can write: {privilege}"), help.trim_end())),
        None => Ok(Template::escape(reader.expose())),
    }
}

fn insert(document: &mut DocumentMut, name: &str, entry: Table) {
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    document.entry("db").or_insert(Item::Table(implicit))[name] = Item::Table(entry);
}

/// Stores root's entry, and returns it without its URL.
fn save(hardened: &Hardened, name: &str, mut entry: Table) -> Result<String> {
    TextFile::update(&hardened.dir.join("config.toml"), |file| {
        let mut toml = TomlText::parse(file.path(), file.text().unwrap_or("version = 1\n"))?;
        insert(&mut toml.document, name, entry.clone());
        Ok(Some(toml.text()))
    })?;
    entry.insert("url", value("…"));
    Ok(entry.to_string().lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n"))
}
