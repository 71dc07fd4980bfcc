//! The main loop: words, numbers, markers and operators.

use super::{Brackets, Directive, Kind, Lexicon, Markers, Numbers, Spaces, Token};
use crate::error::{Code, Error};

const BOM: &str = "\u{feff}";

pub(super) struct Scanner<'a> {
    pub lexicon: &'a Lexicon,
    pub text: &'a str,
    pub list: &'a mut Vec<Token>,
    /// What `DELIMITER` last set, unless that is `;`.
    pub delimiter: Option<&'a str>,
    /// Whether `text` stops at the end of an executable comment that is being entered.
    pub in_comment: bool,
}

/// A token's kind, or none for what is skipped, and where it ends.
pub(super) type Scanned = Result<(Option<Kind>, usize), Fault>;

/// Where lexing stopped, the cause and the next step.
pub(super) struct Fault(pub usize, pub &'static str, pub &'static str);

pub(super) fn run(lexicon: &Lexicon, text: &str, list: &mut Vec<Token>) -> Result<(), Error> {
    list.reserve(text.len().min(4096) / 3 + 1);
    let start = if text.starts_with(BOM) { BOM.len() } else { 0 };
    Scanner { lexicon, text, list, delimiter: None, in_comment: false }
        .scan_from(start)
        .map_err(|Fault(at, cause, help)| Error::new(Code::SyntaxError, cause).help(help).at(text, at))
}

impl Scanner<'_> {
    pub fn scan_from(&mut self, mut at: usize) -> Result<(), Fault> {
        while at < self.text.len() {
            let (kind, end) = self.token(at)?;
            if let Some(kind) = kind {
                self.list.push(Token::new(kind, at..end));
                if kind == Kind::String && self.lexicon.extended_quotes {
                    self.join_uescape()?;
                }
            }
            at = end;
        }
        Ok(())
    }

    /// The byte at `at`, or 0 past the end: the text itself holds no NUL.
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    pub fn skip_while(&self, mut at: usize, test: impl Fn(u8) -> bool) -> usize {
        while at < self.text.len() && test(self.byte(at)) {
            at += 1;
        }
        at
    }

    fn delimiter_at(&self, at: usize) -> Option<usize> {
        self.delimiter.filter(|mark| self.text.as_bytes()[at..].starts_with(mark.as_bytes())).map(str::len)
    }

    /// The kind of the token that ends exactly at `at`.
    pub fn touching(&self, at: usize) -> Option<Kind> {
        self.list.last().filter(|token| token.span().end == at).map(|token| token.kind())
    }

    pub fn token(&mut self, at: usize) -> Scanned {
        let lexicon = self.lexicon;
        if let Some(length) = self.delimiter_at(at) {
            return Ok((Some(Kind::Separator), at + length));
        }
        let one = |kind| Ok((Some(kind), at + 1));
        let digit_names = lexicon.numbers == Numbers::OrNames;
        match (self.byte(at), self.byte(at + 1)) {
            (b' ' | b'\t'..=b'\r', _) => Ok((None, at + 1)),
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => self.word(at),
            (b'(', _) => one(Kind::Open),
            (b')', _) => one(Kind::Close),
            (b',', _) => one(Kind::Comma),
            (b';', _) => one(Kind::Semicolon),
            (b'0'..=b'9', _) if digit_names && self.touching(at) == Some(Kind::Dot) => self.word(at),
            (b'.', _) if digit_names && matches!(self.touching(at), Some(Kind::Word | Kind::Member)) => one(Kind::Dot),
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number(at),
            (b'.', _) => one(Kind::Dot),
            (b'\'', _) => self.string(at, lexicon.backslash_escapes),
            (b'"', _) if lexicon.double_quoted_strings => self.string(at, lexicon.backslash_escapes),
            (b'"', _) => self.quoted_name(at, b'"'),
            (b'`', _) if lexicon.backticks => self.quoted_name(at, b'`'),
            (b'[', _) if lexicon.brackets != Brackets::Subscript => self.quoted_name(at, b']'),
            (b'-', b'-') if !lexicon.active_comments || matches!(self.byte(at + 2), 0..=b' ' | 0x7f) => {
                self.line_comment(at)
            }
            (b'#', _) if lexicon.active_comments => self.line_comment(at),
            (b'/', b'*') => self.block_comment(at),
            (b'\\', b'N') if digit_names => Ok((Some(Kind::Number), at + 2)),
            (b'$' | b'?' | b'@' | b':' | b'#', _) => self.marker(at),
            (0x80.., _) => self.beyond_ascii(at),
            (..b' ', _) if lexicon.spaces == Spaces::Unicode => Ok((None, at + 1)),
            _ => self.symbol(at),
        }
    }

    fn beyond_ascii(&mut self, at: usize) -> Scanned {
        let first = self.text[at..].chars().next().unwrap_or_default();
        match self.lexicon.spaces {
            Spaces::ByteOrderMark if first == '\u{feff}' => Ok((None, at + BOM.len())),
            Spaces::Unicode if !first.is_alphabetic() => {
                let is_space = first.is_whitespace() || first == '\u{200b}';
                // The server may take any other character for a part of a name, or for an amount of money.
                let is_skipped = is_space || first == '\u{feff}' && self.is_between_statements();
                Ok(((!is_skipped).then_some(Kind::Symbol), at + first.len_utf8()))
            }
            _ => self.word(at),
        }
    }

    pub fn word_end(&self, mut at: usize) -> usize {
        let unicode = self.lexicon.spaces == Spaces::Unicode;
        while self.delimiter_at(at).is_none() {
            at += match self.byte(at) {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => 1,
                b'@' | b'#' if self.lexicon.markers == Markers::At => 1,
                0x80.. => match self.text[at..].chars().next() {
                    Some(letter) if !unicode || letter.is_alphabetic() => letter.len_utf8(),
                    _ => break,
                },
                _ => break,
            };
        }
        at
    }

    fn word(&mut self, at: usize) -> Scanned {
        let extended = self.lexicon.extended_quotes;
        let after_dot = self.list.last().is_some_and(|token| token.kind() == Kind::Dot);
        match (self.byte(at).to_ascii_lowercase(), self.byte(at + 1), self.byte(at + 2)) {
            (b'e', b'\'', _) if extended => return self.string(at + 1, true),
            (b'u', b'&', b'\'') if extended => return self.string(at + 2, false),
            (b'u', b'&', b'"') if extended => return self.quoted_name(at + 2, b'"'),
            (b'n', b'\'', _) if !after_dot => return self.string(at + 1, self.lexicon.backslash_escapes),
            (b'x' | b'b', b'\'', _) if !after_dot && self.lexicon.numbers != Numbers::Loose => {
                return self.digit_string(at + 1);
            }
            _ => {}
        }
        let end = self.word_end(at);
        if let Some(end) = self.directive(at, end)? {
            return Ok((Some(Kind::Separator), end));
        }
        // Where statements need no separator, a reserved word stays one even after a dot.
        let is_member = after_dot && self.lexicon.directive != Directive::Go;
        Ok((Some(if is_member { Kind::Member } else { Kind::Word }), end))
    }

    fn number(&mut self, at: usize) -> Scanned {
        let style = self.lexicon.numbers;
        let digit = |byte: u8| byte.is_ascii_digit() || byte == b'_' && style == Numbers::Grouped;
        let mut end = self.skip_while(at, digit);
        let mut is_whole = true;
        let is_hex = match style {
            Numbers::OrNames => self.byte(at + 1) == b'x' && self.byte(at + 2).is_ascii_hexdigit(),
            _ => self.byte(at + 1).eq_ignore_ascii_case(&b'x'),
        };
        if self.byte(at) == b'0' && is_hex {
            end = self.skip_while(at + 2, |byte| byte.is_ascii_hexdigit() || digit(byte));
        } else {
            if self.byte(end) == b'.' {
                (end, is_whole) = (self.skip_while(end + 1, digit), false);
            }
            if self.byte(end).eq_ignore_ascii_case(&b'e') {
                let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
                if self.byte(exponent).is_ascii_digit() || style == Numbers::Loose {
                    (end, is_whole) = (self.skip_while(exponent, digit), false);
                } else if style == Numbers::OrNames && !is_whole {
                    // Some versions drop such a token and carry on, which would join what lies around it.
                    return Err(Fault(at, "this number's exponent has no digits", "put a space before the word"));
                }
            }
        }
        if style == Numbers::OrNames && is_whole && self.word_end(end) > end {
            return self.word(at);
        }
        Ok((Some(Kind::Number), end))
    }

    fn marker(&mut self, at: usize) -> Scanned {
        let digits = || self.skip_while(at + 1, |byte| byte.is_ascii_digit());
        let (kind, end) = match (self.lexicon.markers, self.byte(at)) {
            (Markers::Dollar, b'$') if digits() > at + 1 => (Kind::Parameter, digits()),
            (_, b'$') if self.lexicon.extended_quotes => return self.dollar_string(at),
            (Markers::Question, b'?') => (Kind::Parameter, at + 1),
            (Markers::Question, b'$') | (Markers::At, b'#') => return self.word(at),
            (Markers::Question, b'@') => {
                let mut end = self.word_end(at + 1 + usize::from(self.byte(at + 1) == b'@'));
                while self.byte(end) == b'.' && self.word_end(end + 1) > end + 1 {
                    end = self.word_end(end + 1);
                }
                (Kind::Variable, end)
            }
            (Markers::Named, b'?') => (Kind::Parameter, digits()),
            (Markers::Named, _) if self.word_end(at + 1) > at + 1 => (Kind::Parameter, self.named_parameter_end(at)),
            (Markers::At, b'$') => (Kind::Number, self.skip_while(at + 1, |byte| matches!(byte, b'0'..=b'9' | b'.'))),
            (Markers::At, b'@') => {
                let end = self.word_end(at);
                let number = self.text[at + 1..end].strip_prefix(['p', 'P']).unwrap_or_default();
                let is_parameter = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
                (if is_parameter { Kind::Parameter } else { Kind::Variable }, end)
            }
            _ => return self.symbol(at),
        };
        Ok((Some(kind), end))
    }

    /// Such a name may go on as in Tcl: `$a::b(anything)`.
    fn named_parameter_end(&self, at: usize) -> usize {
        let mut end = self.word_end(at + 1);
        while self.byte(end) == b':' && self.byte(end + 1) == b':' {
            end = self.word_end(end + 2);
        }
        if self.byte(end) == b'(' {
            end = self.skip_while(end, |byte| !matches!(byte, b')' | b' ' | b'\t'..=b'\r'));
            end += usize::from(self.byte(end) == b')');
        }
        end
    }

    pub fn symbol(&self, at: usize) -> Scanned {
        const ODD: &[u8] = b"~!@#%^&|`?";
        const PAIRS: [&[u8]; 11] = [b"<=>", b"->>", b"->", b"::", b":=", b"<=", b">=", b"<>", b"!=", b"==", b"||"];
        let rest = &self.text.as_bytes()[at..];
        let is_operator = |byte: &u8| b"+-*/<>=".contains(byte) || ODD.contains(byte);
        let length = if self.lexicon.custom_operators && is_operator(&rest[0]) {
            let continues = |&n: &usize| is_operator(&rest[n]) && !matches!(rest.get(n..n + 2), Some(b"--" | b"/*"));
            let mut length = 1 + (1..rest.len().min(64)).take_while(continues).count();
            if !rest[..length].iter().any(|byte| ODD.contains(byte)) {
                length = rest[..length].iter().rposition(|byte| !b"+-".contains(byte)).map_or(1, |last| last + 1);
            }
            length
        } else {
            PAIRS.iter().find(|pair| rest.starts_with(pair)).map_or(1, |pair| pair.len())
        };
        Ok((Some(Kind::Symbol), at + length))
    }
}
