//! What a driver reports of one catalog object.

/// A catalog object that could hide a call.
#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    /// The name that was asked for, exactly, even where the catalog spells it in another case.
    pub name: String,
    /// The schema or database that holds it.
    pub schema: String,
    /// What it is.
    pub kind: ObjectKind,
    /// Whether its name alone finds it in this session.
    pub is_visible: bool,
    /// What it can take as a single argument.
    pub takes: Takes,
    /// The SQL that using it runs. `None` if it is compiled, or hidden from this login.
    pub body: Option<String>,
}

/// The kinds of object that vetting tells apart, each with its word in a catalog query.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectKind {
    /// `view`: a relation whose body is a query. A synonym and a table's row policy are reported this way too.
    View,
    /// `table`: a table with nothing special but its schema.
    Table,
    /// `no_rollback`: a table that a rollback doesn't restore.
    TableWithoutRollback,
    /// `foreign`: a table whose rows come from a file, a program or another server.
    ForeignTable,
    /// `reading`: a function that is declared not to write.
    ReadingFunction,
    /// `volatile`: any other function or procedure.
    VolatileFunction,
    /// `built_in`: one of the server's own volatile functions. It only counts where the dialect doesn't know it.
    VolatileBuiltIn,
    /// `operator`: an operator, whose body calls its function.
    Operator,
}

/// What a function can take as a single argument, which decides whether `x.f` can call it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// It can't be called with one.
    Nothing,
    /// `value`: something that isn't a row.
    Value,
    /// `row`: a row, or anything.
    Row,
}

impl Definition {
    /// Reads a catalog query's row: name, schema, kind, `yes` if visible, what it takes, and the body or an empty text.
    pub fn from_row(cells: impl IntoIterator<Item = String>) -> Self {
        let mut cells = cells.into_iter();
        let [name, schema, kind, is_visible, takes, body] = std::array::from_fn(|_| cells.next().unwrap_or_default());
        let kind = match &*kind {
            "view" => ObjectKind::View,
            "table" => ObjectKind::Table,
            "no_rollback" => ObjectKind::TableWithoutRollback,
            "foreign" => ObjectKind::ForeignTable,
            "reading" => ObjectKind::ReadingFunction,
            "built_in" => ObjectKind::VolatileBuiltIn,
            "operator" => ObjectKind::Operator,
            _ => ObjectKind::VolatileFunction,
        };
        let takes = match &*takes {
            "row" => Takes::Row,
            "value" => Takes::Value,
            _ => Takes::Nothing,
        };
        let body = Some(body).filter(|body| !body.is_empty());
        Self { name, schema, kind, is_visible: is_visible == "yes", takes, body }
    }
}
