//! `lazysql log`

use std::collections::VecDeque;
use std::ops::ControlFlow;

use jiff::civil::Date;
use jiff::tz::Offset;
use lazysql_core::audit::{Event, Filter, Kind, LogFolder};
use lazysql_core::render::table;
use lazysql_core::{Result, Status, Value, text};

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this day, in UTC: YYYY-MM-DD or today
    #[arg(long, value_parser = day)]
    date: Option<Date>,
    /// Only this status, such as ok, error, blocked or rejected
    #[arg(long, value_parser = status)]
    status: Option<Status>,
    /// Only this connection
    #[arg(long)]
    connection: Option<String>,
    /// Only the steps of this review
    #[arg(long, value_name = "ID")]
    review: Option<String>,
    /// Only entries whose SQL, purpose, client or answer holds this text, in any letter case
    #[arg(long)]
    text: Option<String>,
    /// Show the newest N entries: all of a day with --date, and otherwise 200
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

fn day(text: &str) -> Result<Date, &'static str> {
    match text {
        "today" => Ok(Offset::UTC.to_datetime(jiff::Timestamp::now()).date()),
        date => date.parse().map_err(|_| "use YYYY-MM-DD or today"),
    }
}

fn status(name: &str) -> Result<Status, String> {
    let known = Status::ALL.into_iter().find(|status| text::name_of(status).eq_ignore_ascii_case(name));
    known.ok_or_else(|| format!("use one of {}", Status::ALL.each_ref().map(text::name_of).join(", ")))
}

pub(super) fn run(app: &App, args: Args) -> Result<Exit> {
    let log = LogFolder::new(&app.environment.data_dir()?);
    let limit = args.limit.unwrap_or(if args.date.is_some() { usize::MAX } else { 200 });
    // An answer only repeats how its review stands, so the table has no line for it.
    let without = if app.output.json { Vec::new() } else { vec![Kind::Answer] };
    let filter =
        Filter { status: args.status, connection: args.connection, review: args.review, text: args.text, without };
    let (mut events, mut is_cut) = (VecDeque::new(), false);
    for day in args.date.map_or_else(|| log.days(), |day| Ok(vec![day]))?.into_iter().rev() {
        let damaged = log.search(day, None, &filter, |_, event| {
            is_cut = events.len() == limit;
            if is_cut {
                return ControlFlow::Break(());
            }
            events.push_front(Event { payload: event.payload.filter(|_| app.output.json), ..event });
            ControlFlow::Continue(())
        })?;
        if damaged > 0 {
            app.output.remark(&format!("warning: skipped {damaged} damaged line(s) in the log of {day}"));
        }
        if is_cut {
            app.output
                .remark(&format!("These are the newest {limit} entries; raise --limit or give a --date for more."));
            break;
        }
    }
    if app.output.json {
        app.output.print_json(&events);
    } else {
        let rows: Vec<_> = events.iter().map(row).collect();
        app.output.print(&table(&["time (UTC)", "source", "connection", "review", "status", "ms", "sql"], &rows));
    }
    Ok(Exit::Done)
}

fn row(event: &Event<'_>) -> Vec<Value<'static>> {
    let status = match event.event {
        Kind::Intent if event.original_sql.is_some() => "edited".to_owned(),
        Kind::Preview => "preview".to_owned(),
        Kind::Intent => "approved".to_owned(),
        _ => text::name_of(&event.status),
    };
    let optional = |text: &Option<std::borrow::Cow<'_, str>>| one_line(text.as_deref().unwrap_or("-"));
    let duration = Value::Decimal(event.duration_ms.map_or("-".to_owned(), |ms| format!("{ms:.1}")).into());
    let time = one_line(&event.time.strftime("%F %T").to_string());
    let (connection, review) = (optional(&event.connection), optional(&event.review_id));
    let asked = optional(if event.sql.is_some() { &event.sql } else { &event.purpose });
    vec![time, one_line(&event.source), connection, review, one_line(&status), duration, asked]
}

/// The start of a text, for a cell of an overview.
pub(super) fn one_line(text: &str) -> Value<'static> {
    let words: Vec<_> = text.split_ascii_whitespace().take(60).collect();
    Value::from(&*text::excerpt(&words.join(" "), 100))
}
