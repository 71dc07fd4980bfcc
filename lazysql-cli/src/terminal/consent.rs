//! What a human adds to a yes: the name of a production database, or a grant.

use jiff::Timestamp;
use lazysql_core::gate::Gate;
use lazysql_core::review::Review;
use lazysql_core::text::visible_line;
use lazysql_core::{Response, Result};

use super::Terminal;
use crate::app::interruptible;

/// The further choice in the question.
pub(super) fn choice(offers_grant: bool) -> &'static str {
    if offers_grant { ", a: yes, and allow this agent's undoable writes for 15 minutes" } else { "" }
}

impl Terminal {
    /// Asks for the connection's name where the gate needs it.
    pub(super) async fn confirmed(&self, review: &Review) -> bool {
        let Some(name) = review.name_to_type().await else { return true };
        let question = format!("This is destructive, and on production. Type {} to run it: ", visible_line(&name));
        let is_right = review.confirm(&self.ask(&question).await.unwrap_or_default());
        if !is_right {
            self.say("That is not the name. Nothing ran.\n");
        }
        is_right
    }

    /// A grant ends with this process, so only one that stays offers it.
    pub(super) async fn offers_grant(&self, review: &Review) -> bool {
        self.drops_type_ahead && review.is_grantable().await
    }

    pub(super) async fn granted(&self, review: &Review) -> bool {
        review.grant().await.inspect_err(|error| self.say(&format!("{error}\n"))).is_ok()
    }

    /// Runs a review that a grant covers, and shows what it was. `None` if it needs the human.
    pub(crate) async fn run_by_grant(&self, gate: &Gate, id: &str) -> Result<Option<Response>> {
        self.take_enter(gate).await;
        if gate.grants().is_empty() {
            return Ok(None);
        }
        // Presenting it reports why it can't be opened.
        let Ok(review) = gate.open_review(id, None).await else { return Ok(None) };
        let response = interruptible(gate.decide_by_grant(&review), || review.cancel()).await?;
        if response.is_some() {
            self.say(&format!("\n{}\nYour grant approved this.\n", super::describe(&review).await));
        }
        Ok(response)
    }

    pub(crate) fn list_grants(&self, gate: &Gate) {
        for grant in gate.grants() {
            let minutes = (Timestamp::now().duration_until(grant.until).as_secs() + 59) / 60;
            self.say(&format!(
                "Granted: undoable writes by {} on {}, for {minutes} more minute(s); used {} time(s). Enter ends it.\n",
                visible_line(grant.client.as_deref().unwrap_or("this agent")),
                visible_line(&grant.connection),
                grant.uses,
            ));
        }
    }

    /// Completes once the human has ended the grants, and never while there is none.
    pub(crate) async fn end_grants_on_enter(&self, gate: &Gate) {
        if gate.grants().is_empty() {
            return std::future::pending().await;
        }
        if !self.take_enter(gate).await {
            self.ask("").await;
            self.end_grants(gate).await;
        }
    }

    /// Acts on an Enter that came while a write ran.
    async fn take_enter(&self, gate: &Gate) -> bool {
        let is_pressed = self.reading.lock().await.take_if(|read| read.is_finished()).is_some();
        if is_pressed {
            self.end_grants(gate).await;
        }
        is_pressed
    }

    async fn end_grants(&self, gate: &Gate) {
        for grant in gate.grants() {
            gate.end_grant(&grant.id).await;
            self.say(&format!("The grant on {} has ended.\n", visible_line(&grant.connection)));
        }
    }
}
