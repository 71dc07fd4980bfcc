//! One day's log of many reads. A search that finds only its first entry reads all of it.

use std::io::Write;

use lazysql::Status;
use lazysql::audit::{Event, Kind};
use lazysql::gate::Request;

use crate::home::Home;
use crate::interfaces::{Ask, Interfaces};

const READ: &str = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 50)
                    SELECT id, 'Settled overnight', 'ref-' || (id * 7919) FROM n";

pub async fn run() {
    let home = Home::with_small_file("");
    let mut all = Interfaces::start(&home);
    assert_eq!(all.gate.submit(Request::new(READ)).await.status, Status::Ok);
    let mut days = home.path().join("logs").read_dir().unwrap().flatten().map(|entry| entry.path());
    let path = days.find(|path| path.extension().is_some_and(|it| it == "jsonl")).unwrap();
    let reads = std::fs::read(&path).unwrap().repeat(500);
    let first = Event {
        review_id: Some("first".into()),
        sql: Some("DROP TABLE needle".into()),
        ..Event::new(Kind::Review, Status::PendingReview, "cli")
    };
    std::fs::write(&path, format!("{}\n", serde_json::json!(first))).unwrap();
    let mut file = std::fs::File::options().append(true).open(&path).unwrap();
    for megabytes in [100, 1_000] {
        while file.metadata().unwrap().len() < megabytes * 1_000_000 {
            file.write_all(&reads).unwrap();
        }
        let what = |feature| format!("{feature}, {megabytes} MB");
        all.time(&what("the newest 200"), "RECURSIVE", || Ask::Log).await;
        all.time(&what("one review's steps"), "needle", || Ask::LogOfReview("first")).await;
        all.time(&what("search for a word"), "needle", || Ask::LogWithText("needle")).await;
        all.time(&what("a logged read"), "Settled", || Ask::read(READ)).await;
    }
}
