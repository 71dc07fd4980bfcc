//! `get_db_objects`: the schema map, a search of it, or one object.

use lazysql_core::Result;
use lazysql_core::schema::ObjectsRequest;

use super::{CONNECTION, Call, Reply, Tool};
use crate::arguments::{Argument, Kind};

pub(super) const TOOL: Tool = Tool {
    name: "get_db_objects",
    description: "Call before writing SQL. No arguments: all tables with columns and keys. filter: search table \
                  names, column names and comments. name: one object in full.",
    arguments: &[
        CONNECTION,
        Argument::new("name", Kind::Text, ""),
        Argument::new("filter", Kind::Text, ""),
        Argument::new("schema", Kind::Text, ""),
        Argument::new("objectType", Kind::Text, "table, view, routine, sequence or type"),
        Argument::new("includeDefinition", Kind::Flag, ""),
        Argument::new("limit", Kind::Number, ""),
        Argument::new("offset", Kind::Number, ""),
    ],
    is_read_only: true,
    run: |call| Box::pin(run(call)),
};

async fn run(Call { gate, caller, arguments }: Call<'_>) -> Result<Reply> {
    let number = |name| -> Result<_> {
        Ok(arguments.number(name, u64::MAX)?.map(|number| usize::try_from(number).unwrap_or(usize::MAX)))
    };
    let mut request = ObjectsRequest::default();
    request.connection = arguments.text("connection")?;
    request.name = arguments.text("name")?;
    request.filter = arguments.text("filter")?;
    request.schema = arguments.text("schema")?;
    request.object_type =
        arguments.text("objectType")?.filter(|name| name != "all").map(|name| name.parse()).transpose()?;
    request.include_definition = arguments.flag("includeDefinition")?;
    request.limit = number("limit")?;
    request.offset = number("offset")?.unwrap_or(0);
    request.caller = caller;
    Ok(gate.objects(request).await.into())
}
