//! Answers questions about a database's objects.

use std::time::Instant;

use super::lookup::{Lookup, MAX_NAME_BYTES, Wanted, alike};
use super::{Gate, Request};
use crate::catalog::{CatalogQuery, Depth, Object, ObjectKind};
use crate::error::{Code, Error, Result};
use crate::response::Response;
use crate::schema::map::{self, Map};
use crate::schema::page::Page;
use crate::schema::search;
use crate::schema::selection::Selection;
use crate::schema::spelling::{Speller, one_line};
use crate::schema::{Layout, ObjectsRequest, describe, mermaid, suggest, summary};
use crate::text;

/// For more tables than this, listing the whole schema is quicker than reading each.
const MAX_SKETCHED: usize = 300;
const MAX_SUGGESTED: usize = 1_000;

impl Gate {
    /// The schema map, a search of it, or one object's description, as a logged answer. Nothing is cached.
    pub async fn objects(&self, request: ObjectsRequest) -> Response {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        let call = Request { purpose: Some(purpose(&request)), caller: request.caller.clone(), ..Request::default() };
        let mut connection = match self.connection(request.connection.as_deref()) {
            Ok(connection) => connection,
            Err(error) => return self.answer_call(&call, None, began, error.into()).await,
        };
        let answered = async { answer(self.lookup(&connection, &request.caller.cancel)?, &request).await }.await;
        if request.layout != Layout::Brief && answered.is_ok() {
            // As with an export, the log has the question but not the answer.
            (connection.limits.max_response_chars, connection.log_results) = (Some(u32::MAX.into()), false);
        }
        self.answer_call(&call, Some(&connection), began, answered.unwrap_or_else(Response::from)).await
    }
}

/// The question, for the log.
fn purpose(request: &ObjectsRequest) -> String {
    let given = [("name", &request.name), ("filter", &request.filter), ("schema", &request.schema)];
    let given =
        given.into_iter().filter_map(|(key, value)| Some(format!(", {key} {}", text::excerpt(value.as_ref()?, 200))));
    format!("objects{}", given.collect::<String>())
}

async fn answer(lookup: Lookup<'_>, request: &ObjectsRequest) -> Result<Response> {
    if request.limit == Some(0) {
        return Err(Error::new(Code::InvalidArgument, "limit is 0").help("ask for at least 1, or leave it out"));
    }
    if [&request.filter, &request.schema]
        .into_iter()
        .flatten()
        .any(|text| text.len() > MAX_NAME_BYTES || text.contains('\0'))
    {
        return Err(Error::new(Code::InvalidArgument, "the filter or schema is too long, or holds a NUL")
            .help("give a few words"));
    }
    let is_brief = request.layout == Layout::Brief;
    let max_chars = if is_brief { lookup.connection.limits.response_chars() } else { usize::MAX };
    match &request.name {
        Some(name) => described(lookup, request, name, max_chars).await,
        None if request.layout.is_text() => mapped(lookup, request, max_chars).await.map(body),
        None => {
            let (all, _) = listed(lookup, request).await?;
            let Selection { hits, total, .. } = Selection::of(&all, request);
            whole(lookup, request, hits.iter().map(|hit| hit.object.clone()).collect(), total).await
        }
    }
}

async fn described(lookup: Lookup<'_>, request: &ObjectsRequest, name: &str, max_chars: usize) -> Result<Response> {
    let (schema, object_type) = (request.schema.as_deref(), request.object_type);
    let wanted = Wanted { schema, object_type, with_definition: request.include_definition, only_relations: false };
    let mut found = lookup.find(name, wanted).await?;
    let mut heading = String::new();
    if let Some(filter) = request.words() {
        for object in found.iter_mut().filter(|object| !object.columns.is_empty()) {
            let matched = search::search(&[object], filter).pop().map(|hit| hit.columns).unwrap_or_default();
            heading = format!("{} of {} columns match the filter.", matched.len(), object.columns.len());
            object.columns = matched.into_iter().map(|at| object.columns[at].clone()).collect();
        }
    }
    if !request.layout.is_text() {
        let total = found.len();
        return whole(lookup, request, found, total).await;
    }
    let comment_chars = if request.layout == Layout::Brief { lookup.connection.limits.cell_chars() } else { max_chars };
    let lines = found.iter().flat_map(|object| describe::lines(Speller(lookup.dialect), object, comment_chars));
    let lines: Vec<_> = lines.collect();
    let page = Page { heading: &heading, offset: request.offset, total: lines.len(), max_chars };
    Ok(body(page.start(lines.into_iter().skip(request.offset).take(request.limit.unwrap_or(usize::MAX)))))
}

/// The map, or a search of it. From a sketch, only the tables that get a line are then read in full.
async fn mapped(lookup: Lookup<'_>, request: &ObjectsRequest, max_chars: usize) -> Result<String> {
    let words = request.words().and_then(search::words);
    let sketch = |tables, with_columns| {
        lookup.ask(CatalogQuery::Sketch { schema: request.schema.clone(), tables, with_columns, words: words.clone() })
    };
    let present = |all: &[Object], version: &str| {
        Selection::of(all, request).text(Map::new(Speller(lookup.dialect), all), version, request, max_chars)
    };
    let in_full = || async { listed(lookup, request).await.map(|(all, version)| present(&all, &version).0) };
    if request.words().is_none() && request.layout == Layout::Brief {
        let (mut all, version) = sketch(Vec::new(), false).await?;
        sort(&mut all);
        if all.is_empty() {
            return in_full().await;
        } else if Selection::of(&all, request).is_too_many_for_lines(max_chars) {
            return Ok(present(&all, &version).0);
        }
    }
    let (mut all, version) = sketch(Vec::new(), true).await?;
    // A search that finds nothing suggests names, and those of columns too where they are quickly read.
    let wants_names = words.is_some() && all.len() <= MAX_SUGGESTED && Selection::of(&all, request).total == 0;
    if !all.is_empty() && !wants_names {
        sort(&mut all);
        let (text, tables) = present(&all, &version);
        if tables.is_empty() {
            return Ok(text);
        } else if tables.len() <= MAX_SKETCHED {
            for table in sketch(tables, true).await?.0 {
                if let Some(at) = all.iter().position(|sketched| order(sketched) == order(&table)) {
                    all[at] = table;
                }
            }
            return Ok(present(&all, &version).0);
        }
    }
    in_full().await
}

fn order(object: &Object) -> (ObjectKind, bool, &String, &String, &Option<String>) {
    (object.kind, object.needs_schema, &object.schema, &object.name, &object.signature)
}

fn sort(objects: &mut [Object]) {
    objects.sort_by(|a, b| order(a).cmp(&order(b)));
}

fn body(text: String) -> Response {
    Response { body: Some(text), ..Response::default() }
}

/// Every object in the schema that was asked for, in the order of the map, and the server's version.
async fn listed(lookup: Lookup<'_>, request: &ObjectsRequest) -> Result<(Vec<Object>, String)> {
    let depth = if matches!(request.layout, Layout::Data | Layout::Summary) { Depth::Indexes } else { Depth::Columns };
    let list = |schema| lookup.ask(CatalogQuery::Objects { schema, depth });
    let (mut all, mut version) = list(request.schema.clone()).await?;
    if let Some(schema) = request.schema.as_ref().filter(|_| all.is_empty()) {
        let mut schemas: Vec<_> = lookup.names().await?.into_iter().map(|object| object.schema).collect();
        schemas.sort();
        schemas.dedup();
        let bare = schema.trim().trim_matches(['"', '`', '[', ']']);
        let Some(meant) = schemas.iter().find(|own| *own == bare).or(schemas.iter().find(|own| alike(own, bare)))
        else {
            let nearest = text::nearest(bare, schemas.iter().map(String::as_str), 3);
            let help = suggest::did_you_mean(&nearest.into_iter().map(str::to_owned).collect::<Vec<_>>());
            let cause = format!(
                "the schema `{}` doesn't exist, or has nothing that this login can use",
                text::excerpt(bare, 128)
            );
            return Err(
                Error::new(Code::UnknownTable, one_line(&cause)).help(help.unwrap_or("leave schema out".into()))
            );
        };
        (all, version) = list(Some(meant.clone())).await?;
    }
    sort(&mut all);
    Ok((all, version))
}

/// The layouts that are never cut. `total` counts the objects before `limit` and `offset`.
async fn whole(
    lookup: Lookup<'_>,
    request: &ObjectsRequest,
    mut objects: Vec<Object>,
    total: usize,
) -> Result<Response> {
    let notices = lookup.count_rows(&mut objects, request).await?;
    let (speller, shown) = (Speller(lookup.dialect), objects.iter().collect::<Vec<_>>());
    let mut response = match request.layout {
        Layout::Mermaid => body(mermaid::diagram(&shown)),
        Layout::Tables => Response { results: vec![summary::table(&shown)], ..Response::default() },
        Layout::Summary => {
            let page = Page { heading: &map::census(&shown), offset: request.offset, total, max_chars: usize::MAX };
            body(page.start(shown.iter().map(|table| summary::entry(speller, table))))
        }
        Layout::Data | Layout::Brief | Layout::Text => {
            let fields = [("total", total.into()), ("objects", serde_json::to_value(&objects).unwrap_or_default())];
            Response {
                fields: fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
                ..Response::default()
            }
        }
    };
    response.notices = notices;
    Ok(response)
}
