//! What a search looks for, in a form that a driver can test cheaply.

/// A text that a search matches holds one of these words, in any letter case, or else a character outside ASCII.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Words(Vec<String>);

impl Words {
    /// The longest run of ASCII letters, digits and `_` in each lower-case stem, unless one has none.
    pub(crate) fn of<'a>(stems: impl Iterator<Item = &'a str>) -> Option<Self> {
        let runs = |stem: &'a str| stem.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let longest = |stem| runs(stem).max_by_key(|run| run.len()).filter(|run| !run.is_empty()).map(str::to_owned);
        stems.map(longest).collect::<Option<Vec<_>>>().filter(|words| !words.is_empty()).map(Self)
    }

    /// Whether the search may match `text`, or a part of it.
    pub fn may_match(&self, text: &str) -> bool {
        let folded = text.to_ascii_lowercase();
        !text.is_ascii() || self.0.iter().any(|word| folded.contains(word))
    }

    /// The same test, as a POSIX regular expression to be matched without regard to case.
    pub fn pattern(&self) -> String {
        format!("{}|[^\t-~]", self.0.join("|"))
    }
}
