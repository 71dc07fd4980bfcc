//! Sockets to the server, plain or encrypted, and the cancel request that needs one of its own.

use std::future::{Ready, ready};
use std::io::{self, Cursor};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::BytesMut;
use lazysql_core::driver::Cancel;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_postgres::CancelToken;
use tokio_postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres_rustls::MakeRustlsConnect;

/// Keeps a long write's silent connection alive through firewalls, and notices a server that has vanished.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// How long a server gets to take a cancel request.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

/// An open socket of any kind.
pub(super) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {
    /// What ties a SCRAM login to this very TLS session.
    fn binding(&self) -> ChannelBinding {
        ChannelBinding::none()
    }
}

impl Socket for TcpStream {}

#[cfg(unix)]
impl Socket for tokio::net::UnixStream {}

impl Socket for Cursor<Vec<u8>> {}

impl<T: TlsStream + Send + Unpin> Socket for Box<T> {
    fn binding(&self) -> ChannelBinding {
        self.channel_binding()
    }
}

/// Lends tokio-postgres a socket whose encryption is already settled.
pub(super) struct Settled;

impl<'a, S: Socket + ?Sized> TlsConnect<&'a mut S> for Settled
where
    &'a mut S: TlsStream,
{
    type Stream = &'a mut S;
    type Error = io::Error;
    type Future = Ready<io::Result<Self::Stream>>;

    fn connect(self, socket: &'a mut S) -> Self::Future {
        ready(Ok(socket))
    }
}

impl TlsStream for &mut (dyn Socket + '_) {
    fn channel_binding(&self) -> ChannelBinding {
        self.binding()
    }
}

pub(super) async fn tcp(address: impl tokio::net::ToSocketAddrs) -> io::Result<TcpStream> {
    let socket = TcpStream::connect(address).await?;
    socket.set_nodelay(true)?;
    SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
    Ok(socket)
}

/// Asks whether the server will encrypt. If it will, [`Encryption::start`] must follow.
pub(super) async fn offers_tls(socket: &mut TcpStream) -> io::Result<bool> {
    let mut request = BytesMut::new();
    postgres_protocol::message::frontend::ssl_request(&mut request);
    socket.write_all(&request).await?;
    match socket.read_u8().await? {
        b'S' => Ok(true),
        b'N' => Ok(false),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "the answer isn't PostgreSQL's")),
    }
}

/// How to encrypt a socket to one host.
pub(super) struct Encryption {
    pub connector: MakeRustlsConnect,
    pub host: String,
}

impl Encryption {
    pub async fn start(&self, socket: TcpStream) -> io::Result<Box<dyn Socket>> {
        let Ok(connect) = MakeTlsConnect::<TcpStream>::make_tls_connect(&mut self.connector.clone(), &self.host);
        Ok(Box::new(Box::new(connect.connect(socket).await?)))
    }
}

/// The way to the very server that a session reached, even if its name has several addresses.
pub(super) enum Route {
    #[cfg_attr(not(unix), allow(dead_code))]
    Unix(PathBuf),
    Tcp(SocketAddr, Option<Encryption>),
}

impl Route {
    pub async fn open(&self) -> io::Result<Box<dyn Socket>> {
        match self {
            #[cfg(unix)]
            Self::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
            #[cfg(not(unix))]
            Self::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
            Self::Tcp(address, None) => Ok(Box::new(tcp(address).await?)),
            Self::Tcp(address, Some(encryption)) => {
                let mut socket = tcp(address).await?;
                if !offers_tls(&mut socket).await? {
                    return Err(io::ErrorKind::Unsupported.into());
                }
                encryption.start(socket).await
            }
        }
    }
}

/// Cancels whatever one connection is running.
#[derive(Clone)]
pub(super) struct Canceller {
    route: Arc<Route>,
    request: Arc<[u8]>,
}

impl Canceller {
    pub async fn new(route: Route, token: CancelToken) -> Result<Self, tokio_postgres::Error> {
        // The token would hang up at once, and PgBouncer drops the request of a client that has. So it is recorded.
        let mut request = Cursor::new(Vec::new());
        token.cancel_query_raw(&mut request as &mut dyn Socket, Settled).await?;
        Ok(Self { route: Arc::new(route), request: request.into_inner().into() })
    }

    /// The server process that the login named. It follows the request's length and code.
    pub fn process(&self) -> i32 {
        self.request.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |id| i32::from_be_bytes(*id))
    }

    /// Whether the server took the request. It hangs up once it has signalled the session, so after `true` the
    /// request can't hit a later statement.
    pub async fn deliver(&self) -> bool {
        let exchange = async {
            let mut socket = self.route.open().await?;
            socket.write_all(&self.request).await?;
            socket.flush().await?;
            let _hang_up = socket.read_u8().await;
            io::Result::Ok(())
        };
        matches!(tokio::time::timeout(CANCEL_PATIENCE, exchange).await, Ok(Ok(())))
    }
}

#[async_trait]
impl Cancel for Canceller {
    async fn cancel(&self) {
        self.deliver().await;
    }
}
