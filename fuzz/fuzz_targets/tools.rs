//! Registration in any file of an AI tool, in a scratch home. The first byte chooses the tool.

#![no_main]

use std::fs;

use lazysql_core::config_edit::{Access, Action, Host, Launch, Mode, Platform, Registrar, Scope, Tool};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, original @ ..] = data else { return };
    let (tool, home) = (Tool::ALL[usize::from(*choice) % Tool::ALL.len()], tempfile::tempdir().unwrap());
    let host = Host::new(Platform::Linux, [("HOME", home.path())]);
    let file = tool.files(&Scope::User, &host).unwrap().remove(0);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, original).unwrap();
    let registrar = Registrar::new(host, &home.path().join(".lazy-sql"));
    let read = || fs::read(&file).unwrap();
    let shown = || String::from_utf8_lossy(&read()).into_owned();
    let register = |access| {
        let changes = registrar.register(tool, &Scope::User, &Launch::new("/opt/a \"b\"/lazysql", access), Mode::Write);
        changes.map(|changes| changes[0].action)
    };

    let action = match register(Access::default()) {
        Ok(action) => action,
        Err(error) => {
            assert!(!error.message.contains("without disturbing"), "a sound file can't be edited");
            return assert_eq!(read(), original, "a refused edit changed the file");
        }
    };
    let mut rest = read().into_iter();
    let is_kept = original.iter().all(|byte| rest.any(|kept| kept == *byte));
    assert!(is_kept || action != Action::Added, "registering lost some text:\n{}", shown());
    assert_eq!(register(Access::default()), Ok(Action::Unchanged), "{}", shown());

    let narrow = Access { connections: Some(vec!["shop".into()]), read_only: true };
    register(narrow.clone()).unwrap();
    assert_eq!(registrar.status(tool, &Scope::User).unwrap().access, Some(narrow), "{}", shown());

    registrar.unregister(tool, &Scope::User, Mode::Write).unwrap();
    assert!(read() == original || action != Action::Added, "unregistering gave back other bytes:\n{}", shown());
    assert_eq!(registrar.unregister(tool, &Scope::User, Mode::Write).unwrap()[0].action, Action::Unchanged);
});
