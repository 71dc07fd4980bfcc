//! The gate in a program of your own: `cargo run --example embed -- URL SQL…`

use lazysql::config::Environment;
use lazysql::gate::{Gate, OnWrite, Request};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let url = arguments.next().ok_or("usage: embed URL SQL…")?;
    let gate = Gate::builder(lazysql::drivers::registry());
    let gate = gate.environment(Environment::from_process()?).url("db", &url).build()?;

    for sql in arguments {
        // A read runs at once. A write is stored, and its answer says how a human applies it.
        let response = gate.submit(Request::new(sql).on_write(OnWrite::Propose)).await;
        println!("{}", response.text);
    }
    gate.shutdown().await;
    Ok(())
}
