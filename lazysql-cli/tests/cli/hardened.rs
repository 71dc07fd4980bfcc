//! Hardened mode, with a real unprivileged user and a real sudo.

#![cfg(target_os = "linux")]

use crate::harness::{Home, Machine, Mcp, RESTOCK, Ran, review_id, server_url};

const FILE: &str = "/home/data/shop.db";

/// A machine on which the user's `shop` is root's SQLite file.
fn with_shop() -> Machine {
    let machine = Machine::new();
    machine.install(&Home::new().path("shop.db"), FILE);
    machine.agent(&format!("lazysql connection add shop {FILE} --no-test")).exits(0);
    machine
}

/// `lines` are the URLs that it is given.
fn harden(machine: &Machine, program: &str, lines: &[&str]) -> Ran {
    let lines: Vec<_> = lines.iter().map(|line| format!("'{line}'")).collect();
    machine.agent(&format!("printf '%s\\n' sesame {} | sudo -S {program} harden shop", lines.join(" ")))
}

fn hardened() -> Machine {
    let machine = with_shop();
    harden(&machine, "lazysql", &[FILE]).exits(0).says("Hardened `shop`");
    machine
}

fn propose(machine: &Machine, sql: &str) -> String {
    review_id(&machine.agent(&format!("lazysql propose shop \"{sql}\" --json")).exits(0).json())
}

fn apply(machine: &Machine, id: &str) -> Ran {
    let mut terminal = machine.sudo(&format!("lazysql apply {id}"));
    terminal.answer("[y/N]", "y");
    terminal.finish()
}

fn stock(machine: &Machine) -> i64 {
    let answer = machine.agent("lazysql query shop 'SELECT max(stock) FROM items' --json").exits(0).json();
    answer["rows"][0][0].as_i64().unwrap()
}

#[test]
fn only_sudo_applies_and_only_once() {
    let machine = hardened();
    let proposed = machine.agent(&format!("lazysql propose shop '{RESTOCK}' --json")).says("sudo lazysql apply");
    let id = review_id(&proposed.json());
    machine.agent(&format!("sudo -n lazysql apply {id}")).exits(1);
    machine.agent("cat /var/lib/lazy-sql/4321/config.toml").exits(1).says("Permission denied");
    machine.terminal(&format!("lazysql apply {id}")).finish().exits(3).says("is hardened");

    machine.agent(&format!("lazysql proposal show {id}")).exits(0).says("stock");
    apply(&machine, &id).exits(0).says(&format!("sudo lazysql undo {id}"));
    assert_eq!(machine.agent(&format!("lazysql proposal show {id} --json")).json()["status"], "applied");
    assert_eq!(machine.root("find /home/dev ! -user dev").exits(0).out, "");

    machine.agent(&format!("cd .lazy-sql && rm -r logs reviews/{id}/claim.json reviews/{id}/outcome.json")).exits(0);
    machine.sudo(&format!("lazysql apply {id}")).finish().exits(3).says("already applied");
    machine.sudo("lazysql log --json").finish().exits(0).says(r#""decidedBy":"dev""#);
    assert_eq!(stock(&machine), 1);
}

#[test]
fn a_waiting_agent_gets_the_outcome_of_a_watching_root() {
    let machine = hardened();
    let mut terminal = machine.sudo("lazysql apply --watch");
    terminal.expect("Waiting for reviews");
    let mut agent = Mcp::over(machine.spawn("exec lazysql mcp"));
    agent.initialize("2025-06-18");
    let call = agent.begin("execute_sql", serde_json::json!({"sql": RESTOCK}));
    assert!(!terminal.answer("[y/N]", "y").contains("15 minutes"));
    assert_eq!(agent.answer(&call)["rowsAffected"], 1);
    terminal.answer("Waiting for reviews", "\x03");
    terminal.finish().exits(0);
}

#[test]
fn the_users_files_decide_nothing_but_the_sql_that_is_shown() {
    let machine = with_shop();
    machine.agent("echo \"policy.deny = [{ statements = ['drop'] }]\" >>.lazy-sql/config.toml").exits(0);
    harden(&machine, "lazysql", &[FILE]).exits(0);
    machine.agent("sed -i '/policy\\|hardened/d' .lazy-sql/config.toml").exits(0);
    let id = propose(&machine, "DROP TABLE items");
    machine.sudo(&format!("lazysql apply {id}")).finish().exits(3).says("it denies drop");

    let id = propose(&machine, RESTOCK);
    let request = format!(".lazy-sql/reviews/{id}/request.json");
    machine.agent(&format!("sed -i 's|{FILE}|/home/root/other.db|; s|\"UPDATE\"|\"SELECT\"|' {request}")).exits(0);
    machine.agent("printf '#!/bin/sh\\ntouch /home/data/ran\\n' >editor && chmod +x editor").exits(0);
    let mut terminal = machine.sudo(&format!("EDITOR=/home/dev/editor HOME=/home/dev lazysql apply {id}"));
    let shown = terminal.answer("[y/N]", "e");
    assert!(shown.contains("1. UPDATE") && shown.contains(&format!("Target     sqlite://{FILE}")), "{shown}");
    terminal.expect("no editor runs under sudo");
    machine.agent(&format!("sed -i 's/stock + 1/stock + 100/' {request}")).exits(0);
    terminal.answer("[y/N]", "y");
    terminal.finish().exits(0);
    assert_eq!(stock(&machine), 1);
    machine.root("test ! -e /home/data/ran && test ! -e /home/root/other.db").exits(0);
}

#[test]
fn root_follows_no_link_and_works_in_no_folder_of_the_users() {
    let machine = hardened();
    let id = propose(&machine, RESTOCK);
    machine.agent(&format!("cd .lazy-sql/reviews/{id} && mv request.json ~ && ln -s ~/request.json .")).exits(0);
    machine.sudo(&format!("lazysql apply {id}")).finish().exits(2).says("is a link");

    let id = propose(&machine, RESTOCK);
    machine.agent("rm -r .lazy-sql/logs && ln -s /home/root .lazy-sql/logs").exits(0);
    apply(&machine, &id).exits(0);
    assert_eq!(machine.root("ls -A /home/root").out, "");
    machine.sudo("HOME=/home/dev lazysql query shop 'SELECT 1'").finish().exits(2).says("belongs to dev");
}

#[test]
fn set_up_refuses_a_program_or_a_database_that_the_user_can_write() {
    let machine = with_shop();
    machine.agent("lazysql harden shop").exits(2).says("needs sudo");
    machine.agent(&format!("cp {FILE} /usr/local/bin/lazysql .")).exits(0);
    harden(&machine, "./lazysql", &[FILE]).exits(2).says("dev can change /home/dev/lazysql");
    harden(&machine, "lazysql", &["shop.db"]).exits(2).says("dev can change /home/dev/shop.db");
    machine.root("chmod 1777 /home/data").exits(0);
    harden(&machine, "lazysql", &[FILE]).exits(2).says("through /home/data");
    machine.root("test ! -e /var/lib/lazy-sql/4321/config.toml").exits(0);
}

#[test]
fn an_undo_comes_from_roots_own_data() {
    let machine = hardened();
    let id = propose(&machine, RESTOCK);
    apply(&machine, &id).exits(0);
    machine.agent(&format!("lazysql undo {id}")).exits(3).says(&format!("sudo lazysql undo {id}"));
    machine.agent("rm -r .lazy-sql/reviews").exits(0);
    let proposed = machine.sudo(&format!("lazysql undo {id}")).finish().exits(0).out;
    let undo = proposed.split("sudo lazysql apply ").nth(1).unwrap().split(' ').next().unwrap();
    apply(&machine, undo).exits(0);
    assert_eq!(stock(&machine), 0);
}

#[test]
fn no_allow_rule_approves_under_sudo_and_no_forged_name_reaches_roots_log() {
    let machine = with_shop();
    let rule = "policy.allow = [{ statements = ['update'], tables = ['items'] }]";
    machine.agent(&format!("echo \"{rule}\" >>.lazy-sql/config.toml")).exits(0);
    harden(&machine, "lazysql", &[FILE]).exits(0);
    let id = propose(&machine, RESTOCK);
    apply(&machine, &id).exits(0);
    machine.sudo(&format!("lazysql undo {id}")).finish().exits(0).says("sudo lazysql apply");
    assert_eq!(stock(&machine), 1);

    let other = propose(&machine, RESTOCK);
    machine
        .agent(&format!("cd .lazy-sql/reviews && sed 's/\"dev\"/\"boss\"/' {id}/claim.json >{other}/claim.json"))
        .exits(0);
    machine.sudo(&format!("lazysql apply {other}")).finish().exits(3).says("already unknown");
    assert!(!machine.sudo("lazysql log --json").finish().says("unverified").out.contains("boss"));
}

#[test]
fn doctor_warns_of_a_sudo_that_asks_for_nothing() {
    let machine = hardened();
    let doctor = || machine.agent("lazysql doctor").out;
    assert!(!doctor().contains("agent"), "{}", doctor());
    machine.root("echo 'Defaults timestamp_timeout=5, timestamp_type=global' >>/etc/sudoers").exits(0);
    machine.agent("echo sesame | sudo -S true").exits(0);
    assert!(doctor().contains("sudo has your password cached"), "{}", doctor());
    machine.root("echo 'dev ALL=(ALL) NOPASSWD: /usr/local/bin/lazysql apply *' >>/etc/sudoers").exits(0);
    machine.root(&format!("chmod 666 {FILE}")).exits(0);
    assert!(doctor().contains("without a password") && doctor().contains("can write to `shop`"), "{}", doctor());
}

/// `logins` makes `NAME_w` and `NAME_r`, whose passwords are `pen-7` and `lens-7`, in the database `NAME`.
fn the_agent_is_left_only_the_reading_login(variable: &str, logins: &str, cleanup: &[&str]) {
    let (admin, name) = (Home::empty(), format!("lazysql_test_{:08x}", fastrand::u32(..)));
    let server: url::Url = server_url(variable).parse().unwrap();
    let url = |login: Option<(&str, &str)>| {
        let mut url = server.join(&format!("/{name}")).unwrap();
        if let Some((suffix, password)) = login {
            url.set_username(&format!("{name}_{suffix}")).and(url.set_password(Some(password))).unwrap();
        }
        url.to_string()
    };
    let run = |url: &str, sql: &str| {
        admin.config(&format!("[db.shop]\nurl = '{url}'"));
        admin.approve(&admin.propose(&sql.replace("NAME", &name))).exits(0);
    };
    run(server.as_str(), "CREATE DATABASE NAME");
    run(
        &url(None),
        &format!("CREATE TABLE items (id int PRIMARY KEY, stock int); INSERT INTO items VALUES (1, 0); {logins}"),
    );

    let (machine, writer, reader) = (Machine::new(), url(Some(("w", "pen-7"))), url(Some(("r", "lens-7"))));
    machine.agent(&format!("lazysql connection add shop {writer}")).exits(0);
    harden(&machine, "lazysql", &[&writer]).exits(2).says("GRANT SELECT");
    harden(&machine, "lazysql", &[&writer, &writer]).exits(2).says("the reading login can write");
    let mut terminal = machine.sudo("lazysql harden shop");
    terminal.answer("writing login", &writer);
    terminal.answer("can only read", &reader);
    terminal.finish().exits(0);

    apply(&machine, &propose(&machine, RESTOCK)).exits(0).says(&format!("{name}_w@"));
    assert_eq!(stock(&machine), 1);
    machine.agent("grep -r pen-7 .").exits(1);
    assert!(!machine.agent("lazysql doctor").out.contains("agent"));
    machine.agent(&format!("lazysql connection add spare {writer} && echo x >.pgpass")).exits(0);
    let doctor = machine.agent(&format!("DATABASE_URL={writer} lazysql doctor"));
    doctor.says("The login of `spare`").says(".pgpass").says("DATABASE_URL");
    cleanup.iter().for_each(|sql| run(server.as_str(), sql));
}

#[test]
fn on_postgres_the_agent_is_left_only_the_reading_login() {
    the_agent_is_left_only_the_reading_login(
        "LAZY_SQL_TEST_POSTGRES_URL",
        "CREATE ROLE NAME_w LOGIN PASSWORD 'pen-7'; CREATE ROLE NAME_r LOGIN PASSWORD 'lens-7';
         GRANT ALL ON items TO NAME_w; GRANT SELECT ON items TO NAME_r",
        &["DROP DATABASE NAME WITH (FORCE)", "DROP ROLE NAME_w, NAME_r"],
    );
}

#[test]
fn on_mysql_the_agent_is_left_only_the_reading_login() {
    the_agent_is_left_only_the_reading_login(
        "LAZY_SQL_TEST_MYSQL_URL",
        "CREATE USER NAME_w@localhost IDENTIFIED BY 'pen-7', NAME_r@localhost IDENTIFIED BY 'lens-7';
         CREATE USER NAME_w IDENTIFIED BY 'pen-7', NAME_r IDENTIFIED BY 'lens-7';
         GRANT ALL ON NAME.* TO NAME_w, NAME_w@localhost; GRANT SELECT ON NAME.* TO NAME_r, NAME_r@localhost",
        &["DROP DATABASE NAME; DROP USER NAME_w, NAME_r, NAME_w@localhost, NAME_r@localhost"],
    );
}
