//! An agent's request to add or remove a connection.

use std::time::Instant;

use super::{Caller, Gate, Request};
use crate::config::ConfigRequest;
use crate::error::{Code, Error};
use crate::response::{Response, Status};

impl Gate {
    /// Stores `request` for a human to confirm, and logs it. Asking again tells how it stands.
    pub async fn request_change(&self, caller: Caller, request: ConfigRequest) -> Response {
        let (began, purpose) = (Instant::now(), Some(request.reason.clone()));
        let request = ConfigRequest { client: caller.client.clone(), ..request };
        let response = self.0.resolver.request(request).map_or_else(Response::from, |receipt| {
            let response = match receipt.status {
                Status::PendingReview => {
                    let note = format!(
                        "Nothing has changed. Confirming is for a human, who runs: {} (never an agent). \
                         Repeat this call to learn the answer.",
                        self.apply_command(&receipt.id)
                    );
                    Response { status: receipt.status, note: Some(note), ..Response::default() }
                }
                Status::Ok => Response::default(),
                _ => Error::new(Code::Rejected, "the user refused this change").help("ask them what to do").into(),
            };
            let fields = [("requestId", receipt.id), ("change", receipt.summary)];
            Response {
                fields: fields.into_iter().map(|(key, text)| (key.to_owned(), text.into())).collect(),
                ..response
            }
        });
        self.answer_call(&Request { caller, purpose, ..Request::default() }, None, began, response).await
    }
}
