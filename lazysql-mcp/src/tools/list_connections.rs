//! `list_connections`: the names that the other tools take.

use lazysql_core::Result;

use super::{Call, Reply, Tool};

pub(super) const TOOL: Tool = Tool {
    name: "list_connections",
    description: "List the databases that you can use.",
    arguments: &[],
    is_read_only: true,
    run: |call| Box::pin(run(call)),
};

async fn run(call: Call<'_>) -> Result<Reply> {
    Ok(call.gate.list_connections(call.caller).await.into())
}
