//! `lazysql ui`

use lazysql_core::Result;
use lazysql_core::gate::Gate;
use lazysql_web::Web;
use serde_json::json;

use crate::app::{App, interrupted};
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use the browser even if the desktop app is installed
    #[arg(long)]
    browser: bool,
    /// Serve the desktop app that started this process, until standard input closes
    #[arg(long, hide = true, conflicts_with = "browser")]
    for_app: bool,
}

pub(super) async fn run(app: &App, args: &Args) -> Result<Exit> {
    let connections = app.connections()?;
    let gate = app.builder().resolver(connections.clone()).build()?;
    let web = Web::new(app.environment.clone(), Some(connections));
    let serve = async {
        if args.for_app {
            return serve_app(app, &web, &gate).await;
        }
        if args.browser || !web.open_console_in_app().await {
            return serve_browser(app, &web, &gate).await;
        }
        if app.output.json {
            app.output.print_json(&json!({"status": "ok", "app": true, "shown": true}));
        } else {
            app.output.print("The console is open in the desktop app.");
        }
        Ok(Exit::Done)
    };
    let served = tokio::select! {
        biased;
        () = interrupted() => Ok(Exit::Done),
        served = serve => served,
    };
    gate.shutdown().await;
    web.close();
    served
}

async fn serve_app(app: &App, web: &Web, gate: &Gate) -> Result<Exit> {
    app.output.print(&web.greet_app(gate).await?);
    let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await;
    Ok(Exit::Done)
}

async fn serve_browser(app: &App, web: &Web, gate: &Gate) -> Result<Exit> {
    let opened = web.open_console(gate).await?;
    let file = opened.file.display().to_string();
    if app.output.json {
        app.output.print_json(&json!({"status": "ok", "file": file, "shown": opened.is_shown}));
    } else {
        let start = if opened.is_shown { "The console is open. To open it again" } else { "To see the console" };
        app.output.print(&format!("{start}, open this private file in a browser:\n  {file}\nCtrl-C ends it."));
    }
    std::future::pending().await
}
