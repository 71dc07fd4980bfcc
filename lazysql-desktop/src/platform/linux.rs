//! What a Linux desktop may or may not have.

use gtk::gdk::{self, Screen};
use gtk::gio::{self, BusType, Cancellable, DBusCallFlags};
use gtk::glib::{Propagation, Variant};
use gtk::prelude::{GtkWindowExt, ToVariant, WidgetExt, WidgetExtManual};
use tauri::WebviewWindow;
use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebViewExt};

/// Wayland lets no window choose its place or stay on top, and XWayland does.
pub(crate) fn prefer_placeable_windows() {
    gdk::set_allowed_backends("x11,*");
}

pub(crate) fn prepare(window: &WebviewWindow) -> tauri::Result<()> {
    // GDK can miss where the window manager has put the window, and Tauri then takes clicks inside it for a drag of its
    // edge. Any request for a size is answered with the place.
    window.gtk_window()?.connect_map_event(|window, _| {
        if let Some(surface) = window.window() {
            surface.resize(surface.width(), surface.height());
        }
        Propagation::Proceed
    });
    // Starting OpenGL takes longer than drawing these pages without it.
    window.with_webview(|webview| {
        if let Some(settings) = WebViewExt::settings(&webview.inner()) {
            settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never);
        }
    })
}

/// Tauri only refuses the focus until the first drawing, which a window manager may come after.
pub(crate) fn appear_unfocused(window: &WebviewWindow) -> tauri::Result<()> {
    window.gtk_window().map(|window| window.set_focus_on_map(false))
}

/// Without a compositor, the corners that a page leaves clear would be black.
pub(crate) fn is_transparent() -> bool {
    Screen::default().is_some_and(|screen| screen.is_composited())
}

/// A fractional scale is set as the fonts' resolution, by which WebKit enlarges a page and GTK enlarges no window.
pub(crate) fn page_zoom() -> f64 {
    Screen::default().map_or(1.0, |screen| screen.resolution() / 96.0).max(1.0)
}

/// Whether a panel is showing status icons now.
pub(crate) fn has_tray() -> bool {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let answer = gio::bus_get_sync(BusType::Session, Cancellable::NONE).and_then(|bus| {
        bus.call_sync(
            Some(WATCHER),
            "/StatusNotifierWatcher",
            "org.freedesktop.DBus.Properties",
            "Get",
            Some(&(WATCHER, "IsStatusNotifierHostRegistered").to_variant()),
            None,
            DBusCallFlags::NO_AUTO_START,
            1000,
            Cancellable::NONE,
        )
    });
    answer.ok().and_then(|answer| answer.get::<(Variant,)>()?.0.get()).unwrap_or(false)
}
