//! `lazysql connection discover`

use lazysql_core::config::Discovery;
use lazysql_core::driver::{Instance, Reach};
use lazysql_core::render::table;
use lazysql_core::{Result, Value, text};
use serde_json::json;

use crate::app::App;
use crate::output::Exit;

pub(super) async fn run(app: &App) -> Result<Exit> {
    let found = Discovery::asked_for(&app.environment)?.scan(&app.registry).await?;
    let url = |instance: &Instance| app.registry.url(&instance.target).unwrap_or_default();
    if app.output.json {
        let entry = |it: &Instance| json!({"name": it.full_name(), "engine": it.target.driver, "status": it.status, "url": url(it), "databases": it.databases});
        app.output.print_json(&found.iter().map(entry).collect::<Vec<_>>());
    } else if found.is_empty() {
        app.output.print("No database server was found on this machine.");
    } else {
        let row = |it: &Instance| {
            let cells =
                [it.full_name(), text::name_of(&it.status), it.target.driver.clone(), it.target.address.to_string()];
            cells.into_iter().chain([it.databases.join(", ")]).map(|cell| Value::from(&*cell)).collect()
        };
        let rows: Vec<_> = found.iter().map(row).collect();
        app.output.print(&table(&["name", "status", "engine", "address", "databases"], &rows));
        if found.iter().any(|instance| !instance.databases.is_empty()) {
            app.output.remark("Each database can now be read as local/<instance>/<database>.");
        }
        if found.iter().any(|instance| instance.status == Reach::NeedsAuth) {
            app.output.remark("Give a server its login with `lazysql connection add NAME URL`.");
        }
    }
    Ok(Exit::Done)
}
