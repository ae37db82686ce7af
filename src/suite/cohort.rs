//! Which of a suite's items a track asks for.

/// A held-out cohort and its dev cohort never share an item, and the held-out one does not depend on the dev seed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cohort {
    /// The only cohort of a track that holds nothing out.
    Open { seed: u64 },
    /// `dev` is the seed of the dev cohort, if the track asks for one: the suite must then be able to give both.
    HeldOut { seed: u64, dev: Option<u64> },
    /// Drawn from what the held-out cohort of the same size leaves.
    Dev { seed: u64, held_out: u64 },
    /// Drawn from a suite's `dev_file`. It is smaller than `n` if that file is.
    DevFile { seed: u64 },
}

impl Cohort {
    pub fn seed(self) -> u64 {
        let (Self::Open { seed } | Self::HeldOut { seed, .. } | Self::Dev { seed, .. } | Self::DevFile { seed }) = self;
        seed
    }
}
