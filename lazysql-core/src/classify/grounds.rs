//! Every ground for not running a statement at once, with its wording.

use super::{Effect, Reason, Span};
use crate::text::excerpt;

/// A kind of [`Reason`].
#[derive(Debug, PartialEq, Eq)]
pub struct Ground {
    /// Its stable name.
    pub code: &'static str,
    /// What follows the offending text in the message.
    pub predicate: &'static str,
    /// What to do instead. A ground that has this is forbidden.
    pub help: Option<&'static str>,
}

impl Ground {
    /// What it makes of a statement.
    pub fn effect(&self) -> Effect {
        if self.help.is_some() { Effect::Forbidden } else { Effect::Write }
    }

    /// The reason that `subject`, found at `span`, gives.
    pub fn reason(&self, subject: &str, span: Span) -> Reason {
        let message = format!("{} {}", excerpt(subject, 80), self.predicate);
        Reason { code: self.code, effect: self.effect(), message, help: self.help.map(str::to_owned), span }
    }
}

macro_rules! grounds {
    ($($name:ident $code:literal $predicate:literal $($help:literal)?;)*) => {$(
        #[doc = concat!("`", $code, "`: it ", $predicate, ".")]
        pub static $name: Ground = Ground { code: $code, predicate: $predicate, help: grounds!(@ $($help)?) };
    )*};
    (@) => { None };
    (@ $help:literal) => { Some($help) };
}

grounds! {
    CHANGES_DATA "changes_data" "changes data";
    CHANGES_SCHEMA "changes_schema" "changes the schema or privileges";
    NOT_A_READ "not_a_read" "is not known to be a read";
    INTO "select_into" "stores the result in a table or a variable";
    LOCK "lock" "takes a lock that other sessions wait for";
    SEQUENCE "sequence" "changes a sequence, which no rollback undoes";
    VARIABLE "session_variable" "sets a session variable";
    SIDE_EFFECT "side_effect" "changes the state of the database, the server or the session";
    UNKNOWN_FUNCTION "unknown_function" "is not a built-in function that is known to only read";
    USER_FUNCTION "user_function" "is a function that is not declared to only read";
    RUNS_CODE "runs_code" "runs code or SQL that the text doesn't show";
    EXECUTABLE_COMMENT "executable_comment" "is a comment that some servers execute";
    PASSWORDS "stored_passwords" "can show stored passwords";
    SETTING "setting" "sets up the session for the rest of the script";
    NOT_UNDERSTOOD "not_understood" "is not understood well enough to run without a review";
    FILES "server_files" "reaches the database server's files"
        "send data with INSERT and fetch it with SELECT; for the file itself, ask the user to use the engine's own client";
    PROGRAM "server_program" "runs a program or loads native code on the database server"
        "do the work in SQL, or ask the user to run it with the engine's own client";
    REMOTE "remote_server" "reaches another server or an outside data source"
        "ask the user to add that database as a connection of its own, and query it there";
    SERVER_SETTING "server_setting" "changes the configuration or state of the whole server"
        "ask the user to do it with the engine's own client";
    READ_ONLY_OFF "read_only_off" "changes whether the session may write"
        "send the write by itself: once approved, it runs in a session that may write";
    LEXING_SETTING "lexing_setting" "changes how the server reads the SQL that follows"
        "leave it out, and write the SQL for UTF-8 and the engine's default quoting";
    SESSION_SETTING "session_setting" "changes the session in a way that lazysql doesn't allow"
        "leave it out; a write script may set timeouts, the search path, variables and constraint checks";
    LONE_SETTING "session_setting" "would have no effect, because no session state outlives a call"
        "put it in the same script as the write that needs it; in a read, qualify names and pass values as parameters";
    USE "session_setting" "would move to another database, and no session state outlives a call"
        "qualify names with the database, or use a connection to that database";
    TRANSACTION "transaction_control" "would take the transaction out of lazysql's hands, and none outlives a call"
        "send related writes as one script, bare or inside one BEGIN … COMMIT: it runs as one transaction";
    ROLLBACK "transaction_control" "would undo what was approved, and a rolled-back trial still fires triggers and takes locks"
        "leave it out: a script that fails is rolled back, and a SELECT with the same WHERE previews a write";
    LATE_SETTING "late_setting" "only works before the transaction opens, where it would also govern the statements above it"
        "move it to the top of the script, or send what follows it as a second script";
}

/// Whether a reason is about something outside the database, which even code that is only stored may not reach.
pub(crate) fn is_external(reason: &Reason) -> bool {
    [&FILES, &PROGRAM, &REMOTE].iter().any(|ground| ground.code == reason.code)
}
