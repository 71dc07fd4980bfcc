//! Adds and removes keys and entries so that the comments around them stay.

use toml_edit::{Decor, DocumentMut, InlineTable, Item, Table, TableLike, Value};

fn prefix(decor: &Decor) -> String {
    decor.prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default().to_owned()
}

pub(crate) fn entry<'a>(document: &'a DocumentMut, name: &str) -> Option<&'a dyn TableLike> {
    document.get("db")?.as_table_like()?.get(name)?.as_table_like()
}

pub(crate) fn entry_mut<'a>(document: &'a mut DocumentMut, name: &str) -> Option<&'a mut dyn TableLike> {
    document.as_table_mut().get_mut("db")?.as_table_like_mut()?.get_mut(name)?.as_table_like_mut()
}

pub(crate) fn entries(document: &DocumentMut) -> impl Iterator<Item = (&str, &dyn TableLike)> {
    let all = document.get("db").and_then(Item::as_table_like).into_iter().flat_map(|db| db.iter());
    all.filter_map(|(name, item)| Some((name, item.as_table_like()?)))
}

/// Sets a key, which keeps its place and its comments.
pub(crate) fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// Removes a key. The comment lines above it move to its neighbour.
pub(crate) fn unset(table: &mut dyn TableLike, key: &str) {
    let above = table.key(key).map(|key| prefix(key.leaf_decor())).filter(|above| above.contains('#'));
    let keys: Vec<_> = table.iter().filter(|(_, item)| item.is_value()).map(|(key, _)| key.to_owned()).collect();
    table.remove(key);
    let Some((above, at)) = above.zip(keys.iter().position(|it| it == key)) else { return };
    if let Some(mut next) = keys.get(at + 1).and_then(|next| table.key_mut(next)) {
        let joined = above + &prefix(next.leaf_decor());
        next.leaf_decor_mut().set_prefix(joined);
    } else if let Some(last) = keys.get(at.wrapping_sub(1)).and_then(|last| table.get_mut(last)?.as_value_mut()) {
        let suffix = last.decor().suffix().and_then(|suffix| suffix.as_str()).unwrap_or_default();
        let joined = format!("{suffix}\n{}", above.trim_end());
        last.decor_mut().set_suffix(joined);
    }
}

/// Adds an empty entry at the end of the file, below its last comments.
pub(crate) fn append(document: &mut DocumentMut, name: &str) {
    let (is_blank, trailing) = (document.is_empty(), document.trailing().as_str().unwrap_or_default().to_owned());
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let Item::Table(db) = document.entry("db").or_insert(Item::Table(implicit)) else {
        document["db"].as_inline_table_mut().map(|db| db.insert(name, InlineTable::new().into()));
        return;
    };
    let mut table = Table::new();
    let gap = match trailing.as_str() {
        "" if is_blank => "",
        text if text.is_empty() || text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    table.decor_mut().set_prefix(trailing + gap);
    table.set_position(Some(isize::MAX));
    db.insert(name, Item::Table(table));
    document.set_trailing("");
}

/// Removes an entry, with the comments in it and directly above it. Others stay, as does the file's opening one.
pub(crate) fn remove(document: &mut DocumentMut, name: &str) {
    let has_version = document.contains_key("version");
    let Some(db) = document.as_table_mut().get_mut("db").and_then(Item::as_table_like_mut) else { return };
    let Some(Item::Table(removed)) = db.remove(name) else { return };
    let is_first =
        !has_version && db.iter().all(|(_, it)| it.as_table().and_then(Table::position) > removed.position());
    let above = prefix(removed.decor()).replace("\r\n", "\n");
    let kept = if is_first { above.as_str() } else { &above[..above.rfind("\n\n").map_or(0, |blank| blank + 1)] };
    let kept = if kept.contains('#') { format!("{}\n", kept.trim_end()) } else { String::new() };
    let tables = db.iter_mut().filter_map(|(_, item)| item.as_table_mut());
    match tables.filter(|table| table.position() > removed.position()).min_by_key(|table| table.position()) {
        Some(next) => {
            let own = prefix(next.decor());
            next.decor_mut().set_prefix(if is_first && kept.is_empty() {
                own.trim_start().into()
            } else {
                kept + &own
            });
        }
        None => {
            let trailing = kept + document.trailing().as_str().unwrap_or_default();
            document.set_trailing(trailing);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, edit: impl FnOnce(&mut DocumentMut)) -> String {
        let mut document = text.parse().unwrap();
        edit(&mut document);
        document.to_string()
    }

    #[test]
    fn adding_an_entry_and_removing_it_gives_the_file_back() {
        for text in [
            "",
            "# mine\n",
            "version = 1\n",
            "[db.a]\nurl = 'a' # here\n# read_only = true\n",
            "[db.a]\nurl = 'a'\n[db.b]\nurl = 'b'\n[db.a.settings]\nx = 1\n",
            "db.a.url = 'a'\n",
        ] {
            let added = edited(text, |document| {
                append(document, "new");
                set(entry_mut(document, "new").unwrap(), "url", "x");
            });
            assert!(added.starts_with(text) && added.ends_with("[db.new]\nurl = \"x\"\n"), "{added}");
            assert_eq!(edited(&added, |document| remove(document, "new")), text);
        }
    }

    #[test]
    fn only_a_removed_entry_s_own_comments_go() {
        let text = "# top\n[db.a]\nurl = 'a'\n# off = 1\n\n# about b\n[db.b]\nurl = 'b'\n\n[db.c]\nurl = 'c'\n";
        assert_eq!(edited(text, |it| remove(it, "b")), "# top\n[db.a]\nurl = 'a'\n# off = 1\n\n[db.c]\nurl = 'c'\n");
        assert!(edited(text, |it| remove(it, "a")).starts_with("# top\n"));
        let text = "[db.a]\nurl = 'a'\n# why\nmax_rows = 1\n";
        assert_eq!(edited(text, |it| unset(entry_mut(it, "a").unwrap(), "max_rows")), "[db.a]\nurl = 'a'\n# why\n");
    }
}
