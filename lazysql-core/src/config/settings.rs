//! A connection's `role`, `search_path` and `settings`.

use std::ops::Range;

use toml_edit::{Item, TableLike, Value};

use crate::driver::{Driver, Registry, Target};
use crate::error::{Code, Error};

/// What is wrong, and where in the file.
type Fault = (Option<Range<usize>>, Error);

/// Hands each setting in a connection's table to its driver. They replace those of its URL.
pub(super) fn read(table: &dyn TableLike, target: &mut Target, registry: &Registry) -> Result<(), Fault> {
    let mut found = Vec::new();
    if let Some(settings) = table.get("settings") {
        let settings = settings
            .as_table_like()
            .ok_or_else(|| fault(settings, "`settings` must be a table", "write settings = { 'app.tenant' = '7' }"))?;
        flatten("", settings, &mut found);
    }
    found.extend(["role", "search_path"].into_iter().filter_map(|key| Some((key.to_owned(), table.get(key)?))));
    for (index, (name, item)) in found.iter().enumerate() {
        if found[..index].iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) {
            return Err(fault(item, "this setting is given twice", "remove one of them"));
        }
        let driver = registry.driver(target).map_err(|cause| (item.span(), cause))?;
        let value = item.as_value().and_then(|value| text(value, name, driver.as_ref())).ok_or_else(|| {
            fault(item, "this setting has a wrong value", "use text in quotes, a number, true or false")
        })?;
        driver.set(target, name, &value).map_err(|cause| (item.span(), cause))?;
    }
    Ok(())
}

/// To TOML, `app.tenant = 7` is a table inside a table.
fn flatten<'a>(prefix: &str, table: &'a dyn TableLike, found: &mut Vec<(String, &'a Item)>) {
    for (key, item) in table.iter() {
        match item.as_table_like() {
            Some(inner) => flatten(&format!("{prefix}{key}."), inner, found),
            None => found.push((format!("{prefix}{key}"), item)),
        }
    }
}

fn text(value: &Value, name: &str, driver: &dyn Driver) -> Option<String> {
    Some(match value {
        Value::String(text) => text.value().clone(),
        Value::Integer(number) => number.value().to_string(),
        Value::Float(number) => number.value().to_string(),
        Value::Boolean(flag) => flag.value().to_string(),
        Value::Array(schemas) if name == "search_path" => {
            let quoted = schemas.iter().map(|schema| Some(driver.dialect().quote(schema.as_str()?)));
            quoted.collect::<Option<Vec<_>>>()?.join(",")
        }
        _ => return None,
    })
}

fn fault(item: &Item, cause: &str, help: &str) -> Fault {
    (item.span(), Error::new(Code::InvalidConfig, cause).help(help))
}
