//! The status of a write whose outcome couldn't be stored, as the name of an empty file. A full disk mostly takes one.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::error::{Code, Error};
use crate::response::{Response, Status};
use crate::review::Outcome;
use crate::{storage, text};

/// Any other status follows from the claim.
const KEPT: [Status; 4] = [Status::Ok, Status::Error, Status::Blocked, Status::Partial];

fn path(dir: &Path, status: Status) -> PathBuf {
    dir.join(format!("outcome.{}", text::name_of(&status)))
}

pub(super) fn leave(dir: &Path, status: Status) {
    if KEPT.contains(&status) {
        let _ = storage::private_file().write(true).open(path(dir, status)).and_then(|_| storage::sync_dir(dir));
    }
}

pub(super) fn find(dir: &Path, id: &str) -> Option<Outcome> {
    let (status, file) = KEPT.into_iter().find_map(|status| Some((status, path(dir, status).metadata().ok()?)))?;
    let what = match status {
        Status::Ok => "It was committed",
        Status::Partial => "It failed, and part of it stayed",
        _ => "It failed, and nothing was changed",
    };
    let error = (status != Status::Ok).then(|| {
        Error::new(Code::Storage, "the data folder couldn't be written to").help("the user must check its free space")
    });
    let note = Some(format!("{what}. Its details couldn't be stored."));
    let response = Response { status, review_id: Some(id.to_owned()), error, note, ..Response::default() };
    Some(Outcome { time: Timestamp::try_from(file.modified().ok()?).ok()?, response })
}
