//! Standard output, standard error and the exit status.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use lazysql_core::render::Format;
use lazysql_core::{Code, Error, Response, Status, text};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Refused = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl Exit {
    pub(crate) fn of(response: &Response) -> Self {
        use Code::*;
        match (response.status, response.error.as_ref().map(|error| error.code)) {
            (Status::Ok | Status::PendingReview | Status::Running, _) => Self::Done,
            (Status::Blocked | Status::Rejected | Status::ReviewTimeout | Status::Withdrawn, _) => Self::Refused,
            (_, Some(ReviewClosed | SecretNeeded | TooLarge)) => Self::Refused,
            (Status::Error, Some(RowGuard | NotUndoable | UndoConflict)) => Self::Refused,
            (_, Some(InvalidArgument | InvalidConfig | InvalidUrl | InvalidParams)) => Self::Usage,
            (_, Some(UnknownConnection | UnknownReview | Storage)) => Self::Usage,
            _ => Self::Failed,
        }
    }
}

/// Every byte leaves through here, so that nothing can steer a terminal, and a closed pipe is no panic.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    pub(crate) fn format(self, chosen: Option<Format>) -> Format {
        if self.json { Format::Json } else { chosen.unwrap_or(Format::Table) }
    }

    pub(crate) fn print(self, text: &str) {
        let stdout = std::io::stdout();
        let text = if stdout.is_terminal() { text::visible(text) } else { text.into() };
        write_line(stdout.lock(), &text);
    }

    pub(crate) fn print_json(self, value: &impl Serialize) {
        self.print(&serde_json::to_string(value).unwrap_or_default());
    }

    pub(crate) fn remark(self, text: &str) {
        write_line(std::io::stderr().lock(), &text::visible(text));
    }

    /// Prints a response in the format in which it was rendered. Rows stand alone on standard output.
    pub(crate) fn respond(self, response: &Response, format: Format) -> Exit {
        match response.remarks_and_rows(format) {
            ("", document) => self.print(document),
            (remarks, "") if !response.status.is_error() => self.print(remarks),
            (remarks, rows) => {
                self.print(rows);
                self.remark(remarks.trim_end());
            }
        }
        Exit::of(response)
    }

    /// Prints a response that this process didn't ask for itself.
    pub(crate) fn report(self, response: Response) -> Exit {
        let format = self.format(None);
        self.respond(&response.rendered(format, usize::MAX), format)
    }

    pub(crate) fn fail(self, error: Error) -> Exit {
        self.report(error.into())
    }
}

fn write_line(mut stream: impl Write, text: &str) {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let _ = write!(stream, "{text}{end}");
}
