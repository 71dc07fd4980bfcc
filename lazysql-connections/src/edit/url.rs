//! Makes a URL fit to store: without its password, and meaning the same from any folder.

use std::path::Path;

use lazysql_core::config::Template;
use lazysql_core::driver::{Registry, Secret, Target};
use lazysql_core::{Code, Error, Result};

/// The text to store for `url`, whose relative paths start at `folder`, and the password that was in it.
pub(crate) fn split(url: &str, folder: &Path, registry: &Registry) -> Result<(String, Option<Secret>)> {
    let url = url.trim();
    let read = |text: &str, folder: &Path| Template::new(text)?.target(registry, folder);
    let given = read(url, folder)?;
    let target = match given.target {
        Ok(target) => target,
        Err(unset) if given.holds_password || seems_to_hold_password(url) => return Err(unset),
        Err(cause) if cause.code != Code::InvalidConfig => return Err(cause),
        Err(_) => return Ok((url.to_owned(), None)),
    };
    let variables = Template::new(url)?.variables().count();
    if given.holds_password && given.missing_password.is_some() {
        return Err(mixed());
    }
    let password = target.password.clone().filter(|_| given.holds_password);
    let wanted = if given.holds_password { target.without_secret() } else { target.clone() };
    // The user's own spelling is kept wherever it still means the same.
    let elsewhere = folder.join("elsewhere");
    let is_same =
        |text: &String| read(text, &elsewhere).is_ok_and(|it| !it.holds_password && it.target.as_ref() == Ok(&wanted));
    let keeps_variables = |text: &String| Template::new(text).is_ok_and(|it| it.variables().count() == variables);
    match [url.to_owned(), without_password(url)].into_iter().filter(keeps_variables).find(is_same) {
        Some(text) => Ok((text, password)),
        None if variables == 0 => {
            Ok((Template::escape(&registry.url(&Target::without_secret(&target))?), target.password))
        }
        None if given.holds_password => Err(mixed()),
        None if url.starts_with("${") => Ok((url.to_owned(), None)),
        None => Err(Error::new(Code::InvalidUrl, "the URL has both a variable and a relative path")
            .help("make the path absolute")),
    }
}

/// For a text that no driver can read until its variables are set.
fn seems_to_hold_password(url: &str) -> bool {
    let is_literal = |value: &str| !value.starts_with("${");
    let lower = url.to_ascii_lowercase();
    let login = lower.split_once("://").map_or(&*lower, |(_, rest)| rest).rsplit_once('@');
    login.and_then(|(login, _)| login.split_once(':')).is_some_and(|(_, password)| is_literal(password))
        || ["password=", "pwd=", "token="].iter().flat_map(|key| lower.split(key).skip(1)).any(is_literal)
}

fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    let place = match place.rsplit_once('@') {
        Some((login, server)) => format!("{}@{server}", login.split(':').next().unwrap_or_default()),
        None => place.to_owned(),
    };
    let options: Vec<_> = query.split('&').filter(|it| !it.is_empty() && !it.starts_with("password=")).collect();
    format!("{scheme}://{place}{}{}", if options.is_empty() { "" } else { "?" }, options.join("&"))
}

fn mixed() -> Error {
    Error::new(Code::InvalidUrl, "the URL's password can't be told from its variables")
        .help("take the password out of the URL, and give it by itself")
}
