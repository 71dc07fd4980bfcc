//! The writes that a text spells out. In doubt, a name is written to.

use super::Act;
use super::deed::Place;
use crate::catalog::Name;
use crate::classify::lex::{Kind, Tokens};
use crate::classify::references::{self, Usage};
use crate::classify::{Grammar, query};

/// Finding where one ends can read the whole statement, so their number is bounded.
const MAX_VERBS: usize = 256;
const VERBS: &[&str] = &["insert", "replace", "update", "delete", "merge", "truncate", "output"];
const MODIFIERS: &[&str] = &["low_priority", "high_priority", "delayed", "quick", "ignore", "into", "only"];

/// SQLite's other names for an integer key.
pub(crate) const ROW_IDS: &[&str] = &["rowid", "_rowid_", "oid"];

/// One write, before the catalog is asked.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Mention {
    pub act: Act,
    pub place: Place,
    /// For an update, the names that it may assign to, in lower case. `None` for any column.
    pub columns: Option<Vec<String>>,
    /// Whether it stands inside another statement.
    pub is_nested: bool,
    /// Whether it says `CASCADE`.
    pub spreads: bool,
}

impl Mention {
    pub fn new(act: Act, place: Place) -> Self {
        Self { act, place, columns: None, is_nested: false, spreads: false }
    }

    pub fn of(act: Act, name: Name) -> Self {
        Self::new(act, Place::Named(name))
    }
}

/// Every write of rows among some tokens, at any depth. `None` if there are too many to follow.
pub(super) fn row_writes(grammar: &dyn Grammar, tokens: Tokens<'_>) -> Option<Vec<Mention>> {
    let main = if tokens.is(0, "with") { query::after_ctes(tokens, 0) } else { Some(0) };
    let is_verb = |&at: &usize| {
        tokens.is_any(at, VERBS)
            && !tokens.is_any(at.wrapping_sub(1), &["or", "for", "key"])
            && (tokens.is(at, "update") || tokens.kind(at + 1) != Kind::Open)
    };
    let mut found = Vec::new();
    for (count, at) in (0..tokens.len()).filter(is_verb).enumerate() {
        if count == MAX_VERBS {
            return None;
        }
        let last = tokens.level(at).take_while(|&at| tokens.kind(at) != Kind::Semicolon).last().unwrap_or(at);
        let write = Write { grammar, whole: tokens, tokens: tokens.slice(at..tokens.after(last)) };
        found.extend(write.mentions().into_iter().map(|it| Mention { is_nested: Some(at) != main, ..it }));
    }
    Some(found)
}

/// Whether stored code does more than its writes of rows show.
pub(super) fn is_opaque(grammar: &dyn Grammar, tokens: Tokens<'_>) -> bool {
    (0..tokens.len()).any(|at| {
        tokens.is_any(at, grammar.vocabulary().tables.dynamic) && !tokens.is_any(at + 1, &["function", "procedure"])
            || tokens.is_any(at, &["alter", "drop", "grant", "revoke", "call"])
            || at > 0 && tokens.is(at, "create")
            // Its bare names could then mean any table.
            || !tokens.is(0, "create") && tokens.folded(at) == "search_path"
    })
}

/// A write in stored code: its kind, its table and, for an update, the names that it may assign to.
pub(crate) type CodeWrite = (Act, Name, Option<Vec<String>>);

/// The writes of stored code. `None` if it can't be followed.
pub(crate) fn code_writes(grammar: &dyn Grammar, tokens: Tokens<'_>) -> Option<Vec<CodeWrite>> {
    let named = |mention: Mention| match mention.place {
        Place::Named(name) => Some((mention.act, name, mention.columns)),
        _ => None,
    };
    row_writes(grammar, tokens).filter(|_| !is_opaque(grammar, tokens))?.into_iter().map(named).collect()
}

/// The dotted name that starts at `at`, unless a keyword does.
pub(super) fn name_at(grammar: &dyn Grammar, tokens: Tokens<'_>, at: usize) -> Option<Name> {
    let is_part = |at| tokens.is_name(at) || tokens.lexicon().strings_as_names && tokens.kind(at) == Kind::String;
    if tokens.kind(at) == Kind::Word
        && tokens.kind(at + 1) != Kind::Dot
        && tokens.is_any(at, &["from", "set", "select", "values", "default", "when", "on", "to", "where", "using"])
        && grammar.vocabulary().entry(tokens, at).is_keyword
    {
        return None;
    }
    let is_linked = |&next: &usize| {
        tokens.kind(next) == Kind::Dot || is_part(next) && (next == at || tokens.kind(next - 1) == Kind::Dot)
    };
    let last = (at..at + 12).take_while(is_linked).filter(|&next| is_part(next)).last()?;
    let schema = (last >= at + 2 && is_part(last - 2)).then(|| tokens.name(last - 2));
    Some(Name::new(schema.as_deref(), &tokens.name(last)))
}

/// The first name in each part of a list.
pub(super) fn listed(grammar: &dyn Grammar, list: Tokens<'_>) -> Vec<Name> {
    let first = |part: Tokens<'_>| (0..part.len()).find(|&at| !part.is_any(at, &["only", "("]));
    list.split(&[","]).filter_map(|part| name_at(grammar, part, first(part)?)).collect()
}

/// One write, from its verb to its end.
#[derive(Clone, Copy)]
struct Write<'a> {
    grammar: &'a dyn Grammar,
    whole: Tokens<'a>,
    tokens: Tokens<'a>,
}

impl<'a> Write<'a> {
    fn mentions(self) -> Vec<Mention> {
        let (tokens, rest) = (self.tokens, self.past_modifiers());
        let first = || self.resolved(listed(self.grammar, rest.slice(0..12)).into_iter().take(1).collect());
        let replaces = tokens.is(0, "replace") || tokens.has(1, "or replace");
        let (names, acts, assignments): (_, Vec<_>, _) = match &*tokens.folded(0) {
            "insert" | "replace" => {
                let upsert = tokens.level(1).find(|&at| tokens.has(at - 1, "do|key update"));
                let acts = [Some(Act::Insert), upsert.map(|_| Act::Update), replaces.then_some(Act::Delete)];
                (first(), acts.into_iter().flatten().collect(), upsert.map(|at| tokens.skip(at + 1)))
            }
            "merge" => {
                let acts = [("insert", Act::Insert), ("update", Act::Update), ("delete", Act::Delete)];
                let does = |(verb, act)| tokens.has(0, &format!("… then {verb}")).then_some(act);
                (first(), acts.into_iter().filter_map(does).collect(), None)
            }
            "update" => {
                let Some(set) = rest.find(&["set"]).filter(|_| !rest.is(0, "to")) else { return Vec::new() };
                let assignments = rest.skip(set + 1);
                let end = assignments.level(0).find(|&at| {
                    assignments.is_any(at, &["where", "from"])
                        && !assignments.is_any(at.wrapping_sub(1), &["distinct", ","])
                        && at > 0
                });
                let assignments = assignments.slice(0..end.unwrap_or(assignments.len()));
                let acts = [Some(Act::Update), replaces.then_some(Act::Delete)].into_iter().flatten().collect();
                (self.resolved(self.updated(rest.slice(0..set), assignments)), acts, Some(assignments))
            }
            "delete" => {
                let list = rest.skip(usize::from(rest.is(0, "history")) * usize::from(rest.is(1, "from")));
                let list = list.skip(usize::from(list.is(0, "from")));
                let end = list.level(1).find(|&at| list.is_any(at, &["from", "using", "where", "returning", "order"]));
                let is_clause = rest.is_any(0, &["when", "returning", "output", "to", "cascade", "restrict"]);
                let names = listed(self.grammar, list.slice(0..end.unwrap_or(list.len())));
                (
                    if is_clause && self.whole.span(0) != tokens.span(0) { Vec::new() } else { self.resolved(names) },
                    vec![Act::Delete],
                    None,
                )
            }
            "truncate" => {
                (listed(self.grammar, rest.skip(usize::from(rest.is(0, "table")))), vec![Act::Truncate], None)
            }
            _ => {
                let into = tokens.find(&["into"]).and_then(|into| name_at(self.grammar, tokens, into + 1));
                (into.into_iter().collect(), vec![Act::Insert], None)
            }
        };
        let spreads = tokens.is(0, "truncate") && tokens.find(&["cascade"]).is_some();
        // Each table gets a copy of the columns, so among very many tables any column counts.
        let columns = assignments.filter(|_| names.len() <= 64).map(assigned);
        let mention = |name: &Name, act| Mention {
            columns: columns.as_ref().filter(|_| act == Act::Update).cloned(),
            spreads,
            ..Mention::of(act, name.clone())
        };
        names.iter().flat_map(|name| acts.iter().map(|&act| mention(name, act))).collect()
    }

    fn past_modifiers(self) -> Tokens<'a> {
        let mut rest = self.tokens.skip(1);
        loop {
            // Few of these words are reserved everywhere, so one that no name follows is the table.
            let is_followed =
                name_at(self.grammar, rest, 1).is_some() && rest.kind(1) != Kind::Dot && !rest.is(1, "as");
            rest = match () {
                () if rest.is(0, "or") => rest.skip(2),
                () if rest.has(0, "top (") => rest.skip(rest.after(1) + usize::from(rest.is(rest.after(1), "percent"))),
                () if rest.is(0, "into") => return rest.skip(1),
                () if rest.is_any(0, MODIFIERS) && (is_followed || rest.is_any(1, &["from", "("])) => rest.skip(1),
                () => return rest,
            };
        }
    }

    /// The tables before `SET`. Of several, only those that the assignments name, if each names one.
    fn updated(self, tables: Tokens<'_>, assignments: Tokens<'_>) -> Vec<Name> {
        let leads = |&at: &usize| at == 0 || tables.is_any(at - 1, &[",", "join", "straight_join", "(", "oj"]);
        let all: Vec<_> = (0..tables.len()).filter(leads).filter_map(|at| name_at(self.grammar, tables, at)).collect();
        let qualifier = |assignment: Tokens<'_>| {
            let table = assignment.find(&["=", ":="])?.checked_sub(3)?;
            assignment.is_name(table).then(|| Name::ending_at(assignment, table))
        };
        let is_joined = tables.find(&[",", "join", "straight_join"]).is_some();
        let Some(named) = assignments.split(&[","]).map(qualifier).collect::<Option<Vec<_>>>().filter(|_| is_joined)
        else {
            return all;
        };
        named
    }

    /// Adds what each name may stand for: a table in another schema, the one behind an alias, or those behind a CTE.
    fn resolved(self, mut names: Vec<Name>) -> Vec<Name> {
        let tokens = self.whole;
        let is_joined = self.tokens.is_any(0, &["update", "delete"]) && !self.tokens.has(0, "delete from … where")
            || self.tokens.find(&["using"]).is_some();
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        let bare = names.iter().filter(|name| name.schema.is_none()).map(|name| name.name.to_lowercase());
        let bare: std::collections::HashSet<_> = bare.collect();
        let scanned = if is_joined || tokens.is(0, "with") { tokens.len() } else { 0 };
        let mut is_derived = false;
        for at in (0..scanned).filter(|&at| tokens.is_name(at) && tokens.kind(at + 1) != Kind::Dot) {
            if !bare.contains(&tokens.name(at).to_lowercase()) {
                continue;
            }
            let before = at.wrapping_sub(1 + usize::from(tokens.is(at.wrapping_sub(1), "as")));
            let after = if tokens.kind(at + 1) == Kind::Open { tokens.after(at + 1) } else { at + 1 };
            let is_leader = tokens.is_any(before, VERBS)
                || tokens.is_any(before, MODIFIERS)
                || tokens.is_any(before, &["from", "join", "using", "set", "where", "and", "or", "with"]);
            is_derived |=
                tokens.has(after, "as (") || tokens.kind(before) == Kind::Close && !tokens.has(0, "update|delete top");
            if tokens.kind(before) == Kind::Dot {
                names.push(Name::ending_at(tokens, at));
            } else if tokens.is_name(before) && !is_leader {
                names.push(Name::ending_at(tokens, before));
            }
        }
        if is_derived {
            names.extend(relations(self.grammar, tokens));
        }
        names
    }
}

/// Every name that may be a table or a view.
pub(super) fn relations(grammar: &dyn Grammar, tokens: Tokens<'_>) -> Vec<Name> {
    let mut names = Vec::new();
    references::each(grammar, tokens, |at, usage| {
        names.extend((usage == Usage::Relation).then(|| Name::ending_at(tokens, at)));
    });
    names
}

/// The names before the last `=` of each assignment. After a variable, any of them may be a column that is set too.
fn assigned(assignments: Tokens<'_>) -> Vec<String> {
    let targets = |part: Tokens<'_>| {
        let last = part.level(0).filter(|&at| part.is(at, "=")).last().filter(|_| part.is_name(0) || part.is(0, "("));
        names_in(part.slice(0..last.map_or(part.len(), |last| last + 1)))
    };
    let mut names: Vec<_> = assignments.split(&[","]).flat_map(targets).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn names_in(tokens: Tokens<'_>) -> Vec<String> {
    let is_name = |&at: &usize| {
        tokens.is_name(at)
            || tokens.kind(at) == Kind::String
                && tokens.is_any(at + 1, &["=", ",", ")"])
                && tokens.lexicon().strings_as_names
                && !tokens.is(at.wrapping_sub(1), "=")
    };
    (0..tokens.len()).filter(is_name).map(|at| tokens.name(at).to_lowercase()).collect()
}
