//! The desktop app: windows, a tray and dialogs around the pages that a `lazysql` process serves.
//!
//! - `lazysql-desktop --review` reads a page's address from its input, and shows it until that input closes.
//! - `lazysql-desktop [--route ROUTE] [--engine PROGRAM] [--unasked]` shows the console, which a child
//!   `lazysql` serves.
//!
//! Either says `shown` on its output once there is a window.

#![windows_subsystem = "windows"]

mod console;
mod engine;
mod files;
#[cfg_attr(target_os = "linux", path = "platform/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "platform/other.rs")]
mod platform;
mod review;
mod tray;
mod window;

use std::io::Write;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let context = tauri::generate_context!();
    let ran = if arguments == ["--review"] { review::run(context) } else { console::run(context, &arguments) };
    let Err(cause) = ran else { return ExitCode::SUCCESS };
    let _ = writeln!(std::io::stderr(), "lazysql-desktop: {cause}");
    ExitCode::FAILURE
}

/// Tells the process that started the app, which may have stopped listening.
fn say(word: &str) {
    let _ = writeln!(std::io::stdout(), "{word}");
}
