//! Prints findings for people, programs and GitHub.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use lazysql_core::lint::Finding;
use lazysql_core::rules::Severity;
use lazysql_core::text::{visible, visible_line};
use serde::Serialize;

use crate::output::{Exit, Output};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Human,
    Json,
    Sarif,
    /// Annotations, for a GitHub workflow
    Github,
}

pub(super) struct Report {
    output: Output,
    format: Format,
    /// For the formats that are one document.
    kept: Vec<(String, Vec<Finding>)>,
    files: usize,
    findings: usize,
}

impl Report {
    pub fn new(output: Output, format: Format) -> Self {
        let format = if output.json && format != Format::Sarif { Format::Json } else { format };
        Self { output, format, kept: Vec::new(), files: 0, findings: 0 }
    }

    pub fn add(&mut self, file: &str, findings: Vec<Finding>) {
        self.files += 1;
        self.findings += findings.len();
        let render = match self.format {
            Format::Human => human,
            Format::Github => github,
            Format::Json | Format::Sarif => return self.kept.push((file.into(), findings)),
        };
        for some in findings.chunks(256) {
            self.output.print(&some.iter().map(|finding| render(file, finding)).collect::<String>());
        }
    }

    pub fn finish(self) -> Exit {
        let all = self.kept.iter().flat_map(|(file, findings)| findings.iter().map(move |finding| (&**file, finding)));
        let count = |count: usize, what| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        match self.format {
            Format::Json => self.output.print_json(&all.map(Entry::new).collect::<Vec<_>>()),
            Format::Sarif => self.output.print_json(&super::sarif::log(all)),
            _ if self.findings == 0 => self.output.print(&format!("No findings in {}.", count(self.files, "file"))),
            _ => self.output.print(&format!(
                "{} in {}. `lazysql lint --explain RULE` says more, and a comment `-- lazysql-ignore RULE` silences one.",
                count(self.findings, "finding"),
                count(self.files, "file"),
            )),
        }
        if self.findings == 0 { Exit::Done } else { Exit::Failed }
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    severity: Severity,
    file: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
    help: &'a str,
}

impl<'a> Entry<'a> {
    fn new((file, finding): (&'a str, &'a Finding)) -> Self {
        let &Finding { rule, severity, line, column, .. } = finding;
        Self { rule, severity, file, line, column, message: &finding.message, help: &finding.help }
    }
}

fn human(file: &str, finding: &Finding) -> String {
    let (text, marked) = (&finding.excerpt.text, &finding.excerpt.marked);
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group =
        annotate_snippets::Group::with_title(level.primary_title(visible_line(&finding.message)).id(finding.rule));
    let mut snippet =
        Snippet::source(text).line_start(finding.line).annotation(AnnotationKind::Primary.span(marked.clone()));
    if text[..marked.start].chars().count() + 1 == finding.column {
        snippet = snippet.path(visible_line(file));
    } else {
        // The excerpt starts within a long line, so it can't give the column.
        group = group.element(Origin::path(visible_line(file)).line(finding.line).char_column(finding.column));
    }
    let group = group.element(snippet).element(Level::HELP.message(&*finding.help));
    format!("{}\n\n", visible(&Renderer::plain().render(&[group])))
}

/// A workflow command. Whatever could end it, or start another, is escaped.
fn github(file: &str, finding: &Finding) -> String {
    let data = |text: &str| visible(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned();
    let file = data(file).replace(':', "%3A").replace(',', "%2C");
    let Finding { rule, line, column, end_line, end_column, message, help, .. } = finding;
    // GitHub takes columns only within one line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    let (level, body) = (finding.severity.name(), data(&format!("{message}\n{help}")));
    format!("::{level} file={file},line={line},endLine={end_line}{columns},title={rule}::{body}\n")
}
