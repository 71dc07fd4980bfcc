//! Calls of the gate, in this process.

use std::ops::ControlFlow;

use lazysql::audit::{Filter, LogFolder};
use lazysql::crud::Operation;
use lazysql::gate::{Caller, Gate, Listing, OnWrite, Request};
use lazysql::review::{Decision, Stage};
use lazysql::schema::{Layout, ObjectsRequest};

use super::Ask;
use crate::home::Home;

pub(super) async fn ask(gate: &Gate, home: &Home, ask: Ask) -> String {
    let objects = async |name, filter: Option<&str>, layout| {
        let mut request = ObjectsRequest::default();
        (request.name, request.filter, request.layout) = (name, filter.map(Into::into), layout);
        gate.objects(request).await.text
    };
    match ask {
        Ask::Read(sql, rows) => {
            let mut request = Request::new(sql).on("db");
            request.max_rows = rows;
            gate.submit(request).await.text
        }
        Ask::Head(table) => gate.submit_operation(table, &Operation::Head(10), Request::default()).await.text,
        Ask::Explain(sql) => gate.explain(Request::new(sql)).await.text,
        Ask::Export(sql) => {
            let (mut request, mut rows) = (Request::new(sql), Vec::new());
            request.caller.format = lazysql::render::Format::Csv;
            gate.export(request, &mut rows).await;
            String::from_utf8(rows).unwrap()
        }
        Ask::Map => objects(None, None, Layout::Brief).await,
        Ask::Search(words) => objects(None, Some(words), Layout::Brief).await,
        Ask::Describe(name) => objects(Some(name), None, Layout::Brief).await,
        Ask::Catalog => objects(None, None, Layout::Data).await,
        Ask::Propose(sql) => gate.submit(Request::new(sql).on_write(OnWrite::Propose)).await.text,
        Ask::Preview(id) => serde_json::to_string(gate.open_review(&id, None).await.unwrap().impact().await).unwrap(),
        Ask::Apply(id) => {
            let review = gate.open_review(&id, None).await.unwrap();
            review.impact().await;
            gate.decide(&review, Decision::Approve).await.unwrap().text
        }
        Ask::Undo(id) => gate.undo(&id, None, Request::default().on_write(OnWrite::Propose)).await.text,
        Ask::Reviews => reviews(gate, false).await,
        Ask::PendingReviews => reviews(gate, true).await,
        Ask::Log => log(home, Filter::default()),
        Ask::LogOfReview(id) => log(home, Filter { review: Some(id.into()), ..Filter::default() }),
        Ask::LogWithText(text) => log(home, Filter { text: Some(text.into()), ..Filter::default() }),
        Ask::Connections => gate.list_connections(Caller::default(), Listing::default()).await.text,
    }
}

async fn reviews(gate: &Gate, only_pending: bool) -> String {
    let mut listed = String::new();
    for id in gate.review_ids().await.unwrap() {
        if !only_pending || gate.review_stage(&id).await.unwrap() != Stage::Ended {
            listed += gate.record(&id).await.unwrap().sql();
        }
    }
    listed
}

fn log(home: &Home, filter: Filter) -> String {
    let (log, mut found) = (LogFolder::new(home.path()), Vec::new());
    let searched = log.search(log.days().unwrap()[0], None, &filter, |_, event| {
        found.push(event.sql.unwrap_or_default());
        if found.len() < 200 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert_eq!(searched.unwrap(), 0);
    found.concat()
}
