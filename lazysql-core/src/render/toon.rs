//! The JSON payload's fields in TOON, with rows in its tabular form.

use serde_json::Value as Json;

use super::{json, keys};
use crate::response::Response;

pub(super) fn render(response: &Response) -> String {
    let mut fields = json::fields(response, true);
    let mut results = response.results.iter();
    json::each_result(&mut fields, |result| {
        let Some(columns) = results.next().and_then(|result| result.columns.as_ref()) else { return };
        let Some(Json::Array(rows)) = result.get_mut("rows") else { return };
        let keys = keys(columns);
        for row in rows.iter_mut() {
            let cells = row.as_array_mut().map(std::mem::take).unwrap_or_default();
            *row = keys.iter().cloned().zip(cells).collect();
        }
        if !rows.is_empty() && keys.iter().zip(columns).all(|(key, column)| *key == column.name) {
            result.shift_remove("columns");
        }
    });
    // The encoder only refuses nesting far deeper than a payload's.
    toon_format::encode_default(&fields).unwrap_or_default()
}
