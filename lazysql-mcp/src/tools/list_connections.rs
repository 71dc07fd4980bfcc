//! `list_connections`: the names that the other tools take.

use lazysql_core::Result;
use lazysql_core::gate::Listing;

use super::{Call, Reply, Tool};
use crate::arguments::{Argument, Kind};

pub(super) const TOOL: Tool = Tool {
    name: "list_connections",
    description: "List the databases that you can use.",
    arguments: &[Argument::new("test", Kind::Flag, ""), Argument::new("refresh", Kind::Flag, "")],
    is_read_only: true,
    run: |call| Box::pin(run(call)),
};

async fn run(call: Call<'_>) -> Result<Reply> {
    let listing = Listing { test: call.arguments.flag("test")?, refresh: call.arguments.flag("refresh")? };
    Ok(call.gate.list_connections(call.caller, listing).await.into())
}
