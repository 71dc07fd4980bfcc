//! What the two windows share: they show one process's pages, and nothing else.

use serde_json::json;
use tauri::ipc::CapabilityBuilder;
use tauri::webview::NewWindowResponse;
use tauri::{App, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry};

use crate::{Result, platform};

/// What a title bar needs.
const PERMISSIONS: [&str; 3] = ["allow-reveal", "core:window:allow-start-dragging", "core:window:allow-close"];

/// Reads the address of a page. Its error doesn't quote it, since it holds a token.
pub(crate) fn address(text: &str) -> Result<Url> {
    let is_local = |url: &Url| url.scheme() == "http" && url.host_str() == Some("127.0.0.1");
    Ok(Url::parse(text.trim()).ok().filter(is_local).ok_or("lazysql gave no address on this machine")?)
}

/// A hidden window for the page at `address`, whose origin alone gets the `permissions`. Its label is its `role`.
pub(crate) fn builder<'a>(
    app: &'a App,
    role: &str,
    address: Url,
    permissions: &[&str],
    is_unasked: bool,
) -> Result<WebviewWindowBuilder<'a, Wry, App>> {
    let origin = address.origin();
    let capability = CapabilityBuilder::new(role).local(false).remote(origin.ascii_serialization()).window(role);
    app.add_capability(PERMISSIONS.iter().chain(permissions).fold(capability, |it, name| it.permission(*name)))?;

    let is_transparent = platform::is_transparent();
    let facts = json!({"role": role, "platform": std::env::consts::OS, "isTransparent": is_transparent, "isUnasked": is_unasked});
    let script =
        format!("window.lazysqlApp = {{ ...{facts}, invoke: (...all) => __TAURI_INTERNALS__.invoke(...all) }}");
    let builder = WebviewWindowBuilder::new(app, role, WebviewUrl::External(address))
        .title("lazysql")
        .visible(false)
        .transparent(is_transparent)
        // No token and no row is left in a cache on the disk.
        .incognito(true)
        .disable_drag_drop_handler()
        .initialization_script(script)
        .on_document_title_changed(|window, title| drop(window.set_title(&title)))
        .on_download(|_, _| false)
        .on_navigation(move |url| {
            let is_own = url.scheme() == "http" && url.origin() == origin;
            if !is_own {
                browse(url);
            }
            is_own
        })
        .on_new_window(|url, _| {
            browse(&url);
            NewWindowResponse::Deny
        });
    // macOS and Windows round the corners themselves, and macOS keeps its traffic lights.
    #[cfg(target_os = "macos")]
    let builder = builder.title_bar_style(tauri::TitleBarStyle::Overlay).hidden_title(true);
    Ok(builder.decorations(cfg!(target_os = "macos")))
}

fn browse(url: &Url) {
    if matches!(url.scheme(), "http" | "https") {
        let url = url.clone();
        std::thread::spawn(move || webbrowser::open(url.as_str()));
    }
}

/// Called by a page once it has drawn the title bar.
#[tauri::command]
pub(crate) fn reveal(window: WebviewWindow) -> tauri::Result<()> {
    // A page that is reloaded calls it again.
    if window.manage(Revealed) {
        window.show()?;
        crate::say("shown");
    }
    Ok(())
}

/// Is in the app's state once its window has been shown.
pub(crate) struct Revealed;
