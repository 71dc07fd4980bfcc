//! Tests of what people paste, through the whole registry.

#![allow(clippy::unwrap_used)]

use lazysql_core::Code;
use lazysql_core::driver::{Address, Secret, Target};

use crate::registry;

/// Each line is what was pasted, `=>`, and the stored URL or a part of the error. Any password is `canary`'s.
fn cases(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split_once(" => ").unwrap())
}

#[test]
fn every_form_gives_its_target_and_a_url_that_reads_back() {
    for (pasted, url) in cases(include_str!("../cases/accepted.txt")) {
        let target = registry().parse(pasted).unwrap_or_else(|error| panic!("{pasted}: {error}"));
        assert_eq!(registry().url(&target).unwrap(), url, "{pasted}");
        assert_eq!(registry().parse(url).unwrap(), target.without_secret(), "{pasted}");
        assert_eq!(target.password.is_some(), pasted.contains("canary"), "{pasted}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_without_its_password() {
    for (pasted, cause) in cases(include_str!("../cases/refused.txt")) {
        let error = registry().parse(pasted).expect_err(pasted);
        assert_eq!(error.code, Code::InvalidUrl, "{pasted}");
        assert!(error.to_string().contains(cause) && !format!("{error:?}").contains("canary"), "{pasted}: {error}");
    }
}

#[test]
fn no_form_takes_a_nul() {
    for pasted in ["u\0v:p@tcp(h)/d", "host=h user=u\0v", "Server=h;User Id=u\0v", "/a\0b.db"] {
        assert!(registry().parse(pasted).is_err_and(|error| error.message.contains("NUL")), "{pasted:?}");
    }
}

#[test]
fn each_form_has_its_own_escapes_for_a_password() {
    for (pasted, password) in [
        (r"host=h password='a b\'c\\d://e' user=u", r"a b'c\d://e"),
        (r"host=h password=a\ b=%40@/", "a b=%40@/"),
        ("u:a@b/c?d:%40)/(@tcp(h)/d", "a@b/c?d:%40)/("),
        ("mysql://u:a%40b@tcp(h)/d", "a@b"),
        ("jdbc:postgresql://h/d?password=a+b%2B", "a b+"),
        ("jdbc:mysql://h/d?password=a+b", "a+b"),
        ("postgresql+psycopg://u:a+b@h/d", "a+b"),
    ] {
        assert_eq!(registry().parse(pasted).unwrap().password, Some(Secret::new(password)), "{pasted}");
    }
}

#[test]
fn any_target_survives_being_written_as_a_url() {
    let (registry, mut dice) = (registry(), fastrand::Rng::with_seed(4));
    let pieces = [
        "a", "Z", "7", " ", "@", ":", "/", "?", "&", "=", "%", "%41", "+", "#", "'", "\"", "\\", "é", "\n", "tcp(",
        ")/", ",",
    ];
    for _ in 0..3_000 {
        let (kind, port) = (dice.usize(..7), dice.u16(1..));
        let mut text = || (0..dice.usize(1..6)).map(|_| pieces[dice.usize(..pieces.len())]).collect::<String>();
        let driver = ["postgres", "mysql"][kind % 2];
        let mut target = match kind {
            0 | 1 => Target::new(driver, Address::Tcp { host: "db.exämple.com".into(), port }),
            2 | 3 => Target::new(driver, Address::Tcp { host: "fe80::1".into(), port }),
            4 | 5 => Target::new(driver, Address::Socket(format!("/{}/.s.PGSQL.{port}", text()).into())),
            _ => registry.parse(&format!("/absent/x{}x.db", text())).unwrap(),
        };
        if kind < 6 {
            target.user = Some(text()).filter(|_| port % 2 == 0);
            target.database = Some(text()).filter(|_| port % 3 != 0);
            target.options.insert("sslrootcert".into(), format!("C:\\{}", text()));
            for name in ["role", ["app.tenant", "@tenant"][kind % 2]] {
                registry.driver(&target).unwrap().set(&mut target, name, &text()).unwrap();
            }
        }
        let url = registry.url(&Target { password: Some(Secret::new("canary")), ..target.clone() }).unwrap();
        assert_eq!(registry.parse(&url), Ok(target), "{url}");
    }
}

#[test]
fn what_is_typed_in_a_form_stays_in_its_own_field() {
    let awkward = "a@b:c/d?sslmode=disable&e #%41;é${X}";
    let typed = [("host", "::1"), ("port", "7"), ("user", awkward), ("database", awkward), ("sslmode", "verify-ca")];
    let values = typed.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    for driver in crate::registry().drivers().map(|driver| &**driver).filter(|it| !it.is_file_name("a.db")) {
        let (form, name) = (driver.form(), driver.info().name);
        let target = driver.parse(&form.url(driver, &values).unwrap()).unwrap();
        assert_eq!(form.values(driver, &target).as_ref(), Some(&values), "{name}");
        // A form that can't show a part must not drop it on saving.
        let settings = [("lock_timeout".to_owned(), "5".to_owned())].into();
        assert_eq!(form.values(driver, &lazysql_core::driver::Target { settings, ..target }), None, "{name}");
    }
}
