//! The release binary as an MCP server, timed by its client.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value as Json, json};

use crate::database::{Database, WORKLOADS, any_id};
use crate::{Samples, cli, report};

struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(database: &Database, scratch: &Path) -> Self {
        let mut child =
            cli::command(database, scratch).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Self { output: BufReader::with_capacity(1 << 20, child.stdout.take().unwrap()), child };
        let client = json!({"name": "bench", "version": "1"});
        server
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        server
    }

    fn request(&mut self, method: &str, params: Json) -> String {
        let mut line = format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
        line.clear();
        self.output.read_line(&mut line).unwrap();
        line
    }

    async fn query(&mut self, sql: &str) {
        let reply = self.request("tools/call", json!({"name": "query", "arguments": {"sql": sql}}));
        assert!(reply.contains("settled overnight"), "{reply}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

pub async fn run(database: &Database, scratch: &Path) {
    let report = |what, samples: Samples| {
        report(&format!("mcp {}", database.engine), what, format_args!("{:.3} ms", samples.median_ms()))
    };
    let mut starts = Samples::default();
    for _ in 0..21 {
        let start = async {
            let mut server = Server::start(database, scratch);
            server.query(&(WORKLOADS[0].sql)(any_id())).await;
            server
        };
        starts.time(start).await;
    }
    report("start to first row", starts);
    let mut server = Server::start(database, scratch);
    let unbounded = ("no LIMIT on 1M rows", (|_| "SELECT * FROM events".to_owned()) as fn(u32) -> String, 100);
    for (name, sql, calls) in
        WORKLOADS.map(|workload| (workload.name, workload.sql, workload.calls)).into_iter().chain([unbounded])
    {
        let mut samples = Samples::default();
        for _ in 0..calls {
            samples.time(server.query(&sql(any_id()))).await;
        }
        report(name, samples);
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        crate::report(&format!("mcp {}", database.engine), "peak memory", peak.trim());
    }
}
