//! `lazysql mcp`

use std::path::PathBuf;

use lazysql_connections::{Connections, DbEnv};
use lazysql_core::Result;
use lazysql_core::config::FileRoot;
use lazysql_core::driver::Secret;
use lazysql_core::gate::Gate;
use lazysql_core::render::Format;
use lazysql_web::Web;

use crate::app::{App, interrupted};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Serve only this database. Other users can see arguments, so put a URL with a password in LAZY_SQL_URL
    #[arg(long)]
    url: Option<String>,
    /// Serve only the MySQL database in DB_HOST, DB_PORT, DB_NAME, DB_USER, DB_PASSWORD, DB_ACCESS_MODE and DB_CONTAINER
    #[arg(long, conflicts_with = "url")]
    db_env: bool,
    /// Let the agent read any SQLite file under this folder, by its path
    #[arg(long, value_name = "DIR")]
    sqlite_root: Option<PathBuf>,
    /// Add the tools head, count, insert, update and delete
    #[arg(long, value_parser = ["crud"])]
    tools: Option<String>,
    /// Where no other approver is present, ask through the client's own form. Only for a client that shows it to you
    #[arg(long)]
    elicit: bool,
    /// The format of answers: json, toon, markdown, tsv, csv, jsonl or table
    #[arg(long, default_value = "json")]
    format: Format,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    // Standard output belongs to the protocol.
    let output = Output { json: false };
    let mut environment = app.environment.clone();
    environment.url = args.url.map(Secret::new).or(environment.url);
    environment.file_root = args.sqlite_root.as_deref().map(FileRoot::new).transpose()?;
    let connections = Connections::new(environment.clone(), app.registry.clone())?;
    // A server with one fixed connection has none to manage.
    let is_fixed = args.db_env || environment.url.is_some();
    let web = Web::new(environment.clone(), Some(connections.clone()).filter(|_| !is_fixed));
    let builder = Gate::builder(app.registry.clone()).environment(environment.clone()).approver(web.clone());
    let builder = if args.db_env {
        builder.resolver(DbEnv::new(|name| std::env::var_os(name), environment, app.registry.clone())?)
    } else {
        builder.resolver(connections)
    };
    let gate = builder.on_warning(move |warning| output.remark(&format!("warning: {warning}"))).build()?;
    // A bad config stops the server here, where the client shows why. Later damage fails each call instead.
    if let Err(error) = gate.check_config() {
        return Ok(output.fail(error));
    }
    let mut options = lazysql_mcp::Options::default();
    (options.format, options.crud) = (args.format, args.tools.is_some());
    options.elicit = args.elicit.then_some(|review| Box::pin(crate::terminal::describe(review)));
    lazysql_mcp::serve(gate, options, interrupted()).await;
    web.close();
    Ok(Exit::Done)
}
