//! The approver that asks at a terminal.

mod consent;
mod editor;
mod evidence;
pub(crate) mod request;
mod sheet;

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use lazysql_core::driver::{Secret, Target};
use lazysql_core::review::{Answer, Approver, Decision, Review};
use lazysql_core::text;
pub(crate) use sheet::Sheet;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

/// A review as the terminal shows it.
pub(crate) async fn describe(review: &Review) -> String {
    let mut sheet = Sheet::of_review(review);
    sheet.impact = Some(review.impact().await.clone());
    text::visible(&sheet.to_string()).into_owned()
}

pub(crate) struct Terminal {
    /// Reviews arrive unasked, so keys pressed before one was shown were not meant for it.
    drops_type_ahead: bool,
    /// A read can't be taken back, so one that an ended review left behind serves the next question.
    reading: Mutex<Option<JoinHandle<Option<String>>>>,
    is_editing: AtomicBool,
}

impl Terminal {
    /// `None` unless a human can both read the review and answer.
    pub(crate) fn open(drops_type_ahead: bool) -> Option<Self> {
        let is_there =
            std::io::stdin().is_terminal() && (std::io::stderr().is_terminal() || std::io::stdout().is_terminal());
        is_there.then(|| Self { drops_type_ahead, reading: Mutex::default(), is_editing: AtomicBool::new(false) })
    }

    pub(crate) fn say(&self, text: &str) {
        let mut screen: Box<dyn Write> =
            if std::io::stderr().is_terminal() { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
        let _ = screen.write_all(text::visible(text).as_bytes()).and_then(|()| screen.flush());
    }

    /// `None` if the human gives none.
    pub(crate) fn password(&self, target: &Target) -> Option<Secret> {
        self.secret(&format!("Password for {} (empty to stop): ", text::visible_line(&target.to_string())))
    }

    /// Asks without showing what is typed. `None` if the human gives nothing.
    pub(crate) fn secret(&self, question: &str) -> Option<Secret> {
        // A read that is left over would take the password's line, and the prompt would hang.
        if self.reading.try_lock().is_ok_and(|reading| reading.as_ref().is_some_and(|read| !read.is_finished())) {
            return None;
        }
        self.say(question);
        rpassword::read_password().ok().filter(|password| !password.is_empty()).map(Secret::new)
    }

    /// Completes at an interrupt that isn't meant for the editor.
    pub(crate) async fn interrupted(&self, interrupt: impl AsyncFn()) {
        interrupt().await;
        while self.is_editing.load(Ordering::Relaxed) {
            interrupt().await;
        }
        self.say("\nNothing ran.\n");
    }

    /// `None` at the end of input.
    pub(crate) async fn ask(&self, question: &str) -> Option<String> {
        let mut reading = self.reading.lock().await;
        reading.take_if(|read| read.is_finished());
        self.say(question);
        let read = reading.get_or_insert_with(|| tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()));
        let line = read.await.ok().flatten();
        *reading = None;
        line
    }

    async fn show(&self, review: &Review) {
        let mut sheet = Sheet::of_review(review);
        self.say(&format!("\n{}", sheet.request()));
        let impact = review.impact().await;
        sheet.impact = Some(impact.clone());
        let offer = if impact.takes_ceiling() {
            "To limit the rows of what is unguarded, answer c and a number.\n"
        } else {
            ""
        };
        self.say(&format!("{}\n{offer}", sheet.findings()));
        self.drop_type_ahead();
    }

    fn drop_type_ahead(&self) {
        #[cfg(unix)]
        if self.drops_type_ahead {
            let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
        }
    }

    /// Lets the human change `draft`, which keeps their work even if the gate refuses it.
    async fn edit(&self, review: &Review, draft: &mut String) -> lazysql_core::Result<Review> {
        self.is_editing.store(true, Ordering::Relaxed);
        let edited = editor::edit(draft);
        // An interrupt that the editor took is seen at the next turn of the runtime.
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        self.is_editing.store(false, Ordering::Relaxed);
        *draft = edited?;
        let is_unchanged = draft.trim_end() == review.proposal().sql.trim_end();
        review.edit(if is_unchanged { &review.proposal().sql } else { draft.trim_end() }).await
    }
}

/// Returns what to tell the reviewer.
async fn set_ceiling(review: &Review, rows: &str) -> String {
    match rows.trim().replace([',', '_'], "").parse() {
        _ if !review.impact().await.takes_ceiling() => "No statement here can be given a ceiling.\n".to_owned(),
        Ok(rows) => {
            review.set_ceiling(Some(rows));
            format!("It is rolled back if what is unguarded changes more than {rows} row(s), not counting cascades.\n")
        }
        Err(_) => "Give a number of rows, as in: c 100\n".to_owned(),
    }
}

#[async_trait]
impl Approver for Terminal {
    async fn present(&self, review: &Review) -> Answer {
        let (mut edited, mut draft) = (None::<Review>, review.sql().to_owned());
        self.show(review).await;
        loop {
            let shown = edited.as_ref().unwrap_or(review);
            let offers_grant = self.offers_grant(shown).await;
            let (name, more) = (text::visible_line(&review.proposal().connection), consent::choice(offers_grant));
            let question = format!("Run this on {name}? (e: edit, r: reject{more}) [y/N] ");
            let Some(line) = self.ask(&question).await else { return Answer::Unavailable };
            let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
            match (word.to_lowercase().as_str(), rest) {
                ("y" | "yes", "") if !self.confirmed(shown).await => {}
                (word @ ("y" | "yes" | "a"), "") if word != "a" || offers_grant && self.granted(shown).await => {
                    return Answer::Decided(
                        edited.map_or(Decision::Approve, |edit| Decision::ApproveEdit(edit.into())),
                    );
                }
                ("" | "n" | "no", "") => return Answer::Deferred,
                ("r" | "reject", "") => {
                    return Answer::Decided(Decision::Reject(self.ask("Reason (optional): ").await));
                }
                ("r" | "reject", reason) => return Answer::Decided(Decision::Reject(Some(reason.to_owned()))),
                ("e" | "edit", "") => match self.edit(review, &mut draft).await {
                    Ok(edit) => self.show(edited.insert(edit)).await,
                    Err(error) => {
                        self.show(edited.as_ref().unwrap_or(review)).await;
                        self.say(&format!(
                            "Your edit was not taken: {error}\nThe SQL above stands; e reopens your text.\n"
                        ));
                    }
                },
                ("c" | "ceiling", rows) => self.say(&set_ceiling(edited.as_ref().unwrap_or(review), rows).await),
                ("no-undo", "") if review.proposal().undoes.is_none() => {
                    edited.as_ref().unwrap_or(review).forgo_undo();
                    self.say("It will run without keeping its rows for an undo.\n");
                }
                _ => self.say("Answer y, n, e or r; or c and a number for a ceiling, or no-undo.\n"),
            }
        }
    }
}
