use super::{Console, Exit};
use crate::error::Result;
use crate::prereg::Root;
use crate::report::{Block, Table, flags_table};
use crate::summary::{Flags, Overview, RootFlags};
use crate::words::shorten;

/// Show every prereg's state, and the one set of flags that follows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench status")]
pub struct Args {}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let overview = Overview::of(&Root::around_here()?);
        console.result(&overview, || blocks(&overview))?;
        Ok(Exit::Done)
    }
}

fn blocks(overview: &Overview) -> Vec<Block> {
    if overview.preregs.is_empty() {
        return vec![Block::Text("There is no prereg here. `bench init` writes one.".into())];
    }
    let rows = overview.preregs.iter().map(|entry| {
        vec![
            entry.id.clone(),
            entry.state.to_string(),
            entry.run.clone().unwrap_or_default(),
            shorten(&entry.detail, 160),
        ]
    });
    let mut blocks = vec![Block::Table(Table::new(&["prereg", "state", "run", ""], 4, rows))];
    match &overview.flags {
        Flags::Given(flags) if flags.switches.is_empty() => {}
        Flags::Given(flags) => blocks.extend([flags_table(flags), Block::Text(how_tested(overview, flags))]),
        Flags::Withheld { problem, fix } => {
            blocks.push(Block::Text(format!("`bench gate --all` gives no flags: {problem}.")));
            blocks.push(Block::Text(format!("To go on, {fix}.")));
        }
    }
    blocks
}

fn how_tested(overview: &Overview, flags: &RootFlags) -> String {
    let Some(tested) = &flags.tested_by else {
        return "These flags were never tested together: no arm of a run that counts had exactly these values.".into();
    };
    let entry = overview.preregs.iter().find(|entry| entry.id == tested.prereg);
    let items = if entry.is_some_and(|entry| entry.live_tested_on_held_out) {
        "held-out items"
    } else {
        "items that were not held out"
    };
    format!(
        "These flags were tested together, as the arm `{}` of `{}`, on {items}.",
        tested.arm, tested.prereg
    )
}
