//! The expressions that a table evaluates for each row that is stored in it.

use super::{Reach, Trail};
use crate::catalog::{CatalogQuery, Object, ObjectKind};
use crate::classify::lex::Lexed;
use crate::driver::Session;
use crate::error::Result;
use crate::policy::deed::Origin;
use crate::policy::mentions::name_at;

/// Common types, which needn't be looked up. A user's type of such a name is spelled with its schema.
const BUILT_IN: &str = "bigint bit boolean bytea character date double integer interval json jsonb numeric real \
    smallint text time timestamp uuid";

impl Reach<'_> {
    /// Notes the calls in defaults, generated columns, checks, indexes and domains.
    pub(super) async fn expressions(&mut self, table: &Object, trail: &Trail, session: &mut dyn Session) -> Result<()> {
        let trail = &trail.through(Origin::Trigger, &format!("the definition of {}", table.name), &table.schema);
        let lexicon = self.grammar.lexicon();
        let defaults = table.columns.iter().filter_map(|column| column.default.as_ref());
        let generated = table.columns.iter().filter_map(|column| Some(&column.generated.as_ref()?.expression));
        let indexed = table
            .indexes
            .iter()
            .flat_map(|index| index.parts.iter().filter_map(|part| part.expression.as_ref()).chain(&index.predicate));
        for sql in defaults.chain(generated).chain(indexed) {
            self.note_uses(Lexed::new(lexicon, sql).tokens(), (0, usize::MAX), trail);
        }
        for check in &table.checks {
            // What comes before the parenthesis, such as `EXCLUDE USING gist`, is no call.
            let sql = &check.definition[check.definition.find('(').unwrap_or(0)..];
            self.note_uses(Lexed::new(lexicon, sql).tokens(), (0, usize::MAX), trail);
        }
        // Only an engine that takes users' operators takes types that run their code.
        if !lexicon.custom_operators {
            return Ok(());
        }
        let mut types: Vec<_> = table.columns.iter().map(|column| column.type_name.clone()).collect();
        while let Some(sql) = types.pop() {
            let Some(name) = name_at(self.grammar, Lexed::new(lexicon, &sql).tokens(), 0) else { continue };
            let is_built_in = BUILT_IN.split(' ').any(|word| sql.split([' ', '(', '[']).next() == Some(word));
            if is_built_in || !self.types.insert(name.clone()) {
                continue;
            }
            for found in session.catalog(CatalogQuery::Named(name)).await?.objects {
                types.extend(found.columns.iter().map(|column| column.type_name.clone()));
                let Some(signature) = found.signature.filter(|_| found.kind == ObjectKind::Type) else { continue };
                let base = signature.strip_prefix("AS RANGE (SUBTYPE = ").or_else(|| signature.strip_prefix("AS "));
                types.extend(base.map(|base| base.trim_end_matches(')').to_owned()));
                let lexed = Lexed::new(lexicon, &signature);
                if let Some(first) = lexed.tokens().find(&["check"]) {
                    self.note_uses(lexed.tokens(), (first, usize::MAX), trail);
                }
            }
        }
        Ok(())
    }
}
