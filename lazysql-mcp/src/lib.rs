//! The MCP server of lazysql, over standard input and output.
//!
//! It holds no rules of its own: each tool reads its arguments and calls the [`Gate`].

mod arguments;
mod elicitation;
mod server;
mod tools;
mod transport;

use std::time::Duration;

pub use elicitation::Describe;
use lazysql_core::gate::{CancellationToken, Gate};
use lazysql_core::render::Format;

/// How long calls may still answer after the input has closed, as when requests are piped in.
const GRACE: Duration = Duration::from_millis(500);
/// How long the last answers may take to leave.
const FLUSH: Duration = Duration::from_millis(200);

/// How the server presents itself.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The format of answers, where a call names none.
    pub format: Format,
    /// Whether to add the tools `head`, `count`, `insert`, `update` and `delete`.
    pub crud: bool,
    /// With this, a review that no approver takes is put to the human in the client's own form.
    pub elicit: Option<Describe>,
}

/// Serves one client until its input closes or `stop` completes, then shuts the gate down.
///
/// A read of standard input may still be blocked afterwards, so end the runtime with `shutdown_background`.
pub async fn serve(gate: Gate, options: Options, stop: impl Future<Output = ()>) {
    let input_closed = CancellationToken::new();
    let (transport, writer) = transport::Stdio::open(input_closed.clone());
    let server = server::Server::new(gate.clone(), options);
    let mut service = tokio::spawn(async move {
        if let Ok(running) = rmcp::serve_server(server, transport).await {
            let _ = running.waiting().await;
        }
    });
    let grace_over = async {
        input_closed.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        _ = &mut service => {}
        () = grace_over => {}
        () = stop => {}
    }
    gate.shutdown().await;
    let _ = tokio::time::timeout(FLUSH, writer).await;
    service.abort();
}
