//! The review window, which lives no longer than the process that asked for it.

use tauri::{App, AppHandle, Context, Monitor, PhysicalPosition, PhysicalSize, Url, WindowEvent};

use crate::{Result, platform, say, window};

/// In the page's pixels.
const SIZE: (f64, f64) = (600.0, 760.0);

pub(crate) fn run(context: Context) -> Result {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    let address = window::address(&line)?;
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        std::process::exit(0);
    });

    platform::prefer_placeable_windows();
    let builder = tauri::Builder::default();
    #[cfg(target_os = "macos")]
    let builder = builder.activate_ignoring_other_apps(false);
    Ok(builder
        .invoke_handler(tauri::generate_handler![window::reveal, leave])
        .on_window_event(|_, event| {
            if let WindowEvent::CloseRequested { .. } = event {
                say("closed");
            }
        })
        .setup(|app| open(app, address))
        .run(context)?)
}

fn open(app: &App, address: Url) -> Result {
    let monitor = current_monitor(app).ok_or("there is no screen")?;
    let (area, scale) = (monitor.work_area(), monitor.scale_factor());
    let fit = |wanted: f64, room: u32| room.min((wanted * platform::page_zoom() * scale).round() as u32);
    let size = PhysicalSize::new(fit(SIZE.0, area.size.width), fit(SIZE.1, area.size.height));
    let corner = PhysicalPosition::new(
        area.position.x.saturating_add_unsigned(area.size.width - size.width),
        area.position.y.saturating_add_unsigned((area.size.height - size.height) / 2),
    );
    let (size, place) = (size.to_logical(scale), corner.to_logical(scale));
    let window = window::builder(app, "review", address, &["allow-leave"], true)?
        .inner_size(size.width, size.height)
        .min_inner_size(size.width.min(420.0), size.height.min(420.0))
        .position(place.x, place.y)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        .minimizable(false)
        .maximizable(false)
        // What a person is typing goes on to where they are typing it.
        .focused(false)
        .build()?;
    platform::prepare(&window)?;
    platform::appear_unfocused(&window)?;
    // There a logical position is ambiguous between screens of different scales.
    if cfg!(windows) {
        window.set_position(corner)?;
    }
    Ok(())
}

/// The one that the pointer is on.
fn current_monitor(app: &App) -> Option<Monitor> {
    let first = app.primary_monitor().ok().flatten().or_else(|| app.available_monitors().ok()?.into_iter().next())?;
    // Only Windows looks a point up in the units that it reports the pointer in.
    let unit = if cfg!(windows) { 1.0 } else { first.scale_factor() };
    let pointed = app.cursor_position().and_then(|at| app.monitor_from_point(at.x / unit, at.y / unit));
    pointed.ok().flatten().or(Some(first))
}

/// Called by a page that has nothing more to show.
#[tauri::command]
fn leave(app: AppHandle) {
    say("left");
    app.exit(0);
}
