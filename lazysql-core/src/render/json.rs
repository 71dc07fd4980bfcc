//! The default payload: compact JSON, with every cut announced before the rows.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

use crate::error::Error;
use crate::response::{Edit, Finished, Response, ResultSet, Status};
use crate::value::Value;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Payload<'a> {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    review_id: Option<&'a str>,
    #[serde(flatten)]
    error: Option<&'a Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edited: Option<bool>,
    #[serde(flatten)]
    edit: Option<&'a Edit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows_affected: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undoable: Option<bool>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notices: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    finished_reviews: &'a [Finished],
    #[serde(flatten)]
    fields: &'a Map<String, Json>,
    #[serde(flatten)]
    body: Body<'a>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    statement: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows_affected: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<Body<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    types: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Rows<'a>>,
}

struct Rows<'a>(&'a [Vec<Value<'static>>]);
struct Row<'a>(&'a [Value<'static>]);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(|row| Row(row)))
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(Value::plain))
    }
}

fn rows(result: &ResultSet, with_rows: bool) -> Body<'_> {
    let columns = result.columns.as_ref();
    Body {
        truncated: result.is_truncated(),
        more: super::cut_note(result),
        columns: columns.map(|columns| columns.iter().map(|column| column.name.as_str()).collect()),
        types: columns.map(|columns| columns.iter().map(|column| column.type_name.as_str()).collect()),
        rows: columns.filter(|_| with_rows).map(|_| Rows(&result.rows)),
        ..Body::default()
    }
}

pub(super) fn render(response: &Response) -> String {
    // Only a map with keys that aren't text can fail, and there is none.
    serde_json::to_string(&payload(response, true)).unwrap_or_default()
}

/// The payload as a tree, from which the other formats take all but their rows.
pub(super) fn fields(response: &Response, with_rows: bool) -> Map<String, Json> {
    match serde_json::to_value(payload(response, with_rows)) {
        Ok(Json::Object(fields)) => fields,
        _ => Map::new(),
    }
}

/// Visits the object of each result, which for a single one is the payload itself.
pub(super) fn each_result(fields: &mut Map<String, Json>, mut visit: impl FnMut(&mut Map<String, Json>)) {
    match fields.get_mut("results").and_then(Json::as_array_mut) {
        Some(results) => results.iter_mut().filter_map(Json::as_object_mut).for_each(visit),
        None => visit(fields),
    }
}

fn payload(response: &Response, with_rows: bool) -> Payload<'_> {
    let left_out = response.results_left_out;
    let body = match response.results.as_slice() {
        [only] if left_out == 0 && response.status == Status::Ok => rows(only, with_rows),
        several => Body {
            truncated: left_out > 0 || several.iter().any(ResultSet::is_truncated),
            more: (left_out > 0).then(|| format!("{left_out} more result(s) don't fit in the answer's size limit.")),
            results: several
                .iter()
                .map(|result| Body {
                    statement: Some(result.statement),
                    rows_affected: result.rows_affected,
                    ..rows(result, with_rows)
                })
                .collect(),
            ..Body::default()
        },
    };
    Payload {
        status: response.status,
        review_id: response.review_id.as_deref(),
        error: response.error.as_ref(),
        reason: response.reason.as_deref(),
        note: response.note.as_deref(),
        edited: response.edit.as_ref().map(|_| true),
        edit: response.edit.as_ref(),
        rows_affected: response.rows_affected,
        undoable: response.undoable,
        notices: &response.notices,
        finished_reviews: &response.finished_reviews,
        fields: &response.fields,
        body,
    }
}
