//! The tools of `--tools crud`, for agents that do better with values than with SQL.

use lazysql_core::crud::{Filter, Operation, rows_from_json};
use lazysql_core::{Code, Error, Result};

use super::{CONNECTION, Call, PURPOSE, Reply, Tool};
use crate::arguments::{Argument, Kind};

const HEAD_ROWS: u64 = 10;

const TABLE: Argument = Argument::new("table", Kind::Text, "").required();
const WHERE: Argument = Argument::new("where", Kind::Text, "One SQL condition, such as id = ?");
const WHERE_PARAMS: Argument = Argument::new("whereParams", Kind::Values, "");

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "head",
        description: "Read a table's first rows (default 10), in key order.",
        arguments: &[TABLE, CONNECTION, Argument::new("limit", Kind::Number, "")],
        is_read_only: true,
        run: |call| {
            Box::pin(submit(call, |call| {
                Ok(Operation::Head(call.arguments.number("limit", u64::MAX)?.unwrap_or(HEAD_ROWS)))
            }))
        },
    },
    Tool {
        name: "count",
        description: "Count a table's rows, or those that match where.",
        arguments: &[TABLE, CONNECTION, WHERE, WHERE_PARAMS],
        is_read_only: true,
        run: |call| Box::pin(submit(call, count)),
    },
    Tool {
        name: "insert",
        description: "Insert rows and return their keys, after a human's review, as with execute_sql.",
        arguments: &[TABLE, CONNECTION, Argument::new("rows", Kind::Rows, "Values by column name").required(), PURPOSE],
        is_read_only: false,
        run: |call| {
            Box::pin(submit(call, |call| {
                Ok(Operation::Insert(rows_from_json(&call.arguments.required_json("rows")?)?))
            }))
        },
    },
    Tool {
        name: "update",
        description: "Update the rows that match where, after a human's review, as with execute_sql.",
        arguments: &[
            TABLE,
            CONNECTION,
            Argument::new("set", Kind::Row, "New values by column name").required(),
            WHERE.required(),
            WHERE_PARAMS,
            PURPOSE,
        ],
        is_read_only: false,
        run: |call| Box::pin(submit(call, update)),
    },
    Tool {
        name: "delete",
        description: "Delete the rows that match where, after a human's review, as with execute_sql.",
        arguments: &[TABLE, CONNECTION, WHERE.required(), WHERE_PARAMS, PURPOSE],
        is_read_only: false,
        run: |call| Box::pin(submit(call, |call| Ok(Operation::Delete(filter(call)?)))),
    },
];

async fn submit(call: Call<'_>, operation: fn(&Call<'_>) -> Result<Operation>) -> Result<Reply> {
    let (table, operation) = (call.arguments.required_text("table")?, operation(&call)?);
    Ok(call.gate.submit_operation(&table, &operation, call.request(String::new())?).await.into())
}

fn filter(call: &Call<'_>) -> Result<Filter> {
    Ok(Filter { expression: call.arguments.required_text("where")?, params: call.arguments.values("whereParams")? })
}

fn count(call: &Call<'_>) -> Result<Operation> {
    let is_filtered = call.arguments.text("where")?.is_some() || !call.arguments.values("whereParams")?.is_empty();
    Ok(Operation::Count(is_filtered.then(|| filter(call)).transpose()?))
}

fn update(call: &Call<'_>) -> Result<Operation> {
    let Ok([set]) = <[_; 1]>::try_from(rows_from_json(&call.arguments.required_json("set")?)?) else {
        return Err(Error::new(Code::InvalidArgument, "set must be one object").help("write it as {\"column\": value}"));
    };
    Ok(Operation::Update(set, filter(call)?))
}
