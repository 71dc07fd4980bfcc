//! Statements that travel together, in one round trip.

use std::fmt::Write;

use bytes::{BufMut, BytesMut};
use lazysql_core::{Code, Error, Result, Value};
use postgres_protocol::IsNull;
use postgres_protocol::message::frontend;
use tokio_postgres::types::Type;

/// The protocol counts parameters in 16 bits.
const MAX_PARAMS: usize = u16::MAX as usize;

/// A value for each `$n`, or `None` for one that the statement skips.
pub(super) type Params<'a> = [Option<&'a Value<'a>>];

/// Extended-protocol messages under one Sync. The server refuses two statements in one message, and skips everything
/// after an error, so a statement can't run if the `BEGIN` before it failed. No user's statement is named, so
/// none is left.
pub(super) struct Request {
    messages: BytesMut,
    /// How many statements it runs.
    pub statements: usize,
}

impl Request {
    pub fn new() -> Self {
        Self { messages: BytesMut::with_capacity(1024), statements: 0 }
    }

    /// Runs statements of our own, without asking for their columns.
    pub fn commands(mut self, commands: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        for sql in commands {
            self.parse(sql.as_ref(), &[])?;
            self.bind("", &[])?;
            frontend::execute("", 0, &mut self.messages).map_err(unsendable)?;
        }
        Ok(self)
    }

    /// Runs one statement, for its columns and at most `row_limit` rows in the server's own text.
    pub fn statement(mut self, sql: &str, params: &Params<'_>, row_limit: Option<u64>) -> Result<Self> {
        self.parse(sql, params)?;
        self.bind("", params)?;
        frontend::describe(b'P', "", &mut self.messages).map_err(unsendable)?;
        let rows = row_limit.and_then(|rows| i32::try_from(rows.max(1)).ok());
        frontend::execute("", rows.unwrap_or(0), &mut self.messages).map_err(unsendable)?;
        Ok(self)
    }

    /// Keeps a statement of our own under `name`, in place of any other.
    pub fn prepare(mut self, name: &str, sql: &str) -> Result<Self> {
        frontend::close(b'S', name, &mut self.messages).map_err(unsendable)?;
        frontend::parse(name, sql, [], &mut self.messages).map_err(unsendable)?;
        Ok(self)
    }

    /// Runs a statement that was prepared.
    pub fn execute(mut self, name: &str, params: &Params<'_>) -> Result<Self> {
        self.bind(name, params)?;
        frontend::execute("", 0, &mut self.messages).map_err(unsendable)?;
        Ok(self)
    }

    /// Asks for a statement's columns, without running it.
    pub fn describe(mut self, sql: &str, params: &Params<'_>) -> Result<Self> {
        self.parse(sql, params)?;
        frontend::describe(b'S', "", &mut self.messages).map_err(unsendable)?;
        Ok(self)
    }

    /// Refuses the data that `COPY … FROM STDIN` waits for.
    pub fn refuse_copy(mut self) -> Result<Self> {
        frontend::copy_fail("lazysql has no data to send; write the rows as INSERT statements", &mut self.messages)
            .map_err(unsendable)?;
        Ok(self)
    }

    /// Adds a statement of our own that runs even after an error, and has an answer of its own.
    pub fn finally(mut self, sql: &str) -> Result<Self> {
        frontend::sync(&mut self.messages);
        self.commands([sql])
    }

    pub fn finish(mut self) -> BytesMut {
        frontend::sync(&mut self.messages);
        self.messages
    }

    fn parse(&mut self, sql: &str, params: &Params<'_>) -> Result<()> {
        if params.len() > MAX_PARAMS {
            return Err(Error::new(Code::TooLarge, format!("PostgreSQL takes at most {MAX_PARAMS} parameters"))
                .help("pass an array as one parameter, or split the statement"));
        }
        // The server infers a parameter's type as it does a quoted literal's, which it can't for one that is unused.
        let types = params.iter().map(|param| match param {
            None => Type::TEXT.oid(),
            Some(Value::Bytes(_)) => Type::BYTEA.oid(),
            Some(_) => 0,
        });
        frontend::parse("", sql, types, &mut self.messages).map_err(unsendable)
    }

    fn bind(&mut self, statement: &str, params: &Params<'_>) -> Result<()> {
        self.statements += 1;
        let formats = params.iter().map(|param| i16::from(matches!(param, Some(Value::Bytes(_)))));
        let write = |param: &Option<&Value<'_>>, out: &mut BytesMut| {
            match param {
                None | Some(Value::Null) => return Ok(IsNull::Yes),
                Some(Value::Bool(value)) => write!(out, "{value}")?,
                Some(Value::Int(value)) => write!(out, "{value}")?,
                Some(Value::Float(value)) => write!(out, "{value}")?,
                Some(Value::Decimal(text) | Value::Text(text)) => out.put_slice(text.as_bytes()),
                Some(Value::Bytes(bytes)) => out.put_slice(bytes),
            }
            Ok(IsNull::No)
        };
        frontend::bind("", statement, formats, params, write, [], &mut self.messages).map_err(|_| {
            Error::new(Code::TooLarge, "the parameters are too large for PostgreSQL's protocol")
                .help("send less at once")
        })
    }
}

fn unsendable(cause: std::io::Error) -> Error {
    Error::new(Code::SyntaxError, format!("the statement can't be sent: {cause}"))
}
