//! How soon the MCP server gives its first row, and how much memory it comes to use.

use crate::database::{Database, REMARK, WORKLOADS, any_id};
use crate::home::Home;
use crate::interfaces::Ask;
use crate::interfaces::mcp::Server;
use crate::timing::{Samples, report};

fn read(server: &mut Server, sql: fn(u32) -> String) {
    assert!(server.ask(Ask::read(sql(any_id()))).unwrap().contains(REMARK));
}

pub async fn run(database: &Database) {
    let (home, mut starts) = (Home::new(&database.url, ""), Samples::default());
    for _ in 0..21 {
        let start = async {
            let mut server = Server::start(&home);
            read(&mut server, WORKLOADS[0].sql);
            server
        };
        starts.time(start).await;
    }
    report("start to first row", starts.median());
    let mut server = Server::start(&home);
    for workload in WORKLOADS {
        (0..500).for_each(|_| read(&mut server, workload.sql));
    }
    if let Some(peak) = server.peak_mib() {
        report("peak memory", format_args!("{peak:.1} MiB"));
    }
}
