//! `lazysql ui`

use lazysql_core::Result;
use lazysql_web::Web;
use serde_json::json;

use crate::app::{App, interrupted};
use crate::output::Exit;

pub(super) async fn run(app: &App) -> Result<Exit> {
    let connections = app.connections()?;
    let gate = app.builder().resolver(connections.clone()).build()?;
    let web = Web::new(app.environment.clone(), Some(connections));
    let serve = async {
        let opened = web.open_console(&gate).await?;
        let file = opened.file.display().to_string();
        if app.output.json {
            app.output.print_json(&json!({"status": "ok", "file": file, "shown": opened.is_shown}));
        } else {
            let start = if opened.is_shown { "The console is open. To open it again" } else { "To see the console" };
            app.output.print(&format!("{start}, open this private file in a browser:\n  {file}\nCtrl-C ends it."));
        }
        std::future::pending().await
    };
    let served = tokio::select! {
        biased;
        () = interrupted() => Ok(Exit::Done),
        failed = serve => failed,
    };
    gate.shutdown().await;
    web.close();
    served
}
