//! The server's `PRINT` output and warnings, which tiberius hands to its log and to nobody else.

use std::fmt::Debug;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Level, Metadata, Subscriber};

/// More than an answer shows.
const MAX_WAITING: usize = 1000;

/// What tiberius logs in the same place about the session itself.
const OWN_WORDS: [&str; 8] = [
    "Begin transaction",
    "Commit transaction",
    "Rollback transaction",
    "Defect transaction",
    "Database change from",
    "SQL collation change",
    "Fallback mirror server",
    "Ignored env change",
];

/// A log for one connection, and the messages that it takes. It also keeps tiberius's traces of rows from any other.
pub(super) fn listen() -> (Dispatch, Receiver<String>) {
    let (sender, messages) = sync_channel(MAX_WAITING);
    (Dispatch::new(Listener(sender)), messages)
}

struct Listener(SyncSender<String>);

impl Subscriber for Listener {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() == Level::DEBUG && metadata.target() == "tiberius::tds::stream::token"
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::DEBUG)
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, text: &dyn Debug| {
            let text = format!("{text:?}");
            if self.enabled(event.metadata()) && !OWN_WORDS.iter().any(|own| text.starts_with(own)) {
                let _ = self.0.try_send(text);
            }
        });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
