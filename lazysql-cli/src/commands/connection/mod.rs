//! `lazysql connection`

mod switch;
pub(super) mod test;

use lazysql_core::Result;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Let a connection be used again
    Enable(switch::Args),
    /// Keep a connection, but refuse every use of it
    Disable(switch::Args),
    /// Connect step by step, and show the server and the login
    Test(test::Args),
}

pub(super) async fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Enable(args) => switch::run(app, &args, true),
        Command::Disable(args) => switch::run(app, &args, false),
        Command::Test(args) => test::run(app, args).await,
    }
}
