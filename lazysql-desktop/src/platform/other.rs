//! macOS and Windows place, round and scale any window, and always have a tray.

pub(crate) fn prefer_placeable_windows() {}

pub(crate) fn prepare(_: &tauri::WebviewWindow) -> tauri::Result<()> {
    Ok(())
}

pub(crate) fn appear_unfocused(_: &tauri::WebviewWindow) -> tauri::Result<()> {
    Ok(())
}

pub(crate) fn is_transparent() -> bool {
    false
}

pub(crate) fn page_zoom() -> f64 {
    1.0
}

pub(crate) fn has_tray() -> bool {
    true
}
