//! Tells the columns that record a row's last change, which a trigger may set anew, from its data.

use jiff::Timestamp;

use crate::impact::image::{Packed, Row};
use crate::impact::table::Table;

/// Parts of the names of columns that say when a row was last changed, or by whom.
const MARKS: [&str; 10] = [
    "updated",
    "updatetime",
    "updatedate",
    "lastupdate",
    "modified",
    "modifydate",
    "changed",
    "edited",
    "touched",
    "mtime",
];
/// Endings of the names of columns that count its changes.
const COUNTERS: [&str; 3] = ["version", "revision", "etag"];

/// The columns in which a row isn't as it is wanted.
#[derive(Default)]
pub(super) struct Drift<'t> {
    pub stamps: Vec<&'t str>,
    pub data: Vec<&'t str>,
}

/// `was` is the row that the undo met, unless it had been deleted.
pub(super) fn drift<'t>(table: &'t Table, wanted: &Row, was: Option<&Row>, now: &Row) -> Drift<'t> {
    let mut drift = Drift::default();
    for (at, (column, (wanted, cell))) in table.columns.iter().zip(wanted.cells().zip(now.cells())).enumerate() {
        if wanted == cell {
            continue;
        }
        let name = column.name.to_lowercase().replace('_', "");
        let has_moved = was.is_none_or(|was| was.cell(at) != cell);
        // Within one tick of the clock a mark stays as it was. Nothing else may, and never the whole row.
        let is_stamp = was != Some(now) && MARKS.iter().any(|mark| name.contains(mark))
            || has_moved && COUNTERS.iter().any(|counter| name.ends_with(counter))
            || has_moved && was.is_some() && is_present_time(cell);
        if is_stamp { &mut drift.stamps } else { &mut drift.data }.push(&column.name);
    }
    drift
}

/// Whether it is a time of today, in some time zone.
fn is_present_time(cell: Packed<'_>) -> bool {
    let date = cell.text().filter(|text| text.len() > 10).and_then(|text| text.get(..10));
    let noon = date.and_then(|date| format!("{date}T12:00:00Z").parse::<Timestamp>().ok());
    noon.is_some_and(|noon| noon.as_second().abs_diff(Timestamp::now().as_second()) <= 26 * 3600)
}
