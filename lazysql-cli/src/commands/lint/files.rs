//! Finds SQL files, and streams them to the linter.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lazysql_core::lint::{Finding, Linter};
use lazysql_core::{Code, Error, Result};
use walkdir::{DirEntry, WalkDir};

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidArgument, format!("can't read {name}: {cause}")).help("check the path")
}

/// The named files and the SQL files in the named folders, in the order in which a runner would apply them.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
    };
    let is_sql = |path: &Path| {
        path.extension().is_some_and(|own| ["sql", "psql"].iter().any(|sql| own.eq_ignore_ascii_case(sql)))
    };
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        for entry in WalkDir::new(path).into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|cause| {
                unreadable(
                    &display(cause.path().unwrap_or(path)),
                    cause.io_error().map_or(String::new(), ToString::to_string),
                )
            })?;
            let is_folder = entry.file_type().is_dir() || entry.path_is_symlink() && entry.path().is_dir();
            if !is_folder && (entry.depth() == 0 || is_sql(entry.path())) {
                files.push(entry.into_path());
            }
        }
        if files.len() == before {
            return Err(Error::new(Code::InvalidArgument, format!("there is no .sql file in {}", display(path)))
                .help("name the folder that holds the migrations, or the files themselves"));
        }
    }
    // A down migration starts from what its own up migration leaves.
    let mut files: Vec<_> = files.into_iter().map(|path| (display(&path).replace("down.", "up~."), path)).collect();
    files.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b));
    files.dedup_by(|(a, _), (b, _)| a == b);
    Ok(files.into_iter().map(|(_, path)| path).collect())
}

/// The folder of the migrations that a file is one of. Some runners give each a numbered folder of its own.
pub(super) fn series(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    let is_numbered =
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit));
    if is_numbered { folder.parent() } else { Some(folder) }
}

pub(super) fn display(path: &Path) -> String {
    path.strip_prefix(".")
        .ok()
        .filter(|rest| !rest.as_os_str().is_empty())
        .unwrap_or(path)
        .to_string_lossy()
        .replace(MAIN_SEPARATOR, "/")
}

/// The findings, and how many bytes were read. The text is UTF-8, or what a byte order mark says. A stray byte can only
/// be in a comment, a string or a name, where it changes no finding.
pub(super) fn lint(
    linter: &mut Linter<'_>,
    name: &str,
    source: io::Result<impl Read>,
) -> Result<(Vec<Finding>, usize)> {
    let mut source = BufReader::new(source.map_err(|cause| unreadable(name, cause))?);
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut file, mut text, mut total) = (linter.file(name), String::new(), 0);
    loop {
        let bytes = source.fill_buf().map_err(|cause| unreadable(name, cause))?;
        text.clear();
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, read, _) = decoder.decode_to_string(bytes, &mut text, bytes.is_empty());
        file.feed(&text);
        if bytes.is_empty() {
            return Ok((file.finish(), total));
        }
        source.consume(read);
        total += read;
    }
}
