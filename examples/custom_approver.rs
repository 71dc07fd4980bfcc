//! Decisions from a chat: `cargo run --example custom_approver -- URL SQL…`
//!
//! The approver posts each review, and waits for the callback with the reply. Here the chat is the terminal; a bot
//! would post the text to a channel, and call back from its webhook once it has checked who replied.

use async_trait::async_trait;
use lazysql::config::{Connection, Environment};
use lazysql::gate::{Gate, Request};
use lazysql::review::{Answer, Approver, Decision, Review};
use lazysql::text::{visible, visible_line};
use tokio::sync::{mpsc, oneshot};

struct Post {
    text: String,
    on_reply: oneshot::Sender<String>,
}

struct Chat(mpsc::UnboundedSender<Post>);

impl Chat {
    async fn ask(&self, text: String) -> Option<String> {
        let (on_reply, reply) = oneshot::channel();
        self.0.send(Post { text, on_reply }).ok()?;
        reply.await.ok()
    }

    async fn decide(&self, review: &Review) -> Option<Decision> {
        let reply = self.ask(describe(review).await).await?;
        if reply.trim() != "approve" {
            return Some(Decision::Reject(Some(reply)));
        }
        // Without the name, the gate refuses the approval of a destructive write to production.
        if let Some(name) = review.name_to_type().await
            && !review.confirm(&self.ask(format!("This destroys production data. Type `{name}` to go on.")).await?)
        {
            return Some(Decision::Reject(Some("the name wasn't confirmed".into())));
        }
        Some(Decision::Approve)
    }
}

#[async_trait]
impl Approver for Chat {
    async fn present(&self, review: &Review) -> Answer {
        self.decide(review).await.map_or(Answer::Unavailable, Answer::Decided)
    }
}

/// The requester wrote the SQL and its values, so control characters in them are made visible.
async fn describe(review: &Review) -> String {
    let impact = review.impact().await;
    let mut lines = vec![format!("A write to {} waits:", review.target()), visible(review.sql()).into_owned()];
    let params =
        review.proposal().params.iter().map(|value| format!("Parameter: {}", serde_json::json!(value.plain())));
    let warnings = review.statements().into_iter().flat_map(|it| it.warnings).map(|warning| warning.message);
    let notes = params.chain(warnings).chain(review.cautions().iter().cloned());
    lines.extend(notes.map(|note| visible_line(&note).into_owned()));
    let rows = impact.rows.map_or("unknown".into(), |rows| rows.to_string());
    lines.push(format!("Rows: {rows}. It {} be undone.", if impact.undoable { "can" } else { "can't" }));
    lines.push("Reply `approve`, or with a reason to reject it.".into());
    lines.join("\n")
}

fn terminal_chat() -> Chat {
    let (posts, mut inbox) = mpsc::unbounded_channel::<Post>();
    std::thread::spawn(move || {
        while let Some(post) = inbox.blocking_recv() {
            println!("{}", post.text);
            let Some(Ok(reply)) = std::io::stdin().lines().next() else { return };
            // A reply that comes after its review has ended decides nothing.
            let _ = post.on_reply.send(reply);
        }
    });
    Chat(posts)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut arguments, registry) = (std::env::args().skip(1), lazysql::drivers::registry());
    let mut connection =
        Connection::new("shop", &arguments.next().ok_or("usage: custom_approver URL SQL…")?, &registry)?;
    connection.environment = Some("prod".into());
    let gate = Gate::builder(registry).environment(Environment::from_process()?).connection(connection);
    let gate = gate.approver(terminal_chat()).build()?;

    for sql in arguments {
        let mut request = Request::new(sql);
        request.caller.wait = std::time::Duration::from_secs(600);
        println!("{}", gate.submit(request).await.text);
    }
    gate.shutdown().await;
    Ok(())
}
