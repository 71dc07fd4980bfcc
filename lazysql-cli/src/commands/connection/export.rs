//! `lazysql connection export`

use std::io::Write;
use std::path::{Path, PathBuf};

use lazysql_core::{Code, Error, Result};
use serde_json::json;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A new file, which only you can read; without it, or with `-`, standard output
    file: Option<PathBuf>,
    /// Include the stored passwords, as plain text
    #[arg(long)]
    with_passwords: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result<Exit> {
    let text = format!("{:#}\n", app.connections()?.export(args.with_passwords)?);
    let Some(path) = args.file.as_ref().filter(|path| *path != Path::new("-")) else {
        app.output.print(&text);
        return Ok(Exit::Done);
    };
    write_new(path, &text).map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("can't write {}: {cause}", path.display()))
            .help("name a file that doesn't exist yet, in a folder that does")
    })?;
    let passwords = if args.with_passwords { "with" } else { "without" };
    let words = || format!("Wrote {}, {passwords} passwords.", path.display());
    Ok(super::test::conclude(app, &json!({"file": path.display().to_string()}), true, words))
}

fn write_new(path: &Path, text: &str) -> std::io::Result<()> {
    lazysql_core::storage::private_file().write(true).create_new(true).open(path)?.write_all(text.as_bytes())
}
