//! Cuts a response until its text fits.

use crate::response::{Cut, Response, ResultSet};
use crate::text;
use crate::value::Value;

const MARK: &str = "…[+";

/// The start of a value that is longer than `chars`, marked with how much is missing.
pub(crate) fn cut_cell(value: &Value<'_>, chars: usize) -> Option<Value<'static>> {
    let (start, missing) = match value {
        Value::Text(text) | Value::Decimal(text) if text.len() > chars => {
            let (end, _) = text.char_indices().nth(chars)?;
            (text[..end].to_owned(), text[end..].chars().count())
        }
        Value::Bytes(bytes) if 2 + 2 * bytes.len() > chars.max(2) => {
            let (start, rest) = bytes.split_at(chars.saturating_sub(2) / 2);
            (format!("0x{}", hex::encode(start)), 2 * rest.len())
        }
        _ => return None,
    };
    Some(Value::Text(format!("{start}{MARK}{missing} chars]").into()))
}

/// Renders `response`, giving up the least useful part each time that the text is too long.
pub(super) fn fit(response: &mut Response, max_chars: usize, render: impl Fn(&Response) -> String) -> String {
    let mut prose = max_chars / 4;
    cut_prose(response, prose);
    loop {
        let text = render(response);
        let chars = if text.len() <= max_chars { 0 } else { text.chars().count() };
        if chars <= max_chars {
            return text;
        }
        let share = |count: usize| (count * max_chars / chars).min(count.saturating_sub(1));
        if drop_rows(response, share) || drop_results(response, share) || halve_cells(response) {
            continue;
        }
        if response.results.pop().is_some() {
            response.results_left_out += 1;
        } else if prose > 16 {
            prose /= 2;
            cut_prose(response, prose);
        } else {
            return text;
        }
    }
}

/// Keeps at least a row of each result, so that paging moves on.
fn drop_rows(response: &mut Response, share: impl Fn(usize) -> usize) -> bool {
    let mut dropped = false;
    for result in response.results.iter_mut().filter(|result| result.rows.len() > 1) {
        let keep = share(result.rows.len()).max(1);
        result.rows.truncate(keep);
        result.cut_cells.retain(|(row, _)| *row < keep);
        result.more_rows = Some(Cut::Size);
        dropped = true;
    }
    dropped
}

fn drop_results(response: &mut Response, share: impl Fn(usize) -> usize) -> bool {
    let count = response.results.len();
    response.results.truncate(share(count).max(1));
    response.results_left_out += count - response.results.len();
    count > 1
}

/// Halves the longest cells of the one row that is left.
fn halve_cells(response: &mut Response) -> bool {
    let Some(ResultSet { rows, cut_cells, .. }) = response.results.first_mut() else { return false };
    let Some(row) = rows.first_mut() else { return false };
    let length = |value: &Value<'_>| match value {
        Value::Bytes(bytes) => 2 * bytes.len(),
        other => other.as_str().map_or(0, |text| text.chars().count()),
    };
    let longest = row.iter().map(length).max().unwrap_or(0);
    // Below this, the mark is as long as what it saves.
    if longest < 64 {
        return false;
    }
    for (column, value) in row.iter_mut().enumerate().filter(|(_, value)| length(value) > longest / 2 + 24) {
        let earlier =
            value.as_str().filter(|_| cut_cells.contains(&(0, column))).and_then(|text| text.rsplit_once(MARK));
        if let Some((start, mark)) = earlier {
            let missing: usize = mark.trim_end_matches(" chars]").parse().unwrap_or(0);
            let kept: String = start.chars().take(longest / 4 * 2).collect();
            let missing = missing + start[kept.len()..].chars().count();
            *value = Value::Text(format!("{kept}{MARK}{missing} chars]").into());
        } else if let Some(cut) = cut_cell(value, longest / 2) {
            *value = cut;
            cut_cells.push((0, column));
        }
    }
    true
}

/// Shortens each text that a server or a person wrote to `chars`.
fn cut_prose(response: &mut Response, chars: usize) {
    let error = response.error.iter_mut().flat_map(|error| {
        [Some(&mut error.message), error.sql.detail.as_mut(), error.sql.hint.as_mut()].into_iter().flatten()
    });
    let edit = response.edit.iter_mut().flat_map(|edit| [&mut edit.original_sql, &mut edit.executed_sql]);
    let finished = response.finished_reviews.iter_mut().filter_map(|finished| finished.message.as_mut());
    for text in error.chain(edit).chain(finished).chain(&mut response.reason).chain(&mut response.notices) {
        if text.len() > chars {
            *text = text::excerpt(text, chars).into_owned();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Format;
    use crate::value::Column;

    fn result(rows: Vec<Vec<Value<'static>>>) -> ResultSet {
        let column = |n| Column { name: format!("c{n}"), type_name: "text".into() };
        ResultSet { columns: Some((0..rows[0].len()).map(column).collect()), rows, ..ResultSet::default() }
    }

    #[test]
    fn any_answer_fits_and_announces_what_it_lost() {
        let mut dice = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let (width, length) = (dice.usize(1..30), dice.usize(1..400));
            let cell =
                |dice: &mut fastrand::Rng| Value::from(["é", "\"", "\u{1}"][dice.usize(..3)].repeat(length).as_str());
            let rows = |dice: &mut fastrand::Rng| (0..dice.usize(1..6)).map(|_| vec![cell(dice); width]).collect();
            let whole = Response {
                results: (0..dice.usize(1..4)).map(|_| result(rows(&mut dice))).collect(),
                ..Response::default()
            };
            let limit = dice.usize(500..20_000);
            let fitted = whole.clone().rendered(Format::Json, limit);
            assert!(fitted.text.chars().count() <= limit);
            let payload: serde_json::Value = serde_json::from_str(&fitted.text).unwrap();
            assert_eq!(payload["truncated"] == true, fitted.results != whole.results);
        }
    }

    #[test]
    fn a_cell_that_is_cut_twice_still_counts_all_that_is_missing() {
        let cell = cut_cell(&Value::from("x".repeat(9_000).as_str()), 2_000).unwrap();
        let results = vec![ResultSet { cut_cells: vec![(0, 0)], ..result(vec![vec![cell]]) }];
        let fitted = Response { results, ..Response::default() }.rendered(Format::Json, 600);
        let (start, mark) = fitted.results[0].rows[0][0].as_str().unwrap().split_once(MARK).unwrap();
        assert_eq!(mark, format!("{} chars]", 9_000 - start.len()));
    }
}
