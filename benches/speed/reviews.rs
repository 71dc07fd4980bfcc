//! A store of many reviews, of which one in a hundred is pending.

use std::path::Path;

use lazysql::review::Decision;

use crate::home::{Home, propose};
use crate::interfaces::{Ask, Interfaces};

const WRITE: &str = "UPDATE notes SET note = 'seen' WHERE id = 1";

/// The copy is dated yesterday, as most reviews of a full store are old.
fn copy(review: &Path, id: &str) {
    let copy = review.with_file_name(id);
    std::fs::create_dir(&copy).unwrap();
    for file in review.read_dir().unwrap().flatten() {
        std::fs::copy(file.path(), copy.join(file.file_name())).unwrap();
    }
    let yesterday = std::time::SystemTime::now() - std::time::Duration::from_secs(24 * 60 * 60);
    std::fs::File::open(copy).unwrap().set_modified(yesterday).unwrap();
}

pub async fn run() {
    let home = Home::with_small_file("");
    let mut all = Interfaces::start(&home);
    let [applied, pending] = [propose(&all.gate, WRITE).await, propose(&all.gate, WRITE).await];
    let review = all.gate.open_review(&applied, None).await.unwrap();
    review.impact().await;
    all.gate.decide(&review, Decision::Approve).await.unwrap();
    for added in [0..1_000, 1_000..10_000] {
        let count = added.end;
        for n in added {
            copy(&home.path().join("reviews").join(if n % 100 == 0 { &pending } else { &applied }), &format!("c{n}"));
        }
        all.time(&format!("list {count}"), WRITE, || Ask::Reviews).await;
        all.time(&format!("the pending among {count}"), WRITE, || Ask::PendingReviews).await;
        let preview = async |gate: &_| Ask::Preview(propose(gate, WRITE).await);
        all.time_prepared(&format!("preview one among {count}"), "notes", 5, preview).await;
    }
}
