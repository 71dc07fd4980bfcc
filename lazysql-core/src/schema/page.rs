//! Fits items into the size of an answer, and says how to go on.

use crate::render::cut_cell;
use crate::value::Value;

/// Room for the sentence that announces a cut.
const NOTE_CHARS: usize = 90;

/// A part of a longer list.
pub(crate) struct Page<'a> {
    /// What stands before the items.
    pub heading: &'a str,
    /// The items before this part.
    pub offset: usize,
    /// The items in the whole list.
    pub total: usize,
    pub max_chars: usize,
}

impl Page<'_> {
    /// The text, if every item fits. Items are only made until one doesn't.
    pub fn whole(&self, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
        let wanted = items.len();
        let (body, shown, _) = self.fill(items);
        (shown == wanted).then(|| self.finish(&body, shown))
    }

    /// As many items as fit. One that doesn't fit alone is cut, so that paging moves on.
    pub fn start(&self, items: impl Iterator<Item = String>) -> String {
        match self.fill(items) {
            (_, 0, Some(long)) => {
                let cut = cut_cell(&Value::Text(long.as_str().into()), self.room().saturating_sub(24));
                self.finish(cut.as_ref().and_then(Value::as_str).unwrap_or(&long), 1)
            }
            (body, shown, _) => self.finish(&body, shown),
        }
    }

    fn room(&self) -> usize {
        self.max_chars.saturating_sub(self.heading.chars().count() + NOTE_CHARS)
    }

    /// Each item begins with its own separator.
    fn fill(&self, items: impl Iterator<Item = String>) -> (String, usize, Option<String>) {
        let (mut body, mut shown, mut room) = (String::new(), 0, self.room());
        for item in items {
            let Some(left) = room.checked_sub(item.chars().count()) else { return (body, shown, Some(item)) };
            (room, shown) = (left, shown + 1);
            body.push_str(&item);
        }
        (body, shown, None)
    }

    fn finish(&self, body: &str, shown: usize) -> String {
        let (total, end) = (self.total, self.offset.saturating_add(shown));
        let note = match shown {
            0 if self.offset > 0 => format!("\nThere are only {total}; lower the offset."),
            _ if end < total => {
                format!("\nTruncated: {} to {end} of {total}. Repeat with offset {end}.", self.offset + 1)
            }
            _ => String::new(),
        };
        format!("{}{note}{body}", self.heading).trim_start().to_owned()
    }
}
