//! The main window.

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use tauri::{App, AppHandle, Context, Manager, WindowEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};
use tauri_plugin_window_state::StateFlags;

use crate::engine::Engine;
use crate::window::{self, Revealed};
use crate::{Result, files, platform, say, tray};

const ROLE: &str = "console";
const PERMISSIONS: [&str; 8] = [
    "allow-pick-folder",
    "allow-pick-file",
    "allow-save-file",
    "allow-tray-setting",
    "core:window:allow-minimize",
    "core:window:allow-toggle-maximize",
    "core:window:allow-internal-toggle-maximize",
    "core:window:allow-is-maximized",
];
/// After this, an app with no window would only keep the next one from starting.
const PAGE_PATIENCE: Duration = Duration::from_secs(30);

/// What a start of the app asks for. A later start passes its own on to the first.
#[derive(Default)]
pub(crate) struct Wish {
    route: Option<String>,
    engine: Option<PathBuf>,
    /// Whether an agent brings the window up, rather than the person.
    is_unasked: bool,
}

impl Wish {
    fn of(arguments: &[impl AsRef<OsStr>]) -> Self {
        let from = |name: &'static str| arguments.iter().map(AsRef::as_ref).skip_while(move |it| *it != name);
        let route = from("--route").nth(1).and_then(OsStr::to_str).filter(|route| route.starts_with("/console/"));
        Self {
            route: route.map(str::to_owned),
            engine: from("--engine").nth(1).map(PathBuf::from),
            is_unasked: from("--unasked").next().is_some(),
        }
    }
}

pub(crate) fn run(mut context: Context, arguments: &[OsString]) -> Result {
    let wish = Wish::of(arguments);
    let engine = match &wish.engine {
        // The lazysql that asked falls back to the browser, so a failure needs no dialog.
        Some(program) => {
            // It goes on after that lazysql's terminal or AI tool has closed.
            #[cfg(unix)]
            let _ = rustix::process::setsid();
            Ok(Engine::start(program)?)
        }
        None => Engine::start(&std::env::current_exe()?.with_file_name(format!("lazysql{EXE_SUFFIX}"))),
    };
    let engine = engine.map_err(|cause| cause.to_string());
    if let Ok(Engine { instance: Some(instance), .. }) = &engine {
        context.config_mut().identifier += &format!(".x{instance}");
    }
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| show(app, &Wish::of(&arguments))))
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build())
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![
            window::reveal,
            files::pick_folder,
            files::pick_file,
            files::save_file,
            tray::tray_setting
        ])
        .on_window_event(|window, event| {
            if let WindowEvent::CloseRequested { api, .. } = event
                && tray::takes_window(window.app_handle())
                && window.hide().is_ok()
            {
                api.prevent_close();
            }
        })
        .setup(move |app| {
            if let Err(cause) = engine.map_err(Into::into).and_then(|engine| open(app, engine, &wish)) {
                fail(app.handle(), &cause.to_string());
            }
            Ok(())
        })
        .build(context)?;
    app.run(|_app, _event| {
        // A click on the icon in the Dock.
        #[cfg(target_os = "macos")]
        if let tauri::RunEvent::Reopen { .. } = _event {
            show(_app, &Wish::default());
        }
    });
    Ok(())
}

fn open(app: &App, engine: Engine, wish: &Wish) -> Result {
    let mut address = engine.address.clone();
    if let Some((route, (_, token))) =
        wish.route.as_ref().zip(engine.address.fragment().and_then(|it| it.split_once('?')))
    {
        address.set_fragment(Some(&format!("{route}?{token}")));
    }
    let zoom = platform::page_zoom();
    let window = window::builder(app, ROLE, address, &PERMISSIONS, wish.is_unasked)?
        .inner_size(1160.0 * zoom, 780.0 * zoom)
        .min_inner_size(720.0, 480.0)
        .prevent_overflow()
        .center()
        .build()?;
    platform::prepare(&window)?;
    tray::add(app)?;

    let handle = app.handle().clone();
    std::thread::spawn(move || fail(&handle, &engine.wait()));
    let handle = app.handle().clone();
    std::thread::spawn(move || {
        std::thread::sleep(PAGE_PATIENCE);
        if handle.try_state::<Revealed>().is_none() {
            fail(&handle, "The console didn't load. `lazysql ui --browser` opens it in a browser.");
        }
    });
    Ok(())
}

/// Brings the window to the front.
pub(crate) fn show(app: &AppHandle, wish: &Wish) {
    let Some(window) = app.get_webview_window(ROLE) else { return };
    if wish.is_unasked {
        let _ = window.eval("dispatchEvent(new Event('unasked'))");
    }
    if let Some(route) = &wish.route {
        let _ = window.eval(format!("location.hash = {}", json!(route)));
    }
    let _ = (window.unminimize(), window.show(), window.set_focus());
}

/// Says why, and ends the app. Pages must not outlive their process, since another could take its port.
fn fail(app: &AppHandle, cause: &str) {
    say("failed");
    let _ = app.get_webview_window(ROLE).map(|window| window.hide());
    let handle = app.clone();
    app.dialog()
        .message(cause)
        .title("lazysql can't go on")
        .kind(MessageDialogKind::Error)
        .show(move |_| handle.exit(1));
}
