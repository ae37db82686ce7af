//! The names of the columns that mean something to `bench`. An item may have any others.

pub const ID: &str = "id";
pub const QUESTION: &str = "question";
pub const ANSWER: &str = "answer";
pub const HISTORY: &str = "history";
pub const CLUSTER: &str = "cluster";
pub const STRATUM: &str = "stratum";

// A space in a file's column name is read as `_`. So no column of a file can be mistaken for these two.

/// The user's turns of a conversation, taken from the column that a suite's `turns` names.
pub const TURNS: &str = "user turns";
/// The files in the column that a suite's `attach` names, each with its type and hash.
pub const ATTACHMENTS: &str = "attached files";
