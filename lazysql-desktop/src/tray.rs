//! The tray icon, and the setting that closes the window to it.

use std::error::Error;
use std::path::PathBuf;

use serde_json::{Value, json};
use tauri::menu::MenuBuilder;
use tauri::tray::TrayIconBuilder;
use tauri::{App, AppHandle, Manager};

use crate::{console, platform};

pub(crate) fn add(app: &App) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app).text("show", "Show").text("quit", "Quit").build()?;
    TrayIconBuilder::new()
        .icon(tauri::include_image!("icons/64x64.png"))
        .tooltip("lazysql")
        .menu(&menu)
        .on_menu_event(
            |app, event| if event.id() == "quit" { app.exit(0) } else { console::show(app, &Default::default()) },
        )
        .build(app)
        .map(drop)
}

/// Whether closing should only hide the window. A tray can come and go, so it is looked for each time.
pub(crate) fn takes_window(app: &AppHandle) -> bool {
    is_on(app) && platform::has_tray()
}

/// The setting is on while this file exists.
fn marker(app: &AppHandle) -> tauri::Result<PathBuf> {
    Ok(app.path().app_config_dir()?.join("close-to-tray"))
}

fn is_on(app: &AppHandle) -> bool {
    marker(app).is_ok_and(|file| file.exists())
}

fn switch(app: &AppHandle, on: bool) -> Result<(), Box<dyn Error>> {
    if on {
        std::fs::create_dir_all(app.path().app_config_dir()?)?;
        std::fs::write(marker(app)?, "")?;
    } else if is_on(app) {
        std::fs::remove_file(marker(app)?)?;
    }
    Ok(())
}

/// Reads the setting, after changing it if `close_to_tray` is given.
#[tauri::command]
pub(crate) fn tray_setting(app: AppHandle, close_to_tray: Option<bool>) -> Result<Value, String> {
    if let Some(on) = close_to_tray {
        switch(&app, on).map_err(|cause| format!("can't save the setting: {cause}"))?;
    }
    Ok(json!({"closeToTray": is_on(&app), "hasTray": platform::has_tray()}))
}
