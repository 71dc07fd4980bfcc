//! The release binary as an MCP server, timed by its client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value as Json, json};

use super::{Ask, cli};
use crate::home::Home;

pub struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(home: &Home) -> Self {
        let mut child = cli::command(home).args(["mcp", "--tools", "crud"]).spawn().unwrap();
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

    pub fn ask(&mut self, ask: Ask) -> Option<String> {
        let (tool, arguments) = match ask {
            Ask::Read(sql, rows) => ("query", json!({"connection": "db", "sql": sql, "maxRows": rows})),
            Ask::Head(table) => ("head", json!({"table": table})),
            Ask::Explain(sql) => ("query", json!({"sql": sql, "explain": true})),
            Ask::Map => ("get_db_objects", json!({})),
            Ask::Search(words) => ("get_db_objects", json!({"filter": words})),
            Ask::Describe(name) => ("get_db_objects", json!({"name": name})),
            Ask::Propose(sql) => ("execute_sql", json!({"sql": sql})),
            Ask::Connections => ("list_connections", json!({})),
            _ => return None,
        };
        Some(self.request("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    /// Only Linux tells.
    pub fn peak_mib(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let kib: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(kib / 1024.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}
