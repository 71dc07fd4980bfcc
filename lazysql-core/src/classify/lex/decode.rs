//! What quoted names and strings stand for.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use super::{Kind, Tokens};

impl<'a> Tokens<'a> {
    /// The name that a token gives, as the catalog would be asked for it.
    pub fn name(self, at: usize) -> Cow<'a, str> {
        let name = match self.kind(at) {
            Kind::Quoted | Kind::String => self.value(at),
            _ if self.lexicon.folds_names => lower(self.text(at).into()),
            _ => self.text(at).into(),
        };
        if name.len() <= self.lexicon.name_bytes {
            return name;
        }
        name[..name.floor_char_boundary(self.lexicon.name_bytes)].to_owned().into()
    }

    /// A name or string without its quotes and in lower case, to compare with a list.
    pub fn folded(self, at: usize) -> Cow<'a, str> {
        lower(self.value(at))
    }

    /// What a string or quoted name holds; any other token's own text.
    pub fn value(self, at: usize) -> Cow<'a, str> {
        let text = self.text(at);
        if !matches!(self.kind(at), Kind::Quoted | Kind::String) {
            return text.into();
        }
        if let Some(rest) = text.strip_prefix('$') {
            let tag = rest.find('$').unwrap_or(0) + 2;
            return text[tag..text.len() - tag].into();
        }
        let (prefix, quoted) = text.split_at(text.find(['\'', '"', '`', '[']).unwrap_or(0));
        let close = quoted.chars().next().filter(|&open| open != '[').unwrap_or(']');
        let plain = &quoted[1..quoted.len() - 1];
        if prefix.is_empty() && !plain.contains([close, '\\']) {
            return plain.into();
        }
        let is_string = self.kind(at) == Kind::String;
        let numeric = prefix.eq_ignore_ascii_case("e");
        let (value, rest) =
            unquote(&quoted[1..], close, numeric || is_string && self.lexicon.backslash_escapes, numeric);
        match prefix {
            // Whatever follows the closing quote is a UESCAPE clause.
            "u&" | "U&" => unescape_unicode(&value, rest.chars().nth_back(1).unwrap_or('\\')).into(),
            "x" | "X" => hex::decode(&value).map_or(value, |bytes| String::from_utf8_lossy(&bytes).into()).into(),
            _ => value.into(),
        }
    }
}

fn lower(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) { text.to_ascii_lowercase().into() } else { text }
}

/// The value up to the closing quote, through any continuations, and the text after it.
fn unquote(text: &str, close: char, backslashes: bool, numeric: bool) -> (String, String) {
    let mut value = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\\' && backslashes {
            value.extend(escape(&mut chars, numeric));
        } else if c != close || chars.next_if_eq(&close).is_some() {
            value.push(c);
        } else {
            while let Some(gap) = chars.next_if(|&c| c.is_whitespace() || c == '-') {
                while gap == '-' && chars.next_if(|c| !matches!(c, '\n' | '\r')).is_some() {}
            }
            if chars.next_if_eq(&close).is_none() {
                break;
            }
        }
    }
    (value, chars.collect())
}

fn escape(chars: &mut Peekable<Chars<'_>>, numeric: bool) -> Option<char> {
    if numeric && chars.peek()?.is_digit(8) {
        return code_point(chars, 8, 3);
    }
    match chars.next()? {
        'x' if numeric => code_point(chars, 16, 2),
        'u' if numeric => code_point(chars, 16, 4),
        'U' if numeric => code_point(chars, 16, 8),
        'f' if numeric => Some('\x0c'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        other => Some(other),
    }
}

fn digits(chars: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> u32 {
    let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
    digits.take(most).fold(0, |sum, digit| sum * radix + digit)
}

fn code_point(chars: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> Option<char> {
    char::from_u32(digits(chars, radix, most)).filter(|&c| c != '\0')
}

fn unescape_unicode(text: &str, escape: char) -> String {
    // Two escapes can be the halves of one character, so this goes through UTF-16.
    let mut units = Vec::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let code = if c != escape || chars.next_if_eq(&escape).is_some() {
            u32::from(c)
        } else {
            let length = if chars.next_if_eq(&'+').is_some() { 6 } else { 4 };
            digits(&mut chars, 16, length)
        };
        match char::from_u32(code) {
            // The server refuses such an escape, and a catalog can't be asked about a NUL.
            Some('\0') => units.push(char::REPLACEMENT_CHARACTER as u16),
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    String::from_utf16_lossy(&units)
}
