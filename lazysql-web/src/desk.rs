//! The reviews that this process's pages are showing. Edits are kept here, so a reload loses nothing.

use lazysql_core::review::{Decision, Review, Stage};
use lazysql_core::{Code, Error, Result};
use parking_lot::{Mutex, MutexGuard};

use crate::audience::Audience;

#[derive(Default)]
pub(crate) struct Desk {
    seats: Mutex<Vec<Seat>>,
    /// The dialogs that would show a new review.
    pub(crate) dialogs: Audience,
}

#[derive(Clone)]
pub(crate) struct Seat {
    pub(crate) original: Review,
    edit: Option<Review>,
    /// Counts the edits. A page approves the revision that it shows, or nothing.
    pub(crate) revision: u64,
    has_evidence: bool,
    /// Whether an approval is under way here, which no edit may then replace.
    pub(crate) is_approved: bool,
    /// Whether a caller of this process waits for it, rather than someone having looked it up.
    pub(crate) is_queued: bool,
}

impl Seat {
    pub(crate) fn id(&self) -> &str {
        &self.original.proposal().id
    }

    pub(crate) fn current(&self) -> &Review {
        self.edit.as_ref().unwrap_or(&self.original)
    }

    pub(crate) fn at(self, revision: u64) -> Result<Self> {
        if self.revision == revision { Ok(self) } else { Err(stale()) }
    }

    /// The approval of what was shown, once that included its evidence.
    pub(crate) fn approval(&self) -> Result<Decision> {
        if !self.has_evidence {
            return Err(Error::new(Code::InvalidArgument, "the preview hasn't been shown yet").help("wait for it"));
        }
        Ok(self.edit.clone().map_or(Decision::Approve, |edit| Decision::ApproveEdit(edit.into())))
    }
}

fn stale() -> Error {
    Error::new(Code::InvalidArgument, "the review was changed in another window").help("reload this one")
}

impl Desk {
    pub(crate) fn seats(&self) -> MutexGuard<'_, Vec<Seat>> {
        self.seats.lock()
    }

    pub(crate) fn get(&self, id: &str) -> Option<Seat> {
        self.seats().iter().find(|seat| seat.id() == id).cloned()
    }

    pub(crate) async fn enqueue(&self, review: &Review) {
        self.stages().await;
        self.seat(review.clone(), true);
    }

    pub(crate) fn seat(&self, original: Review, is_queued: bool) -> Seat {
        let (mut seats, new) = (
            self.seats(),
            Seat { original, edit: None, revision: 0, has_evidence: false, is_approved: false, is_queued },
        );
        if let Some(seat) = seats.iter().find(|seat| seat.id() == new.id()) {
            return seat.clone();
        }
        seats.push(new.clone());
        new
    }

    /// Makes `edit` the next revision after `from`.
    pub(crate) fn revise(&self, from: &Seat, edit: Review) -> Result<()> {
        self.update(from, |seat| (seat.edit, seat.revision, seat.has_evidence) = (Some(edit), seat.revision + 1, false))
    }

    /// Marks the start of an approval. A second one, or one of a revision that has been replaced, fails.
    pub(crate) fn begin_approval(&self, shown: &Seat) -> Result<()> {
        self.update(shown, |seat| seat.is_approved = true)
    }

    /// Opens a seat again after an approval that ran nothing.
    pub(crate) fn abandon_approval(&self, id: &str) {
        self.seats().iter_mut().filter(|seat| seat.id() == id).for_each(|seat| seat.is_approved = false);
    }

    pub(crate) fn note_evidence(&self, shown: &Seat) -> Result<()> {
        self.update(shown, |seat| seat.has_evidence = true)
    }

    fn update(&self, known: &Seat, change: impl FnOnce(&mut Seat)) -> Result<()> {
        let mut seats = self.seats();
        seats
            .iter_mut()
            .find(|seat| seat.id() == known.id() && seat.revision == known.revision && !seat.is_approved)
            .map(change)
            .ok_or_else(stale)
    }

    /// The reviews that haven't ended, oldest first. The others are forgotten.
    pub(crate) async fn stages(&self) -> Vec<(Seat, Stage)> {
        let (seats, mut open) = (self.seats().clone(), Vec::new());
        for seat in seats {
            match seat.original.gate().review_stage(seat.id()).await {
                Ok(stage @ (Stage::Awaited | Stage::Unattended | Stage::Running)) => open.push((seat, stage)),
                _ => self.seats().retain(|other| other.id() != seat.id()),
            }
        }
        open
    }
}
