//! The lines that scripts hold for the engine's own client: `GO` and `DELIMITER`.

use super::scan::{Fault, Scanner};
use super::{Directive, Kind};

impl Scanner<'_> {
    /// If the word at `at..end` starts a directive, obeys it and gives its end.
    pub fn directive(&mut self, at: usize, end: usize) -> Result<Option<usize>, Fault> {
        let text = self.text;
        let is = |word: &str| text[at..end].eq_ignore_ascii_case(word);
        let argument = || self.skip_while(end, |byte| matches!(byte, b' ' | b'\t'));
        match self.lexicon.directive {
            Directive::Go if is("go") && self.starts_line(at) => {
                let count = argument()..self.skip_while(argument(), |byte| byte.is_ascii_digit());
                let rest = self.skip_while(count.end, |byte| matches!(byte, b' ' | b'\t' | b';'));
                if !matches!(text.as_bytes()[rest..], [] | [b'\r' | b'\n', ..] | [b'-', b'-', ..]) {
                    return Ok(None);
                }
                if !matches!(&text[count], "" | "1") {
                    return Err(Fault(
                        at,
                        "GO with a count would repeat the batch",
                        "write a loop, or repeat the text",
                    ));
                }
                Ok(Some(rest))
            }
            Directive::Delimiter if is("delimiter") && argument() > end && self.is_between_statements() => {
                let mark_end = self.skip_while(argument(), |byte| byte > b' ');
                let mark = text[argument()..mark_end].trim_matches(['\'', '"', '`']);
                if !(1..=16).contains(&mark.len()) {
                    return Err(Fault(at, "DELIMITER needs a mark of 1 to 16 bytes", "write it like DELIMITER //"));
                }
                self.delimiter = Some(mark).filter(|mark| *mark != ";");
                Ok(Some(mark_end))
            }
            _ => Ok(None),
        }
    }

    pub fn starts_line(&self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    pub fn is_between_statements(&self) -> bool {
        !self.in_comment && self.list.last().is_none_or(|last| matches!(last.kind(), Kind::Semicolon | Kind::Separator))
    }
}
