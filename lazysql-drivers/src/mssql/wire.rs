//! The packets between tiberius and the socket.
//!
//! A server acknowledges a cancellation either at the end of the answer that it cuts short, or in a message of its own
//! if that answer was already complete. tiberius would take the second kind for the next answer, so the wire joins it
//! to the one before.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::{Buf, BytesMut};
use futures_util::StreamExt;
use lazysql_core::driver::Cancel;
use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

/// A packet starts with its type, its status and its whole length.
pub(super) const HEADER: usize = 8;
pub(super) const END_OF_MESSAGE: u8 = 1;
const ATTENTION: [u8; HEADER] = [6, END_OF_MESSAGE, 0, HEADER as u8, 0, 0, 1, 0];
/// The length of the token that ends every answer.
const DONE: usize = 13;
/// A call with parameters adds its return status and a token of its own.
const TAIL: usize = DONE + 5 + DONE;

/// A server that hasn't obeyed a cancellation after this long is hung up on, which ends the session.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

/// An open socket of any kind.
pub(super) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// One connection. tiberius reads and writes one clone, and any other can cancel.
#[derive(Clone)]
pub(super) struct Wire(Arc<Mutex<State>>);

struct State {
    packets: Option<FramedRead<Box<dyn Socket>, LengthDelimitedCodec>>,
    /// The rest of the packet that tiberius is reading.
    inbox: BytesMut,
    outbox: BytesMut,
    /// Whether tiberius has yet to send its own greeting, which the handshake has already made.
    is_greeting: bool,
    /// Whether a flush is under way.
    is_sending: bool,
    is_answer_due: bool,
    cancelled_at: Option<Instant>,
    /// The last bytes of the answer so far.
    tail: Vec<u8>,
    reader: Option<Waker>,
}

impl Wire {
    /// Takes over a socket after its handshake. tiberius gets `greeting` as the answer to its own.
    pub fn new(socket: Box<dyn Socket>, greeting: &[u8]) -> Self {
        let packets =
            LengthDelimitedCodec::builder().length_field_offset(2).length_field_length(2).num_skip(0).new_read(socket);
        Self(Arc::new(Mutex::new(State {
            packets: Some(packets),
            inbox: greeting.into(),
            outbox: BytesMut::new(),
            is_greeting: true,
            is_sending: false,
            is_answer_due: false,
            cancelled_at: None,
            tail: Vec::new(),
            reader: None,
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    /// Whether the server was asked to stop the last request.
    pub fn was_cancelled(&self) -> bool {
        self.state().cancelled_at.is_some()
    }

    /// The rows of the last statement of the last answer. tiberius gives either an answer's rows or its counts.
    pub fn last_count(&self) -> Option<u64> {
        let state = self.state();
        let done = match state.tail.split_last_chunk::<DONE>()? {
            ([before @ .., 0x79, _, _, _, _], [0xFE, ..]) => before.last_chunk::<DONE>()?,
            (_, done) => done,
        };
        let [0xFD..=0xFF, status, _, _, _, count @ ..] = *done else { return None };
        (status & 0x10 != 0).then(|| u64::from_le_bytes(count))
    }

    /// Hangs up.
    pub fn close(&self) {
        let mut state = self.state();
        state.packets = None;
        state.reader.take().into_iter().for_each(Waker::wake);
    }
}

#[async_trait]
impl Cancel for Wire {
    async fn cancel(&self) {
        let since = {
            let mut state = self.state();
            if !state.is_answer_due || state.is_sending {
                return;
            }
            if state.cancelled_at.is_none() {
                state.outbox.extend_from_slice(&ATTENTION);
            }
            *state.cancelled_at.get_or_insert_with(Instant::now)
        };
        if since.elapsed() > CANCEL_PATIENCE || poll_fn(|cx| self.state().poll_send(cx)).await.is_err() {
            self.close();
        }
    }
}

impl State {
    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let socket = self.packets.as_mut().ok_or(io::ErrorKind::NotConnected)?.get_mut();
        while !self.outbox.is_empty() {
            match ready!(Pin::new(&mut *socket).poll_write(cx, &self.outbox))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => self.outbox.advance(written),
            }
        }
        Pin::new(socket).poll_flush(cx)
    }

    fn receive(&mut self, mut packet: BytesMut) -> io::Result<()> {
        let payload = packet.get(HEADER..).ok_or(io::ErrorKind::InvalidData)?;
        self.tail.extend_from_slice(&payload[payload.len().saturating_sub(TAIL)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
        if packet[1] & END_OF_MESSAGE != 0 {
            let is_acknowledgement =
                matches!(self.tail.last_chunk::<DONE>(), Some([0xFD..=0xFF, status, ..]) if status & 0x20 != 0);
            self.is_answer_due = self.cancelled_at.is_some() && !is_acknowledgement;
            if self.is_answer_due {
                packet[1] &= !END_OF_MESSAGE;
            }
        }
        self.inbox = packet;
        Ok(())
    }

    /// Whether the outbox holds the last packet of a request.
    fn ends_request(&self) -> bool {
        let mut rest = &self.outbox[..];
        while let [_, status, high, low, ..] = *rest {
            if status & END_OF_MESSAGE != 0 {
                return true;
            }
            rest = rest.get(usize::from(u16::from_be_bytes([high, low])).max(HEADER)..).unwrap_or_default();
        }
        false
    }
}

impl futures_util::AsyncRead for Wire {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        let mut state = self.state();
        if state.inbox.is_empty() {
            match state.packets.as_mut().ok_or(io::ErrorKind::NotConnected)?.poll_next_unpin(cx) {
                Poll::Ready(Some(packet)) => state.receive(packet?)?,
                Poll::Ready(None) => {
                    return Poll::Ready(Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the server hung up")));
                }
                Poll::Pending => {
                    state.reader = Some(cx.waker().clone());
                    return Poll::Pending;
                }
            }
        }
        let length = state.inbox.len().min(buffer.len());
        state.inbox.copy_to_slice(&mut buffer[..length]);
        Poll::Ready(Ok(length))
    }
}

/// tiberius flushes after whole packets only.
impl futures_util::AsyncWrite for Wire {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let mut state = self.state();
        (state.is_answer_due, state.cancelled_at) = (false, None);
        state.outbox.extend_from_slice(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut state = self.state();
        if std::mem::take(&mut state.is_greeting) {
            state.outbox.clear();
        }
        // What is left of a packet that was partly sent has no header, but by then the question is settled.
        if !state.is_sending {
            state.is_answer_due |= state.ends_request();
        }
        let sent = state.poll_send(cx);
        state.is_sending = sent.is_pending();
        sent
    }

    fn poll_close(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.close();
        Poll::Ready(Ok(()))
    }
}
