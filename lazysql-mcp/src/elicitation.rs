//! Asks the human through the client's own form.
//!
//! A review gets one form. Whatever isn't a clear answer leaves it pending, for `lazysql apply`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use lazysql_core::gate::{Caller, Gate, user_name};
use lazysql_core::review::{Decision, Review};
use lazysql_core::{Code, Error};
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::{Peer, PeerRequestOptions, RequestContext};
use serde_json::{Value as Json, json};

use crate::tools::Reply;
use crate::transport::RawArguments;

/// Some clients decline by themselves, without showing anything. Nobody reads a review in less time.
const QUICKEST_HUMAN: Duration = Duration::from_secs(1);
/// A client may cut a longer message, and then what runs would not have been shown.
const MAX_MESSAGE_CHARS: usize = 20_000;
const FORM: &str = "review";

/// Lays a review out for a person, with all of its SQL.
pub type Describe = for<'a> fn(&'a Review) -> BoxFuture<'a, String>;

pub(crate) struct Elicitation {
    gate: Gate,
    describe: Describe,
    /// The forms that await a retry, by their `requestState`.
    sent: Mutex<HashMap<String, Sent>>,
    /// The reviews whose `elicitation/create` is unanswered.
    open: Arc<Mutex<HashSet<String>>>,
}

/// A form, with the very review that it showed.
struct Sent {
    review: Review,
    at: Instant,
    call: (String, Json),
}

pub(crate) enum Asked {
    Answered(Reply),
    InputRequired(InputRequiredResult),
    /// The protocol wants a false `requestState` refused with an error of its own, not with a tool's result.
    Refused(Reply),
}

/// A retry repeats its call, though not always byte for byte.
fn call_of(request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> (String, Json) {
    let arguments = context.extensions.get::<RawArguments>().and_then(|raw| serde_json::from_str(raw.0.get()).ok());
    (request.name.to_string(), arguments.unwrap_or_default())
}

impl Elicitation {
    pub(crate) fn new(gate: Gate, describe: Describe) -> Self {
        Self { gate, describe, sent: Mutex::default(), open: Arc::default() }
    }

    /// Whether the client says that it shows forms. An empty capability means that it does.
    pub(crate) fn is_offered(context: &RequestContext<RoleServer>) -> bool {
        let capability = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        capability.is_some_and(|capability| capability.form.is_some() || capability.url.is_none())
    }

    /// Shows the review `id`, which no other approver has taken.
    pub(crate) async fn ask(
        &self,
        id: &str,
        caller: Caller,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Asked {
        let Some((review, form)) = self.form(id).await.filter(|_| !caller.cancel.is_cancelled()) else {
            return Asked::Answered(answer(&self.gate, id, caller, async {}).await);
        };
        if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
            let mut state = [0; 16];
            if getrandom::fill(&mut state).is_err() {
                return Asked::Answered(answer(&self.gate, id, caller, async {}).await);
            }
            let (state, now) = (hex::encode(state), jiff::Timestamp::now());
            let mut sent = self.sent.lock();
            sent.retain(|_, old| old.review.proposal().id != id && now < old.review.proposal().expires);
            sent.insert(state.clone(), Sent { review, at: Instant::now(), call: call_of(request, context) });
            let requests = [(FORM.to_owned(), InputRequest::Elicitation(form))].into();
            return Asked::InputRequired(InputRequiredResult::new(Some(requests), Some(state)));
        }
        if !self.open.lock().insert(id.to_owned()) {
            return Asked::Answered(self.gate.resume(id, None, caller).await.into());
        }
        let (gate, peer, open) = (self.gate.clone(), context.peer.clone(), self.open.clone());
        let work = async move {
            elicit(&gate, &peer, &review, form).await;
            open.lock().remove(&review.proposal().id);
        };
        Asked::Answered(answer(&self.gate, id, caller, work).await)
    }

    /// `None` if this process can't decide the review, or no form can show it.
    async fn form(&self, id: &str) -> Option<(Review, ElicitRequest)> {
        let review = self.gate.open_review(id, None).await.ok().filter(|it| it.check_approvable().is_ok())?;
        let sheet = (self.describe)(&review).await;
        if sheet.chars().count() > MAX_MESSAGE_CHARS {
            return None;
        }
        // Some clients render Markdown, in which SQL could hide a part of itself.
        let fence = "`".repeat(sheet.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        let mut fields = json!({
            "decision": {"type": "string", "title": "Run this write?", "enum": ["reject", "approve"]},
        });
        if let Some(name) = review.name_to_type().await {
            fields["name"] = json!({"type": "string", "title": format!("This is destructive: type {name} to approve")});
        }
        fields["reason"] = json!({"type": "string", "title": "If you reject it, why (optional)"});
        let params = json!({
            "mode": "form",
            "message": format!("lazysql asks you to decide this write.\n\n{fence}\n{}\n{fence}", sheet.trim_end()),
            "requestedSchema": {"type": "object", "properties": fields, "required": ["decision"]},
        });
        Some((review, ElicitRequest::new(serde_json::from_value(params).ok()?)))
    }
}

/// Takes the answer in a retry. Its state works once, and only for the call that it was made for.
pub(crate) async fn retry(
    elicitation: Option<&Elicitation>,
    gate: &Gate,
    caller: Caller,
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Asked {
    let sent = elicitation.zip(request.request_state.as_ref()).and_then(|(it, state)| it.sent.lock().remove(state));
    let Some(Sent { review, at, .. }) = sent.filter(|sent| sent.call == call_of(request, context)) else {
        let error = Error::new(Code::InvalidArgument, "this answers no open form of this call")
            .help("it decided nothing; see `lazysql proposal list` before you send the write again");
        return Asked::Refused(gate.refuse(caller, error).await.into());
    };
    let reply = request.input_responses.as_ref().and_then(|all| all.get(FORM)).cloned().unwrap_or_default();
    let (decider, id, took) = (gate.clone(), review.proposal().id.clone(), at.elapsed());
    Asked::Answered(answer(gate, &id, caller, async move { take(&decider, &review, &reply, took).await }).await)
}

/// Says how the review stands once `work` is done, or the call's time is up. The work goes on after that.
async fn answer(gate: &Gate, id: &str, mut caller: Caller, work: impl Future<Output = ()> + Send + 'static) -> Reply {
    caller.cancel.run_until_cancelled(tokio::time::timeout(caller.wait, tokio::spawn(work))).await;
    caller.wait = Duration::ZERO;
    gate.resume(id, None, caller).await.into()
}

/// Sends the form as a request, and takes it back if the review ends in another way.
async fn elicit(gate: &Gate, peer: &Peer<RoleServer>, review: &Review, form: ElicitRequest) {
    let sent = peer.send_cancellable_request(ServerRequest::ElicitRequest(form), PeerRequestOptions::no_options());
    let (at, Ok(mut handle)) = (Instant::now(), sent.await) else { return };
    tokio::select! {
        reply = &mut handle.rx => {
            let reply = reply.ok().and_then(Result::ok).and_then(|reply| serde_json::to_value(reply).ok());
            take(gate, review, &reply.unwrap_or_default(), at.elapsed()).await;
        }
        _ = gate.decided(review.proposal()) => drop(handle.cancel(Some("the review has ended".into())).await),
    }
}

/// Carries out what a reply decides, if anything.
async fn take(gate: &Gate, review: &Review, reply: &Json, took: Duration) {
    let field = |name: &str| reply["content"][name].as_str();
    let is_confirmed = review.name_to_type().await.is_none() || review.confirm(field("name").unwrap_or_default());
    let decision = match (reply["action"].as_str(), field("decision")) {
        (Some("accept"), Some("approve")) if is_confirmed => Decision::Approve,
        (Some("accept"), Some("reject")) => Decision::Reject(field("reason").map(str::to_owned)),
        (Some("decline"), _) if took >= QUICKEST_HUMAN => Decision::Reject(None),
        _ => return,
    };
    // The requester reads the outcome from the review.
    let _ = gate.decide_finally(review, decision, &format!("{} in the client's form", user_name())).await;
}
