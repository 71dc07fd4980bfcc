use super::*;

#[test]
fn what_people_write_is_a_read() {
    for sql in include_str!("reads.sql").lines() {
        let analysis = MsSql.analyze(sql);
        assert_eq!(analysis.effect, Effect::Read, "{sql}: {:?}", analysis.worst_reason());
    }
}

#[test]
fn their_near_neighbours_are_not() {
    for sql in [
        "SET NOCOUNT ON",
        "SET NOCOUNT ON; SELECT 1; SET ROWCOUNT 1",
        "SET NOCOUNT ON; WITH c AS (SELECT * FROM t) DELETE c",
        "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; SELECT * FROM t",
        "EXEC sp_spaceused 't', 'true'",
        "EXEC sp_spaceused @updateusage = 'true'",
        "SELECT £ RECEIVE * FROM q",
        "SELECT\u{200d}x",
        "EXEC \u{feff}sp_who",
        "SELECT 1 WHERE dbo.match(1) = 1",
    ] {
        assert_ne!(MsSql.analyze(sql).effect, Effect::Read, "{sql}");
    }
}
