//! The tools, a file each.

mod crud;
mod execute_sql;
mod get_db_objects;
mod list_connections;
mod open_db_config;
mod query;

use futures_util::future::BoxFuture;
use lazysql_core::gate::{Caller, Gate, Request};
use lazysql_core::{Response, Result};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::Value as Json;

use crate::Options;
use crate::arguments::{Argument, Arguments, Kind};

const DEFAULT: &[Tool] =
    &[query::TOOL, execute_sql::TOOL, get_db_objects::TOOL, list_connections::TOOL, open_db_config::TOOL];

const FEW_ROWS: usize = 20;

const CONNECTION: Argument = Argument::new("connection", Kind::Text, "");
const PARAMS: Argument = Argument::new("params", Kind::Values, "");
const MAX_ROWS: Argument = Argument::new("maxRows", Kind::Number, "");
const PURPOSE: Argument = Argument::new("purpose", Kind::Text, "Why, for the reviewer");

/// Every tool that these options switch on.
pub(crate) fn enabled(options: &Options) -> impl Iterator<Item = &'static Tool> + Clone {
    DEFAULT.iter().chain(if options.crud { crud::TOOLS } else { &[] })
}

/// The same, less those that can only write where nothing can be written.
pub(crate) fn listed(options: &Options, gate: &Gate) -> impl Iterator<Item = &'static Tool> {
    let can_write =
        options.crud && gate.connections().is_ok_and(|all| all.iter().any(|connection| !connection.read_only));
    let is_default = |tool: &Tool| DEFAULT.iter().any(|other| other.name == tool.name);
    enabled(options).filter(move |tool| can_write || tool.is_read_only || is_default(tool))
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    /// Some clients drop a server's instructions, so every rule is in a description.
    description: &'static str,
    pub(crate) arguments: &'static [Argument],
    is_read_only: bool,
    pub(crate) run: for<'a> fn(Call<'a>) -> BoxFuture<'a, Result<Reply>>,
}

pub(crate) struct Call<'a> {
    pub(crate) gate: &'a Gate,
    pub(crate) caller: Caller,
    pub(crate) arguments: Arguments<'a>,
}

pub(crate) struct Reply {
    pub(crate) text: String,
    pub(crate) is_error: bool,
    /// The review that the gate has handed back for a form, in place of an answer.
    pub(crate) unshown_review: Option<String>,
}

impl From<Response> for Reply {
    fn from(response: Response) -> Self {
        if response.results.iter().any(|result| result.rows.len() > FEW_ROWS) {
            // Freeing each cell takes a tenth of the call, and can wait until the answer has left.
            tokio::spawn(async move {
                tokio::task::yield_now().await;
                drop(response.results);
            });
        }
        let unshown_review = response.review_id.filter(|_| response.text.is_empty());
        Self { is_error: response.status.is_error(), text: response.text, unshown_review }
    }
}

impl Tool {
    pub(crate) fn definition(&self) -> rmcp::model::Tool {
        let properties = self.arguments.iter().map(|argument| (argument.name, argument.schema())).collect();
        let mut schema = JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties)]);
        let required: Vec<_> = self.arguments.iter().filter(|a| a.is_required).map(|a| a.name).collect();
        if !required.is_empty() {
            schema.insert("required".into(), Json::from(required));
        }
        let tool = rmcp::model::Tool::new(self.name, self.description, schema);
        if self.is_read_only { tool.with_annotations(ToolAnnotations::new().read_only(true)) } else { tool }
    }
}

impl Call<'_> {
    /// The request for `sql`, with the arguments that tools share.
    fn request(&self, sql: String) -> Result<Request> {
        let mut request = Request::new(sql);
        request.connection = self.arguments.text("connection")?;
        request.params = self.arguments.values("params")?;
        request.max_rows = self.arguments.number("maxRows", u64::MAX)?;
        request.offset = self.arguments.number("offset", u64::MAX)?.unwrap_or(0);
        request.purpose = self.arguments.text("purpose")?;
        request.caller = self.caller.clone();
        Ok(request)
    }
}
