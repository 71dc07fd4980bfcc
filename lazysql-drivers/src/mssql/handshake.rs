//! The greeting that settles encryption, and TLS in both of TDS's forms.

use std::io;
use std::sync::Arc;

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_rustls::TlsConnector;

use super::wire::{END_OF_MESSAGE, HEADER, Socket};

const PRELOGIN: u8 = 0x12;
const ANSWER: u8 = 4;
const ENCRYPTION: u8 = 1;
const ON: u8 = 1;
const NOT_SUPPORTED: u8 = 2;
const REQUIRED: u8 = 3;

/// The server's answer to the greeting.
pub(super) struct Greeting {
    /// The packet, changed to say that no further encryption is needed.
    pub packet: Vec<u8>,
    /// Whether the server will encrypt the session: it can, if it was asked to, and otherwise it insists.
    pub encrypts: bool,
}

/// Sends the greeting, which holds nothing of the login.
pub(super) async fn greet(socket: &mut Box<dyn Socket>, encrypt: bool, has_token: bool) -> io::Result<Greeting> {
    let encryption = [if encrypt { ON } else { NOT_SUPPORTED }];
    // The client's version, the encryption, the instance, the thread, MARS, and whether the login is federated.
    let options: [(u8, &[u8]); 6] =
        [(0, &[16, 0, 0, 0, 0, 0]), (ENCRYPTION, &encryption), (2, &[0]), (3, &[0; 4]), (4, &[0]), (6, &[1])];
    let options = &options[..5 + usize::from(has_token)];
    let (mut index, mut values) = (Vec::new(), Vec::new());
    for (option, value) in options {
        index.extend([*option, 0, (options.len() * 5 + 1 + values.len()) as u8, 0, value.len() as u8]);
        values.extend_from_slice(value);
    }
    send(socket, &[&index[..], &[0xFF], &values].concat()).await?;

    let mut packet = receive(socket).await?;
    let mut index = packet[HEADER..].chunks_exact(5).take_while(|entry| entry[0] != 0xFF);
    let offset = index.find(|entry| entry[0] == ENCRYPTION).map(|entry| u16::from_be_bytes([entry[1], entry[2]]));
    let answer = offset.and_then(|offset| packet.get_mut(HEADER + usize::from(offset))).ok_or_else(not_tds)?;
    let encrypts = matches!(std::mem::replace(answer, NOT_SUPPORTED), ON | REQUIRED);
    Ok(Greeting { packet, encrypts })
}

/// TDS 8: TLS from the first byte.
pub(super) async fn strict(
    socket: Box<dyn Socket>,
    mut config: ClientConfig,
    host: &str,
) -> io::Result<Box<dyn Socket>> {
    config.alpn_protocols = vec![b"tds/8.0".to_vec()];
    Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(server_name(host)?, socket).await?))
}

/// TDS 7: the handshake travels inside packets, and afterwards the packets travel inside TLS.
pub(super) async fn upgrade(
    mut socket: Box<dyn Socket>,
    config: ClientConfig,
    host: &str,
) -> io::Result<Box<dyn Socket>> {
    let (config, name) = (Arc::new(config), server_name(host)?);
    let mut tls = ClientConnection::new(config.clone(), name.clone()).map_err(io::Error::other)?;
    loop {
        let mut flight = Vec::new();
        while tls.wants_write() {
            tls.write_tls(&mut flight)?;
        }
        if !flight.is_empty() {
            send(&mut socket, &flight).await?;
        }
        if !tls.is_handshaking() {
            break;
        }
        let packet = receive(&mut socket).await?;
        let mut records = &packet[HEADER..];
        while !records.is_empty() && tls.read_tls(&mut records)? > 0 {
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
    Ok(Box::new(TlsConnector::from(config).connect_with(name, socket, |fresh| *fresh = tls).await?))
}

fn server_name(host: &str) -> io::Result<ServerName<'static>> {
    // Azure's connection strings give the certificate's own wildcard, which any one label matches.
    ServerName::try_from(host.replacen('*', "any", 1)).map_err(io::Error::other)
}

async fn send(socket: &mut Box<dyn Socket>, message: &[u8]) -> io::Result<()> {
    let mut parts = message.chunks(4096 - HEADER).peekable();
    while let Some(part) = parts.next() {
        let [high, low] = ((HEADER + part.len()) as u16).to_be_bytes();
        let status = if parts.peek().is_none() { END_OF_MESSAGE } else { 0 };
        socket.write_all(&[&[PRELOGIN, status, high, low, 0, 0, 1, 0], part].concat()).await?;
    }
    socket.flush().await
}

async fn receive(socket: &mut Box<dyn Socket>) -> io::Result<Vec<u8>> {
    let mut packet = vec![socket.read_u8().await?; HEADER];
    if !matches!(packet[0], PRELOGIN | ANSWER) {
        return Err(not_tds());
    }
    socket.read_exact(&mut packet[1..]).await?;
    let length = usize::from(u16::from_be_bytes([packet[2], packet[3]]));
    packet.resize(Some(length).filter(|length| *length > HEADER).ok_or_else(not_tds)?, 0);
    socket.read_exact(&mut packet[HEADER..]).await?;
    Ok(packet)
}

fn not_tds() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the other end speaks another protocol")
}
