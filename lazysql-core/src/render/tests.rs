use super::*;
use crate::response::Paging;

fn response(names: &[&str], rows: Vec<Vec<Value<'static>>>) -> Response {
    let columns = names.iter().map(|name| Column { name: (*name).into(), type_name: "text".into() }).collect();
    let paging = Some(Paging { offset: 10, is_ordered: false });
    let result = ResultSet { statement: 1, columns: Some(columns), rows, paging, ..ResultSet::default() };
    Response { results: vec![result], ..Response::default() }
}

fn in_every_format(response: &Response) -> String {
    Format::ALL.map(|(name, format)| format!("== {name}\n{}", response.clone().rendered(format, 9_000).text)).join("\n")
}

#[test]
fn twins_nulls_delimiters_and_formulas_survive_every_format() {
    let rows = vec![
        vec![Value::Null, "".into(), "NULL".into()],
        vec!["a,b|c\td\n\"e\"\\N".into(), "=1+1".into(), " <b>*x*</b> \u{1b}".into()],
        vec![Value::Int(-9_007_199_254_740_993), Value::Decimal("-0.10".into()), Value::Bytes(vec![0, 255].into())],
        vec![Value::Float(1.5), Value::Bool(true), "007".into()],
    ];
    insta::assert_snapshot!(in_every_format(&response(&["id", "id", "id_2"], rows)).replace('\u{1b}', "<ESC>"));
}

#[test]
fn a_cut_is_announced_before_the_rows_in_every_format() {
    let mut cut = response(&["n"], vec![vec![1.into()]]);
    cut.results[0].more_rows = Some(Cut::Rows);
    insta::assert_snapshot!(in_every_format(&cut));
    let csv = cut.rendered(Format::Csv, 9_000);
    assert_eq!(csv.remarks_and_rows(Format::Csv).1, "n\n1\n");
}

#[test]
fn errors_writes_and_empty_results_come_in_every_format() {
    let error = Response::from(Error::new(Code::UnknownTable, "no such table: a_b").help("did you mean ab?"));
    let changed = |statement| ResultSet { statement, rows_affected: Some(2), ..ResultSet::default() };
    let write = Response { results: vec![changed(1), changed(2)], rows_affected: Some(4), ..Response::default() };
    insta::assert_snapshot!([error, write, response(&["n"], Vec::new())].each_ref().map(in_every_format).join("\n\n"));
}

#[test]
fn any_text_reads_back_from_toon_and_tsv() {
    let mut dice = fastrand::Rng::with_seed(3);
    let pieces = ["\\", "\t", "\n", "\r", "\"", ",", "N", "t", "-", "=", " ", "1", "null", ":", "[", "é"];
    for _ in 0..500 {
        let text: String = (0..dice.usize(..5)).map(|_| pieces[dice.usize(..pieces.len())]).collect();
        let response = response(&["a"], vec![vec![text.as_str().into()]]);
        let toon: serde_json::Value =
            toon_format::decode_default(&response.clone().rendered(Format::Toon, 900).text).unwrap();
        assert_eq!(toon["rows"][0]["a"], text.as_str());

        let tsv = response.rendered(Format::Tsv, 900).text;
        let (mut chars, mut decoded) =
            (tsv.strip_prefix("a\n").unwrap().strip_suffix('\n').unwrap().chars(), String::new());
        while let Some(c) = chars.next() {
            decoded.push(match (c == '\\').then(|| chars.next().unwrap()) {
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                escaped => escaped.unwrap_or(c),
            });
        }
        assert_eq!(decoded, text);
    }
}
