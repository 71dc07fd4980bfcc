//! `lazysql connection enable` and `disable`

use lazysql_core::Result;
use serde_json::json;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The connection's name
    name: String,
}

pub(super) fn run(app: &App, Args { name }: &Args, enabled: bool) -> Result<Exit> {
    app.connections()?.set_enabled(name, enabled)?;
    if app.output.json {
        app.output.print_json(&json!({"status": "ok", "name": name, "enabled": enabled}));
    } else {
        app.output.print(&format!("{} `{name}`.", if enabled { "Enabled" } else { "Disabled" }));
    }
    Ok(Exit::Done)
}
