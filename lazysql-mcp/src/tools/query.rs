//! `query`: reads only, so that clients can run it without asking.

use futures_util::FutureExt;
use lazysql_core::Result;
use lazysql_core::gate::OnWrite;

use super::{CONNECTION, Call, MAX_ROWS, PARAMS, Reply, Tool};
use crate::arguments::{Argument, Kind};

pub(super) const TOOL: Tool = Tool {
    name: "query",
    description: "Run read-only SQL at once. Bind params to $1 (PostgreSQL) or ?. maxRows: default 200, up to 5000. \
                  Omit connection if there is only one.",
    arguments: &[
        Argument::new("sql", Kind::Text, "").required(),
        CONNECTION,
        PARAMS,
        MAX_ROWS,
        Argument::new("offset", Kind::Number, ""),
        Argument::new("format", Kind::Text, "json, toon, markdown, tsv, csv or jsonl"),
        Argument::new("explain", Kind::Flag, "Plan only, also of a write"),
    ],
    is_read_only: true,
    run: |call| Box::pin(run(call)),
};

async fn run(call: Call<'_>) -> Result<Reply> {
    let request = call.request(call.arguments.required_text("sql")?)?;
    if call.arguments.flag("explain")? {
        return Ok(call.gate.explain(request).boxed().await.into());
    }
    Ok(call.gate.submit(request.on_write(OnWrite::Refuse)).await.into())
}
