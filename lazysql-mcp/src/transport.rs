//! JSON-RPC lines on standard input and output.
//!
//! rmcp's own transport rounds the numbers in a tool's arguments, leaves a malformed line unanswered, and reports the
//! end of input seconds late.

use std::io;

use lazysql_core::classify::MAX_SQL_BYTES;
use lazysql_core::gate::CancellationToken;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ContentBlock, ErrorData, InputResponses,
    JsonRpcResponse, RequestId, RequestMetaObject, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

/// Room for the largest SQL with every character escaped.
const MAX_LINE_BYTES: u64 = 8 * MAX_SQL_BYTES as u64;

/// A tool call's arguments, as the client wrote them.
#[derive(Clone)]
pub(crate) struct RawArguments(pub(crate) Box<RawValue>);

pub(crate) struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<ServerJsonRpcMessage>,
}

impl Stdio {
    /// Also returns the writer, which ends once the transport is dropped and all is sent.
    pub(crate) fn open(input_closed: CancellationToken) -> (Self, JoinHandle<()>) {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let (received, incoming) = mpsc::channel(16);
        let (outgoing, to_send) = mpsc::unbounded_channel();
        let errors = outgoing.clone();
        tokio::spawn(async move {
            let _ = read_lines(input, received, errors).await;
            input_closed.cancel();
        });
        (Self { incoming, outgoing }, tokio::spawn(async { drop(write_lines(output, to_send).await) }))
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.outgoing.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn write_lines(
    mut output: impl AsyncWrite + Unpin,
    mut messages: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
) -> io::Result<()> {
    let mut line = Vec::new();
    while let Some(message) = messages.recv().await {
        line.clear();
        write_json(message, &mut line)?;
        line.push(b'\n');
        output.write_all(&line).await?;
        output.flush().await?;
    }
    Ok(())
}

/// An answer's text is mostly quotes and short runs, on which serde_json is several times slower.
fn write_json(mut message: ServerJsonRpcMessage, line: &mut Vec<u8>) -> serde_json::Result<()> {
    const BLANK: &str = r#""text":"""#;
    let ServerJsonRpcMessage::Response(JsonRpcResponse { result: ServerResult::CallToolResult(result), .. }) =
        &mut message
    else {
        return serde_json::to_writer(line, &message);
    };
    let [ContentBlock::Text(block)] = result.content.as_mut_slice() else {
        return serde_json::to_writer(line, &message);
    };
    let text = std::mem::take(&mut block.text);
    let frame = serde_json::to_string(&message)?;
    // Inside a string, such as the id, a quote would be escaped.
    let (before, after) = frame.split_once(BLANK).ok_or_else(|| serde::ser::Error::custom("no place for the text"))?;
    line.extend_from_slice(before.as_bytes());
    line.extend_from_slice(br#""text":"#);
    json_escape_simd::escape_into(text, line);
    line.extend_from_slice(after.as_bytes());
    Ok(())
}

async fn read_lines(
    input: impl AsyncRead + Unpin,
    received: mpsc::Sender<ClientJsonRpcMessage>,
    errors: mpsc::UnboundedSender<ServerJsonRpcMessage>,
) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut is_skipping = false;
    loop {
        let mut line = Vec::new();
        let length = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? as u64;
        let is_cut = length == MAX_LINE_BYTES && !line.ends_with(b"\n");
        let parsed = match std::mem::replace(&mut is_skipping, is_cut) {
            _ if length == 0 => return Ok(()),
            true => continue,
            false if is_cut => Err((None, ErrorData::invalid_request("the message is over 64 MiB; send less", None))),
            false if line.trim_ascii().is_empty() => continue,
            false => parse(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)),
        };
        let is_delivered = match parsed {
            Ok(message) => received.send(message).await.is_ok(),
            Err((id, error)) => errors.send(ServerJsonRpcMessage::error(error, id)).is_ok(),
        };
        if !is_delivered {
            return Ok(());
        }
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    id: Option<RequestId>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolCall {
    input_responses: Option<InputResponses>,
    request_state: Option<String>,
    name: String,
    arguments: Option<Box<RawValue>>,
    #[serde(rename = "_meta")]
    meta: Option<RequestMetaObject>,
}

#[expect(clippy::result_large_err, reason = "a message is larger still")]
fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, (Option<RequestId>, ErrorData)> {
    let text = String::from_utf8_lossy(line);
    let invalid = |id, what: &str| (id, ErrorData::invalid_request(format!("the message is not {what}"), None));
    let envelope: Envelope<'_> = serde_json::from_str(&text).map_err(|cause| match cause.is_data() {
        true => invalid(None, "one JSON-RPC object"),
        false => (None, ErrorData::parse_error(format!("the message is not JSON (at byte {})", cause.column()), None)),
    })?;
    if text.as_bytes() != line {
        return Err(invalid(envelope.id, "UTF-8"));
    }
    let (Some(id), Some("tools/call")) = (envelope.id.clone(), envelope.method.as_deref()) else {
        return serde_json::from_str(&text).map_err(|_| invalid(envelope.id, "valid JSON-RPC"));
    };
    let Some(call) = envelope.params.and_then(|params| serde_json::from_str::<ToolCall>(params.get()).ok()) else {
        return Err((Some(id), ErrorData::invalid_params("tools/call needs the `name` of a tool", None)));
    };
    let mut params = CallToolRequestParams::new(call.name);
    (params.input_responses, params.request_state) = (call.input_responses, call.request_state);
    let mut request = CallToolRequest::new(params);
    if let Some(meta) = call.meta {
        request.extensions.insert(meta);
    }
    if let Some(arguments) = call.arguments {
        request.extensions.insert(RawArguments(arguments));
    }
    Ok(ClientJsonRpcMessage::request(request.into(), id))
}

#[cfg(test)]
mod tests {
    use rmcp::model::CallToolResult;

    use super::*;

    #[test]
    fn an_answer_is_written_as_serde_would() {
        let every_ascii: String = ('\0'..'\u{80}').collect();
        for text in ["", r#""text":"""#, "é😀\u{2028}", &every_ascii.repeat(3)] {
            let result = ServerResult::CallToolResult(CallToolResult::success(vec![ContentBlock::text(text)]));
            let (message, mut line) =
                (ServerJsonRpcMessage::response(result, RequestId::String(text.into())), Vec::new());
            write_json(message.clone(), &mut line).unwrap();
            assert_eq!(String::from_utf8(line).unwrap(), serde_json::to_string(&message).unwrap());
        }
    }
}
