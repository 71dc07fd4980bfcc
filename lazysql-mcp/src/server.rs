//! Lists the tools and runs their calls, each in a task of its own.
//!
//! Large and rare steps are boxed, since a task is as large as its largest step and is copied several times as it starts.

use std::time::Duration;

use futures_util::FutureExt;
use lazysql_core::gate::{Caller, Gate};
use lazysql_core::text;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};

use crate::Options;
use crate::arguments::Arguments;
use crate::elicitation::{self, Asked, Elicitation};
use crate::tools::{self, Call, Reply, Tool};
use crate::transport::RawArguments;

/// Some clients restart their timeout at each notification.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(3);
/// Several clients give up on a call after a minute.
const MAX_WAIT_MS: u64 = 55_000;

pub(crate) struct Server {
    gate: Gate,
    options: Options,
    elicitation: Option<Elicitation>,
}

impl Server {
    pub(crate) fn new(gate: Gate, options: Options) -> Self {
        Self { elicitation: options.elicit.map(|describe| Elicitation::new(gate.clone(), describe)), gate, options }
    }

    async fn call(&self, tool: &Tool, request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Asked {
        let mut caller = Caller::new("mcp");
        caller.client = context.client_info().map(|client| text::excerpt(&client.name, 80).into_owned());
        caller.format = self.options.format;
        caller.cancel = context.ct.clone();
        // Answers without a state belong to no form, so that is a new call.
        if request.request_state.is_some() {
            return elicitation::retry(self.elicitation.as_ref(), &self.gate, caller, request, context).boxed().await;
        }
        let elicitation = self.elicitation.as_ref().filter(|_| Elicitation::is_offered(context));
        caller.asks_human = elicitation.is_some();
        let reply = self.run(tool, &mut caller, context).await;
        match (elicitation, &reply.unshown_review) {
            (Some(elicitation), Some(id)) => elicitation.ask(id, caller, request, context).boxed().await,
            _ => Asked::Answered(reply),
        }
    }

    async fn run(&self, tool: &Tool, caller: &mut Caller, context: &RequestContext<RoleServer>) -> Reply {
        let raw = context.extensions.get::<RawArguments>().map(|raw| &*raw.0);
        let ran = async {
            let arguments = Arguments::parse(raw, tool.arguments)?;
            caller.format = arguments.text("format")?.map_or(Ok(caller.format), |name| name.parse())?;
            caller.wait = arguments.number("waitMs", MAX_WAIT_MS)?.map_or(caller.wait, Duration::from_millis);
            (tool.run)(Call { gate: &self.gate, caller: caller.clone(), arguments }).await
        };
        match ran.await {
            Ok(reply) => reply,
            Err(error) => self.gate.refuse(caller.clone(), error).boxed().await.into(),
        }
    }
}

async fn report_progress(context: &RequestContext<RoleServer>) -> Asked {
    if let Some(token) = context.meta.get_progress_token() {
        let mut waited = Duration::ZERO;
        while context.ct.run_until_cancelled(tokio::time::sleep(PROGRESS_INTERVAL)).await.is_some() {
            waited += PROGRESS_INTERVAL;
            let progress = ProgressNotificationParam::new(token.clone(), waited.as_secs_f64());
            let _ = context.peer.notify_progress(progress).boxed().await;
        }
    }
    std::future::pending().await
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("lazy-sql", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::listed(&self.options, &self.gate).map(Tool::definition).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::enabled(&self.options).find(|tool| tool.name == request.name) else {
            let names: Vec<_> = tools::enabled(&self.options).map(|tool| tool.name).collect();
            let name = text::excerpt(&request.name, 64);
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{name}`; use {}", names.join(", ")),
                None,
            ));
        };
        let asked = tokio::select! {
            biased;
            asked = self.call(tool, &request, &context).boxed() => asked,
            never = report_progress(&context) => never,
        };
        let reply = match asked {
            Asked::Answered(reply) => reply,
            Asked::Refused(reply) => return Err(ErrorData::invalid_params(reply.text, None)),
            Asked::InputRequired(form) => return Ok(CallToolResponse::InputRequired(form)),
        };
        let content = vec![ContentBlock::text(reply.text)];
        Ok(if reply.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
