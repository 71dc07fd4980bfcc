//! SARIF 2.1.0, for code scanning.

use lazysql_core::lint::Finding;
use lazysql_core::rules;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn log<'a>(findings: impl Iterator<Item = (&'a str, &'a Finding)>) -> Value {
    let results: Vec<_> = findings.map(|(file, finding)| result(file, finding)).collect();
    let describe = |rule: &rules::Rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.reason},
            "help": {"text": rule.help},
        })
    };
    let rules: Vec<_> = rules::all().filter(|rule| rule.scope != rules::Scope::Reviews).map(describe).collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "lazysql", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn result(file: &str, finding: &Finding) -> Value {
    let uri =
        url::Url::from_file_path(file).map_or_else(|()| utf8_percent_encode(file, ESCAPED).to_string(), String::from);
    // In a message, brackets would make a link and braces a placeholder.
    let text =
        format!("{} {}", finding.message, finding.help).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text.replace('{', "{{").replace('}', "}}")},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": {
                "startLine": finding.line,
                "startColumn": finding.column,
                "endLine": finding.end_line,
                "endColumn": finding.end_column,
            },
        }}],
    })
}
