//! `lazysql demo`

use std::path::Path;

use lazysql_core::classify::Analysis;
use lazysql_core::config::Connection;
use lazysql_core::gate::{Gate, OnWrite, Request};
use lazysql_core::policy::{Policy, Verdict};
use lazysql_core::{Result, storage, text};
use serde_json::json;

use crate::app::App;
use crate::output::Exit;
use crate::terminal::Terminal;

const STEPS: [(&str, &str, &str); 3] = [
    (
        "read",
        "A read runs at once.",
        "SELECT c.name, count(*) AS orders, sum(o.cents) AS cents\n\
         FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name ORDER BY cents DESC",
    ),
    ("forbidden", "Access to other files is refused in every mode.", "ATTACH DATABASE 'payroll.db' AS payroll"),
    ("write", "A write waits for a human.", "UPDATE orders SET status = 'shipped' WHERE status = 'paid'"),
];

pub(super) async fn run(app: &App) -> Result<Exit> {
    let shop = app.environment.data_dir()?.join("demo").join("shop.db");
    create_shop(app, &shop).await?;
    let (gate, shop) = (app.gate()?, shop.to_string_lossy());
    let mut report = json!({"status": "ok", "database": shop});
    let say = |text: &str| {
        if !app.output.json {
            app.output.print(text)
        }
    };
    say(&format!("Made a small shop in {shop}"));
    let mut review_id = None;
    for (number, (key, lesson, sql)) in (1..).zip(STEPS) {
        let mut request = Request::new(sql).on(shop.clone()).purpose("Ship the paid orders").on_write(OnWrite::Propose);
        request.purpose = request.purpose.filter(|_| key == "write");
        request.caller = app.caller(None);
        let response = gate.submit(request).await;
        say(&format!("\n{number}. {lesson}\n\n{}\n\n{}", indent(sql), indent(&response.text)));
        report[key] = serde_json::from_str(&response.text).unwrap_or_default();
        review_id = response.review_id;
    }
    if app.output.json {
        app.output.print_json(&report);
    } else if let (Some(id), Some(terminal)) = (review_id, Terminal::open(false)) {
        super::apply::present(app, &gate, &terminal, &id).await?;
    }
    say(&format!("\nNext: lazysql log, or lazysql query {} 'SELECT * FROM orders'", text::shell_word(&shop)));
    Ok(Exit::Done)
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("   {line}")).collect::<Vec<_>>().join("\n")
}

/// Fills the demo's own new file, which holds nothing to protect.
struct AllowAll;

impl Policy for AllowAll {
    fn judge(&self, _: &Connection, _: &Analysis) -> Verdict {
        Verdict::Allow
    }
}

/// Builds the shop aside, and moves it over any earlier one.
async fn create_shop(app: &App, shop: &Path) -> Result<()> {
    let failed = |cause| storage::failure("create", shop, cause);
    let folder = shop.parent().unwrap_or(shop);
    let scratch = storage::create_dir(folder).and_then(|()| tempfile::tempdir_in(folder)).map_err(failed)?;
    let draft = scratch.path().join("shop.db");
    storage::private_file().write(true).open(&draft).map_err(failed)?;
    let builder = Gate::builder(app.registry.clone()).data_dir(scratch.path()).policy(AllowAll);
    let gate = builder.url("shop", &draft.to_string_lossy()).build()?;
    let response = gate.submit(Request::new(include_str!("demo.sql"))).await;
    gate.shutdown().await;
    response.error.map_or_else(|| std::fs::rename(&draft, shop).map_err(failed), Err)
}
