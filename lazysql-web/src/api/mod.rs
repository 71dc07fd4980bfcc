//! The routes under `/api`. Each reads JSON, calls the gate, and answers JSON.

pub(crate) mod console;
mod events;
mod objects;
mod reviews;
mod view;

use std::sync::Arc;

use axum::extract::FromRequest;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use lazysql_core::gate::{Caller, Gate};
use lazysql_core::{Code, Error};

use crate::desk::Desk;

#[derive(Clone)]
pub(crate) struct Api {
    pub(crate) gate: Gate,
    pub(crate) desk: Arc<Desk>,
}

pub(crate) fn routes() -> Router<Api> {
    Router::new().merge(events::routes()).merge(objects::routes()).merge(reviews::routes())
}

/// How the log names what a person does in a page.
const SOURCE: &str = "manual";

fn caller() -> Caller {
    let mut caller = Caller::new(SOURCE);
    caller.is_person = true;
    caller
}

pub(crate) type Reply<T = Json<serde_json::Value>> = Result<T, Failure>;

/// An error, in the same form as everywhere else.
pub(crate) struct Failure(pub(crate) Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::UnknownReview | Code::UnknownConnection => StatusCode::NOT_FOUND,
            Code::ReviewClosed => StatusCode::CONFLICT,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, Json(self.0)).into_response()
    }
}

/// A JSON body. Its errors never quote it, since it may hold a password.
#[derive(FromRequest)]
#[from_request(via(Json), rejection(Failure))]
struct Body<T>(T);

impl From<JsonRejection> for Failure {
    fn from(rejection: JsonRejection) -> Self {
        Self(match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Error::new(Code::TooLarge, "the request is too large").help("send less"),
            _ => Error::new(Code::InvalidArgument, "the request is not the JSON that this route takes")
                .help("reload the page"),
        })
    }
}
