//! Tells the columns that record a row's last change, which a trigger may set anew, from its data.

use jiff::Timestamp;

use crate::impact::image::{Packed, Row};
use crate::impact::table::Table;

/// The words in names of columns that say when a row was last changed, or by whom, and what may follow those.
const MARKS: &str = "updated update modified modify modification changed edited touched mtime";
const MARK_ENDS: [&str; 12] =
    ["", "at", "on", "by", "byid", "date", "time", "datetime", "timestamp", "ts", "utc", "atutc"];
/// The last words in names of columns that count its changes.
const COUNTERS: &str = "version revision rev etag";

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
        let has_moved = was.is_none_or(|was| was.cell(at) != cell);
        // Within one tick of the clock a mark stays as it was. Nothing else may, and never the whole row.
        let is_stamp = was != Some(now) && is_named(&column.name, MARKS, &MARK_ENDS)
            || has_moved && is_named(&column.name, COUNTERS, &[""])
            || has_moved && was.is_some() && is_present_time(cell);
        if is_stamp { &mut drift.stamps } else { &mut drift.data }.push(&column.name);
    }
    drift
}

/// Whether a name ends in one of `words` and one of `ends`. Only whole words count, so `credited` is no `edited`.
fn is_named(name: &str, words: &str, ends: &[&str]) -> bool {
    let starts_word = |&(at, letter): &(usize, char)| {
        at == 0 || name[..at].ends_with('_') || letter.is_uppercase() && name[..at].ends_with(char::is_lowercase)
    };
    name.char_indices().filter(starts_word).any(|(at, _)| {
        let tail = name[at..].to_lowercase().replace('_', "");
        let tail = ["last", "row", "date"].iter().find_map(|lead| tail.strip_prefix(lead)).unwrap_or(&tail);
        words.split(' ').filter_map(|word| tail.strip_prefix(word)).any(|end| ends.contains(&end))
    })
}

/// Whether it is a time of today, in some time zone.
fn is_present_time(cell: Packed<'_>) -> bool {
    let date = cell.text().filter(|text| text.len() > 10).and_then(|text| text.get(..10));
    let noon = date.and_then(|date| format!("{date}T12:00:00Z").parse::<Timestamp>().ok());
    noon.is_some_and(|noon| noon.as_second().abs_diff(Timestamp::now().as_second()) <= 26 * 3600)
}
