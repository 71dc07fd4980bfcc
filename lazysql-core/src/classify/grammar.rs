//! What a dialect gives the classifier.

use super::databases::DatabaseNames;
use super::grounds::Ground;
use super::lex::{Kind, Lexicon, Tokens};
use super::{Verdict, Vocabulary};
use crate::error::Error;
use crate::rules::Profile;

/// One engine's tables and hooks.
pub trait Grammar: Send + Sync {
    /// How its text is cut into tokens.
    fn lexicon(&self) -> &Lexicon;

    /// Its [`Tables`], indexed once.
    fn vocabulary(&self) -> &Vocabulary;

    /// What rules need to know of it.
    fn profile(&self) -> &'static Profile {
        &Profile::STANDARD
    }

    /// How many tokens of `rest` belong to its first statement. `rest` stops before any `GO` or custom delimiter.
    fn statement_length(&self, rest: Tokens<'_>) -> usize {
        rest.until(Kind::Semicolon)
    }

    /// Judges one statement, apart from the hazards in its tables. Giving no ground makes it a read, so whatever
    /// isn't recognised must end in [`Verdict::write`].
    fn judge(&self, statement: Tokens<'_>, verdict: &mut Verdict<'_>);

    /// Refuses a long statement that is within every engine's limits, but not this one's.
    fn check_size(&self, _statement: Tokens<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// How its SQL names another database.
    fn database_names(&self) -> DatabaseNames {
        DatabaseNames::OWN_ONLY
    }

    /// Judges a word that [`Tables::watched`] lists, wherever it stands.
    fn judge_word(&self, _tokens: Tokens<'_>, _at: usize, _verdict: &mut Verdict<'_>) {}

    /// Whether something other than a function stands before the parenthesis after `at`, in this engine's own way.
    fn is_syntax(&self, _tokens: Tokens<'_>, _at: usize) -> bool {
        false
    }
}

/// A dialect's word lists, in lower case. A list of words is separated by white space, and its lines that start with
/// `#` are comments. Phrases are written as for [`Tokens::has`].
#[derive(Debug, Clone, Copy)]
pub struct Tables {
    /// Every keyword. After any other word, an expression can't start.
    pub keywords: &'static str,
    /// The keywords that can't name a function, so that a parenthesis after them is no call.
    pub reserved: &'static str,
    /// The keywords after which an expression can't start.
    pub closers: &'static str,
    /// Pairs of words whose second is no function there, such as `order by`.
    pub pairs: &'static [(&'static str, &'static str)],
    /// The words that a statement can start with, or none if any can.
    pub verbs: &'static str,
    /// The built-in functions that change nothing, unless a hazard names them.
    pub harmless: &'static [&'static str],
    /// The built-in functions that need a review, unless they are listed as harmless.
    pub volatile: &'static str,
    /// Compiled functions from extensions that only read, though the catalog calls them volatile.
    pub extensions: &'static str,
    /// The schemas through which a built-in function may be called.
    pub system_schemas: &'static [&'static str],
    /// Whether a built-in function's name means the same in quotes.
    pub quoted_built_ins: bool,
    /// Whether `x.f` can call `f(x)`.
    pub attribute_calls: bool,
    /// Whether the catalog shows a routine's strings without their escapes, so that its quotes may not pair up.
    pub lossy_bodies: bool,
    /// The functions whose first argument names a relation that they read.
    pub relation_readers: &'static str,
    /// The words that run SQL held in a string.
    pub dynamic: &'static [&'static str],
    /// The words to hand to [`Grammar::judge_word`].
    pub watched: &'static str,
    /// What is dangerous wherever it stands.
    pub hazards: &'static [Hazard],
    /// The tables that hold passwords.
    pub secrets: &'static [Secret],
    /// The starts of the statements that can't be part of a transaction.
    pub standalone: &'static [&'static str],
}

impl Tables {
    /// No words at all.
    pub const EMPTY: Self = Self {
        keywords: "",
        reserved: "",
        closers: "",
        pairs: &[],
        verbs: "",
        harmless: &[],
        volatile: "",
        extensions: "",
        system_schemas: &[],
        quoted_built_ins: false,
        attribute_calls: false,
        lossy_bodies: false,
        relation_readers: "",
        dynamic: &[],
        watched: "",
        hazards: &[],
        secrets: &[],
        standalone: &[],
    };
}

/// The ways to do one dangerous thing.
#[derive(Debug, Clone, Copy)]
pub struct Hazard {
    /// What they amount to.
    pub ground: &'static Ground,
    /// Functions, where a final `*` stands for any ending.
    pub functions: &'static str,
    /// Phrases that start a statement. Each begins with a plain word, or a choice of them.
    pub starts: &'static [&'static str],
    /// Phrases anywhere, likewise, and without `…`.
    pub phrases: &'static [&'static str],
}

/// A table that holds passwords.
#[derive(Debug, Clone, Copy)]
pub struct Secret {
    /// Its schema, if the table's name alone doesn't identify it.
    pub schema: Option<&'static str>,
    /// Its name.
    pub table: &'static str,
    /// The columns that hold them.
    pub columns: &'static [&'static str],
}
