//! Lexes a file as the engine's own client or a migration runner reads it, one stretch at a time and with no limit
//! on its size.

use memchr::{memchr, memmem};

use super::scan::{Fault, Scanner};
use super::{Kind, Lexed, Lexicon, MAX_DEPTH, Token, Tokens, pair};
use crate::classify::Span;

/// What a token's extent can hold.
const MAX_EXTENT: usize = (1 << 24) - 1;

/// The most that a template or a client's variable spans.
const MAX_PLACEHOLDER_BYTES: usize = 256;

/// What only files hold.
pub(crate) struct Conventions<'a> {
    /// The character that starts a command of the engine's client.
    pub client_prefix: u8,
    /// What `DELIMITER` last set.
    pub delimiter: Option<&'a str>,
    /// Whether a comment is a migration runner's, which ends the statement before it.
    pub is_marker: fn(&str) -> bool,
    /// The comments that hold this word are kept.
    pub keyword: &'static str,
    /// Whether the text reaches the end of its file.
    pub is_last: bool,
}

/// Why a stretch ends. An offset is where the next one starts.
pub(crate) enum Stop {
    /// The text does.
    End,
    /// At `GO`, or at a delimiter.
    Batch(usize),
    /// At a semicolon before which the parentheses don't pair up, so that they can't swallow what follows.
    Unbalanced(usize),
    /// Lines of data follow.
    Data(usize),
    /// At a runner's comment.
    Marker(Span),
    /// At what can't be lexed, for this cause and with this next step.
    Fault(usize, &'static str, &'static str),
}

/// Tokens without a separator among them.
pub(crate) struct Stretch<'a> {
    pub lexed: Lexed<'a>,
    pub comments: Vec<Span>,
    pub stop: Stop,
    pub delimiter: Option<String>,
}

impl<'a> Stretch<'a> {
    pub fn new(lexicon: &'a Lexicon, text: &'a str, start: usize, conventions: &Conventions<'a>) -> Self {
        let (mut list, mut comments) = (Vec::new(), Vec::new());
        let delimiter = conventions.delimiter;
        let mut scanner = Scanner { lexicon, text, list: &mut list, delimiter, in_comment: false };
        let stop = scanner.stretch(start, conventions, &mut comments);
        let delimiter = scanner.delimiter.map(str::to_owned);
        let stop = stop.unwrap_or_else(|Fault(at, cause, help)| Stop::Fault(at, cause, help));
        let error = pair(text, &mut list).err();
        Self { lexed: Lexed { lexicon, text, list, error }, comments, stop, delimiter }
    }
}

impl Scanner<'_> {
    fn stretch(&mut self, mut at: usize, file: &Conventions<'_>, comments: &mut Vec<Span>) -> Result<Stop, Fault> {
        let keyword = memmem::Finder::new(file.keyword);
        let (mut first, mut group, mut depth, mut has_stray) = (0, 0, 0, false);
        while at < self.text.len() {
            let byte = self.byte(at);
            if matches!(byte, b' ' | b'\t'..=b'\r') {
                at += 1;
                continue;
            } else if byte == 0 {
                return Err(Fault(at, "the file holds a NUL character", "save it as UTF-8, or as UTF-16 with a BOM"));
            } else if depth > MAX_DEPTH || depth > 0 && self.list.len() - group > MAX_EXTENT || at >> 31 > 0 {
                return Err(Fault(at, "this statement is too large, or nests too deeply", "split it up"));
            } else if byte == file.client_prefix && self.is_client_command(at) {
                let end = self.end_of_line(at);
                let line = self.text[at + 1..end].to_ascii_lowercase();
                if line.starts_with("copy") && line.contains("from stdin") {
                    return Ok(Stop::Data(end));
                } else if byte == b'\\' && ["g", "crosstab", "watch", "parse"].iter().any(|end| line.starts_with(end)) {
                    return Ok(Stop::Batch(end));
                }
                at = end;
                continue;
            } else if !file.is_last
                && self.text.len() - at < MAX_PLACEHOLDER_BYTES
                && self.text.as_bytes()[at..].starts_with(b"{{")
            {
                // A template may close in what is still to come, and hold semicolons until then.
                break;
            } else if let Some(end) = self.outside_sql(at) {
                at = end;
                continue;
            }
            let count = self.list.len();
            let (kind, end) = match self.token(at) {
                // A batch that `GO 5` repeats is checked once.
                Err(_) if self.text.as_bytes()[at..].get(..2).is_some_and(|go| go.eq_ignore_ascii_case(b"go")) => {
                    return Ok(Stop::Batch(self.end_of_line(at)));
                }
                scanned => scanned?,
            };
            match kind {
                None if self.list.len() > count => {}
                None if (file.is_marker)(&self.text[at..end]) => return Ok(Stop::Marker(at..end)),
                None => comments.extend(keyword.find(&self.text.as_bytes()[at..end]).map(|_| at..end)),
                Some(Kind::Separator) => return Ok(Stop::Batch(end)),
                // No rule reads a value of this size.
                Some(_) if end - at > MAX_EXTENT => self.list.push(Token::new(Kind::Parameter, at..at)),
                Some(kind) => self.list.push(Token::new(kind, at..end)),
            }
            match kind {
                Some(Kind::Open) => (group, depth) = (if depth == 0 { count } else { group }, depth + 1),
                Some(Kind::Close) if depth == 0 => has_stray = true,
                Some(Kind::Close) => depth -= 1,
                Some(Kind::String) if byte == b'$' => {
                    let comment = |found| self.text[at..at + found].trim_end_matches(' ').ends_with("--");
                    let found = keyword.find_iter(&self.text.as_bytes()[at..end]).filter(|&found| comment(found));
                    comments.extend(found.map(|found| at + found..self.end_of_line(at + found).min(end)));
                }
                Some(Kind::Semicolon) => {
                    let statement = Tokens { lexicon: self.lexicon, text: self.text, list: &self.list[first..] };
                    if statement.is(0, "copy") && (0..statement.len()).any(|at| statement.has(at, "from stdin")) {
                        return Ok(Stop::Data(end));
                    } else if depth == 0 && !has_stray {
                        first = self.list.len();
                    } else if !statement.has(0, "create [or] [replace] rule") {
                        return Ok(Stop::Unbalanced(end));
                    }
                }
                _ => {}
            }
            at = end;
        }
        Ok(Stop::End)
    }

    /// Where the line break starts, so that a position there is the same with CRLF.
    fn end_of_line(&self, at: usize) -> usize {
        let Some(length) = memchr(b'\n', &self.text.as_bytes()[at..]) else { return self.text.len() };
        at + length - usize::from(self.text[at..at + length].ends_with('\r'))
    }

    fn is_client_command(&self, at: usize) -> bool {
        let is_between = || self.list.last().is_none_or(|last| last.kind() == Kind::Semicolon);
        match self.byte(at) {
            b'\\' => !matches!(self.byte(at + 1), b'N' | b';'),
            prefix => {
                self.byte(at + 1).is_ascii_alphabetic() && self.starts_line(at) && (prefix != b'.' || is_between())
            }
        }
    }

    /// Takes in what a runner or a client replaces or removes before the server sees it, and gives its end.
    fn outside_sql(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text.as_bytes()[at..];
        // Only a template's expression spans lines. A stray opening mark must not swallow the next statements.
        let closed = |close: &[u8]| {
            let line =
                rest[2..rest.len().min(MAX_PLACEHOLDER_BYTES)].split(|byte| *byte == b'\n' && close != b"}}").next()?;
            memmem::find(line, close).map(|n| at + 2 + n + close.len())
        };
        let before = self.byte(at.wrapping_sub(1));
        let is_variable = self.lexicon.extended_quotes && matches!(before, b' ' | b'\t'..=b'\r' | b'(' | b',' | b'=');
        let end = match rest {
            // The byte order mark of a file that was appended to another.
            [0xef, 0xbb, 0xbf, ..] => return Some(at + 3),
            [b'\\', b';', ..] => return Some(at + 1),
            [b'/', b'*', b'M', ..] if rest.starts_with(b"/*M!999999") => return closed(b"*/"),
            [b'$', b'{', ..] => closed(b"}")?,
            [b'$', b'(', ..] => closed(b")")?,
            [b'{', b'{', ..] => closed(b"}}")?,
            // The word before has taken the dollar sign.
            [b'{', _, ..] if before == b'$' => closed(b"}")?,
            [b'(', _, ..] if before == b'$' && self.touching(at) == Some(Kind::Word) => closed(b")")?,
            [b':', quote @ (b'\'' | b'"'), ..] if is_variable => closed(&[*quote])?,
            [b':', letter, ..] if is_variable && letter.is_ascii_alphabetic() => at + 1,
            _ => return None,
        };
        let joins = matches!(self.touching(at), Some(Kind::Word | Kind::Member));
        let joined = self.list.pop_if(|last| joins && at - last.span().start < 1024);
        let end = self.word_end(end);
        self.list.push(Token::new(Kind::Word, joined.map_or(at, |word| word.span().start)..end));
        Some(end)
    }
}
