//! Sends a request, and reads its answer as it streams.

use std::io;

use bytes::{Bytes, BytesMut};
use fallible_iterator::FallibleIterator;
use futures_util::FutureExt;
use lazysql_core::{Error, Result};
use postgres_protocol::Oid;
use postgres_protocol::message::backend::{CommandCompleteBody, DataRowBody, Message};
use postgres_protocol::message::frontend;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::failure::{self, Report};
use super::request::Request;
use super::transport::Socket;

/// The settings on which the classifier's lexer depends, with the values that it assumes. The server reports changes.
pub(super) const LEXING: [(&str, &str); 2] = [("standard_conforming_strings", "on"), ("client_encoding", "UTF8")];

const BUFFER: usize = 64 << 10;

/// Rows of text, from a query of our own.
pub(super) type Rows = Vec<Vec<Option<String>>>;

/// A part of an answer.
pub(super) enum Event {
    /// A result's column names and types.
    Columns(Vec<(String, Oid)>),
    Row(DataRowBody),
    /// The start of `COPY … TO STDOUT`.
    CopyOut {
        binary: bool,
    },
    CopyLine(Bytes),
    Notice(String),
}

/// What is known of the answer to the latest request.
#[derive(Default)]
pub(super) struct Answer {
    /// How many of its statements were planned, and so may have begun.
    pub begun: usize,
    /// How many of its statements have ended well.
    pub ended: usize,
    /// The server's summary of the last of those, such as `UPDATE 3`.
    tag: Option<CommandCompleteBody>,
    /// Whether one of them was a `COMMIT` that committed.
    pub committed: bool,
    /// The error that ended it.
    pub failure: Option<Report>,
}

impl Answer {
    pub fn tag(&self) -> &str {
        self.tag.as_ref().and_then(|tag| tag.tag().ok()).unwrap_or_default()
    }
}

/// Where a connection stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Idle,
    InTransaction,
    /// An answer is outstanding. It stays so if the connection breaks, or the future that reads it is dropped.
    Busy,
}

pub(super) struct Wire {
    socket: Box<dyn Socket>,
    input: BytesMut,
    /// Whether one large row has grown `input`, which an idle session shouldn't keep.
    grown: bool,
    lexing: [bool; LEXING.len()],
    pub state: State,
    pub answer: Answer,
}

impl Wire {
    pub fn new(socket: Box<dyn Socket>, lexing: [bool; LEXING.len()]) -> Self {
        Self { socket, input: BytesMut::new(), grown: false, lexing, state: State::Idle, answer: Answer::default() }
    }

    /// Whether the server now lexes as the classifier does.
    pub fn lexes_as_pinned(&self) -> bool {
        self.lexing.iter().all(|pinned| *pinned)
    }

    pub async fn send(&mut self, request: Request) -> Result<()> {
        self.answer = Answer::default();
        if self.state == State::Busy {
            return Err(failure::lost("an earlier statement never finished"));
        }
        self.state = State::Busy;
        self.write(request).await
    }

    /// Reads past the answer to a request's [`Request::finally`], and keeps the answer before it.
    pub async fn skip_answer(&mut self) -> Result<()> {
        let answer = std::mem::take(&mut self.answer);
        self.state = State::Busy;
        let skipped = async {
            while self.next().await?.is_some() {}
            Ok(())
        };
        let skipped = skipped.await;
        self.answer = answer;
        skipped
    }

    /// The next part of the answer, or `None` after its end. Only a broken connection is an `Err`: a statement's
    /// failure is left in [`Answer::failure`]. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Option<Event>> {
        while self.state == State::Busy {
            match Message::parse(&mut self.input).map_err(failure::lost)? {
                Some(Message::CopyInResponse(_)) => self.write(Request::new().refuse_copy()?).await?,
                Some(message) => {
                    if let Some(event) = self.take(message).map_err(failure::lost)? {
                        return Ok(Some(event));
                    }
                }
                None => self.fill().await?,
            }
        }
        Ok(None)
    }

    /// Runs statements of our own to their end, and gathers their rows.
    pub async fn rows(&mut self, request: Request) -> Result<Rows> {
        self.send(request).await?;
        let mut rows = Vec::new();
        while let Some(event) = self.next().await? {
            if let Event::Row(row) = event {
                let text = |cell: Option<&[u8]>| cell.map(|cell| String::from_utf8_lossy(cell).into_owned());
                rows.push(cells(&row).map(|cell| cell.map(text)).collect::<Result<_>>()?);
            }
        }
        self.answer.failure.as_ref().map_or(Ok(rows), |failure| Err(failure.to_error()))
    }

    /// Runs statements of our own to their end.
    pub async fn run(&mut self, commands: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        self.rows(Request::new().commands(commands)?).await.map(drop)
    }

    fn take(&mut self, message: Message) -> io::Result<Option<Event>> {
        match message {
            Message::DataRow(row) => return Ok(Some(Event::Row(row))),
            Message::RowDescription(columns) => {
                let columns = columns.fields().map(|field| Ok((field.name().to_owned(), field.type_oid())));
                return Ok(Some(Event::Columns(columns.collect()?)));
            }
            Message::CopyOutResponse(copy) => return Ok(Some(Event::CopyOut { binary: copy.format() != 0 })),
            Message::CopyData(line) => return Ok(Some(Event::CopyLine(line.into_bytes()))),
            Message::NoticeResponse(notice) => {
                return Ok(Some(Event::Notice(Report::read(notice.fields())?.to_notice())));
            }
            Message::ErrorResponse(error) => self.answer.failure = Some(Report::read(error.fields())?),
            Message::BindComplete => self.answer.begun += 1,
            Message::CommandComplete(tag) => {
                self.answer.committed |= tag.tag()? == "COMMIT";
                (self.answer.ended, self.answer.tag) = (self.answer.ended + 1, Some(tag));
            }
            Message::PortalSuspended | Message::EmptyQueryResponse => self.answer.ended += 1,
            Message::ParameterStatus(setting) => {
                for ((name, pinned), holds) in LEXING.iter().zip(&mut self.lexing) {
                    if setting.name()? == *name {
                        *holds = setting.value()? == *pinned;
                    }
                }
            }
            Message::ReadyForQuery(ready) => {
                self.state = if ready.status() == b'I' { State::Idle } else { State::InTransaction };
                if std::mem::take(&mut self.grown) {
                    self.input = BytesMut::from(&self.input[..]);
                }
            }
            _ => {}
        }
        Ok(None)
    }

    async fn fill(&mut self) -> Result<()> {
        if self.input.capacity() - self.input.len() < BUFFER / 8 {
            self.input.reserve(BUFFER);
        }
        self.grown |= self.input.capacity() > 4 * BUFFER;
        match self.socket.read_buf(&mut self.input).await {
            Ok(0) => Err(self.broken("the server closed it")),
            Ok(_) => Ok(()),
            Err(cause) => Err(self.broken(cause)),
        }
    }

    async fn write(&mut self, request: Request) -> Result<()> {
        self.socket.write_all(&request.finish()).await.map_err(failure::lost)?;
        self.socket.flush().await.map_err(failure::lost)
    }

    /// The server's last words, if it had any, say more than the socket's.
    fn broken(&self, cause: impl std::fmt::Display) -> Error {
        self.answer.failure.as_ref().map_or_else(|| failure::lost(cause), Report::to_lost)
    }
}

impl Drop for Wire {
    /// Says goodbye if that takes no waiting, which keeps a complaint out of the server's log.
    fn drop(&mut self) {
        if self.state != State::Busy {
            let mut goodbye = BytesMut::new();
            frontend::terminate(&mut goodbye);
            let _ = self.socket.write_all(&goodbye).now_or_never();
        }
    }
}

/// A row's cells, with `None` for NULL.
pub(super) fn cells(row: &DataRowBody) -> impl Iterator<Item = Result<Option<&[u8]>>> {
    row.ranges().iterator().map(|range| Ok(range.map_err(failure::lost)?.map(|range| &row.buffer()[range])))
}
