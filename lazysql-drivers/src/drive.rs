//! Windows paths, which a config may hold on any platform.

/// Whether a path starts as `C:\` or `C:/` does.
pub(crate) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}
