//! What migration runners say through a file's name and its comments.

/// The comments are goose's, dbmate's, sql-migrate's, sqlx's, Liquibase's and Drizzle's.
const MARKERS: &[&str] =
    &["+goose ", "migrate:up", "migrate:down", "+migrate ", "no-transaction", "changeset ", "> statement-breakpoint"];

/// A runner's comment.
#[derive(Default)]
pub(super) struct Marker {
    /// It starts a section, and whether that one undoes the migration.
    pub is_down: Option<bool>,
    /// The runner wraps each section in a transaction, unless it has this comment.
    pub opt_out: Option<&'static str>,
    /// This section runs without one.
    pub unwraps_section: bool,
    /// The whole file does.
    pub unwraps_file: bool,
}

fn content(comment: &str) -> &str {
    comment.strip_prefix("--").unwrap_or_default().trim()
}

pub(super) fn is_marker(comment: &str) -> bool {
    let content = content(comment);
    let starts = |marker: &&str| content.get(..marker.len()).is_some_and(|start| start.eq_ignore_ascii_case(marker));
    // Prose can start with these words too.
    MARKERS.iter().any(starts) && (!content.starts_with(['c', 'C']) || content.contains(':'))
}

pub(super) fn marker(comment: &str) -> Marker {
    let content = content(comment).to_ascii_lowercase();
    let words: Vec<_> = content.split([' ', '\t', ':']).filter(|word| !word.is_empty()).collect();
    let section = |direction: &str, opt_out, unwraps_section| Marker {
        is_down: Some(direction == "down"),
        opt_out: Some(opt_out),
        unwraps_section,
        unwraps_file: false,
    };
    match words[..] {
        ["+goose", "no", "transaction", ..] | ["no-transaction"] => Marker { unwraps_file: true, ..Marker::default() },
        ["+goose", direction @ ("up" | "down"), ..] => section(direction, "-- +goose NO TRANSACTION", false),
        ["migrate", direction @ ("up" | "down"), ..] => {
            section(direction, "-- migrate:up transaction:false", content.contains("transaction:false"))
        }
        ["+migrate", direction @ ("up" | "down"), ..] => {
            section(direction, "-- +migrate Up notransaction", content.contains("notransaction"))
        }
        _ => Marker::default(),
    }
}

/// Whether a file undoes a migration: `down.sql`, `1_x.down.sql`, `down/1.sql` or Flyway's `U1__x.sql`.
pub(super) fn is_down_file(path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']);
    let (name, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let is_undo = name.strip_prefix('U').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_down =
        |word: &str| ["down", "undo", "rollback", "revert"].iter().any(|down| word.eq_ignore_ascii_case(down));
    is_undo && name.contains("__") || name.split('.').any(is_down) || is_down(folder)
}
