//! An audit's open tasks, as a CSV file or as a page. Neither holds an arm's name, a verdict or a judge's reasons.

mod page;
mod sheet;

pub use page::write as write_labelling_page;
pub use sheet::write as write_labelling_sheet;
