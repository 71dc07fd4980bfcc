//! Edits of any `config.toml`. The first line is a value to store, and the rest is the file.

#![no_main]

use std::fs;
use std::os::unix::fs::OpenOptionsExt;

use lazysql_connections::{Changes, Connections};
use lazysql_core::config::{self, Environment, FileKind};
use lazysql_core::driver::Secret;

const NAME: &str = "added-by-the-fuzzer";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((value, original)) = str::from_utf8(data).ok().and_then(|text| text.split_once('\n')) else { return };
    let (folder, registry) = (tempfile::tempdir().unwrap(), lazysql_drivers::registry());
    let environment = Environment { data_dir: Some(folder.path().into()), ..Environment::default() };
    let connections = Connections::new(environment, registry.clone()).unwrap();
    let path = connections.path();
    fs::File::options().create_new(true).write(true).mode(0o600).open(path).unwrap();
    fs::write(path, original).unwrap();
    let read = || fs::read_to_string(path).unwrap_or_default();
    let entries = |text: &str| {
        let parsed = config::parse(path, text, FileKind::Private, &registry).ok()?;
        // A problem names its line, which an edit may move.
        let shown =
            |mut entry: config::Connection| (entry.problem.take().is_some(), entry.name.clone(), format!("{entry:?}"));
        Some(parsed.into_iter().map(shown).filter(|entry| entry.1 != NAME).collect::<Vec<_>>())
    };
    let before = entries(original);

    let url = Some(Secret::new("postgres://app@db.invalid/shop"));
    if let Err(error) = connections.add(NAME, &Changes { url, ..Changes::default() }) {
        assert_eq!(read(), original, "a refused edit changed the file");
        return assert!(before.is_none() || original.contains(NAME), "a sound file can't be added to: {error}");
    }
    let added = read();
    let mut rest = added.chars();
    assert!(original.chars().all(|c| rest.any(|kept| kept == c)), "adding lost some text:\n{added}");
    if before.is_none() {
        return;
    }
    assert_eq!(entries(&added), before, "adding changed another entry:\n{added}");

    match connections.edit(NAME, &Changes { role: Some(value.into()), ..Changes::default() }) {
        Ok(_) => assert_eq!(entries(&read()), before, "a value reached another entry"),
        Err(_) => assert_eq!(read(), added, "a refused edit changed the file"),
    }
    connections.remove(NAME).unwrap();
    let removed = read();
    assert_eq!(entries(&removed), before, "removing changed another entry:\n{removed}");
    assert!(removed.matches('#').count() >= original.matches('#').count(), "removing lost a comment:\n{removed}");

    // The entries that were there can be changed and removed too, in whatever way they are written.
    let mut others = before.unwrap_or_default();
    if let Some((_, name, _)) = others.pop() {
        if connections.set_enabled(&name, false).is_ok() {
            assert!(connections.own().unwrap().connections.iter().any(|it| it.name == name && !it.enabled));
        }
        connections.remove(&name).unwrap();
        assert_eq!(entries(&read()), Some(others), "removing {name} changed another entry:\n{}", read());
    }
});
