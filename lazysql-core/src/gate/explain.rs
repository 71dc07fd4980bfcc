//! Explains a statement without running it.

use std::time::Instant;

use serde_json::Map;

use super::lookup::Lookup;
use super::{Gate, Request};
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::classify::{Span, query};
use crate::error::{Code, Error, Result};
use crate::plan::{Piece, Plan, Subject, scans};
use crate::render::Format;
use crate::response::Response;
use crate::schema::mentions;
use crate::schema::spelling::Speller;
use crate::text;

/// The most tables whose size is looked up for one plan.
const MAX_LOOKUPS: usize = 24;

/// SQL made of the dialect's words and the author's.
struct Composed {
    request: Request,
    /// Where each of the author's pieces starts in it, and where it stood.
    origins: Vec<(usize, Span)>,
}

impl Gate {
    /// How the engine would run one query or change of rows. A write is never run, and needs no review.
    ///
    /// The text has `warnings` and the `plan` as lines; [`Response::plan`] has the same as a tree.
    pub async fn explain(&self, mut request: Request) -> Response {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        request.purpose = Some("explain, without running it".to_owned());
        let connection = match self.connection(request.connection.as_deref()) {
            Ok(connection) => connection,
            Err(error) => return self.answer_call(&request, None, began, error.into()).await,
        };
        let mut sent = None;
        let explained = async { explain(self.lookup(&connection, &request.caller.cancel)?, &request, &mut sent).await };
        let response = explained.await.unwrap_or_else(Response::from);
        // The log has what the server got, so that an explained DELETE never looks like one that ran.
        self.answer_call(sent.as_ref().unwrap_or(&request), Some(&connection), began, response).await
    }
}

async fn explain(lookup: Lookup<'_>, request: &Request, sent: &mut Option<Request>) -> Result<Response> {
    let (Some(grammar), Some(planner)) = (lookup.dialect.grammar(), lookup.dialect.planner()) else {
        return Err(Error::new(Code::InvalidArgument, "lazysql can't explain statements on this engine")
            .help("use the engine's own tools"));
    };
    let analysis = lookup.gate.analyze(lookup.connection, &request.sql, &request.params)?;
    let lexed = Lexed::new(grammar.lexicon(), &request.sql);
    let statement = crate::classify::statements(grammar, lexed.tokens()).next().unwrap_or(lexed.tokens());
    let statement = statement.skip(if statement.has(0, "explain query plan") {
        3
    } else {
        usize::from(statement.is(0, "explain"))
    });
    if analysis.statements.len() != 1 || !query::has_plan(statement) {
        return Err(Error::new(
            Code::InvalidArgument,
            "only one SELECT, INSERT, UPDATE, DELETE or MERGE can be explained",
        )
        .help("send that statement alone; for real timings, run EXPLAIN ANALYZE of a read as a query"));
    }
    let (pieces, note) = match planner.subject(statement) {
        Subject::Itself => (vec![Piece::Author(statement)], None),
        Subject::Query(pieces) => {
            (pieces, Some("This is the plan of the SELECT that finds this write's rows. Nothing ran."))
        }
        Subject::Nothing => {
            let note = Some("This write reads no table, so it has no plan. Nothing ran.".to_owned());
            return Ok(Response { note, plan: Some(Plan::default()), ..Response::default() });
        }
    };
    let composed = compose(request, planner.prefix(), statement, &pieces, note.is_some());
    *sent = Some(composed.request.clone());
    let answer = lookup.read(composed.request.clone()).await.map_err(|error| composed.place(error, &request.sql))?;

    let mut plan = Plan { warnings: Vec::new(), steps: planner.read(&answer)? };
    scans::name_tables(&mut plan, &mentions::tables(grammar, statement));
    for (at, name) in scans::scanned(&plan, statement).iter().enumerate() {
        // The plan is worth having without a table's size.
        let table = if at < MAX_LOOKUPS { lookup.relation(name).await.ok().flatten() } else { None };
        scans::judge(&mut plan, Speller(lookup.dialect), statement, name, table.as_ref());
    }
    Ok(respond(lookup, request.caller.format, plan, note))
}

fn compose(
    request: &Request,
    prefix: &str,
    statement: Tokens<'_>,
    pieces: &[Piece<'_>],
    is_rewritten: bool,
) -> Composed {
    let slots: Vec<_> = (0..statement.len())
        .filter(|&at| statement.kind(at) == Kind::Parameter)
        .map(|at| statement.span(at).start)
        .collect();
    let (mut sql, mut params, mut origins) = (prefix.to_owned(), Vec::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Words(words) => sql += words,
            Piece::Author(tokens) if tokens.is_empty() => continue,
            Piece::Author(tokens) => {
                origins.push((sql.len(), tokens.whole()));
                sql += tokens.source();
                let own = slots.partition_point(|at| *at < tokens.whole().start)
                    ..slots.partition_point(|at| *at < tokens.whole().end);
                params.extend_from_slice(request.params.get(own).unwrap_or_default());
            }
        }
        sql.push(' ');
    }
    sql.pop();
    let params = if is_rewritten { params } else { request.params.clone() };
    Composed {
        request: Request { sql, params, max_rows: None, offset: 0, is_for_plan: true, ..request.clone() },
        origins,
    }
}

impl Composed {
    /// Moves an error's position to the author's text.
    fn place(&self, mut error: Error, authors: &str) -> Error {
        if matches!(error.code, Code::NeedsReview | Code::ReadOnly) {
            error.help = Some("nothing ran; planning can call functions, so it must be a plain read too".to_owned());
        }
        let position = error.sql.line.take().zip(error.sql.column.take());
        let offset = position.map(|(line, column)| text::offset_of(&self.request.sql, line, column));
        match offset.and_then(|offset| Some((offset, self.origins.iter().rfind(|(start, _)| *start <= offset)?))) {
            Some((offset, (start, origin))) => error.at(authors, origin.end.min(origin.start + offset - start)),
            None => error,
        }
    }
}

fn respond(lookup: Lookup<'_>, format: Format, plan: Plan, note: Option<&str>) -> Response {
    let (mut lines, max_chars) = (plan.lines(Speller(lookup.dialect)), lookup.connection.limits.response_chars());
    // Escapes and labels come on top of a line's own length.
    let fit = |lines: &mut Vec<String>, mut room: usize| {
        let total = lines.len();
        let size = |line: &String| serde_json::Value::from(line.as_str()).to_string().len() * 5 / 4 + 12;
        lines.truncate(
            lines.iter().take_while(|line| room.checked_sub(size(line)).map(|left| room = left).is_some()).count(),
        );
        (total - lines.len(), room)
    };
    let (mut warnings, room) = (plan.warnings.clone(), max_chars.saturating_sub(250));
    let (warnings_cut, spare) = fit(&mut warnings, room / 2);
    let (lines_cut, _) = fit(&mut lines, room / 2 + spare);
    let cut = (warnings_cut + lines_cut > 0).then(|| {
        format!("{lines_cut} more step(s) and {warnings_cut} warning(s) don't fit; explain a part of the statement.")
    });
    if format == Format::Table {
        let warnings = warnings.iter().map(|warning| format!("warning: {warning}"));
        let all = note.map(str::to_owned).into_iter().chain(lines).chain(cut).chain(warnings);
        return Response { body: Some(all.collect::<Vec<_>>().join("\n")), plan: Some(plan), ..Response::default() };
    }
    let mut fields = Map::new();
    fields.extend(
        cut.into_iter().flat_map(|cut| [("truncated".to_owned(), true.into()), ("more".to_owned(), cut.into())]),
    );
    fields.extend((!warnings.is_empty()).then(|| ("warnings".to_owned(), warnings.into())));
    fields.insert("plan".to_owned(), lines.into());
    Response { note: note.map(str::to_owned), fields, plan: Some(plan), ..Response::default() }
}
