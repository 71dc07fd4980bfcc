//! What JSON and TOML files have in common: values under keys, set and removed without disturbing the rest.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};

/// A file format. `file` only names the text in errors.
pub(super) trait Syntax {
    /// The whole document, which is an object.
    fn read(&self, file: &Path, text: &str) -> Result<Value>;
    /// Puts `value` under `keys`, and notes in `scaffold` any text that had to come with it.
    fn set(&self, file: &Path, text: &str, keys: &[&str], value: &Value, scaffold: &mut Scaffold) -> Result<String>;
    /// Takes out what is under `keys`.
    fn remove(&self, file: &Path, text: &str, keys: &[&str], scaffold: &Scaffold) -> Result<String>;
    /// A document that holds only `value`.
    fn show(&self, keys: &[&str], value: &Value) -> String;
}

/// What was added around an entry to make room for it. The edited file alone can't tell.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scaffold {
    /// How many of the folders above the file.
    pub(super) folders: usize,
    /// The file itself.
    pub(super) file: bool,
    /// The top-level object, as it was added to a file without one.
    pub(super) root: String,
    /// How many of the tables above the entry.
    pub(super) tables: usize,
    /// The line break that was put into an empty `{}`.
    pub(super) closing: String,
}

/// The place of one entry in one file.
pub(super) struct Slot<'a> {
    pub(super) syntax: &'a dyn Syntax,
    pub(super) file: &'a Path,
    pub(super) keys: &'a [&'a str],
}

impl Slot<'_> {
    /// Makes the entry equal to `entry`, touching only what differs. A new entry replaces `scaffold`.
    pub(super) fn put(&self, text: Option<&str>, entry: &Value, scaffold: &mut Scaffold) -> Result<String> {
        let (exists, text) = (text.is_some(), text.unwrap_or_default());
        let document = self.syntax.read(self.file, text)?;
        let edited = if let Some(old) = lookup(&document, self.keys) {
            self.patch(text.to_owned(), self.keys, old, entry)?
        } else {
            let tables = (1..self.keys.len()).filter(|&depth| lookup(&document, &self.keys[..depth]).is_none()).count();
            let folders = self.file.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
            *scaffold = Scaffold { folders, file: !exists, tables, ..Scaffold::default() };
            self.syntax.set(self.file, text, self.keys, entry, scaffold)?
        };
        self.check(document, &edited, Some(entry))?;
        Ok(edited)
    }

    /// Takes out the entry, and whatever of its scaffold holds nothing else. `None` means no file.
    pub(super) fn take(&self, text: &str, scaffold: &Scaffold) -> Result<Option<String>> {
        let document = self.syntax.read(self.file, text)?;
        let mut edited = self.syntax.remove(self.file, text, self.keys, scaffold)?;
        for depth in (1..self.keys.len()).rev().take(scaffold.tables) {
            let table = &self.keys[..depth];
            // A table in which the user has left a comment is theirs now.
            let without = self.syntax.remove(self.file, &edited, table, scaffold)?;
            let marks = |text: &str| text.matches(['/', '#']).count();
            let is_empty = lookup(&self.syntax.read(self.file, &edited)?, table) == Some(&json!({}));
            if is_empty && marks(&without) == marks(&edited) {
                edited = without;
            }
        }
        edited.truncate(edited.strip_suffix(&scaffold.root).unwrap_or(&edited).len());
        self.check(document, &edited, None)?;
        Ok(Some(edited).filter(|edited| !(scaffold.file && edited.is_empty())))
    }

    fn patch(&self, mut text: String, keys: &[&str], old: &Value, new: &Value) -> Result<String> {
        let (Value::Object(old), Value::Object(new)) = (old, new) else {
            return if old == new { Ok(text) } else { self.set(&text, keys, new) };
        };
        for (key, value) in new {
            let keys = [keys, &[key]].concat();
            text = match old.get(key) {
                Some(old) => self.patch(text, &keys, old, value)?,
                None => self.set(&text, &keys, value)?,
            };
        }
        for key in old.keys().filter(|key| !new.contains_key(*key)) {
            text = self.syntax.remove(self.file, &text, &[keys, &[key]].concat(), &Scaffold::default())?;
        }
        Ok(text)
    }

    fn set(&self, text: &str, keys: &[&str], value: &Value) -> Result<String> {
        self.syntax.set(self.file, text, keys, value, &mut Scaffold::default())
    }

    /// The last defence: the edited text must parse, hold `entry`, and otherwise mean what it meant.
    fn check(&self, mut before: Value, edited: &str, entry: Option<&Value>) -> Result<()> {
        prune(&mut before, self.keys);
        let is_sound = self.syntax.read(self.file, edited).is_ok_and(|mut after| {
            let holds_entry = lookup(&after, self.keys) == entry;
            prune(&mut after, self.keys);
            holds_entry && after == before
        });
        is_sound.then_some(()).ok_or_else(|| {
            Error::new(Code::InvalidConfig, format!("can't edit {} without disturbing the rest", self.file.display()))
                .help("the file was left alone; edit it by hand")
        })
    }
}

pub(super) fn lookup<'v>(document: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    keys.iter().try_fold(document, |value, key| value.get(key))
}

/// `value` inside an object for each of `keys`.
pub(super) fn nested(keys: &[&str], value: Value) -> Value {
    keys.iter().rev().fold(value, |inner, key| json!({ *key: inner }))
}

/// Removes what is under `keys`, and the tables that this leaves empty.
fn prune(value: &mut Value, keys: &[&str]) {
    if let (Some(table), [key, rest @ ..]) = (value.as_object_mut(), keys)
        && let Some(inner) = table.get_mut(*key)
    {
        prune(inner, rest);
        if rest.is_empty() || *inner == json!({}) {
            table.remove(*key);
        }
    }
}
