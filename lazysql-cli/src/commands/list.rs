//! `lazysql list`

use lazysql_core::config::{Connection, Resolver};
use lazysql_core::render::table;
use lazysql_core::{Result, Value};
use serde_json::{Value as Json, json};

use crate::app::App;
use crate::output::Exit;

pub(super) fn run(app: &App) -> Result<Exit> {
    let connections = app.connections()?.config()?.listed(&app.registry)?;
    if app.output.json {
        app.output.print_json(&connections.iter().map(entry).collect::<Vec<_>>());
    } else if connections.is_empty() {
        app.output.print("No connections. Add one with `lazysql connection add NAME URL`.");
    } else {
        app.output.print(&table(&["name", "access", "target"], &connections.iter().map(row).collect::<Vec<_>>()));
        for (connection, problem) in connections.iter().filter_map(|it| Some((it, it.problem.as_ref()?))) {
            app.output.remark(&format!("{}: {problem}", connection.name));
        }
    }
    Ok(Exit::Done)
}

/// An unset variable leaves a connection without one.
fn target(connection: &Connection) -> Option<String> {
    (!connection.target.driver.is_empty()).then(|| connection.target.to_string())
}

fn entry(c: &Connection) -> Json {
    let mut entry = json!({"name": c.name, "engine": c.target.driver, "target": target(c), "enabled": c.enabled, "readOnly": c.read_only});
    let catalog = c.catalog.as_ref().map(|path| path.display().to_string());
    let problem = c.problem.as_ref().map(ToString::to_string);
    for (key, value) in [("environment", c.environment.clone()), ("catalog", catalog), ("problem", problem)] {
        value.into_iter().for_each(|value| entry[key] = value.into());
    }
    entry
}

fn row(connection: &Connection) -> Vec<Value<'static>> {
    let access = match (connection.enabled, connection.read_only) {
        (false, _) => "disabled",
        _ if connection.problem.is_some() => "unusable",
        (true, true) => "read-only",
        (true, false) => "writes by review",
    };
    let label = connection.environment.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
    let cells = [connection.name.clone(), format!("{access}{label}"), target(connection).unwrap_or_default()];
    cells.map(|cell| Value::from(cell.as_str())).to_vec()
}
