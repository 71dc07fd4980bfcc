//! One lexer for every dialect. A [`Lexicon`] makes it agree with a server on where quotes and comments end.
//!
//! ```
//! use lazysql_core::classify::{Grammar, lex::{Kind, Lexed}};
//! use lazysql_core::dialect::Postgres;
//!
//! let lexed = Lexed::new(Postgres.lexicon(), "SELECT $$a;b$$ -- why");
//! let tokens = lexed.tokens();
//! assert!(tokens.is(0, "select"));
//! assert_eq!((tokens.len(), tokens.kind(1)), (2, Kind::String));
//! ```

mod decode;
mod directive;
pub(crate) mod file;
mod quoted;
mod scan;
mod token;

pub use token::{Kind, Token, Tokens};

use super::MAX_SQL_BYTES;
use crate::error::{Code, Error};

/// The deepest that parentheses may nest.
pub const MAX_DEPTH: usize = 1000;

/// How one engine cuts text into tokens. Start from [`Lexicon::STANDARD`].
#[derive(Debug, Clone, Copy)]
pub struct Lexicon {
    /// A backslash escapes the next character of any string.
    pub backslash_escapes: bool,
    /// `E'…'`, `U&'…'`, `U&"…"`, `$tag$…$tag$`, and strings that continue on the next line.
    pub extended_quotes: bool,
    /// `"…"` is a string, not a name.
    pub double_quoted_strings: bool,
    /// `'…'` may stand for a table's name.
    pub strings_as_names: bool,
    /// `` `…` `` is a name.
    pub backticks: bool,
    /// What `[` starts.
    pub brackets: Brackets,
    /// Block comments nest.
    pub nested_comments: bool,
    /// The end of the text closes a block comment.
    pub open_ended_comments: bool,
    /// A bare carriage return ends a line comment.
    pub return_ends_comment: bool,
    /// `#` starts a comment, `--` only does before a space, and `/*! */` and `/*+ */` mean something.
    pub active_comments: bool,
    /// Users can define operators, so a run of operator characters is one token.
    pub custom_operators: bool,
    /// Bare names fold to lower case and quoted ones don't. Otherwise case is the catalog's business.
    pub folds_names: bool,
    /// The server cuts longer names to this many bytes.
    pub name_bytes: usize,
    /// What separates words, besides ASCII white space.
    pub spaces: Spaces,
    /// Where a number ends.
    pub numbers: Numbers,
    /// How parameters and variables are written.
    pub markers: Markers,
    /// The line that the engine's own client takes for itself.
    pub directive: Directive,
}

/// What `[` starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    /// A subscript.
    Subscript,
    /// A name, up to the first `]`.
    Name,
    /// A name in which `]]` stands for `]`.
    NameWithEscapes,
}

/// What separates words, besides ASCII white space.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spaces {
    /// Nothing: every other character can be part of a name.
    Ascii,
    /// A byte order mark before any token.
    ByteOrderMark,
    /// Control characters, and whatever isn't a letter or a digit.
    Unicode,
}

/// Where a number ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    /// After its digits, which `_` may group.
    Grouped,
    /// A name may start with digits, so `1st` is one and `1e0st` isn't.
    OrNames,
    /// `1e`, `0x` and `$1` are whole numbers.
    Loose,
}

/// How parameters and variables are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markers {
    /// `$1`.
    Dollar,
    /// `?`, and `@variable`.
    Question,
    /// `?`, `?1`, `:name`, `@name` and `$name`.
    Named,
    /// `@P1`, and `@variable`.
    At,
}

/// The line that an engine's own client takes for itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    /// None.
    None,
    /// `DELIMITER //`.
    Delimiter,
    /// `GO`.
    Go,
}

impl Lexicon {
    /// Standard SQL, with `?` parameters.
    pub const STANDARD: Self = Self {
        backslash_escapes: false,
        extended_quotes: false,
        double_quoted_strings: false,
        strings_as_names: false,
        backticks: false,
        brackets: Brackets::Subscript,
        nested_comments: false,
        open_ended_comments: false,
        return_ends_comment: false,
        active_comments: false,
        custom_operators: false,
        folds_names: false,
        name_bytes: usize::MAX,
        spaces: Spaces::Ascii,
        numbers: Numbers::Grouped,
        markers: Markers::Question,
        directive: Directive::None,
    };
}

/// A text and its tokens, without white space and plain comments.
#[derive(Debug)]
pub struct Lexed<'a> {
    lexicon: &'a Lexicon,
    text: &'a str,
    list: Vec<Token>,
    /// Why the tokens stop before the end of the text.
    pub error: Option<Error>,
}

impl<'a> Lexed<'a> {
    /// Lexes `text` as far as it can, in linear time and eight bytes a token.
    pub fn new(lexicon: &'a Lexicon, text: &'a str) -> Self {
        let mut list = Vec::new();
        let scanned = check_text(text).and_then(|()| scan::run(lexicon, text, &mut list));
        let paired = pair(text, &mut list);
        Self { lexicon, text, list, error: scanned.and(paired).err() }
    }

    /// All the tokens.
    pub fn tokens(&self) -> Tokens<'_> {
        Tokens { lexicon: self.lexicon, text: self.text, list: &self.list }
    }
}

impl<'a> Tokens<'a> {
    /// A copy without hints and the marks of executable comments, if there are any. What those comments hold stays.
    pub fn without_comments(self) -> Option<Lexed<'a>> {
        let is_comment =
            |at| matches!(self.kind(at), Kind::Hint | Kind::CommentStart | Kind::CommentEnd | Kind::AmbiguousComment);
        (0..self.len()).any(is_comment).then(|| self.filtered(|at| !is_comment(at)))
    }

    /// A copy with only the tokens whose index `keep` accepts.
    pub fn filtered(self, mut keep: impl FnMut(usize) -> bool) -> Lexed<'a> {
        let mut list: Vec<Token> = (0..self.len()).filter(|&at| keep(at)).map(|at| self.list[at]).collect();
        let error = pair(self.text, &mut list).err();
        Lexed { lexicon: self.lexicon, text: self.text, list, error }
    }
}

fn check_text(text: &str) -> Result<(), Error> {
    if text.len() > MAX_SQL_BYTES {
        let message = format!("the SQL is {} bytes long, and the limit is 8 MiB", text.len());
        return Err(Error::new(Code::TooLarge, message).help("send it in smaller parts"));
    }
    match memchr::memchr(0, text.as_bytes()) {
        Some(at) => Err(Error::new(Code::SyntaxError, "the SQL holds a NUL character")
            .help("remove it, or pass the value as a parameter; save a UTF-16 file as UTF-8")
            .at(text, at)),
        None => Ok(()),
    }
}

/// Tells each parenthesis how far away its partner is, so that skipping a group costs nothing.
fn pair(text: &str, list: &mut [Token]) -> Result<(), Error> {
    let mut open = Vec::new();
    for at in 0..list.len() {
        match list[at].kind() {
            Kind::Open if open.len() == MAX_DEPTH => {
                return Err(Error::new(Code::TooLarge, format!("parentheses nest more than {MAX_DEPTH} deep"))
                    .help("flatten the expression, or move parts of it into CTEs")
                    .at(text, list[at].span().start));
            }
            Kind::Open => {
                list[at].set_extent(0);
                open.push(at);
            }
            Kind::Close => {
                let partner = open.pop().unwrap_or(at);
                list[partner].set_extent(at - partner);
                list[at].set_extent(at - partner);
            }
            _ => {}
        }
    }
    Ok(())
}
