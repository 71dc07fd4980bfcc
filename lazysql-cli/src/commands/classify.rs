//! `lazysql classify`

use std::fmt::Write;

use lazysql_core::{Result, text};

use crate::app::App;
use crate::input::SqlSource;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// postgres, mysql, mssql or sqlite
    #[arg(long, short)]
    dialect: String,
    #[command(flatten)]
    source: SqlSource,
}

pub(super) fn run(app: &App, args: Args) -> Result<Exit> {
    let dialect = app.dialect(&args.dialect)?;
    let sql = args.source.read()?;
    let analysis = dialect.analyze(&sql);
    if app.output.json {
        app.output.print_json(&analysis);
        return Ok(Exit::Done);
    }
    let mut report = format!("{}\n", text::name_of(&analysis.effect));
    if let Some(error) = &analysis.error {
        let _ = writeln!(report, "  {}", text::visible_line(&error.to_string()));
    }
    let (mut line, mut counted) = (1, 0);
    for statement in &analysis.statements {
        line += sql[counted..statement.span.start].matches('\n').count();
        counted = statement.span.start;
        let _ = writeln!(
            report,
            "  line {line}: {} ({})",
            text::visible_line(&statement.kind),
            text::name_of(&statement.effect)
        );
        let reasons =
            statement.reasons.iter().flat_map(|reason| [Some(&reason.message), reason.help.as_ref()]).flatten();
        for remark in
            reasons.cloned().chain(statement.warnings.iter().map(|warning| format!("warning: {}", warning.message)))
        {
            let _ = writeln!(report, "    {}", text::visible_line(&remark));
        }
    }
    app.output.print(&report);
    Ok(Exit::Done)
}
