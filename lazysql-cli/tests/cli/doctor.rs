//! `lazysql doctor`

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::{Home, has};

#[test]
fn the_doctor_goes_on_past_each_fault() {
    let home = Home::new();
    std::fs::set_permissions(home.path(".lazy-sql"), PermissionsExt::from_mode(0o700)).unwrap();
    home.run(&["register", "cursor"]).exits(0);
    has(&home.json(&["doctor"]), json!({"status": "ok", "permissions": {"shared": [], "unwritable": []}}));

    home.shop("[db.gone]\nurl = 'sqlite:gone.db'\n[db.unset]\nurl = 'mysql://u:${ABSENT}@127.0.0.1:1/d'\n[db.off]\nurl = 'sqlite:off.db'\nenabled = false");
    home.write(".cursor/mcp.json", r#"{"mcpServers": {"lazy-sql": {"command": "/absent/lazysql", "args": ["mcp"]}}}"#);
    std::fs::set_permissions(home.path(".lazy-sql"), PermissionsExt::from_mode(0o755)).unwrap();
    let ran = home.run(&["doctor"]).exits(1);
    let shown = ran.out.replace(home.path("").to_str().unwrap(), "~/").replace(rusqlite::version(), "3");
    insta::assert_snapshot!(shown.replace(env!("CARGO_PKG_VERSION"), "1.2.3"));

    home.shop("raed_only = true");
    home.run(&["doctor"]).exits(2).says("did you mean `read_only`").says("/absent/lazysql");
}
