//! Where strings, quoted names and comments end.

use memchr::{memchr, memchr2, memmem};

use super::scan::{Fault, Scanned, Scanner};
use super::{Brackets, Kind, Token};

const OPEN_COMMENT: (&str, &str) = ("this comment is never closed", "end it with */");

impl Scanner<'_> {
    /// The index after the `close` that ends what opens at `open`. A doubled one stands for itself.
    fn closing(&self, open: usize, close: u8, backslashes: bool, doubles: bool) -> Option<usize> {
        let mut at = open + 1;
        loop {
            at += memchr2(close, if backslashes { b'\\' } else { close }, self.text.as_bytes().get(at..)?)?;
            if self.byte(at) == close && !(doubles && self.byte(at + 1) == close) {
                return Some(at + 1);
            }
            at += 2;
        }
    }

    pub fn string(&self, open: usize, backslashes: bool) -> Scanned {
        self.string_with(open, backslashes, true)
    }

    /// `x'…'` and `b'…'` end at their first quote. What follows may be a string with other escapes.
    pub fn digit_string(&self, open: usize) -> Scanned {
        self.string_with(open, false, false)
    }

    fn string_with(&self, mut open: usize, backslashes: bool, doubles: bool) -> Scanned {
        loop {
            let help = "close it, and write a quote inside it twice; or pass the value as a parameter";
            let end = self.closing(open, self.byte(open), backslashes, doubles);
            let end = end.ok_or(Fault(open, "this string is never closed", help))?;
            match self.lexicon.extended_quotes.then(|| self.continuation(end)).flatten() {
                Some(next) => open = next,
                None => return Ok((Some(Kind::String), end)),
            }
        }
    }

    /// A quote on a later line carries a string on, under the same rules of escaping.
    fn continuation(&self, mut at: usize) -> Option<usize> {
        let mut has_newline = false;
        loop {
            match self.byte(at) {
                b'\n' | b'\r' => (at, has_newline) = (at + 1, true),
                b' ' | b'\t'..=b'\r' => at += 1,
                b'-' if self.byte(at + 1) == b'-' => at = self.line_end(at),
                b'\'' if has_newline => return Some(at),
                _ => return None,
            }
        }
    }

    pub fn dollar_string(&self, at: usize) -> Scanned {
        let tag_end = self.skip_while(at + 1, |byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80);
        if self.byte(tag_end) != b'$' {
            return self.symbol(at);
        }
        let (tag, rest) = self.text.as_bytes()[at..].split_at(tag_end + 1 - at);
        let fault = Fault(at, "this dollar-quoted string is never closed", "end it with the tag that opens it");
        Ok((Some(Kind::String), at + memmem::find(rest, tag).ok_or(fault)? + 2 * tag.len()))
    }

    pub fn quoted_name(&self, open: usize, close: u8) -> Scanned {
        let end = self.closing(open, close, false, close != b']' || self.lexicon.brackets != Brackets::Name);
        Ok((Some(Kind::Quoted), end.ok_or(Fault(open, "this quoted name is never closed", "add its closing quote"))?))
    }

    /// Makes `U&"…" UESCAPE '!'` one token, so that the name is followed by what follows it.
    pub fn join_uescape(&mut self) -> Result<(), Fault> {
        let [.., quoted, word, escape] = self.list[..] else { return Ok(()) };
        let text = |token: Token| &self.text[token.span()];
        if !text(word).eq_ignore_ascii_case("uescape") || !matches!(text(quoted).as_bytes(), [b'u' | b'U', b'&', ..]) {
            return Ok(());
        }
        if !matches!(text(escape).as_bytes(), [b'\'', _, b'\'']) {
            return Err(Fault(escape.span().start, "UESCAPE takes one plainly quoted character", "write it like '!'"));
        }
        self.list.truncate(self.list.len() - 3);
        self.list.push(Token::new(quoted.kind(), quoted.span().start..escape.span().end));
        Ok(())
    }

    fn line_end(&self, at: usize) -> usize {
        let rest = &self.text.as_bytes()[at..];
        let end = if self.lexicon.return_ends_comment { memchr2(b'\n', b'\r', rest) } else { memchr(b'\n', rest) };
        at + end.unwrap_or(rest.len())
    }

    pub fn line_comment(&self, at: usize) -> Scanned {
        match self.line_end(at) {
            end if self.in_comment && end == self.text.len() => Err(Fault(at, OPEN_COMMENT.0, OPEN_COMMENT.1)),
            end => Ok((None, end)),
        }
    }

    pub fn block_comment(&mut self, start: usize) -> Scanned {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth) = (start + 2, 1);
        while depth > 0 {
            match memchr2(b'*', b'/', &bytes[at..]) {
                Some(offset) => at += offset,
                None if self.lexicon.open_ended_comments => return Ok((None, bytes.len())),
                None => return Err(Fault(start, OPEN_COMMENT.0, OPEN_COMMENT.1)),
            }
            match (self.byte(at), self.byte(at + 1)) {
                (b'*', b'/') => (at, depth) = (at + 2, depth - 1),
                (b'/', b'*') if self.lexicon.nested_comments => (at, depth) = (at + 2, depth + 1),
                _ => at += 1,
            }
        }
        match bytes[start + 2..at] {
            _ if !self.lexicon.active_comments => Ok((None, at)),
            [b'+', ..] => Ok((Some(Kind::Hint), at)),
            [b'!', ..] => self.executable_comment(start, start + 3, at),
            [b'M', b'!', ..] => self.executable_comment(start, start + 4, at),
            _ => Ok((None, at)),
        }
    }

    /// Enters the comment if it ends at the same place whether or not the server executes it.
    fn executable_comment(&mut self, start: usize, version: usize, end: usize) -> Scanned {
        let body = self.skip_while(version, |byte| byte.is_ascii_digit());
        let before = self.list.len();
        self.list.push(Token::new(Kind::CommentStart, start..body));
        let text = &self.text[..end - 2];
        let mut inner = Scanner { lexicon: self.lexicon, text, list: self.list, delimiter: None, in_comment: true };
        if self.text[body..end - 1].contains("/*") || inner.scan_from(body).is_err() {
            self.list.truncate(before);
            return Ok((Some(Kind::AmbiguousComment), end));
        }
        self.list.push(Token::new(Kind::CommentEnd, end - 2..end));
        Ok((None, end))
    }
}
