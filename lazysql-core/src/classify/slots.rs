//! Maps each statement's placeholders to the caller's parameters.

use std::collections::HashMap;

use super::lex::{Kind, Markers, Tokens};
use crate::error::{Code, Error};

/// No engine takes more parameters in a statement.
const MAX_NUMBER: usize = 65_535;
/// Bounds the memory of a script whose every statement skips to a high number.
const MAX_SLOTS: usize = 1 << 21;

/// The parameters that a script has used so far.
#[derive(Default)]
pub(super) struct Slots<'a> {
    next: usize,
    named: HashMap<&'a str, usize>,
    total: usize,
}

impl<'a> Slots<'a> {
    pub fn of(&mut self, statement: Tokens<'a>) -> Result<Vec<Option<usize>>, Error> {
        let mut slots = Vec::new();
        let mut seen = None;
        for at in (0..statement.len()).filter(|&at| statement.kind(at) == Kind::Parameter) {
            let text = statement.text(at);
            let markers = statement.lexicon().markers;
            let digits = &text[if markers == Markers::At { 2 } else { 1 }..];
            let is_numbered = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
            let index = match digits.parse::<usize>() {
                Ok(number @ 1..=MAX_NUMBER) => number - 1,
                _ if is_numbered => {
                    let message = format!("there is no parameter {}", crate::text::excerpt(text, 20));
                    return Err(Error::new(Code::InvalidParams, message).help("number them from 1, up to 65535"));
                }
                _ if text == "?" => self.next,
                _ => *self.named.entry(text).or_insert(self.next),
            };
            self.next = self.next.max(index + 1);
            // To the engine `$1` can be a name like any other, which takes the next slot when it first appears.
            if is_numbered && (markers != Markers::Named || text.starts_with('?')) {
                slots.resize(slots.len().max(index + 1), None);
                slots[index] = Some(index);
            } else if text == "?" || seen.get_or_insert_with(std::collections::HashSet::new).insert(text) {
                slots.push(Some(index));
            }
        }
        self.total += slots.len();
        if self.total > MAX_SLOTS {
            let message = format!("the script has more than {MAX_SLOTS} parameter slots");
            return Err(Error::new(Code::TooLarge, message).help("send it in smaller parts"));
        }
        Ok(slots)
    }
}
