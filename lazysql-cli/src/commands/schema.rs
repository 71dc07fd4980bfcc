//! `lazysql schema`

use lazysql_core::Result;
use lazysql_core::gate::Request;
use lazysql_core::render::Format;
use lazysql_core::schema::{Counts, Layout, ObjectType, ObjectsRequest};

use crate::app::{App, cancellable};
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    objects: Objects,
    /// The one object to describe
    name: Option<String>,
    /// End the description with the object's DDL
    #[arg(long, requires = "name")]
    definition: bool,
    /// How to show it
    #[arg(long, value_enum, default_value_t)]
    format: Form,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Form {
    #[default]
    Text,
    Json,
    Mermaid,
}

/// Which objects a command is about.
#[derive(clap::Args)]
pub(super) struct Objects {
    /// A configured name, a URL or a SQLite file
    #[arg(value_name = "CONN")]
    connection: String,
    /// Only what has these words in a name or a comment, best match first
    #[arg(long, value_name = "WORDS")]
    filter: Option<String>,
    /// Only this schema
    #[arg(long)]
    schema: Option<String>,
    /// Only one of table, view, routine, sequence or type
    #[arg(long = "type", value_name = "TYPE")]
    object_type: Option<ObjectType>,
    /// The most to show
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How many to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
}

/// The same, with their rows.
#[derive(clap::Args)]
pub(super) struct Counted {
    #[command(flatten)]
    objects: Objects,
    /// Count the rows of large tables and of views too
    #[arg(long)]
    exact: bool,
}

impl Objects {
    fn request(self, layout: Layout) -> ObjectsRequest {
        let mut request = ObjectsRequest::default();
        (request.connection, request.filter, request.schema) = (Some(self.connection), self.filter, self.schema);
        (request.object_type, request.limit, request.offset) = (self.object_type, self.limit, self.offset);
        request.layout = layout;
        request
    }
}

impl Counted {
    pub(super) fn request(self, layout: Layout) -> ObjectsRequest {
        let mut request = self.objects.request(layout);
        request.counts = if self.exact { Counts::Exact } else { Counts::OfSmallTables };
        request
    }
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let (layout, format) = match args.format {
        _ if app.output.json => (Layout::Data, None),
        Form::Json => (Layout::Data, Some(Format::Json)),
        Form::Text => (Layout::Text, None),
        Form::Mermaid => (Layout::Mermaid, None),
    };
    let mut request = args.objects.request(layout);
    (request.name, request.include_definition) = (args.name, args.definition);
    show(app, request, format).await
}

pub(super) async fn show(app: &App, mut request: ObjectsRequest, format: Option<Format>) -> Result<Exit> {
    let (gate, mut call) = (app.gate()?, Request::default());
    call.caller = app.caller(format);
    request.caller = call.caller.clone();
    let response = cancellable(&gate, call, |_| gate.objects(request)).await;
    Ok(app.output.respond(&response, app.output.format(format)))
}
