//! A config with many connections, which every call reads.

use crate::home::Home;
use crate::interfaces::{Ask, Interfaces};

pub async fn run() {
    for count in [50, 500] {
        let entry = |n| format!("[db.shop{n}]\nurl = 'postgres://app@shop{n}.invalid/shop'\npassword = ''\n");
        let home = Home::with_small_file(&(1..count).map(entry).collect::<String>());
        let mut all = Interfaces::start(&home);
        all.time(&format!("list {count}"), "shop1", || Ask::Connections).await;
        all.time(&format!("1 row from one of {count}"), "note", || Ask::read("SELECT * FROM notes")).await;
    }
}
