//! Hands SQL to the user's editor.

use std::io::Write;
use std::process::Command;

use lazysql_core::{Code, Error, Result, storage};

pub(super) fn edit(sql: &str) -> Result<String> {
    #[cfg(unix)]
    crate::hardened::refuse_editor()?;
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok()).find(|e| !e.is_empty());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let failed = |cause: String| {
        Error::new(Code::InvalidConfig, format!("the editor `{editor}` failed: {cause}"))
            .help("set EDITOR to one that works")
    };
    let unwritable = |cause| storage::failure("write in", &std::env::temp_dir(), cause);
    let mut file = tempfile::Builder::new().prefix("lazysql-").suffix(".sql").tempfile().map_err(unwritable)?;
    file.write_all(sql.as_bytes()).map_err(unwritable)?;
    let path = file.into_temp_path();

    // On Windows a backslash belongs to a path.
    let words = shlex::split(&editor.replace('\\', if cfg!(windows) { "/" } else { "\\" })).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or_else(|| failed("it is not a command".into()))?;
    match Command::new(program).args(arguments).arg(&path).status().map_err(|cause| failed(cause.to_string()))? {
        status if status.success() => crate::input::read_file(&path),
        status => Err(failed(status.to_string())),
    }
}
