//! The map, descriptions and search.

use lazysql::Code;
use lazysql::catalog::{Action, Event, Timing};
use lazysql::config::Limits;
use lazysql::schema::{Counts, Layout};

use super::{Shop, ask, contains, named, shop};
use crate::harness::{Client, Db};

pub async fn the_map_has_columns_keys_and_targets<E: Shop>(db: &Db<E>) {
    shop(db).await;
    let composite = format!("; (shop, order_id)>{}(shop, id)", E::ORDER);
    let parts =
        ["email varchar unique, tin varchar?", "id int pk, shop int pk", "bigint? >customer,", "\nview buyers: id"];
    let map = db.objects(ask(|_| {})).await;
    contains(&map, &parts);
    contains(&map, &[&composite, "-- \"People who buy\""]);
    let views = db.objects(ask(|request| request.object_type = Some("Views".parse().unwrap()))).await;
    assert!(views.contains("buyers") && !views.contains("customer"), "{views}");
}

pub async fn a_description_is_typed_data_with_keys_in_both_directions<E: Shop>(db: &Db<E>) {
    shop(db).await;
    let (order, customer) = (db.object("Order").await, db.object("customer").await);
    assert_eq!(order.primary_key().unwrap(), ["shop", "id"]);
    assert!(order.column("net").unwrap().type_name.ends_with("(12,2)"));
    let generated = order.column("gross").unwrap().generated.as_ref().unwrap();
    assert!(generated.stored && generated.expression.contains("* 2"));
    assert!(order.checks[0].name == "paid" && order.checks[0].definition.contains("> 0"));
    assert!(order.indexes.iter().any(|index| index.name == "by_net" && index.parts[0].descending));
    let trigger = &order.triggers[0];
    assert_eq!((&*trigger.name, trigger.timing, &*trigger.events), ("touched", Timing::Before, &[Event::Update][..]));

    let key = &order.foreign_keys[0];
    assert_eq!((key.on_delete, key.on_update), (Action::Cascade, Action::SetNull));
    assert_eq!((&key.target, &*key.target_columns), (&customer.full_name(), &["id".to_owned()][..]));
    assert!(customer.referenced_by.contains(key));
    assert_eq!(order.referenced_by, db.object("line").await.foreign_keys);
    assert_eq!(order.referenced_by[0].columns, ["shop", "order_id"]);

    assert_eq!(customer.unique_keys().collect::<Vec<_>>(), [["id"], ["email"]]);
    assert!(customer.columns[0].identity.is_some() && customer.definition.is_none());
    assert!(customer.column("mood").unwrap().default.as_ref().unwrap().starts_with("'ok'"));
    let mut request = named("buyers");
    request.include_definition = true;
    contains(&db.objects(request).await, &["view buyers", "\ndefinition:\n  CREATE ", "customer"]);
}

pub async fn any_spelling_of_a_name_finds_it<E: Shop>(db: &Db<E>) {
    shop(db).await;
    let schema = db.object("items").await.schema;
    for name in [
        E::ORDER,
        "Order",
        "ORDER",
        "order",
        "\"Order\"",
        &format!("{schema}.{}", E::ORDER),
        &format!("{schema}.order"),
    ] {
        assert_eq!(db.object(name).await.name, "Order", "{name}");
    }
    assert_eq!(db.object("odd\ntable x: id").await.columns[0].name, "a, b");
}

pub async fn a_missing_table_is_an_error_with_the_nearest_names<E: Shop>(db: &Db<E>) {
    let error = db.gate.objects(named("itmes")).await.error.unwrap();
    assert_eq!((error.code, error.help.unwrap().as_str()), (Code::UnknownTable, "did you mean items?"));
    for name in ["a.b.c.d", "'", "\"", "`", "x'; DROP TABLE items --", "🙂", ".", " ", "a ", &"x".repeat(300)] {
        let response = db.gate.objects(named(name)).await;
        assert_eq!(response.error.map(|error| error.code), Some(Code::UnknownTable), "{name}: {}", response.text);
    }
    let unknown_schema = db.gate.objects(ask(|request| request.schema = Some("nowhere".into()))).await;
    assert_eq!(unknown_schema.error.unwrap().code, Code::UnknownTable);
}

pub async fn odd_names_and_comments_forge_no_lines<E: Shop>(db: &Db<E>) {
    shop(db).await;
    let mut described = named("odd\ntable x: id");
    described.include_definition = true;
    let layouts =
        [Layout::Brief, Layout::Summary, Layout::Mermaid].map(|layout| ask(|request| request.layout = layout));
    for request in layouts.into_iter().chain([described, ask(|request| request.filter = Some("odd".into()))]) {
        let text = db.objects(request).await;
        assert!(text.contains("odd") && !text.contains('\x1b'), "{text}");
        assert!(!text.lines().any(|line| line.starts_with("table x") || line.starts_with("forged")), "{text}");
    }
}

pub async fn a_search_finds_a_column_by_its_comment<E: Shop>(db: &Db<E>) {
    shop(db).await;
    db.direct("CREATE TABLE account (activated int, phone_number int)").await;
    for filter in ["vat", "%VAT%", "VAT number"] {
        let found = db.objects(ask(|request| request.filter = Some(filter.into()))).await;
        let best = found.lines().nth(1).unwrap();
        assert!(
            best.starts_with("customer") && best.contains("tin varchar? -- \"VAT registration number\""),
            "{found}"
        );
    }
    contains(&db.objects(ask(|request| request.filter = Some("emial".into()))).await, &["did you mean email?"]);
}

pub async fn a_search_shows_a_table_as_the_map_does<E: Shop>(db: &Db<E>) {
    db.direct("CREATE TABLE depot (code int PRIMARY KEY)").await;
    db.direct("CREATE TABLE crate (weight int, größe int, home int, FOREIGN KEY (home) REFERENCES depot (code))").await;
    db.direct("CREATE VIEW everything AS SELECT * FROM crate").await;
    let map = db.objects(ask(|_| {})).await;
    for filter in ["WEIGHTS", "GRÖß", "öß", "we*ght nothing", "(weight|", "crate weight"] {
        let found = db.objects(ask(|request| request.filter = Some(filter.into()))).await;
        let lines: Vec<_> = found.lines().skip(1).collect();
        assert_eq!(lines.len(), if filter.starts_with('(') { 0 } else { 2 }, "{filter}: {found}");
        assert!(lines.iter().all(|line| map.lines().any(|whole| whole == *line)), "{found}\n{map}");
    }
}

pub async fn an_outside_change_shows_at_the_next_call<E: Shop>(db: &Db<E>) {
    assert_eq!(db.object("items").await.columns.len(), 3);
    assert!(!db.objects(ask(|_| {})).await.contains("fresh"));
    db.direct("ALTER TABLE items ADD COLUMN fresh int").await;
    assert_eq!(db.object("items").await.columns.len(), 4);
    contains(&db.objects(ask(|_| {})).await, &["fresh int?"]);
    db.direct("DROP TABLE items").await;
    assert!(db.gate.objects(named("items")).await.status.is_error());
}

fn within(url: &str, chars: u64) -> Client {
    Client::with(url, Limits { max_response_chars: Some(chars), ..Limits::default() }, lazysql::drivers::registry())
}

/// Every page, following the offsets that the answers give.
async fn pages(client: &Client, name: Option<&str>) -> Vec<String> {
    let (mut pages, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let page = client.objects(ask(|request| (request.name, request.offset) = (name.map(Into::into), offset))).await;
        assert!(page.chars().count() <= 500, "{page}");
        next = page.split_once("Repeat with offset ").map(|(_, rest)| rest.split('.').next().unwrap().parse().unwrap());
        pages.push(page);
    }
    pages
}

pub async fn a_large_schema_steps_down_to_names_and_pages<E: Shop>(db: &Db<E>) {
    let names: Vec<_> = (10..70).map(|n| format!("part_{n}_x")).collect();
    db.direct(&names.iter().map(|name| format!("CREATE TABLE {name} (some_column int);")).collect::<String>()).await;
    let only_names = within(&db.url, 1_200).objects(ask(|_| {})).await;
    contains(&only_names, &["61 tables", "Use filter", "tables: items part_10_x", "part_69_x"]);
    assert!(!only_names.contains("some_column") && !only_names.contains("Truncated"));
    let pages = pages(&within(&db.url, 500), None).await;
    assert!(pages.len() > 2);
    assert!(names.iter().all(|name| pages.concat().matches(name).count() == 1), "{pages:?}");
    let few = db.objects(ask(|request| request.limit = Some(2))).await;
    contains(&few, &["some_column int?", "1 to 2 of 61. Repeat with offset 2."]);
}

pub async fn a_wide_table_comes_in_pages<E: Shop>(db: &Db<E>) {
    let columns: Vec<_> = (10..90).map(|n| format!("column_{n} ")).collect();
    let long = "x".repeat(900);
    db.direct(&format!("CREATE TABLE wide ({}int, note varchar(900) DEFAULT '{long}')", columns.join("int, "))).await;
    let text = pages(&within(&db.url, 500), Some("wide")).await.concat();
    assert!(columns.iter().all(|column| text.matches(column).count() == 1), "{text}");
    contains(&text, &["xxx…[+"]);
}

pub async fn listed_tables_are_counted<E: Shop>(db: &Db<E>) {
    db.direct("CREATE VIEW few AS SELECT * FROM items WHERE id < 4").await;
    let counted = async |counts| {
        let objects = db.data(ask(|request| request.counts = counts)).await;
        objects.iter().map(|object| object.rows.filter(|_| object.rows_exact)).collect::<Vec<_>>()
    };
    assert_eq!(counted(Counts::OfSmallTables).await, [Some(10), None]);
    assert_eq!(counted(Counts::Exact).await, [Some(10), Some(3)]);
}
