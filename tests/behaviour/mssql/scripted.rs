//! Cancellations and counts, at moments that only a scripted server can choose.
//!
//! It answers by a word in the SQL: `endless` streams rows until it is cancelled, `late` finishes just as it is
//! cancelled, `stuck` waits for that in silence, and `counted` changes 3 rows after a trigger's 9.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use lazysql::gate::{OnWrite, Request};
use lazysql::review::Decision;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::MsSql;
use crate::harness::{Client, ServerEngine, has};

const ATTENTION: u8 = 6;
/// One `int` column, named `n`.
const COLUMNS: [u8; 13] = [0x81, 1, 0, 0, 0, 0, 0, 0, 0, 0x38, 1, b'n', 0];

#[derive(Default)]
struct Seen {
    connections: AtomicUsize,
    waiting: AtomicUsize,
    cancellations: AtomicUsize,
    commits: AtomicUsize,
}

async fn start() -> (String, Arc<Seen>) {
    let (listener, seen) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Seen>::default());
    let (url, shared) = (format!("mssql://sa:x@{}", listener.local_addr().unwrap()), seen.clone());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            shared.connections.fetch_add(1, SeqCst);
            tokio::spawn(serve(socket, shared.clone()));
        }
    });
    (url, seen)
}

fn done(token: u8, status: u8, count: u64) -> Vec<u8> {
    [&[token, status, 0, 0, 0][..], &count.to_le_bytes()].concat()
}

fn rows(count: usize, value: u8) -> Vec<u8> {
    [0xD1, value, 0, 0, 0].repeat(count)
}

async fn send(socket: &mut TcpStream, payload: &[u8], is_last: bool) -> std::io::Result<()> {
    let [high, low] = (payload.len() as u16 + 8).to_be_bytes();
    socket.write_all(&[&[4, is_last.into(), high, low, 0, 0, 1, 0], payload].concat()).await
}

async fn receive(socket: &mut TcpStream) -> std::io::Result<(u8, String)> {
    let (mut header, mut text) = ([0; 8], String::new());
    while header[1] & 1 == 0 {
        socket.read_exact(&mut header).await?;
        let mut payload = vec![0; usize::from(u16::from_be_bytes([header[2], header[3]])) - 8];
        socket.read_exact(&mut payload).await?;
        text.push_str(&String::from_utf8_lossy(&payload));
    }
    Ok((header[0], text))
}

async fn serve(mut socket: TcpStream, seen: Arc<Seen>) -> std::io::Result<()> {
    let socket = &mut socket;
    socket.set_nodelay(true)?;
    receive(socket).await?;
    send(socket, &[1, 0, 6, 0, 1, 0xFF, 2], true).await?;
    loop {
        let (kind, text) = receive(socket).await?;
        let holds = |word| text.contains(&MsSql::on_the_wire(word));
        seen.commits.fetch_add(holds("COMMIT").into(), SeqCst);
        let answer = if holds("endless") || holds("late") || holds("stuck") {
            if !holds("stuck") {
                send(socket, &[&COLUMNS[..], &rows(500, 1)].concat(), false).await?;
            }
            seen.waiting.fetch_add(1, SeqCst);
            assert_eq!(receive(socket).await?.0, ATTENTION);
            seen.cancellations.fetch_add(1, SeqCst);
            if holds("late") {
                send(socket, &[rows(500, 1), done(0xFD, 0x10, 1000)].concat(), true).await?;
            }
            done(0xFD, 0x20, 0)
        } else if holds("counted") && kind == 1 {
            [done(0xFF, 0x11, 9), done(0xFD, 0x10, 3)].concat()
        } else if holds("counted") {
            [done(0xFF, 0x11, 9), done(0xFF, 0x11, 3), vec![0x79, 0, 0, 0, 0], done(0xFE, 0, 0)].concat()
        } else if holds("SELECT 42") || holds("COUNT(*)") {
            [&COLUMNS[..], &rows(1, if holds("42") { 42 } else { 0 }), &done(0xFD, 0x10, 1)].concat()
        } else {
            done(0xFD, 0, 0)
        };
        send(socket, &answer, true).await?;
    }
}

async fn until(count: &AtomicUsize) {
    let poll = async {
        while count.load(SeqCst) == 0 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(20), poll).await.unwrap();
}

#[tokio::test]
async fn a_capped_read_is_cancelled_and_the_next_gets_its_own_answer() {
    let (url, seen) = start().await;
    let client = Client::new(&url);
    for sql in ["SELECT 'endless'", "SELECT 'late'"] {
        has(&client.read(sql).await, json!({"status": "ok", "truncated": true}));
        assert_eq!(client.rows("SELECT 42").await, json!([[42]]), "after {sql}");
    }
    assert_eq!([&seen.cancellations, &seen.connections].map(|count| count.load(SeqCst)), [2, 1]);
}

#[tokio::test]
async fn a_read_past_its_deadline_is_cancelled_at_the_server() {
    let (url, seen) = start().await;
    let client = Client::with_deadline(&url, 1_000);
    has(&client.read("SELECT 'stuck'").await, json!({"code": "timeout"}));
    until(&seen.cancellations).await;
    assert_eq!(client.rows("SELECT 42").await, json!([[42]]));
}

#[tokio::test]
async fn a_cancelled_write_never_commits() {
    let (url, seen) = start().await;
    let client = Client::new(&url);
    let pending = client.submit(Request::new("INSERT INTO t VALUES ('stuck')").on_write(OnWrite::Propose)).await;
    let review = client.gate.open_review(pending["reviewId"].as_str().unwrap(), None).await.unwrap();
    let (outcome, ()) = tokio::join!(client.gate.decide(&review, Decision::Approve), async {
        until(&seen.waiting).await;
        review.cancel();
    });
    assert_eq!(outcome.unwrap().error.unwrap().code, lazysql::Code::Cancelled);
    assert_eq!([&seen.cancellations, &seen.commits].map(|count| count.load(SeqCst)), [1, 0]);
}

#[tokio::test]
async fn the_count_is_the_statement_s_own() {
    let client = Client::new(&start().await.0);
    has(&client.write("INSERT INTO t VALUES ('counted')").await, json!({"rowsAffected": 3}));
    let bound = Request::new("INSERT INTO t VALUES (@P1)").params(["counted".into()]);
    has(&client.submit(bound).await, json!({"rowsAffected": 3}));
}
