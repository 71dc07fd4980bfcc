//! A dialect's word lists as one index, so that a word costs one look-up.

use std::collections::HashMap;

use super::Tables;
use super::grounds::Ground;
use super::lex::{Kind, Tokens};

/// Everything that the tables say of one word.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    pub is_keyword: bool,
    pub is_reserved: bool,
    pub is_closer: bool,
    pub is_verb: bool,
    pub is_harmless: bool,
    pub is_volatile: bool,
    pub is_extension: bool,
    pub is_watched: bool,
    pub reads_relation: bool,
    pub is_secret: bool,
    pub hazard: Option<&'static Ground>,
    /// The hazardous phrases that begin with it, and whether each must start the statement.
    pub phrases: Vec<(&'static str, bool, &'static Ground)>,
}

/// A dialect's [`Tables`], indexed.
#[derive(Debug)]
pub struct Vocabulary {
    pub(crate) tables: &'static Tables,
    entries: HashMap<&'static [u8], Entry>,
    prefixes: Vec<(&'static str, &'static Ground)>,
    unlisted: Entry,
}

pub(crate) fn words(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
}

impl Vocabulary {
    /// Indexes the tables. Keep the result in a `LazyLock`.
    pub fn new(tables: &'static Tables) -> Self {
        let mut entries: HashMap<&[u8], Entry> = HashMap::with_capacity(1024);
        let mut mark = |list, set: fn(&mut Entry)| {
            words(list).for_each(|word| set(entries.entry(word.as_bytes()).or_default()));
        };
        mark(tables.keywords, |entry| entry.is_keyword = true);
        mark(tables.reserved, |entry| (entry.is_keyword, entry.is_reserved) = (true, true));
        mark(tables.closers, |entry| entry.is_closer = true);
        mark(tables.verbs, |entry| entry.is_verb = true);
        mark(tables.volatile, |entry| entry.is_volatile = true);
        mark(tables.extensions, |entry| entry.is_extension = true);
        mark(tables.watched, |entry| entry.is_watched = true);
        mark(tables.relation_readers, |entry| entry.reads_relation = true);
        tables.harmless.iter().for_each(|list| mark(list, |entry| entry.is_harmless = true));
        tables.secrets.iter().for_each(|secret| mark(secret.table, |entry| entry.is_secret = true));

        let mut prefixes = Vec::new();
        for hazard in tables.hazards {
            for function in words(hazard.functions) {
                match function.strip_suffix('*') {
                    Some(prefix) => prefixes.push((prefix, hazard.ground)),
                    None => entries.entry(function.as_bytes()).or_default().hazard = Some(hazard.ground),
                }
            }
            let starts = hazard.starts.iter().map(|phrase| (*phrase, true));
            for (phrase, is_start) in starts.chain(hazard.phrases.iter().map(|phrase| (*phrase, false))) {
                for first in phrase.split(' ').next().unwrap_or_default().split('|') {
                    entries.entry(first.as_bytes()).or_default().phrases.push((phrase, is_start, hazard.ground));
                }
            }
        }
        Self { tables, entries, prefixes, unlisted: Entry::default() }
    }

    /// What is known of the name or keyword at `at`, in any case and quoting.
    pub(crate) fn entry(&self, tokens: Tokens<'_>, at: usize) -> &Entry {
        match tokens.kind(at) {
            Kind::Word | Kind::Member => self.lookup(tokens.text(at)),
            Kind::Quoted | Kind::String => self.lookup(&tokens.name(at)),
            _ => &self.unlisted,
        }
    }

    pub(crate) fn lookup(&self, word: &str) -> &Entry {
        let mut buffer = [0; 64];
        let Some(folded) = buffer.get_mut(..word.len()) else { return &self.unlisted };
        folded.copy_from_slice(word.as_bytes());
        folded.make_ascii_lowercase();
        self.entries.get(&*folded).unwrap_or(&self.unlisted)
    }

    /// The danger of calling a function by this name.
    pub(crate) fn hazard(&self, name: &str) -> Option<&'static Ground> {
        let starts = |prefix: &str| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        let by_prefix = || self.prefixes.iter().find(|(prefix, _)| starts(prefix)).map(|(_, ground)| *ground);
        self.lookup(name).hazard.or_else(by_prefix)
    }
}
