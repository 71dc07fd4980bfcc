//! `lazysql classify`

use std::fmt::Write;

use lazysql_core::{Code, Error, Result, dialect, text};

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
    let mut dialects: Vec<&dyn dialect::Dialect> = dialect::built_in().to_vec();
    dialects.extend(app.registry.drivers().map(|driver| driver.dialect()));
    let Some(dialect) = dialects.iter().find(|dialect| dialect.name().eq_ignore_ascii_case(&args.dialect)) else {
        let names: std::collections::BTreeSet<_> = dialects.iter().map(|dialect| dialect.name()).collect();
        return Err(Error::new(
            Code::InvalidArgument,
            format!("`{}` is not a dialect", text::excerpt(&args.dialect, 20)),
        )
        .help(format!("use one of {}", Vec::from_iter(names).join(", "))));
    };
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
