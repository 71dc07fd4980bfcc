//! The objects that a request without a name is about, and their text.

use super::map::{self, Map};
use super::page::Page;
use super::search::{self, Hit};
use super::spelling::Speller;
use super::{Layout, ObjectsRequest, suggest};
use crate::catalog::{Name, Object};
use crate::text;

/// The matches that an agent gets unless it asks for more.
const DEFAULT_HITS: usize = 20;
const MANY_OBJECTS: usize = 1_000;
/// A name and two short columns.
const SHORT_LINE_CHARS: usize = 40;

pub(crate) struct Selection<'a> {
    /// Every object of the wanted types.
    objects: Vec<&'a Object>,
    /// How many of them match the filter.
    pub total: usize,
    /// Those of them within the offset and the limit.
    pub hits: Vec<Hit<'a>>,
}

impl<'a> Selection<'a> {
    pub fn of(all: &'a [Object], request: &ObjectsRequest) -> Self {
        let is_wanted = |object: &&Object| match request.object_type {
            Some(wanted) => wanted.covers(object.kind),
            None => request.layout.is_text() || request.layout == Layout::Data || object.kind.is_relation(),
        };
        let objects: Vec<_> = all.iter().filter(is_wanted).collect();
        let hits = search::search(&objects, request.words().unwrap_or_default());
        let is_capped = request.layout == Layout::Brief && request.words().is_some();
        let limit = request.limit.unwrap_or(if is_capped { DEFAULT_HITS } else { usize::MAX });
        Self { objects, total: hits.len(), hits: hits.into_iter().skip(request.offset).take(limit).collect() }
    }

    /// Whether the map is one of names whatever the columns are, so that they needn't be read.
    pub fn is_too_many_for_lines(&self, max_chars: usize) -> bool {
        self.hits.len() > MANY_OBJECTS.max(max_chars / SHORT_LINE_CHARS)
    }

    /// The text, and the tables of which it may say more than their names.
    pub fn text(&self, map: Map<'_>, version: &str, request: &ObjectsRequest, max_chars: usize) -> (String, Vec<Name>) {
        let mut heading = format!("{version}: {}", map::census(&self.objects));
        if request.words().is_some() && self.total > 0 {
            heading += &format!("; {} matching, best first", self.total);
        }
        if request.include_definition {
            heading += "; only a call with name has the definition";
        }
        let page = Page { heading: &heading, offset: request.offset, total: self.total, max_chars };
        let shown: Vec<_> = self.hits.iter().map(|hit| hit.object).collect();
        let tables =
            || shown.iter().filter(|object| object.kind.is_relation()).map(|table| table.full_name()).collect();
        match request.words() {
            _ if self.objects.is_empty() => (format!("{heading}."), Vec::new()),
            Some(filter) if self.total == 0 => {
                (format!("{heading}. {}", no_match(map.speller, filter, &self.objects)), Vec::new())
            }
            Some(_) => (map.hits(&page, &self.hits), tables()),
            None if self.is_too_many_for_lines(max_chars) => (map.names(&page, &shown), Vec::new()),
            None => {
                map.lines(&page, &shown).map_or_else(|| (map.names(&page, &shown), Vec::new()), |text| (text, tables()))
            }
        }
    }
}

fn no_match(speller: Speller<'_>, filter: &str, objects: &[&Object]) -> String {
    let names =
        objects.iter().flat_map(|object| object.columns.iter().map(|column| &column.name).chain([&object.name]));
    // The distance takes time, and a name of a very different length is far anyway.
    let names = names.map(String::as_str).filter(|name| name.len().abs_diff(filter.len()) <= 2);
    let nearest = text::nearest(filter, names.collect::<std::collections::BTreeSet<_>>().into_iter().take(5_000), 3);
    let advice = suggest::did_you_mean(&nearest.into_iter().map(|name| speller.word(name).into()).collect::<Vec<_>>());
    format!("No name or comment matches; {}", advice.unwrap_or("try a synonym, or a part of the word.".into()))
}
