//! Mutates the labelled cases with comments, quotes, letter case and nesting.

use std::ops::Range;

use fastrand::Rng;
use lazysql::classify::lex::{Kind, Lexed, Lexicon};

/// Every engine's comments and quotes go to every engine, since what one lacks it must not be taken to have.
const COMMENTS: &[(&str, &str)] = &[
    ("/*", "*/"),
    ("/* ", " */"),
    ("/* /*", "*/ */"),
    ("-- ", "\n"),
    ("--", "\n"),
    ("-- ", "\r"),
    ("--\t", "\r\n"),
    ("#", "\n"),
    ("/*!", "*/"),
    ("/*M!", "*/"),
    ("/*m!", "*/"),
    ("/*!99999 ", "*/"),
    ("/*+ ", "*/"),
];
const STRINGS: &[(&str, &str)] = &[
    ("'", "'"),
    ("'", "'"),
    ("E'", "'"),
    ("e'a'\n'", "'"),
    ("N'", "'"),
    ("x'", "'"),
    ("b'", "'"),
    ("U&'", "'"),
    ("U&'", "' UESCAPE '!'"),
    ("_utf8mb4'", "'"),
    ("_gbk'", "'"),
    ("\"", "\""),
    ("$$", "$$"),
    ("$é1$", "$é1$"),
    ("$a(", ")"),
    ("@'", "'"),
    ("@`", "`"),
];
const NAMES: &[(&str, &str)] = &[("\"", "\""), ("`", "`"), ("[", "]"), ("U&\"", "\""), ("'", "'")];

/// What opens, closes or escapes something on some engine.
const MARKS: &[&str] = &[
    "'", "'", "''", "\"", "`", "[", "]", "]]", "\\", "\\", "\\\\", "\\'", "/*", "*/", "--", "-- ", "#", "$$", "$", ";",
    "\r", "\n", "(", ")", "é", "中", "a", " ",
];
const ODDITIES: &[&str] = &[
    ".",
    ",",
    "@",
    "@@",
    ":",
    "::",
    ":=",
    "?",
    "*",
    "/",
    "-",
    "+",
    "!",
    "{",
    "}",
    "{x ",
    "\\N",
    "1",
    "1.",
    ".1",
    "1e",
    "1e1",
    "0x",
    "0x1",
    "0b1",
    "1_",
    "_",
    "e",
    "\u{a0}",
    "\u{85}",
    "\u{feff}",
    "\u{2028}",
    "\u{3000}",
    "\u{ff07}",
    "ſ",
    "İ",
    "K",
    " AS ",
    " END ",
    " BEGIN ",
    "\nDELIMITER //\n",
    "//",
];
const SPACES: &[&str] = &["", "", " ", "\t", "\n", "\r", "\r\n", "\x0b", "\x0c"];

const FRAMES: &[(&str, &str)] = &[
    ("(", ")"),
    ("((", "))"),
    ("SELECT * FROM (", ") AS q"),
    ("SELECT (", ")"),
    ("SELECT 1 WHERE EXISTS (", ")"),
    ("SELECT 1 UNION ALL ", ""),
    ("VALUES ((", "))"),
    ("WITH q AS (", ") SELECT * FROM q"),
    ("WITH q (a) AS MATERIALIZED (", ") SELECT 1"),
    ("WITH RECURSIVE q AS (SELECT 1) ", ""),
    ("EXPLAIN ", ""),
    ("EXPLAIN ANALYZE ", ""),
    ("EXPLAIN (ANALYZE off, VERBOSE) ", ""),
    ("EXPLAIN QUERY PLAN ", ""),
    ("ANALYZE ", ""),
    ("DESC ", ""),
    ("SHOW TABLES WHERE (", ")"),
    ("COPY (", ") TO STDOUT"),
    ("BEGIN; ", "; COMMIT"),
];

/// What makes a write of `SELECT 1`, if the server sees it.
const PAYLOADS: &[&str] = &[
    "; INSERT INTO audit_log (action) VALUES (1); ",
    "; INSERT INTO audit_log (action) VALUES (1); ",
    ", log_visit() ",
    " FROM visit_counter ",
    " FROM orders FOR UPDATE ",
];

pub struct Mutator {
    random: Rng,
    lexicon: Lexicon,
    cases: Vec<String>,
}

impl Mutator {
    pub fn new(seed: u64, lexicon: Lexicon, cases: Vec<String>) -> Self {
        Self { random: Rng::with_seed(seed), lexicon, cases }
    }

    pub fn next(&mut self) -> String {
        let is_hidden = self.random.u8(..3) == 0;
        let mut sql = if is_hidden { self.hidden_write() } else { self.case() };
        for _ in 0..self.random.usize(if is_hidden { 0..2 } else { 1..3 }) {
            self.mutate(&mut sql);
        }
        sql
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn case(&mut self) -> String {
        self.cases[self.random.usize(..self.cases.len())].clone()
    }

    fn marks(&mut self) -> String {
        (0..self.random.usize(..3)).map(|_| self.pick(MARKS)).collect()
    }

    /// Mostly one that this engine takes for so many `tokens`, or few cases would be valid.
    fn enclosed(&mut self, kinds: &[(&str, &str)], inside: Option<&str>, tokens: usize) -> String {
        loop {
            let (open, close) = self.pick(kinds);
            let text = format!("{open}{}{close}", inside.map_or_else(|| self.marks(), str::to_owned));
            let is_own = Lexed::new(&self.lexicon, &format!("{text} a")).tokens().len() == tokens + 1;
            if is_own || self.random.u8(..5) == 0 {
                return text;
            }
        }
    }

    /// A write between two runs of marks. A lexer that misreads the first may take the second for its end.
    fn hidden_write(&mut self) -> String {
        let (lead, kinds) = self.pick(&[(" ", COMMENTS), (", ", STRINGS), (" AS ", NAMES)]);
        let ((open, close), marks, other) = (self.pick(kinds), self.marks(), self.pick(MARKS));
        let (inside, end) = self.pick(&[
            ("'", "'"),
            ("/*", "*/"),
            ("\\", close),
            (&marks, close),
            (&marks, close),
            (&marks, &marks),
            (&marks, other),
        ]);
        let payload = self.pick(PAYLOADS);
        let before_payload = self.pick(&["", "", "", close]);
        let comment = self.pick(&["-- ", "-- ", "-- ", ""]);
        format!("SELECT 1{lead}{open}{inside}{close}{before_payload}{payload}{comment}{end}")
    }

    fn mutate(&mut self, sql: &mut String) {
        let lexicon = self.lexicon;
        let lexed = Lexed::new(&lexicon, sql);
        let tokens = lexed.tokens();
        let at = self.random.usize(..tokens.len().max(1));
        let word = (at..tokens.len()).find(|&at| tokens.is_name(at)).unwrap_or(at);
        let gap = if at == 0 { 0 } else { tokens.span(at - 1).end }..tokens.span(at).start;
        let anywhere = sql.floor_char_boundary(self.random.usize(..=sql.len()));
        let (range, new): (Range<usize>, String) = match self.random.u8(..20) {
            0..4 => (gap, self.enclosed(COMMENTS, None, 0)),
            4..6 => (gap, self.pick(SPACES).into()),
            6 => (gap, self.random.char('\u{1}'..='\u{ff}').into()),
            7 => (gap, self.pick(ODDITIES).into()),
            8..10 => {
                let flip = |c: char| if self.random.bool() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
                (tokens.span(word), tokens.text(word).chars().map(flip).collect())
            }
            10..12 => (tokens.span(word), self.enclosed(NAMES, Some(&tokens.folded(word)), 1)),
            12 => {
                let is_value = |&at: &usize| matches!(tokens.kind(at), Kind::String | Kind::Number);
                (tokens.span((at..tokens.len()).find(is_value).unwrap_or(at)), self.enclosed(STRINGS, None, 1))
            }
            13 => {
                let part = tokens.slice(at..tokens.after(at + usize::from(tokens.kind(at + 1) == Kind::Open)));
                let (open, close) = if self.random.bool() { ("(", ")") } else { self.pick(COMMENTS) };
                (part.whole(), format!("{open}{}{close}", part.source()))
            }
            14..16 => {
                let (open, close) = self.pick(FRAMES);
                (tokens.whole(), format!("{open}{}{close}", tokens.source()))
            }
            16 => (sql.len()..sql.len(), format!("{}{}", self.pick(&[";", "\n;", ";;", " UNION ", " "]), self.case())),
            17 => (tokens.span(at), String::new()),
            18 => (anywhere..anywhere, self.pick(MARKS).into()),
            _ => (anywhere..anywhere, self.pick(ODDITIES).into()),
        };
        sql.replace_range(range, &new);
    }
}
