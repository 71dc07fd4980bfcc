//! The evidence of a review, and the terms that its reviewer sets.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use super::Review;
use crate::impact::Impact;
use crate::impact::plan::Preview;

/// What a reviewer adds to an approval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terms {
    /// The most rows that the unguarded statements may change between them, not counting cascades.
    pub ceiling: Option<u64>,
    /// Whether the write runs without keeping what an undo needs.
    pub without_undo: bool,
}

/// Shared by a review's clones. An edit starts afresh.
#[derive(Default)]
pub(crate) struct Evidence {
    preview: OnceCell<Preview>,
    terms: Mutex<Terms>,
}

impl Review {
    /// What the write will do. The first call reads the database, for 2 seconds at most by default; later calls give
    /// the same answer, and an approval holds the write to it.
    ///
    /// If nobody has asked by the time of an approval, the gate asks then. That write is held to the rows as they
    /// stood at its approval, and can be undone like any other.
    pub async fn impact(&self) -> &Impact {
        &self.preview().await.impact
    }

    pub(crate) async fn preview(&self) -> &Preview {
        self.evidence.preview.get_or_init(|| Box::pin(self.gate.preview(self))).await
    }

    pub(crate) fn has_preview(&self) -> bool {
        self.evidence.preview.initialized()
    }

    /// Rolls the write back if the statements that [take a ceiling](crate::impact::StatementImpact::takes_ceiling)
    /// change more than this many rows between them.
    pub fn set_ceiling(&self, rows: Option<u64>) {
        self.evidence.terms.lock().ceiling = rows;
    }

    /// Lets the write run without keeping what an undo needs.
    pub fn forgo_undo(&self) {
        self.evidence.terms.lock().without_undo = true;
    }

    /// What the reviewer has set so far.
    pub fn terms(&self) -> Terms {
        *self.evidence.terms.lock()
    }
}
