//! Scorers that ask a judge: what it is asked, how its reply is read, and how it is checked against labels.

mod asking;
mod canary;
mod judging;
mod labels;
mod pairwise;
mod prompt;
mod shown;
mod single;

pub use canary::Canary;
pub use judging::Judging;
pub use labels::{LABEL, LabelKind, LabelledRow};
pub use pairwise::Pairwise;
pub use shown::{ShownReply, rubric};
pub use single::Judge;
