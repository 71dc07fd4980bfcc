//! Declares the app's commands, so that each window is allowed only its own.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let commands = &["reveal", "leave", "pick_folder", "pick_file", "save_file", "tray_setting"];
    let manifest = tauri_build::AppManifest::new().commands(commands);
    Ok(tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))?)
}
