//! A small MCP client.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value as Json, json};

use super::{Home, PATIENCE, until};

/// A running `lazysql mcp`.
pub struct Mcp {
    pub child: Child,
    incoming: Receiver<Json>,
    /// Messages that arrived while another was awaited.
    pub others: Vec<Json>,
    last_id: u64,
}

impl Mcp {
    /// Starts a server, without a handshake.
    pub fn spawn(home: &Home, options: &[&str]) -> Self {
        Self::over(home.command(&[&["mcp"], options].concat()).env("LAZY_SQL_NO_OPEN", "1").spawn().unwrap())
    }

    /// Talks to a server that was started in another way.
    pub fn over(mut child: Child) -> Self {
        let (output, (sender, incoming)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { child, incoming, others: Vec::new(), last_id: 0 }
    }

    pub fn start(home: &Home, options: &[&str]) -> Self {
        let mut client = Self::spawn(home, options);
        client.initialize("2025-06-18");
        client
    }

    pub fn initialize(&mut self, version: &str) -> Json {
        let client = json!({"name": "tester", "version": "1"});
        let reply =
            self.request("initialize", json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}));
        self.notify("notifications/initialized", json!({}));
        reply
    }

    pub fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send_line(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn send(&mut self, method: &str, params: Json) -> Json {
        self.last_id += 1;
        self.send_line(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        json!(self.last_id)
    }

    /// The whole reply to the request `id`.
    pub fn reply(&mut self, id: &Json) -> Json {
        loop {
            if let Some(at) = self.others.iter().position(|other| other["id"] == *id && other["method"].is_null()) {
                return self.others.remove(at);
            }
            self.others.push(self.incoming.recv_timeout(PATIENCE).expect("the server didn't reply"));
        }
    }

    /// The server's next request or notification of this method.
    pub fn received(&mut self, method: &str) -> Json {
        while !self.others.iter().any(|other| other["method"] == method) {
            self.others.push(self.incoming.recv_timeout(PATIENCE).expect("the server sent nothing"));
        }
        self.others.remove(self.others.iter().position(|other| other["method"] == method).unwrap())
    }

    pub fn request(&mut self, method: &str, params: Json) -> Json {
        let id = self.send(method, params);
        self.reply(&id)
    }

    /// Starts a tool call, and returns its id.
    pub fn begin(&mut self, tool: &str, arguments: Json) -> Json {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The one text block of a call's result, and whether it is marked as an error.
    pub fn text_of(&mut self, id: &Json) -> (String, bool) {
        let reply = self.reply(id);
        let [block] = &reply["result"]["content"].as_array().unwrap_or_else(|| panic!("{reply}"))[..] else {
            panic!("{reply}")
        };
        assert!(reply["result"]["structuredContent"].is_null());
        (block["text"].as_str().unwrap().to_owned(), reply["result"]["isError"] == true)
    }

    /// A call's JSON answer, whose status must agree with `isError`.
    pub fn answer(&mut self, id: &Json) -> Json {
        let (text, is_error) = self.text_of(id);
        let answer: Json = serde_json::from_str(&text).unwrap_or_else(|_| panic!("not JSON: {text}"));
        assert_eq!(
            is_error,
            !["ok", "pending_review", "running"].contains(&answer["status"].as_str().unwrap()),
            "{text}"
        );
        answer
    }

    pub fn call(&mut self, tool: &str, arguments: Json) -> Json {
        let id = self.begin(tool, arguments);
        self.answer(&id)
    }

    pub fn text(&mut self, tool: &str, arguments: Json) -> String {
        let id = self.begin(tool, arguments);
        self.text_of(&id).0
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        let listed = self.request("tools/list", json!({}));
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// Closes the server's input, and returns its standard error once it has exited by itself.
    pub fn close(&mut self) -> String {
        drop(self.child.stdin.take());
        until("the server exited", || self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success());
        let mut errors = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        errors
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
