//! Tokens, and the view that everything reads them through.

use std::ops::Range;

use super::Lexicon;
use crate::classify::Span;

/// What a token is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A bare word: a keyword or a name.
    Word,
    /// A bare word after a dot, which can only be a name.
    Member,
    /// A quoted name.
    Quoted,
    /// A string in any of its forms, with its prefix.
    String,
    /// A number.
    Number,
    /// A placeholder for one of the caller's values.
    Parameter,
    /// `@name` or `@@name`.
    Variable,
    /// `(`.
    Open,
    /// `)`.
    Close,
    /// `,`.
    Comma,
    /// `.`.
    Dot,
    /// `;`.
    Semicolon,
    /// An operator, or other punctuation.
    Symbol,
    /// `GO`, or a delimiter set by `DELIMITER`. It ends any statement.
    Separator,
    /// `/*+ … */`.
    Hint,
    /// The start of a comment that some servers execute. Its tokens follow.
    CommentStart,
    /// The end of that comment.
    CommentEnd,
    /// A whole executable comment whose end depends on whether it is executed.
    AmbiguousComment,
    /// What lies before the first token and after the last.
    End,
}

/// One token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    start: u32,
    /// Its length; for a parenthesis, the distance in tokens to its partner, or 0. The size limit keeps both in 24 bits.
    extent: [u8; 3],
    kind: Kind,
}

impl Token {
    pub(super) fn new(kind: Kind, span: Span) -> Self {
        let mut token = Self { start: span.start as u32, extent: [0; 3], kind };
        token.set_extent(if matches!(kind, Kind::Open | Kind::Close) { 0 } else { span.len() });
        token
    }

    /// What it is.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// Its bytes in the text.
    pub fn span(self) -> Span {
        let start = self.start as usize;
        start..start + if matches!(self.kind, Kind::Open | Kind::Close) { 1 } else { self.extent() }
    }

    fn extent(self) -> usize {
        let [a, b, c] = self.extent;
        u32::from_le_bytes([a, b, c, 0]) as usize
    }

    pub(super) fn set_extent(&mut self, extent: usize) {
        let [a, b, c, _] = (extent as u32).to_le_bytes();
        self.extent = [a, b, c];
    }
}

/// A run of tokens. Any index is valid: outside the run lies [`Kind::End`], so `at.wrapping_sub(1)` is safe.
#[derive(Debug, Clone, Copy)]
pub struct Tokens<'a> {
    pub(super) lexicon: &'a Lexicon,
    pub(super) text: &'a str,
    pub(super) list: &'a [Token],
}

impl<'a> Tokens<'a> {
    /// How many there are.
    pub fn len(self) -> usize {
        self.list.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.list.is_empty()
    }

    /// The rules that they were cut by.
    pub fn lexicon(self) -> &'a Lexicon {
        self.lexicon
    }

    /// The kind of one token.
    pub fn kind(self, at: usize) -> Kind {
        self.list.get(at).map_or(Kind::End, |token| token.kind)
    }

    /// The bytes of one token in the whole text.
    pub fn span(self, at: usize) -> Span {
        self.list.get(at).map_or(0..0, |token| token.span())
    }

    /// The bytes from the first token to the last.
    pub fn whole(self) -> Span {
        self.span(0).start..self.span(self.len().wrapping_sub(1)).end
    }

    /// One token as it is written.
    pub fn text(self, at: usize) -> &'a str {
        self.text.get(self.span(at)).unwrap_or_default()
    }

    /// The text from the first token to the last.
    pub fn source(self) -> &'a str {
        self.text.get(self.whole()).unwrap_or_default()
    }

    /// A part of the run, clamped to it.
    pub fn slice(self, range: Range<usize>) -> Self {
        let end = range.end.min(self.len());
        Self { list: &self.list[range.start.min(end)..end], ..self }
    }

    /// The run from one token on.
    pub fn skip(self, count: usize) -> Self {
        self.slice(count..self.len())
    }

    /// Whether a token is this keyword, in any case, or this punctuation. Nothing quoted ever is.
    pub fn is(self, at: usize, word: &str) -> bool {
        self.list.get(at).is_some_and(|token| {
            let span = token.span();
            span.len() == word.len()
                && token.kind != Kind::Member
                && self.text.as_bytes()[span].eq_ignore_ascii_case(word.as_bytes())
        })
    }

    /// Whether a token is one of these keywords.
    pub fn is_any(self, at: usize, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(at, word))
    }

    /// Whether a token could be a name.
    pub fn is_name(self, at: usize) -> bool {
        matches!(self.kind(at), Kind::Word | Kind::Member | Kind::Quoted)
    }

    /// Whether a token is a string that stands where this engine could take it for a table's name.
    pub fn is_string_name(self, at: usize) -> bool {
        self.lexicon.strings_as_names
            && self.kind(at) == Kind::String
            && self.is_any(at.wrapping_sub(1), &["from", "join", ".", ",", "(", "in"])
    }

    /// Whether `phrase` starts at a token. Its parts are separated by spaces: a keyword or punctuation, `a|b` for
    /// either, `[a]` for an optional one, `'` for any string, and at most one `…` for anything outside parentheses.
    pub fn has(self, mut at: usize, phrase: &str) -> bool {
        let matches = |at, part: &str| {
            part.split('|').any(|word| if word == "'" { self.kind(at) == Kind::String } else { self.is(at, word) })
        };
        let mut rest = phrase;
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_once(' ').unwrap_or((rest, ""));
            if part == "…" {
                return self.level(at).any(|later| self.has(later, rest));
            } else if let Some(optional) = part.strip_prefix('[') {
                at = at.wrapping_add(usize::from(matches(at, optional.trim_end_matches(']'))));
            } else if matches(at, part) {
                at += 1;
            } else {
                return false;
            }
        }
        true
    }

    /// The parenthesis that pairs with this one, if it is in the run.
    pub fn partner(self, at: usize) -> Option<usize> {
        let token = self.list.get(at).filter(|token| token.extent() > 0)?;
        match token.kind {
            Kind::Open => Some(at + token.extent()).filter(|&close| close < self.len()),
            Kind::Close => at.checked_sub(token.extent()),
            _ => None,
        }
    }

    /// The index after a token, or after the whole group that it opens.
    pub fn after(self, at: usize) -> usize {
        if self.kind(at) == Kind::Open { self.partner(at).map_or(self.len(), |close| close + 1) } else { at + 1 }
    }

    /// What lies between the parenthesis at `open` and its partner.
    pub fn inside(self, open: usize) -> Self {
        self.slice(open + 1..self.partner(open).unwrap_or(self.len()))
    }

    /// The indices from `start` on, without the insides of groups, up to the end of the group that holds `start`.
    pub fn level(self, start: usize) -> impl Iterator<Item = usize> + use<'a> {
        std::iter::successors(Some(start), move |&at| Some(self.after(at)))
            .take_while(move |&at| !matches!(self.kind(at), Kind::End | Kind::Close))
    }

    /// The first of these keywords outside parentheses.
    pub fn find(self, words: &[&str]) -> Option<usize> {
        self.level(0).find(|&at| self.is_any(at, words))
    }

    /// The parts between these keywords or punctuation, outside parentheses.
    pub fn split(self, words: &'a [&'a str]) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let run = rest?;
            let end = run.find(words);
            rest = end.map(|end| run.skip(end + 1));
            Some(run.slice(0..end.unwrap_or(run.len())))
        })
    }

    /// The index of the first token of this kind, or the length.
    pub fn until(self, kind: Kind) -> usize {
        self.list.iter().position(|token| token.kind == kind).unwrap_or(self.len())
    }

    /// Where the dotted name that ends at `last` begins.
    pub fn path_start(self, last: usize) -> usize {
        let mut at = last;
        // No engine has more than five parts, and the bound keeps a long chain linear.
        while last - at < 10 && self.kind(at.wrapping_sub(1)) == Kind::Dot {
            // A name may start with its dot: `FROM .t`.
            let before = at.wrapping_sub(2);
            at -= if self.is_name(before) && !self.is_any(before, &["from", "join", "straight_join"]) { 2 } else { 1 };
        }
        at
    }
}
