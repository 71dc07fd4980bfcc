//! Reviews in the client's own form, on both generations of the protocol.

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::harness::{Home, Mcp, RESTOCK, has, review_id};

fn accept(content: Json) -> Json {
    json!({"action": "accept", "content": content})
}

fn approval() -> Json {
    accept(json!({"decision": "approve"}))
}

struct Client {
    mcp: Mcp,
    is_modern: bool,
}

impl Client {
    fn start(home: &Home, is_modern: bool, options: &[&str]) -> Self {
        let mut mcp = Mcp::spawn(home, options);
        if !is_modern {
            let (capabilities, info) = (json!({"elicitation": {}}), json!({"name": "tester", "version": "1"}));
            let params = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": info});
            mcp.request("initialize", params);
            mcp.notify("notifications/initialized", json!({}));
        }
        Self { mcp, is_modern }
    }

    fn send(&mut self, arguments: Json, mut params: Json) -> Json {
        (params["name"], params["arguments"]) = (json!("execute_sql"), arguments);
        if self.is_modern {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
            });
        }
        self.mcp.send("tools/call", params)
    }

    fn input_required(&mut self, sql: &str) -> Json {
        let call = self.send(json!({"sql": sql}), json!({}));
        let result = self.mcp.reply(&call)["result"].take();
        assert_eq!(result["resultType"], "input_required", "{result}");
        result
    }

    fn retry(&mut self, sql: &str, state: &Json, reply: Json) -> Json {
        let call = self.send(json!({"sql": sql}), json!({"requestState": state, "inputResponses": {"review": reply}}));
        self.mcp.answer(&call)
    }

    /// Sends a write, fills in its form, and returns the call's answer.
    fn write(&mut self, sql: &str, fill_in: impl FnOnce(&Json) -> Json) -> Json {
        if self.is_modern {
            let asked = self.input_required(sql);
            return self.retry(sql, &asked["requestState"], fill_in(&asked["inputRequests"]["review"]["params"]));
        }
        let call = self.send(json!({"sql": sql}), json!({}));
        let form = self.mcp.received("elicitation/create");
        self.mcp.send_line(json!({"jsonrpc": "2.0", "id": form["id"], "result": fill_in(&form["params"])}).to_string());
        self.mcp.answer(&call)
    }
}

fn on_both(check: impl Fn(&Home, &mut Client)) {
    for is_modern in [false, true] {
        let home = Home::new();
        check(&home, &mut Client::start(&home, is_modern, &["--elicit"]));
    }
}

#[test]
fn a_form_shows_the_review_and_decides_it() {
    on_both(|home, client| {
        let answer = client.write(RESTOCK, |form| {
            assert!(form["message"].as_str().unwrap().contains(RESTOCK));
            assert_eq!(form["requestedSchema"]["required"], json!(["decision"]));
            assert!(!form["requestedSchema"].to_string().contains("default"));
            approval()
        });
        has(&answer, json!({"status": "ok", "rowsAffected": 1}));
        assert!(home.log().iter().any(|event| event["decidedBy"] == "reviewer in the client's form"));
        let answer = client.write(RESTOCK, |_| accept(json!({"decision": "reject", "reason": "once is enough"})));
        has(&answer, json!({"status": "rejected", "reason": "once is enough"}));
        assert_eq!(home.stock(), 1);
    });
}

#[test]
fn only_a_human_paced_decline_or_a_filled_in_form_decides() {
    on_both(|home, client| {
        let mut ids = Vec::new();
        for reply in [json!({"action": "decline"}), json!({"action": "cancel"}), accept(json!({})), json!({})] {
            ids.push(review_id(&client.write(RESTOCK, |_| reply)));
        }
        home.approve(&ids[0]).exits(0);
        let answer = client.write("DELETE FROM items", |_| {
            std::thread::sleep(Duration::from_millis(1100));
            json!({"action": "decline"})
        });
        has(&answer, json!({"status": "rejected"}));
        assert_eq!(home.stock(), 1);
    });
}

#[test]
fn a_form_for_production_needs_the_name() {
    on_both(|home, client| {
        home.shop("environment = 'prod'");
        let delete = "DELETE FROM items WHERE id = 2";
        review_id(&client.write(delete, |_| approval()));
        let answer = client.write(delete, |_| accept(json!({"decision": "approve", "name": "shop"})));
        has(&answer, json!({"status": "ok", "rowsAffected": 1}));
    });
}

#[test]
fn no_form_comes_without_the_option_or_the_capability() {
    let home = Home::new();
    for is_modern in [false, true] {
        let mut client = Client::start(&home, is_modern, &[]);
        let call = client.send(json!({"sql": RESTOCK}), json!({}));
        review_id(&client.mcp.answer(&call));
        assert_eq!(client.mcp.others, [] as [Json; 0]);
    }
    review_id(&Mcp::start(&home, &["--elicit"]).call("execute_sql", json!({"sql": RESTOCK})));
}

#[test]
fn a_request_state_works_once_and_for_its_own_call() {
    let home = Home::new();
    let mut client = Client::start(&home, true, &["--elicit"]);
    let refuses = |client: &mut Client, sql: &str, state: &Json| {
        let call =
            client.send(json!({"sql": sql}), json!({"requestState": state, "inputResponses": {"review": approval()}}));
        has(&client.mcp.reply(&call)["error"], json!({"code": -32602}));
    };
    let state = client.input_required(RESTOCK)["requestState"].take();
    refuses(&mut client, RESTOCK, &json!("made-up"));
    refuses(&mut client, "DELETE FROM items", &state);
    let stateless = client.send(json!({"sql": RESTOCK}), json!({"inputResponses": {"review": approval()}}));
    let state = client.mcp.reply(&stateless)["result"]["requestState"].take();
    assert_eq!(home.stock(), 0);
    has(&client.retry(RESTOCK, &state, approval()), json!({"status": "ok"}));
    refuses(&mut client, RESTOCK, &state);
    assert_eq!(home.stock(), 1);
}

#[test]
fn an_open_form_outlasts_its_call_and_is_taken_back_when_the_review_ends() {
    let home = Home::new();
    let mut client = Client::start(&home, false, &["--elicit"]);
    let call = client.send(json!({"sql": RESTOCK, "waitMs": 200}), json!({}));
    let form = client.mcp.received("elicitation/create");
    let id = review_id(&client.mcp.answer(&call));
    home.run(&["proposal", "reject", &id]);
    assert_eq!(client.mcp.received("notifications/cancelled")["params"]["requestId"], form["id"]);
}
