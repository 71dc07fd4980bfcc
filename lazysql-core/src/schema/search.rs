//! Finds objects by the words in their names, their columns' names and their comments.

use crate::catalog::{Object, Words};

const MAX_TERMS: usize = 12;

/// How well a term matches a text.
const WHOLE: f64 = 1.3;
const WORD: f64 = 1.0;
const START: f64 = 0.5;
const INSIDE: f64 = 0.1;

/// An object that matches.
pub(crate) struct Hit<'a> {
    pub object: &'a Object,
    /// The columns that match, best first.
    pub columns: Vec<usize>,
}

/// A word of the filter, in lower case. `%` or `*` splits it into pieces that must come in order.
struct Term(Vec<String>);

impl Term {
    fn all(filter: &str) -> Vec<Self> {
        let words = filter.split(|c: char| c.is_whitespace() || ",|.\"'`?".contains(c));
        let term = |word: &str| {
            let pieces = word.split(['%', '*']).filter(|piece| !piece.is_empty());
            Self(pieces.map(|piece| piece.replace("\\_", "_").to_lowercase()).collect())
        };
        words.map(term).filter(|term| !term.0.is_empty()).take(MAX_TERMS).collect()
    }

    /// What any text that it matches holds. `invoices` finds `invoice`.
    fn stem(&self) -> &str {
        let first = self.0.first().map_or("", String::as_str);
        first.strip_suffix('s').filter(|stem| stem.len() > 3 && self.0.len() == 1).unwrap_or(first)
    }

    fn grade(&self, text: &str, folded: &str) -> f64 {
        let [first, rest @ ..] = self.0.as_slice() else { return 0.0 };
        let follows =
            |from: usize| rest.iter().try_fold(from, |at, piece| Some(at + folded[at..].find(piece)? + piece.len()));
        let stem = self.stem();
        if !folded.contains(stem) {
            return 0.0;
        }
        let grade = |(at, _): (usize, &str)| {
            let is_exact = folded[at..].starts_with(first.as_str());
            let end = follows(at + if is_exact { first.len() } else { stem.len() })?;
            let is_plural = folded[end..].starts_with('s') && is_edge(text, folded, end + 1);
            match (is_edge(text, folded, at), is_edge(text, folded, end)) {
                _ if is_exact && at == 0 && end == folded.len() => Some(WHOLE),
                _ if at == 0 && end + usize::from(is_plural) == folded.len() => Some(WHOLE * 0.9),
                (true, true) => Some(WORD),
                (true, false) if is_plural => Some(WORD * 0.9),
                _ if !is_exact => None,
                (true, false) => Some(START),
                (false, _) => Some(INSIDE),
            }
        };
        folded.match_indices(stem).filter_map(grade).fold(0.0, f64::max)
    }
}

/// Whether a word starts or ends at `at`: at punctuation, between letters and digits, or at a hump of `camelCase`.
fn is_edge(text: &str, folded: &str, at: usize) -> bool {
    // Folding can change the length of a letter, and then only the folded text has the right offsets.
    let halves = text.split_at_checked(at).filter(|_| text.len() == folded.len()).or(folded.split_at_checked(at));
    let Some((before, after)) = halves else { return false };
    let mut after = after.chars();
    let (Some(a), Some(b)) = (before.chars().next_back(), after.next()) else { return true };
    let is_hump = b.is_uppercase() && (a.is_lowercase() || after.next().is_some_and(char::is_lowercase));
    !a.is_alphanumeric() || !b.is_alphanumeric() || a.is_numeric() != b.is_numeric() || is_hump
}

/// An object's own name and comment, or a column's, with a grade for each term.
struct Place {
    column: Option<usize>,
    grades: Vec<f64>,
}

fn places(object: &Object, terms: &[Term]) -> Vec<Place> {
    let own = (None, &object.name, &object.comment);
    let columns = object.columns.iter().enumerate().map(|(at, column)| (Some(at), &column.name, &column.comment));
    let place = |(column, name, comment): (Option<usize>, &String, &Option<String>)| {
        let (folded, comment) = (name.to_lowercase(), comment.as_ref().map(|words| (words, words.to_lowercase())));
        let grade = |term: &Term| {
            let in_comment = comment.as_ref().map_or(0.0, |(words, folded)| term.grade(words, folded).min(WORD) * 0.8);
            term.grade(name, &folded).max(in_comment) * if column.is_none() { 1.5 } else { 1.0 }
        };
        terms.iter().any(|term| grade(term) > 0.0).then(|| Place { column, grades: terms.iter().map(grade).collect() })
    };
    std::iter::once(own).chain(columns).filter_map(place).collect()
}

pub(super) fn has_words(filter: &str) -> bool {
    !Term::all(filter).is_empty()
}

/// What a driver can leave the rest of a schema out by.
pub(crate) fn words(filter: &str) -> Option<Words> {
    Words::of(Term::all(filter).iter().map(Term::stem))
}

/// The objects that match any word, best first. A rare word counts for more than a common one, and words that stand
/// together for more than words apart.
pub(crate) fn search<'a>(objects: &[&'a Object], filter: &str) -> Vec<Hit<'a>> {
    let terms = Term::all(filter);
    if terms.is_empty() {
        return objects.iter().map(|object| Hit { object, columns: Vec::new() }).collect();
    }
    let found: Vec<_> = objects.iter().map(|object| (*object, places(object, &terms))).collect();
    let weight = |term: usize| {
        let having = found.iter().filter(|(_, places)| places.iter().any(|place| place.grades[term] >= START)).count();
        1.0 / (having as f64 + 2.0).ln()
    };
    let weights: Vec<_> = (0..terms.len()).map(weight).collect();
    let score = |place: &Place| place.grades.iter().zip(&weights).map(|(grade, weight)| grade * weight).sum::<f64>();
    let mut hits = Vec::new();
    for (object, mut places) in found {
        places.sort_by(|a, b| score(b).total_cmp(&score(a)));
        let Some(best) = places.first().map(score) else { continue };
        let anywhere = |term: usize| places.iter().map(|place| place.grades[term]).fold(0.0, f64::max) * weights[term];
        let total = best + (0..terms.len()).map(anywhere).sum::<f64>();
        hits.push((total, Hit { object, columns: places.iter().filter_map(|place| place.column).collect() }));
    }
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    hits.into_iter().map(|(_, hit)| hit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Column;

    fn ranked(filter: &str) -> Vec<String> {
        let table = |(name, column, comment): (&str, &str, Option<&str>)| Object {
            name: name.into(),
            columns: vec![Column { name: column.into(), comment: comment.map(Into::into), ..Column::default() }],
            ..Object::default()
        };
        let tables = [
            ("account", "activated", None),
            ("caller", "phone_number", None),
            ("InvoiceLine", "VATRate", None),
            ("invoice", "number", None),
            ("İşlem", "größe", None),
            ("supplier", "tin", Some("VAT registration number")),
        ]
        .map(table);
        search(&tables.iter().collect::<Vec<_>>(), filter).iter().map(|hit| hit.object.name.clone()).collect()
    }

    #[test]
    fn a_word_beats_a_part_of_one_and_all_words_beat_some() {
        assert_eq!(ranked("vat"), ["InvoiceLine", "supplier", "account"]);
        assert_eq!(ranked("VAT number")[0], "supplier");
        assert_eq!(ranked("invoices"), ["invoice", "InvoiceLine"]);
    }

    #[test]
    fn wildcards_and_any_letters_are_understood() {
        assert_eq!(ranked("%vat%"), ranked("vat"));
        assert_eq!(ranked("inv*line"), ["InvoiceLine"]);
        assert_eq!((ranked("GRÖß"), ranked("lem")), (vec!["İşlem".to_owned()], vec!["İşlem".to_owned()]));
    }
}
