//! Finds the name that a server didn't know, and the real names nearest to it.

use super::mentions::Mention;
use super::spelling::{Speller, one_line};
use crate::catalog::{Name, Object};
use crate::classify::lex::{Kind, Tokens};
use crate::text;

const MOST: usize = 3;
const LIST_CHARS: usize = 400;

/// The token of the name that `message` is about, at the byte `offset` if the server gave one.
///
/// Servers word and translate their messages differently, but each quotes the name, or ends with it.
pub(crate) fn culprit(
    tokens: Tokens<'_>,
    message: &str,
    offset: Option<usize>,
    tables: Option<&[Mention]>,
) -> Option<usize> {
    let message = text::excerpt(message, 1_000).to_lowercase();
    let name = |at: usize| tokens.name(at).to_lowercase();
    let mut names = (0..tokens.len()).filter(|&at| tokens.is_name(at));
    if let Some(start) = offset.and_then(|offset| names.clone().find(|&at| tokens.span(at).contains(&offset))) {
        let path = std::iter::successors(Some(start), |&at| (tokens.kind(at + 1) == Kind::Dot).then_some(at + 2));
        let is_told = |at: usize| stands(&message, &name(at), |c| !c.is_alphanumeric() && c != '_').is_some();
        return path.filter(|&at| tokens.is_name(at) && is_told(at)).last();
    }
    let rank = |at: usize| {
        let place = stands(&message, &name(at), |c| "'\"`»«".contains(c))?;
        let written: String = (tokens.path_start(at)..=at).map(name).collect();
        let told = &message[..place + name(at).len()];
        let is_whole_path = told.strip_suffix(&written).is_some_and(|before| !before.ends_with('.'));
        let is_misplaced = match tables {
            Some(tables) => tables.binary_search_by_key(&at, |table| table.at).is_err(),
            None => tokens.is(at.wrapping_sub(1), "as") || tokens.kind(at + 1) == Kind::Dot,
        };
        // The first name that a message quotes is its subject.
        Some((told.len(), is_misplaced, !is_whole_path, place, at))
    };
    names.by_ref().filter_map(rank).min().map(|(.., at)| at)
}

/// Where `name` stands as a whole word that ends the message, or that a closer follows.
fn stands(message: &str, name: &str, is_closer: impl Fn(char) -> bool) -> Option<usize> {
    let is_whole = |&at: &usize| {
        let mut after = message[at + name.len()..].chars();
        !message[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && after
                .next()
                .is_none_or(|c| is_closer(c) && !(c == '\'' && after.next().is_some_and(char::is_alphabetic)))
    };
    message.match_indices(name).map(|(at, _)| at).find(is_whole).filter(|_| !name.is_empty())
}

pub(crate) fn did_you_mean(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| one_line(&format!("did you mean {}?", names.join(" or "))))
}

fn with_case_advice(help: String, typo: &str, best: &str, spelled: &str) -> String {
    match best != typo && best.to_lowercase() == typo.to_lowercase() {
        true if spelled.ends_with(best) => help + " Letter case matters.",
        true => help + " Keep the quotes: they preserve its letter case.",
        false => help,
    }
}

/// Advice on a table that doesn't exist. The same name in another schema comes first, then near names within reach.
pub(crate) fn table(speller: Speller<'_>, typo: &Name, objects: &[&Object]) -> String {
    let folded = typo.name.to_lowercase();
    let is_within_reach = |object: &Object| match &typo.schema {
        Some(schema) => schema.eq_ignore_ascii_case(&object.schema),
        None => !object.needs_schema,
    };
    let (near, far): (Vec<&Object>, Vec<&Object>) = objects.iter().partition(|object| is_within_reach(object));
    let nearest = |among: &[&'_ Object]| -> Vec<usize> {
        let names = text::nearest(&typo.name, among.iter().map(|object| object.name.as_str()), MOST);
        names.into_iter().filter_map(|name| among.iter().position(|object| object.name == name)).collect()
    };
    let is_twin = |object: &&Object| object.name.to_lowercase() == folded;
    let mut found: Vec<_> = near.iter().copied().filter(is_twin).collect();
    if found.is_empty() {
        let mut twins: Vec<_> = far.iter().copied().filter(is_twin).collect();
        twins.sort_by_key(|twin| (twin.needs_schema, twin.name != typo.name));
        found.extend(twins.into_iter().take(MOST - 1).chain(nearest(&near).into_iter().map(|at| near[at])).take(MOST));
    }
    if found.is_empty() {
        found.extend(nearest(&far).into_iter().map(|at| far[at]));
    }
    let spelled: Vec<_> = found.iter().map(|object| speller.object(object)).collect();
    match did_you_mean(&spelled) {
        Some(help) => with_case_advice(help, &typo.name, &found[0].name, &spelled[0]),
        None if near.is_empty() || near.len() > 30 => {
            "no name is near it; search with get_db_objects or `lazysql schema`".into()
        }
        None => listing("there are", near.iter().map(|object| speller.object(object))),
    }
}

/// Advice on a column that doesn't exist, from the tables that its statement names.
pub(crate) fn column(speller: Speller<'_>, typo: &Name, tables: &[(&Mention, &Object)]) -> Option<String> {
    let is_meant = |table: &Mention| typo.schema.as_ref().is_none_or(|alias| alias.eq_ignore_ascii_case(&table.alias));
    let columns =
        tables.iter().flat_map(|(mention, table)| table.columns.iter().map(move |column| (*mention, &column.name)));
    // A table that was meant and has the very name is out of scope there, so repeating it would be no help.
    let mut columns: Vec<_> = columns.filter(|(mention, name)| **name != typo.name || !is_meant(mention)).collect();
    columns.sort_by_key(|(mention, _)| !is_meant(mention));
    let mut names = text::nearest(&typo.name, columns.iter().map(|(_, name)| name.as_str()), MOST);
    if names.first().is_some_and(|best| best.to_lowercase() == typo.name.to_lowercase()) {
        names.truncate(1);
    }
    let spell = |name: &&str| {
        let mut owners = columns.iter().filter(|(_, own)| own == name);
        let (mention, _) = owners.next()?;
        let is_qualified = typo.schema.is_some() || owners.any(|(other, _)| other.alias != mention.alias);
        Some(speller.qualified(is_qualified.then_some(&mention.alias), name))
    };
    let spelled: Vec<_> = names.iter().filter_map(spell).collect();
    if let Some(help) = did_you_mean(&spelled) {
        return Some(with_case_advice(help, &typo.name, names[0], &spelled[0]));
    }
    let listed = tables.iter().filter(|(mention, _)| is_meant(mention)).take(MOST).map(|(_, table)| {
        listing(
            &format!("{} has", speller.object(table)),
            table.columns.iter().map(|own| speller.word(&own.name).into()),
        )
    });
    listed.reduce(|all, next| format!("{all}; {next}"))
}

fn listing(lead: &str, names: impl Iterator<Item = String>) -> String {
    one_line(&format!("{lead} {}", text::excerpt(&names.collect::<Vec<_>>().join(", "), LIST_CHARS)))
}

/// Advice on a qualifier that stands for no table.
pub(crate) fn aliases(speller: Speller<'_>, tables: &[Mention]) -> Option<String> {
    let aliases = tables.iter().map(|table| speller.word(&table.alias).into());
    (!tables.is_empty()).then(|| listing("this statement calls its tables", aliases))
}
