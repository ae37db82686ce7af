//! An exact diagnostic: probing what two channels say can identify their behaviour, and never whether they share a root.

use std::collections::BTreeSet;

use num_rational::Ratio;

use crate::design::lineage::Split;

/// The two source facts, or the two channels' outputs.
type Pair = (bool, bool);

const BASELINE: Pair = (false, false);
const PROBES: [Pair; 3] = [(true, false), (false, true), (true, true)];

/// The monotone Boolean functions of two facts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    Zero,
    And,
    A,
    B,
    Or,
    One,
}

impl Rule {
    const ALL: [Self; 6] = [Self::Zero, Self::And, Self::A, Self::B, Self::Or, Self::One];

    fn apply(self, (a, b): Pair) -> bool {
        match self {
            Self::Zero => false,
            Self::And => a && b,
            Self::A => a,
            Self::B => b,
            Self::Or => a || b,
            Self::One => true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    rules: (Rule, Rule),
    shared_root: bool,
}

impl World {
    fn all() -> Vec<Self> {
        let behaviours = Rule::ALL.into_iter().flat_map(|a| Rule::ALL.map(|b| (a, b)));
        behaviours
            .flat_map(|rules| [false, true].map(|shared_root| Self { rules, shared_root }))
            .collect()
    }

    fn output(self, input: Pair) -> Pair {
        (self.rules.0.apply(input), self.rules.1.apply(input))
    }
}

#[derive(Clone, Copy)]
enum Policy {
    Fixed(&'static [Pair]),
    Entropy,
    Minimax,
}

const POLICIES: [(&str, Policy); 6] = [
    ("passive_repeat", Policy::Fixed(&[BASELINE; 3])),
    ("one_sided_a", Policy::Fixed(&[PROBES[0]])),
    ("reciprocal_a_b", Policy::Fixed(&[PROBES[0], PROBES[1]])),
    ("full_factorial", Policy::Fixed(&PROBES)),
    ("greedy_entropy", Policy::Entropy),
    ("minimax", Policy::Minimax),
];

impl Policy {
    fn choose(self, step: usize, survivors: &[World]) -> Option<Pair> {
        // Each world is its own label: these policies try to identify the world, not one predicate of it.
        let splits = PROBES.into_iter().filter_map(|probe| {
            let outputs: Vec<_> = survivors
                .iter()
                .map(|world| BTreeSet::from([world.output(probe)]))
                .collect();
            Some((
                probe,
                Split::of(&survivors.iter().zip(&outputs).collect::<Vec<_>>(), 1.0)?,
            ))
        });
        match self {
            Self::Fixed(probes) => probes.get(step).copied(),
            Self::Entropy => Split::best(splits),
            Self::Minimax => splits.min_by_key(|(_, split)| split.worst).map(|(probe, _)| probe),
        }
    }

    fn follow(self, truth: World, budget: usize) -> Trace {
        let mut trace = Trace {
            probes: 0,
            survivors: World::all(),
        };
        trace
            .survivors
            .retain(|world| world.output(BASELINE) == truth.output(BASELINE));
        while trace.probes < budget
            && let Some(probe) = self.choose(trace.probes, &trace.survivors)
        {
            trace
                .survivors
                .retain(|world| world.output(probe) == truth.output(probe));
            trace.probes += 1;
        }
        trace
    }
}

struct Trace {
    probes: usize,
    survivors: Vec<World>,
}

/// The number of traces whose survivors agree on a property.
fn settled<T: PartialEq>(traces: &[Trace], property: impl Fn(&World) -> T) -> usize {
    traces
        .iter()
        .filter(|trace| trace.survivors.windows(2).all(|w| property(&w[0]) == property(&w[1])))
        .count()
}

/// A CSV row for each policy and budget, from following the policy in every world.
pub fn table() -> String {
    let mut csv = String::from(
        "policy,budget,worlds,behavior_identified,strict_local_resolved,provenance_identified,\
         mean_probes,mean_surviving_worlds\n",
    );
    for (name, policy) in POLICIES {
        for budget in 0..=PROBES.len() {
            let traces: Vec<Trace> = World::all()
                .into_iter()
                .map(|truth| policy.follow(truth, budget))
                .collect();
            let mean = |count: fn(&Trace) -> usize| Ratio::new(traces.iter().map(count).sum::<usize>(), traces.len());
            csv += &format!(
                "{name},{budget},{},{},{},{},{},{}\n",
                traces.len(),
                settled(&traces, |world| world.rules),
                settled(&traces, |world| world.rules == (Rule::A, Rule::B)),
                settled(&traces, |world| world.shared_root),
                mean(|trace| trace.probes),
                mean(|trace| trace.survivors.len()),
            );
        }
    }
    csv
}

#[cfg(test)]
mod tests {
    #[test]
    fn content_probes_identify_every_behaviour_and_no_provenance() {
        let table = super::table();
        let rows: Vec<&str> = table.lines().skip(1).collect();
        assert_eq!(rows.len(), 24);
        assert!(rows.iter().all(|row| row.split(',').nth(5) == Some("0")));
        // The free baseline leaves classes of 50, 10, 10 and 2 worlds: (2500 + 100 + 100 + 4) / 72 = 338/9.
        for row in [
            "passive_repeat,3,72,2,22,0,3,338/9",
            "reciprocal_a_b,2,72,32,72,0,2,32/9",
            "greedy_entropy,3,72,72,72,0,5/2,2",
            "minimax,1,72,2,60,0,35/36,98/9",
        ] {
            assert!(rows.contains(&row), "{row} is not in\n{table}");
        }
    }
}
