//! `execute_sql`: reads at once, writes by review.

use futures_util::FutureExt;
use lazysql_core::Result;

use super::{CONNECTION, Call, MAX_ROWS, PARAMS, PURPOSE, Reply, Tool};
use crate::arguments::{Argument, Kind};

pub(super) const TOOL: Tool = Tool {
    name: "execute_sql",
    description: "Run any SQL. Reads run at once; a write waits for a human's approval, which you must never give \
                  yourself. Send related writes as one script: it is one review and one transaction, and no state \
                  outlives a call. On pending_review nothing has run: call again with only reviewId.",
    arguments: &[
        Argument::new("sql", Kind::Text, ""),
        CONNECTION,
        PARAMS,
        MAX_ROWS,
        PURPOSE,
        Argument::new("reviewId", Kind::Text, ""),
        Argument::new("waitMs", Kind::Number, "0 to 55000"),
    ],
    is_read_only: false,
    run: |call| Box::pin(run(call)),
};

async fn run(call: Call<'_>) -> Result<Reply> {
    if let Some(id) = call.arguments.text("reviewId")? {
        let sql = call.arguments.text("sql")?;
        return Ok(call.gate.resume(id.trim(), sql.as_deref(), call.caller).boxed().await.into());
    }
    let request = call.request(call.arguments.required_text("sql")?)?;
    Ok(call.gate.submit(request).await.into())
}
