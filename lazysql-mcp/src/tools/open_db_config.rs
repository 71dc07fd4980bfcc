//! `open_db_config`: opens the console, or asks the user for a connection to be added or removed.

use lazysql_core::config::ConfigRequest;
use lazysql_core::driver::Secret;
use lazysql_core::{Code, Error, Result};

use super::{Call, Reply, Tool};
use crate::arguments::{Argument, Kind};

pub(super) const TOOL: Tool = Tool {
    name: "open_db_config",
    description: "Open the user's connections, or ask to add (name and url) or remove one. Never send a password: they type it.",
    arguments: &[
        Argument::new("reason", Kind::Text, "").required(),
        Argument::new("add", Kind::Text, "Name"),
        Argument::new("url", Kind::Text, ""),
        Argument::new("remove", Kind::Text, "Name"),
    ],
    is_read_only: false,
    run: |call| Box::pin(run(call)),
};

async fn run(Call { gate, caller, arguments }: Call<'_>) -> Result<Reply> {
    let (name, url) = match (arguments.text("add")?, arguments.text("url")?, arguments.text("remove")?) {
        (Some(name), Some(url), None) => (name, Some(Secret::new(url))),
        (None, None, Some(name)) => (name, None),
        (None, None, None) => {
            return Ok(gate.open_connections(caller, arguments.required_text("reason")?).await.into());
        }
        _ => {
            return Err(Error::new(Code::InvalidArgument, "give either `add` and `url`, or `remove`")
                .help("for any other change, give only the reason"));
        }
    };
    let request = ConfigRequest { name, url, reason: arguments.required_text("reason")?, client: None };
    Ok(gate.request_change(caller, request).await.into())
}
