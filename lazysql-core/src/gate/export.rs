//! Streams every row of one read, uncut, in constant memory.

use std::io::{self, ErrorKind, Write};
use std::time::Instant;

use super::pool::Lease;
use super::read::locate;
use super::submit::{Reader, Routed};
use super::{Gate, OnWrite, Request};
use crate::audit::{Event, Kind};
use crate::classify::Analysis;
use crate::config::{Connection, Limits};
use crate::driver::{CheckedRead, Flow, RowSink, Step};
use crate::error::{Code, Error, Result};
use crate::render::{Format, Lines};
use crate::response::{Response, Status};
use crate::value::{Column, Value};

const BUFFER_BYTES: usize = 1 << 16;
const MAX_NOTICES: usize = 20;

/// Where an export goes.
pub trait Destination: Write + Send {
    /// Is told the number of rows so far, after each block of them.
    fn progress(&mut self, _rows: u64) {}
}

impl Destination for Vec<u8> {}
impl Destination for std::fs::File {}

impl Gate {
    /// Writes all rows of one read to `out` in the caller's format, with no row or size limit.
    ///
    /// There is no deadline unless the connection sets one. The response, and the log, have the number of rows as the
    /// field `rowCount`. A reader that closes the pipe ends the export without an error.
    pub async fn export(&self, request: Request, out: &mut dyn Destination) -> Response {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        let request = request.on_write(OnWrite::Refuse);
        let mut connection = match self.connection(request.connection.as_deref()) {
            Ok(connection) => connection,
            Err(error) => return self.answer_call(&request, None, began, error.into()).await,
        };
        connection.limits.query_timeout_ms.get_or_insert(Limits::MILLISECONDS.1);
        let (format, to_skip) = (request.caller.format, request.offset);
        let mut export = Export {
            out,
            format,
            to_skip,
            lines: None,
            buffer: String::new(),
            rows: 0,
            notices: Vec::new(),
            failure: None,
        };
        let exported = async {
            if matches!(format, Format::Table | Format::Toon) {
                return Err(Error::new(
                    Code::InvalidArgument,
                    "this format needs every row first, so it can't be streamed",
                )
                .help("export as csv, tsv, jsonl, json or markdown"));
            }
            // Rows leave before the end is known, so the start is logged too.
            let start = self.call_event(&request, Some(&connection), Status::Running);
            self.0.audit.record(&Event { event: Kind::Export, ..start }).await?;
            match self.route(&connection, &request, &mut export).await? {
                Routed::Answered(response) => Ok(*response),
                Routed::Held(_) => Err(Error::new(Code::NeedsReview, "only a plain read can be exported")),
            }
        };
        let mut response = exported.await.unwrap_or_else(Response::from);
        if export.lines.is_some() {
            response.note = response.error.as_ref().map(|_| "The export is incomplete.".to_owned());
            response.fields.insert("rowCount".to_owned(), export.rows.into());
        }
        self.answer_call(&request, Some(&connection), began, response).await
    }
}

struct Export<'a> {
    out: &'a mut dyn Destination,
    format: Format,
    to_skip: u64,
    lines: Option<Lines>,
    buffer: String,
    rows: u64,
    notices: Vec<String>,
    failure: Option<io::Error>,
}

impl Export<'_> {
    fn flush(&mut self) -> Flow {
        if self.failure.is_none() {
            self.failure = self.out.write_all(self.buffer.as_bytes()).and_then(|()| self.out.flush()).err();
            self.out.progress(self.rows);
        }
        self.buffer.clear();
        if self.failure.is_none() { Flow::Continue } else { Flow::Stop }
    }
}

impl Reader for Export<'_> {
    async fn read(
        &mut self,
        lease: &mut Lease,
        connection: &Connection,
        request: &Request,
        analysis: &Analysis,
    ) -> Result<Response> {
        let [statement] = analysis.statements.as_slice() else {
            return Err(Error::new(Code::InvalidArgument, "an export is one statement").help("export each on its own"));
        };
        if self.lines.is_some() {
            // A second attempt would repeat rows.
            return Err(Error::new(Code::ConnectionLost, "the connection broke in mid-export").help("export it again"));
        }
        let step = Step::new(&request.sql, statement, &request.params);
        let read = lease.session()?.read(CheckedRead::new(step, None, connection.limits.query_timeout()), self).await;
        if let (Ok(()), Some(lines)) = (&read, &self.lines) {
            lines.end(&mut self.buffer);
        }
        let _ = self.flush();
        read.map_err(|error| locate(error, &request.sql, analysis, 0))?;
        match self.failure.take().filter(|cause| cause.kind() != ErrorKind::BrokenPipe) {
            Some(cause) => {
                Err(Error::new(Code::Storage, format!("can't write the export: {cause}")).help("check the free space"))
            }
            None => Ok(Response { notices: std::mem::take(&mut self.notices), ..Response::default() }),
        }
    }
}

impl RowSink for Export<'_> {
    fn columns(&mut self, columns: Vec<Column>) {
        self.lines = Lines::start(self.format, &columns, &mut self.buffer);
    }

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        let Some(lines) = &mut self.lines else { return Flow::Stop };
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return Flow::Continue;
        }
        lines.row(row, &mut self.buffer);
        self.rows += 1;
        if self.buffer.len() < BUFFER_BYTES { Flow::Continue } else { self.flush() }
    }

    fn notice(&mut self, message: &str) {
        self.notices.extend((self.notices.len() < MAX_NOTICES).then(|| message.to_owned()));
    }
}
