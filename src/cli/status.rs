use super::{Console, Exit};
use crate::error::Result;
use crate::prereg::Root;
use crate::report::{Block, Table};
use crate::summary::{Flag, Overview};

/// Show every prereg's state, and each switch with where its value comes from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench status")]
pub struct Args {}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let overview = Overview::of(&Root::around_here()?);
        console.result(&overview, || blocks(&overview)).map(|()| Exit::Done)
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
            crate::words::shorten(&entry.detail, 160),
        ]
    });
    let mut blocks = vec![Block::Table(Table::new(&["prereg", "state", "run", ""], 4, rows))];
    let tested = |flag: &Flag| match overview.preregs.iter().find(|entry| entry.id == flag.prereg) {
        Some(entry) if entry.live_tested_on_held_out => "on held-out items",
        Some(entry) if entry.live_tested => "not held out",
        _ => "no",
    };
    let rows = overview.switches.iter().map(|flag| {
        vec![
            flag.name.clone(),
            flag.value.to_string(),
            flag.prereg.clone(),
            flag.source.clone(),
            tested(flag).to_owned(),
        ]
    });
    blocks.extend((!overview.switches.is_empty()).then(|| {
        Block::Table(Table::new(
            &["switch", "value", "by", "from", "tested as it is"],
            5,
            rows,
        ))
    }));
    let disputed: indexmap::IndexSet<_> = overview
        .switches
        .windows(2)
        .filter(|two| two[0].name == two[1].name && two[0].value != two[1].value)
        .map(|two| &two[0].name)
        .collect();
    blocks.extend(disputed.into_iter().map(|name| {
        Block::Text(format!(
            "The preregs disagree on {name}: its value is that of the one you gate on."
        ))
    }));
    blocks
}
