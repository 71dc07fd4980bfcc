//! The API behind the console and the dialog, called as their pages call it.

use std::io::{BufRead, BufReader};
use std::process::Child;

use serde_json::{Value as Json, json};
use ureq::Agent;

use super::{Ask, cli};
use crate::home::Home;

pub(super) struct Console {
    child: Child,
    agent: Agent,
    origin: String,
    authorization: String,
}

impl Console {
    pub fn start(home: &Home) -> Self {
        let mut child = cli::command(home).args(["ui", "--json"]).spawn().unwrap();
        let mut said = serde_json::Deserializer::from_reader(child.stdout.as_mut().unwrap()).into_iter::<Json>();
        let page = std::fs::read_to_string(said.next().unwrap().unwrap()["file"].as_str().unwrap()).unwrap();
        let between = |start, end| page.split_once(start).unwrap().1.split_once(end).unwrap().0;
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let (origin, token) = (between("url=", "/#").to_owned(), between("token=", "\""));
        Self { child, agent, origin, authorization: format!("Bearer {token}") }
    }

    fn open(&self, path: &str) -> ureq::Body {
        let request = self.agent.get(format!("{}/api/{path}", self.origin));
        request.header("authorization", &self.authorization).call().unwrap().into_body()
    }

    fn get(&self, path: &str) -> String {
        std::io::read_to_string(self.open(path).into_reader()).unwrap()
    }

    fn post(&self, path: &str, body: Json) -> String {
        let request = self.agent.post(format!("{}/api/{path}", self.origin)).content_type("application/json");
        let answer = request.header("authorization", &self.authorization).send(body.to_string()).unwrap();
        std::io::read_to_string(answer.into_body().into_reader()).unwrap()
    }

    /// The revision that was shown, and its evidence.
    fn preview(&self, id: &str) -> (Json, String) {
        let revision = serde_json::from_str::<Json>(&self.get(&format!("reviews/{id}"))).unwrap()["revision"].take();
        let evidence = self.get(&format!("reviews/{id}/evidence?revision={revision}"));
        (revision, evidence)
    }

    fn log(&self, query: &str) -> String {
        let days: Vec<String> = serde_json::from_str(&self.get("logs")).unwrap();
        self.get(&format!("logs/{}?{query}", days[0]))
    }

    pub fn ask(&self, ask: Ask) -> Option<String> {
        Some(match ask {
            Ask::Read(sql, rows) => self.post("editor/run", json!({"connection": "db", "sql": sql, "maxRows": rows})),
            Ask::Propose(sql) => self.post("editor/run", json!({"connection": "db", "sql": sql})),
            Ask::Explain(sql) => self.post("editor/explain", json!({"connection": "db", "sql": sql})),
            Ask::Export(sql) => self.post("editor/export", json!({"connection": "db", "sql": sql, "format": "csv"})),
            Ask::Catalog => self.get("objects?connection=db"),
            Ask::Preview(id) => self.preview(&id).1,
            Ask::Apply(id) => self.post(&format!("reviews/{id}/approve"), json!({"revision": self.preview(&id).0})),
            Ask::Undo(id) => self.post(&format!("reviews/{id}/undo"), json!({})),
            Ask::PendingReviews => BufReader::new(self.open("inbox").into_reader()).lines().next()?.unwrap(),
            Ask::Log => self.log(""),
            Ask::LogOfReview(id) => self.log(&format!("review={id}")),
            Ask::LogWithText(text) => self.log(&format!("text={text}")),
            Ask::Connections => self.get("connections"),
            Ask::Head(_) | Ask::Map | Ask::Search(_) | Ask::Describe(_) | Ask::Reviews => return None,
        })
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
