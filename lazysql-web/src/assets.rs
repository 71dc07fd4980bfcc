//! The built pages, from inside the binary.

use std::path::{Path, PathBuf};

use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use lazysql_core::text;

use crate::api::Reply;
use crate::guard::{StyleNonce, random_hex};
use crate::preferences::Preferences;

pub(crate) fn routes(preferences: PathBuf) -> Router {
    let file = |kind: &'static str, content: &'static str| get(async move || ([(CONTENT_TYPE, kind)], content));
    Router::new()
        .route("/", get(async move || page(&preferences)))
        .route("/app.js", file("text/javascript; charset=utf-8", include_str!("../dist/app.js")))
        .route("/console.js", file("text/javascript; charset=utf-8", include_str!("../dist/console.js")))
        .route("/app.css", file("text/css; charset=utf-8", include_str!("../dist/app.css")))
}

fn page(preferences: &Path) -> Reply<Response> {
    let nonce = random_hex()?;
    let html = include_str!("../dist/index.html").replace("STYLE_NONCE", &nonce);
    // Settings reports a damaged file. The dialog must open whatever it holds.
    let theme = Preferences::read(preferences).unwrap_or_default().theme;
    Ok((Extension(StyleNonce(nonce)), Html(html.replace("THEME", &text::name_of(&theme)))).into_response())
}
