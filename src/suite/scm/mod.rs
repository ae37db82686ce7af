//! The `scm` suite: invented worlds and causal diagrams, told in prose, with exact answers.

mod names;
mod prose;
mod scenario;
mod shape;
mod structure;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use num_rational::BigRational;
use num_traits::ToPrimitive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Cohort;
use crate::diagnostic::Diagnostic;
use crate::stats::Draw;
use crate::trial::{Item, column};
use scenario::{Rung, Scenario};
use shape::Family;
use structure::Puzzle;

const FEWEST_VARIABLES: usize = 3;
const MOST_VARIABLES: usize = 30;
const MOST_ITEMS: usize = 100_000;
/// Draws for one item before the settings are taken to have run out.
const ATTEMPTS: usize = 100_000;

/// Questions on invented causal worlds. The oracle knows each answer, so no judge is needed.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scm {
    /// The kinds of question to ask, in equal shares. All four by default.
    pub strata: Vec<Stratum>,
    /// The least and the most variables in a world, from 3 to 30.
    pub variables: [usize; 2],
}

impl Default for Scm {
    fn default() -> Self {
        Self {
            strata: vec![Stratum::Seeing, Stratum::Doing, Stratum::Imagining, Stratum::Structure],
            variables: [3, 6],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stratum {
    /// The probability of an event, given what was observed.
    Seeing,
    /// The probability of an event when others are forced.
    Doing,
    /// The probability of an event in an observed episode, had another gone differently.
    Imagining,
    /// What a causal diagram settles, and what it leaves open.
    Structure,
}

impl Stratum {
    pub fn name(self) -> &'static str {
        match self {
            Self::Seeing => "seeing",
            Self::Doing => "doing",
            Self::Imagining => "imagining",
            Self::Structure => "structure",
        }
    }

    fn rung(self) -> Option<Rung> {
        match self {
            Self::Seeing => Some(Rung::Seeing),
            Self::Doing => Some(Rung::Doing),
            Self::Imagining => Some(Rung::Imagining),
            Self::Structure => None,
        }
    }
}

impl Scm {
    pub fn draw(&self, n: usize, cohort: Cohort) -> Result<Vec<Item>, Diagnostic> {
        self.check()?;
        if n > MOST_ITEMS {
            let problem = format!("an `scm` suite gives at most {MOST_ITEMS} items, and {n} were asked for");
            return Err(Diagnostic::new(problem, "lower `n`"));
        }
        let mut used = Used::default();
        match cohort {
            Cohort::Open { seed } | Cohort::HeldOut { seed, .. } | Cohort::DevFile { seed } => {
                self.cohort("", seed, n, &mut used)
            }
            Cohort::Dev { seed, held_out } => {
                self.cohort("", held_out, n, &mut used)?;
                self.cohort("dev-", seed, n, &mut used)
            }
        }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let [least, most] = self.variables;
        if least > most {
            let fix = format!("write the smaller number first: `[{most}, {least}]`");
            return Err(Diagnostic::new("`variables` is `[least, most]`", fix).under(["variables"]));
        }
        if least < FEWEST_VARIABLES || most > MOST_VARIABLES {
            let problem = format!("a world has from {FEWEST_VARIABLES} to {MOST_VARIABLES} variables");
            return Err(Diagnostic::new(problem, "stay in that range, as `[3, 6]` does").under(["variables"]));
        }
        if self.strata.is_empty() {
            let fix = "list some of `seeing`, `doing`, `imagining` and `structure`, or remove the key";
            return Err(Diagnostic::new("`strata` is empty", fix).under(["strata"]));
        }
        match self
            .strata
            .iter()
            .enumerate()
            .find(|(index, stratum)| self.strata[..*index].contains(stratum))
        {
            Some((_, twice)) => {
                Err(Diagnostic::new(format!("`{}` is listed twice", twice.name()), "remove one").under(["strata"]))
            }
            None => Ok(()),
        }
    }

    /// An item depends only on those before it, so asking for more leaves the earlier ones unchanged.
    fn cohort(&self, prefix: &str, seed: u64, n: usize, used: &mut Used) -> Result<Vec<Item>, Diagnostic> {
        let [least, most] = self.variables;
        let mut overall = Spread::default();
        let mut spreads = vec![Spread::default(); self.strata.len()];
        let mut last_count = None;
        let mut families = Family::ALL;
        Draw::new(&format!("scm/{prefix}families"), seed, 0).shuffle(&mut families);

        let item = |index: usize| {
            let (round, place) = (index / self.strata.len(), index % self.strata.len());
            let stratum = self.strata[place];
            let id = format!("{prefix}{}-{}", stratum.name(), round + 1);
            let mut draw = Draw::new(&format!("scm/{id}"), seed, 0);
            let size = least + draw.below(most - least + 1);
            let blank = Item::new(id).with(column::STRATUM, stratum.name());
            let mut attempt = || match stratum.rung() {
                Some(rung) => {
                    let family = families[(round + 2 * rung as usize) % families.len()];
                    let scenario = Scenario::draw(family, rung, size, &mut draw);
                    let names = names::draw(scenario.events.len(), &mut draw);
                    let answer = scenario.telling_answer(&names)?;
                    let fits = overall.has_room(&answer) && spreads[place].has_room(&answer);
                    (fits && used.scenarios.insert(scenario.clone())).then(|| {
                        overall.add(&answer);
                        spreads[place].add(&answer);
                        scenario.item(blank.clone(), prose::scenario(&scenario, &names), &names, &answer)
                    })
                }
                None => {
                    let (puzzle, answer) = Puzzle::draw(round, size, &mut draw)?;
                    let count = answer.parse::<u64>().ok();
                    let item = puzzle.item(blank.clone(), prose::puzzle(&puzzle), &answer);
                    let fits = count.is_none() || count != last_count;
                    (fits && used.puzzles.insert(item.question()?.to_owned())).then(|| {
                        last_count = count.or(last_count);
                        item
                    })
                }
            };
            (0..ATTEMPTS).find_map(|_| attempt()).ok_or_else(|| {
                let problem = format!("these settings give only {index} different items, and {n} were asked for");
                Diagnostic::new(problem, "lower `n`, or widen `variables`")
            })
        };
        (0..n).map(item).collect()
    }
}

/// What has been asked. A world counts as the same under other names; a diagram cannot, as small ones are so few.
#[derive(Default)]
struct Used {
    scenarios: HashSet<Scenario>,
    puzzles: HashSet<String>,
}

/// How many answers fell on each whole per cent. It keeps any one guess from being right on more than a sixth of them.
#[derive(Clone)]
struct Spread([usize; 101]);

impl Default for Spread {
    fn default() -> Self {
        Self([0; 101])
    }
}

impl Spread {
    fn per_cent(answer: &BigRational) -> usize {
        (answer.numer() * 100u8 / answer.denom())
            .to_usize()
            .expect("an answer is a probability")
    }

    /// One guess is right for two answers only if they are at most two points apart.
    fn has_room(&self, answer: &BigRational) -> bool {
        let at = Self::per_cent(answer);
        let near: usize = self.0[at.saturating_sub(2)..=(at + 2).min(100)].iter().sum();
        near < (self.0.iter().sum::<usize>() / 6).max(1)
    }

    fn add(&mut self, answer: &BigRational) {
        self.0[Self::per_cent(answer)] += 1;
    }
}
