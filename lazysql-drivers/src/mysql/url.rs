//! `mysql://` and `mariadb://` URLs.

use lazysql_core::driver::Target;
use lazysql_core::{Code, Error, Result};

use crate::server_url::{self, UrlForm};

const FORM: UrlForm = UrlForm {
    driver: super::INFO.name,
    default_host: "localhost",
    default_port: 3306,
    options: &["charset"],
    socket: |path, _| path,
};

pub(super) fn parse(text: &str) -> Result<Target> {
    let mut target = server_url::parse(text, &FORM)?;
    // Applications' URLs often ask for what every session here has anyway.
    if target.options.remove("charset").is_some_and(|name| !name.to_ascii_lowercase().starts_with("utf8")) {
        return Err(Error::new(Code::InvalidUrl, "the URL's `charset` isn't utf8mb4, which every session uses")
            .help("remove it; the server converts from each column's own character set"));
    }
    Ok(target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_schemes_give_the_same_target() {
        let target = parse("mariadb://u:a%40b%23c@h/d?charset=utf8mb4&ssl-mode=REQUIRED").unwrap();
        assert_eq!(target, parse("mysql://u:a@b#c@h:3306/d?sslmode=require").unwrap());
        assert_eq!(parse("mysql://h/d?charset=gbk").unwrap_err().code, Code::InvalidUrl);
    }
}
