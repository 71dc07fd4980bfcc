//! Answers questions about a database's objects.

use std::time::Instant;

use super::lookup::{Lookup, MAX_NAME_BYTES, Wanted, alike};
use super::{Gate, Request};
use crate::catalog::{CatalogQuery, Depth, Object};
use crate::error::{Code, Error, Result};
use crate::response::Response;
use crate::schema::map::{self, Map};
use crate::schema::page::Page;
use crate::schema::search::{self, Hit};
use crate::schema::spelling::{Speller, one_line};
use crate::schema::{Layout, ObjectsRequest, describe, mermaid, suggest, summary};
use crate::text;

/// The matches that an agent gets unless it asks for more.
const DEFAULT_HITS: usize = 20;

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
    let (speller, limits) = (Speller(lookup.dialect), &lookup.connection.limits);
    let is_brief = request.layout == Layout::Brief;
    let max_chars = if is_brief { limits.response_chars() } else { usize::MAX };
    let page = |heading, total| Page { heading, offset: request.offset, total, max_chars };
    let is_text = is_brief || request.layout == Layout::Text;

    let Some(name) = &request.name else {
        let (all, version) = listed(lookup, request).await?;
        let is_wanted = |object: &&Object| match request.object_type {
            Some(wanted) => wanted.covers(object.kind),
            None => is_text || request.layout == Layout::Data || object.kind.is_relation(),
        };
        let objects: Vec<_> = all.iter().filter(is_wanted).collect();
        let hits = search::search(&objects, request.filter.as_deref().unwrap_or_default());
        let limit =
            request.limit.unwrap_or(if is_brief && request.filter.is_some() { DEFAULT_HITS } else { usize::MAX });
        let total = hits.len();
        let hits: Vec<Hit<'_>> = hits.into_iter().skip(request.offset).take(limit).collect();
        let shown: Vec<_> = hits.iter().map(|hit| hit.object).collect();
        if !is_text {
            return whole(lookup, request, shown.into_iter().cloned().collect(), total).await;
        }
        let (map, census) = (Map::new(speller, &all), format!("{version}: {}", map::census(&objects)));
        return Ok(body(match &request.filter {
            _ if objects.is_empty() => format!("{census}."),
            Some(filter) if total == 0 => format!("{census}. {}", no_match(speller, filter, &objects)),
            Some(_) => map.hits(&page(&format!("{census}; {total} match, best first"), total), &hits),
            None => map.text(&page(&census, total), &shown),
        }));
    };

    let (schema, object_type) = (request.schema.as_deref(), request.object_type);
    let wanted = Wanted { schema, object_type, with_definition: request.include_definition, only_relations: false };
    let mut found = lookup.find(name, wanted).await?;
    let mut heading = String::new();
    if let Some(filter) = &request.filter {
        for object in &mut found {
            let matched = search::search(&[object], filter).pop().map(|hit| hit.columns).unwrap_or_default();
            heading = format!("{} of {} columns match the filter.", matched.len(), object.columns.len());
            object.columns = matched.into_iter().map(|at| object.columns[at].clone()).collect();
        }
    }
    if !is_text {
        let total = found.len();
        return whole(lookup, request, found, total).await;
    }
    let comment_chars = if is_brief { limits.cell_chars() } else { usize::MAX };
    let lines: Vec<_> = found.iter().flat_map(|object| describe::lines(speller, object, comment_chars)).collect();
    let page = page(&heading, lines.len());
    Ok(body(page.start(lines.into_iter().skip(request.offset).take(request.limit.unwrap_or(usize::MAX)))))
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
                Error::new(Code::InvalidArgument, one_line(&cause)).help(help.unwrap_or("leave schema out".into()))
            );
        };
        (all, version) = list(Some(meant.clone())).await?;
    }
    all.sort_by(|a, b| {
        (a.kind, a.needs_schema, &a.schema, &a.name, &a.signature).cmp(&(
            b.kind,
            b.needs_schema,
            &b.schema,
            &b.name,
            &b.signature,
        ))
    });
    Ok((all, version))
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
