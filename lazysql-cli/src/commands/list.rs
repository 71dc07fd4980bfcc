//! `lazysql list`

use lazysql_core::config::{ConfigFile, Connection, Resolver};
use lazysql_core::render::table;
use lazysql_core::{Result, Value};
use serde_json::json;

use crate::app::App;
use crate::output::Exit;

pub(super) fn run(app: &App) -> Result<Exit> {
    let file = ConfigFile::new(app.environment.clone(), app.registry.clone())?;
    let connections = file.config()?.listed(&app.registry)?;
    if app.output.json {
        let entry = |c: &Connection| json!({"name": c.name, "engine": c.target.driver, "target": c.target.to_string(), "enabled": c.enabled, "readOnly": c.read_only});
        app.output.print_json(&connections.iter().map(entry).collect::<Vec<_>>());
    } else if connections.is_empty() {
        app.output.print(&format!("No connections. Add a [db.NAME] table with a url to {}.", file.path().display()));
    } else {
        let row = |connection: &Connection| {
            let access = match (connection.enabled, connection.read_only) {
                (false, _) => "disabled",
                (true, true) => "read-only",
                (true, false) => "writes by review",
            };
            [&connection.name, access, &connection.target.to_string()].map(Value::from).to_vec()
        };
        app.output.print(&table(&["name", "access", "target"], &connections.iter().map(row).collect::<Vec<_>>()));
    }
    Ok(Exit::Done)
}
