//! An agent's wish for the user to change the connections.

use std::time::Instant;

use super::{Caller, Gate, Request};
use crate::config::{ConfigRequest, Receipt};
use crate::error::{Code, Error};
use crate::response::{Response, Status};

impl Gate {
    /// Stores `request` for a human to confirm, shows it to them if it can, and logs it. Asking again tells how it
    /// stands.
    pub async fn request_change(&self, caller: Caller, request: ConfigRequest) -> Response {
        let (began, purpose) = (Instant::now(), Some(request.reason.clone()));
        let response = match self.0.resolver.request(ConfigRequest { client: caller.client.clone(), ..request }) {
            Ok(receipt) => self.answer_to(receipt).await,
            Err(error) => error.into(),
        };
        self.answer_call(&Request { caller, purpose, ..Request::default() }, None, began, response).await
    }

    /// Shows the human their connections, for whatever `reason` asks of them, and logs that.
    pub async fn open_connections(&self, caller: Caller, reason: String) -> Response {
        let began = Instant::now();
        let response = if self.show_connections().await {
            let note = "The user's console is open. Tell them what to change, then call list_connections.";
            Response { note: Some(note.to_owned()), ..Response::default() }
        } else {
            Error::new(Code::InvalidArgument, "no window can be opened here")
                .help("give `add` and `url`, or `remove`; or ask the user to run `lazysql connection edit`")
                .into()
        };
        self.answer_call(&Request { caller, purpose: Some(reason), ..Request::default() }, None, began, response).await
    }

    async fn answer_to(&self, receipt: Receipt) -> Response {
        let response = match receipt.status {
            Status::PendingReview => {
                let is_shown = receipt.is_new && self.show_connections().await;
                let note = format!(
                    "Nothing has changed. Confirming is for a human, who {}runs: {} (never an agent). \
                     Repeat this call to learn the answer.",
                    if is_shown { "uses the window that has opened, or " } else { "" },
                    self.apply_command(&receipt.id)
                );
                Response { status: receipt.status, note: Some(note), ..Response::default() }
            }
            Status::Ok => Response::default(),
            _ => Error::new(Code::Rejected, "the user refused this change").help("ask them what to do").into(),
        };
        let fields = [("requestId", receipt.id), ("change", receipt.summary)];
        Response { fields: fields.into_iter().map(|(key, text)| (key.to_owned(), text.into())).collect(), ..response }
    }

    async fn show_connections(&self) -> bool {
        for approver in &self.0.approvers {
            if approver.show_connections(self).await {
                return true;
            }
        }
        false
    }
}
