//! A loopback proxy that cuts a connection at a chosen moment.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use url::Url;

/// When to cut, relative to the request that holds the chosen text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// The server never sees the request.
    BeforeRequest,
    /// The server carries it out, and the client never sees the answer.
    BeforeAnswer,
}

#[derive(Default)]
struct Watch {
    cut: Option<(Vec<u8>, Cut)>,
    /// Everything that clients have sent, a read at a time.
    requests: Vec<Vec<u8>>,
    connections: usize,
    is_down: bool,
}

/// A running proxy. Dropping it cuts every connection.
pub struct Proxy {
    /// The server's URL, through the proxy and unencrypted.
    pub url: String,
    watch: Arc<Mutex<Watch>>,
    task: JoinHandle<()>,
}

impl Proxy {
    /// Starts one in front of the server at `url`.
    pub async fn to(url: &str, default_port: u16) -> Self {
        let mut url = Url::parse(url).unwrap();
        let server = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(default_port));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        url.set_query(Some("sslmode=disable"));
        let watch = Arc::<Mutex<Watch>>::default();
        let task = tokio::spawn(serve(listener, server, watch.clone()));
        Self { url: url.into(), watch, task }
    }

    /// Cuts the next connection whose client sends `text`.
    pub fn cut(&self, text: &str, cut: Cut) {
        self.watch.lock().unwrap().cut = Some((text.into(), cut));
    }

    /// While it is down, it hangs up on every new connection.
    pub fn set_down(&self, is_down: bool) {
        self.watch.lock().unwrap().is_down = is_down;
    }

    /// How many requests so far have held `text`.
    pub fn requests_with(&self, text: &str) -> usize {
        self.watch.lock().unwrap().requests.iter().filter(|request| holds(request, text.as_bytes())).count()
    }

    /// How many requests there have been.
    pub fn requests(&self) -> usize {
        self.watch.lock().unwrap().requests.len()
    }

    /// How many connections it has relayed.
    pub fn connections(&self) -> usize {
        self.watch.lock().unwrap().connections
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(listener: TcpListener, server: String, watch: Arc<Mutex<Watch>>) {
    let mut relays = JoinSet::new();
    while let Ok((client, _)) = listener.accept().await {
        if !watch.lock().unwrap().is_down {
            watch.lock().unwrap().connections += 1;
            relays.spawn(relay(client, TcpStream::connect(&server).await.unwrap(), watch.clone()));
        }
    }
}

async fn relay(mut client: TcpStream, mut server: TcpStream, watch: Arc<Mutex<Watch>>) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut answer) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    let mut cut = None;
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let request = &request[..read?];
                if request.is_empty() {
                    return Ok(());
                }
                {
                    let mut watch = watch.lock().unwrap();
                    watch.requests.push(request.to_vec());
                    cut = cut.or(watch.cut.take_if(|(text, _)| holds(request, text)).map(|(_, cut)| cut));
                }
                if cut == Some(Cut::BeforeRequest) {
                    return Ok(());
                }
                server.write_all(request).await?;
            }
            read = server.read(&mut answer) => {
                let answer = &answer[..read?];
                if answer.is_empty() || cut.is_some() {
                    return Ok(());
                }
                client.write_all(answer).await?;
            }
        }
    }
}

fn holds(request: &[u8], text: &[u8]) -> bool {
    request.windows(text.len()).any(|window| window == text)
}
