//! Where statements end, in a language that needs no separator.

use crate::classify::lex::{Kind, Tokens};

/// Reserved words that start a statement wherever they aren't claimed by the one before, and that no read has.
pub(super) const WRITERS: &[&str] = &[
    "commit",
    "rollback",
    "insert",
    "update",
    "delete",
    "create",
    "alter",
    "drop",
    "truncate",
    "grant",
    "revoke",
    "deny",
    "dbcc",
    "kill",
    "backup",
    "restore",
    "reconfigure",
    "shutdown",
];

/// The other reserved words that start a statement.
const STARTERS: &[&str] = &[
    "select",
    "merge",
    "exec",
    "execute",
    "declare",
    "set",
    "use",
    "begin",
    "end",
    "save",
    "if",
    "else",
    "while",
    "break",
    "continue",
    "return",
    "goto",
    "print",
    "raiserror",
    "waitfor",
    "checkpoint",
    "bulk",
    "open",
    "close",
    "fetch",
    "deallocate",
    "revert",
    "setuser",
    "readtext",
    "writetext",
    "updatetext",
    "add",
];

/// Starts that aren't reserved.
const PHRASES: &[&str] =
    &["enable|disable trigger", "send on conversation", "get|move conversation", "copy into", "rename object|database"];

/// Whether a statement can start at this word.
pub(super) fn starts(tokens: Tokens<'_>, at: usize) -> bool {
    let is_name = || tokens.is_any(at.wrapping_sub(1), &["select", "as", ",", ".", "=", "by", "from", "join", "where"]);
    tokens.kind(at) == Kind::Word
        && (tokens.is_any(at, STARTERS)
            || tokens.is_any(at, WRITERS)
            || PHRASES.iter().any(|phrase| tokens.has(at, phrase))
            || tokens.is_any(at, &["receive", "throw"]) && !is_name())
}

/// Whether this stores code, which then runs to the end of the batch.
pub(super) fn defines_module(tokens: Tokens<'_>) -> bool {
    tokens.has(0, "create|alter [or] [alter] proc|procedure|function|trigger")
}

/// What must be sent together. Variables and control flow tie the rest of a batch, apart from its closing COMMIT.
pub(super) fn unit_length(batch: Tokens<'_>) -> usize {
    let is_block = batch.is(0, "begin") && !batch.is_any(1, &["tran", "transaction", "distributed"]);
    let mut last = None;
    if defines_module(batch) {
        last = (0..batch.len()).rfind(|&at| batch.kind(at) != Kind::Semicolon);
    } else if is_block || batch.is_any(0, &["declare", "if", "while"]) || batch.is(1, ":") || is_prefaced_read(batch) {
        let mut at = 0;
        while at < batch.len() {
            let part = batch.skip(at);
            let length = length(part).max(1);
            let is_last = || (length..part.len()).all(|later| part.kind(later) == Kind::Semicolon);
            if part.kind(0) != Kind::Semicolon && !(part.is(0, "commit") && is_last()) {
                last = Some(at + length - 1);
            }
            at += length;
        }
    }
    last.map_or_else(|| length(batch), |last| last + 1)
}

/// A setting that people put before their queries, and that can do a read no harm.
pub(super) fn is_preamble(statement: Tokens<'_>) -> bool {
    statement.has(0, "set nocount on|off")
        || statement.has(0, "set transaction isolation level read uncommitted|committed")
}

fn is_prefaced_read(batch: Tokens<'_>) -> bool {
    // More settings than this are no preamble, and looking further for each would take quadratic time.
    let first = || parts(batch).take(4).find(|part| !is_preamble(*part));
    let reads = |part: Tokens<'_>| part.is_any(0, &["select", "with", "(", "declare"]);
    is_preamble(batch)
        && first().is_some_and(reads)
        && parts(batch).take(64).all(|part| reads(part) || part.is(0, "set"))
}

/// The single statements of a unit.
pub(super) fn parts(mut rest: Tokens<'_>) -> impl Iterator<Item = Tokens<'_>> {
    std::iter::from_fn(move || {
        while rest.kind(0) == Kind::Semicolon {
            rest = rest.skip(1);
        }
        let part = rest.slice(0..length(rest).max(1));
        rest = rest.skip(part.len());
        (!part.is_empty()).then_some(part)
    })
}

/// How many tokens the first single statement has.
pub(super) fn length(rest: Tokens<'_>) -> usize {
    if rest.kind(0) == Kind::Semicolon {
        return 0;
    }
    let mut verb = 0;
    let mut open_cases = 0_usize;
    // Whether an INSERT has its rows, an UPDATE its SET, or a GRANT its grantee.
    let mut is_complete = false;
    let mut at = rest.after(0);
    while at < rest.len() {
        let before = at - 1;
        if rest.kind(at) == Kind::Semicolon {
            // A MERGE is only valid with its semicolon.
            return at + usize::from(rest.is(verb, "merge"));
        } else if rest.is(at, "case") {
            open_cases += 1;
        } else if open_cases > 0 && rest.is_any(at, &["else", "end"]) {
            open_cases -= usize::from(rest.is(at, "end"));
        } else if rest.is(at, "values") || rest.is_any(at, &["to", "from"]) && is_permission(rest) {
            is_complete = true;
        } else if rest.is(at, "with") && rest.is_name(at + 1) && rest.has(at + 2, "as (") && !rest.is(before, "as") {
            return at;
        } else if starts(rest, at) {
            if rest.is(verb, "with") {
                verb = at;
            } else if continues(rest, verb, at, is_complete) {
                is_complete |= !is_permission(rest) && rest.is_any(at, &["select", "exec", "execute", "set"]);
            } else {
                return at;
            }
        }
        at = rest.after(at);
    }
    rest.len()
}

fn is_permission(statement: Tokens<'_>) -> bool {
    statement.is_any(0, &["grant", "revoke", "deny"])
}

/// Whether the statement whose verb is at `verb` goes on through the word at `at`.
fn continues(tokens: Tokens<'_>, verb: usize, at: usize, is_complete: bool) -> bool {
    let follows = |words| tokens.is_any(at - 1, words);
    let is_in = |words| tokens.is_any(verb, words);
    let is_ddl = is_in(&["create", "alter"]);
    if is_permission(tokens) && !is_complete {
        return true;
    }
    match &*tokens.folded(at) {
        "select" => {
            follows(&["union", "all", "except", "intersect", "as", "for"]) || is_in(&["insert"]) && !is_complete
        }
        "exec" | "execute" => is_in(&["insert"]) && !is_complete,
        "insert" => follows(&["then", "bulk"]),
        "update" | "delete" => follows(&["then", "for"]) || is_ddl && follows(&["on"]),
        "set" => {
            is_in(&["update"]) && !is_complete
                || follows(&["update", "delete"])
                || is_in(&["alter"]) && !is_complete && (tokens.is(at + 1, "(") || !tokens.is(1, "table"))
        }
        "merge" => tokens.is_any(at + 1, &["join", "range"]),
        "fetch" => follows(&["row", "rows"]),
        "if" => tokens.is(at + 1, "exists") && !tokens.is(at + 2, "("),
        "add" => is_ddl,
        "enable" | "disable" => is_in(&["alter"]) && tokens.path_start(at - 1) == verb + 2,
        "alter" => follows(&["or"]) || tokens.is(at + 1, "column"),
        "drop" => {
            is_in(&["alter"]) && !tokens.is_any(at + 1, &["table", "view", "index", "proc", "procedure", "database"])
        }
        "grant" | "rollback" => follows(&["with"]),
        _ => false,
    }
}
