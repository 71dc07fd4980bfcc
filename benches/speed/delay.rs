//! Calls to a distant server, whose times count their round trips.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use url::Url;

use crate::database::{Database, REMARK, WORKLOADS, any_id, unvetted_read};
use crate::home::Home;
use crate::interfaces::{Ask, Interfaces};

const ROUND_TRIP: Duration = Duration::from_millis(20);

/// Passes on what arrives, half a round trip later.
fn relay(mut from: TcpStream, mut to: TcpStream) {
    to.set_nodelay(true).unwrap();
    let (sender, on_the_way) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        let mut block = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut block) {
            let _ = sender.send((Instant::now() + ROUND_TRIP / 2, block[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, block) in on_the_way {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&block);
        }
        to.shutdown(Shutdown::Write)
    });
}

fn distant(mut url: Url) -> Url {
    let (server, listener) = (url.socket_addrs(|| None).unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(&*server).unwrap();
            relay(client.try_clone().unwrap(), server.try_clone().unwrap());
            relay(server, client);
        }
    });
    url
}

pub async fn run(database: &Database) {
    let Ok(url) = Url::parse(&database.url) else { return };
    let home = Home::new(distant(url).as_str(), "");
    let mut all = Interfaces::start(&home);
    for workload in WORKLOADS {
        all.time(workload.name, REMARK, || Ask::read((workload.sql)(any_id()))).await;
    }
    all.time("1 row with vetting", REMARK, || Ask::read(unvetted_read())).await;
    all.time("describe", "remark", || Ask::Describe("events".into())).await;
}
