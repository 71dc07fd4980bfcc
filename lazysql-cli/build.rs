//! Has the linker put the code of a read side by side, where it takes fewer pages and cache misses.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=hot-code.ld");
    let is = |name, value: &str| env::var(name).is_ok_and(|found| found == value);
    if !is("CARGO_CFG_TARGET_OS", "linux") || !is("PROFILE", "release") {
        return;
    }
    let Ok(script) = fs::canonicalize("hot-code.ld") else { return };
    let argument = format!("-T{}", script.display());
    if lld_links_with(&argument) == Some(true) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// GNU ld takes many minutes over the script, and gold refuses it. The program is the same without it.
fn lld_links_with(argument: &str) -> Option<bool> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    let source = folder.join("probe.rs");
    fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    // GNU ld stops at this option of lld's.
    rustc.arg("-Clink-arg=-Wl,--no-warn-symbol-ordering");
    rustc.args(["--target", &env::var("TARGET").ok()?, &format!("-Clink-arg={argument}"), "--out-dir"]);
    rustc.args([&folder, &source]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    Some(rustc.output().ok()?.status.success())
}
