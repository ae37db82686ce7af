//! The seeded choices of a round: the order in which its arms are asked, and the seed that they share.

use crate::journal::{Kind, Run};
use crate::stats::Draw;
use crate::trial::{Item, Round};

pub struct Order {
    /// Sent with every request of the round, so that a seat which uses it gives each arm the same luck.
    pub seed: u32,
    /// The arms, shuffled so that none always goes first.
    pub arms: Vec<usize>,
}

impl Order {
    /// The draws are part of the stored formats: a resumed run must send the seeds that it began with.
    pub fn of(run: &Run, round: Round, item: &Item) -> Self {
        let track = &run.plan.tracks[round.track];
        let cohort = track.cohort(run.stored.kind == Kind::Exploratory);
        let plan_seed = run.plan.design.seed().unwrap_or(cohort.seed());
        let purpose = format!("trial/{}/{}", track.name, item.id());
        let mut draw = Draw::new(&purpose, plan_seed, round.repeat as u64);
        // 31 bits, as servers differ on whether a seed is signed.
        let seed = (draw.word() >> 33) as u32;
        let mut arms: Vec<usize> = (0..track.arms.len()).collect();
        draw.shuffle(&mut arms);
        Self { seed, arms }
    }
}
