//! URLs and connection strings, through every driver. Nothing is connected to.

#![no_main]

use lazysql_core::driver::Secret;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

const CANARY: &str = "c4n4ry";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(text) = str::from_utf8(data) else { return };
    let registry = lazysql_drivers::registry();

    // What is stored of a URL leads to the same place, with the same options.
    if let Ok(target) = registry.parse(text) {
        let url = registry.url(&target).unwrap();
        assert_eq!(registry.parse(&url), Ok(target.without_secret()), "stored as {url}");
    }
    if text.contains('\0') || text.to_lowercase().contains(CANARY) {
        return;
    }
    let scheme = ["postgres", "mysql", "mssql"][text.len() % 3];
    let password = format!("{CANARY}{text}{CANARY}");

    // An escaped password comes back whole.
    let escaped = utf8_percent_encode(&password, NON_ALPHANUMERIC);
    let target = registry.parse(&format!("{scheme}://user:{escaped}@db.invalid/shop")).unwrap();
    assert_eq!(target.password, Some(Secret::new(&password)));

    // One that was pasted without its escapes may be refused, but neither end of it is shown.
    let shown = format!("{:?}", registry.parse(&format!("{scheme}://user:{password}@db.invalid/shop")));
    assert!(!shown.contains(CANARY), "{shown}");
});
