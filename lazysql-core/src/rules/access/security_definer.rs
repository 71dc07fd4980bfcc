use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "security_definer",
    summary: "A SECURITY DEFINER routine without a search path of its own.",
    reason: "A caller can put objects of their own first on the path, and have them run with the owner's rights.",
    help: "Add SET search_path = pg_catalog, pg_temp, and qualify the names in its body.",
    bad: "CREATE FUNCTION f() RETURNS bigint LANGUAGE sql SECURITY DEFINER AS 'SELECT count(*) FROM users';",
    good: "CREATE FUNCTION f() RETURNS bigint LANGUAGE sql SECURITY DEFINER\n\
        SET search_path = pg_catalog, pg_temp AS 'SELECT count(*) FROM public.users';",
    evidence: "From PostgreSQL's documentation.",
    needs: &[Trait::SearchPath],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(routine) = step.creates(&["function", "procedure"]) else { return };
    let rest = routine.rest;
    if let Some(at) = rest.level(0).find(|&at| rest.is(at, "security") && rest.is(at + 1, "definer"))
        && !rest.level(0).any(|at| rest.is(at, "set") && rest.folded(at + 1) == "search_path")
    {
        report.add(
            rest.slice(at..at + 2).whole(),
            "This runs with its owner's rights, but with its caller's search path.",
        );
    }
}
