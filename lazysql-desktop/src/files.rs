//! The system's own pickers. A page can write only to a file that the person has just chosen.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use tauri::{WebviewWindow, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};

fn picker(window: &WebviewWindow, title: &str) -> FileDialogBuilder<Wry> {
    let home = std::env::home_dir().unwrap_or_default();
    window.dialog().file().set_parent(window).set_title(title).set_directory(home)
}

fn path(chosen: Option<FilePath>) -> Option<PathBuf> {
    chosen?.into_path().ok()
}

#[tauri::command]
pub(crate) async fn pick_folder(window: WebviewWindow) -> Option<PathBuf> {
    path(picker(&window, "Choose a folder").blocking_pick_folder())
}

#[tauri::command]
pub(crate) async fn pick_file(window: WebviewWindow) -> Option<PathBuf> {
    path(picker(&window, "Choose a file").blocking_pick_file())
}

#[tauri::command]
pub(crate) async fn save_file(window: WebviewWindow, name: String, base64: String) -> Result<(), String> {
    let content = BASE64_STANDARD.decode(base64).map_err(|cause| cause.to_string())?;
    let picker = picker(&window, "Save").set_file_name(name.replace(['/', '\\', '\0'], "-"));
    let Some(path) = path(picker.blocking_save_file()) else { return Ok(()) };
    write(&path, &content).map_err(|cause| format!("can't write {}: {cause}", path.display()))
}

/// The file is private, since it may hold passwords, and replaces an older one whole or not at all.
fn write(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    std::io::Write::write_all(&mut file, content)?;
    file.persist(path)?;
    Ok(())
}
