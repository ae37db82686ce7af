//! The steps that evaluate a circuit for one order of its coins, holding each value in a slot only while it is needed.

use super::twin::{Gate, Twin, Wire};

pub enum Step {
    Toss { coin: usize, slot: usize },
    And { a: Wire, b: Wire, slot: usize },
    Xor { a: Wire, b: Wire, slot: usize },
    Require { slot: usize, value: bool },
    Forget { slot: usize },
}

pub struct Plan {
    pub steps: Vec<Step>,
    pub slots: usize,
    pub target: Wire,
    /// An upper bound on the rows of the table, summed over the tosses.
    pub cost: u128,
}

impl Plan {
    /// Every gate is evaluated as soon as its inputs are known: that never adds a row, and may let rows merge.
    pub fn new(twin: &Twin, order: &[usize]) -> Self {
        let mut unread: Vec<usize> = twin.readers.iter().map(Vec::len).collect();
        unread[twin.target.from] += 1;
        let mut unknown: Vec<usize> = twin.gates.iter().map(|gate| gate.inputs().count()).collect();
        let mut slot_of = vec![0; twin.gates.len()];
        let (mut steps, mut slots, mut free) = (Vec::new(), 0, Vec::new());
        let (mut cost, mut doublings) = (0, 0);
        let mut ready: Vec<usize> = order
            .iter()
            .rev()
            .filter_map(|&node| twin.coins[node])
            .chain([0])
            .collect();
        while let Some(gate) = ready.pop() {
            let slot = free.pop().unwrap_or(slots);
            slots = slots.max(slot + 1);
            slot_of[gate] = slot;
            let held = |wire: Wire| Wire {
                from: slot_of[wire.from],
                ..wire
            };
            match twin.gates[gate] {
                // A free slot holds false.
                Gate::False => {}
                Gate::Coin(coin) => {
                    doublings = (doublings + 1).min(slots - free.len());
                    cost += 1 << doublings.min(64);
                    steps.push(Step::Toss { coin, slot });
                }
                Gate::And(a, b) => steps.push(Step::And {
                    a: held(a),
                    b: held(b),
                    slot,
                }),
                Gate::Xor(a, b) => steps.push(Step::Xor {
                    a: held(a),
                    b: held(b),
                    slot,
                }),
            }
            steps.extend(twin.seen[gate].iter().map(|&value| Step::Require { slot, value }));
            twin.gates[gate].inputs().for_each(|input| unread[input] -= 1);
            for spent in twin.gates[gate]
                .inputs()
                .chain([gate])
                .filter(|&gate| unread[gate] == 0)
            {
                steps.push(Step::Forget { slot: slot_of[spent] });
                free.push(slot_of[spent]);
            }
            for &reader in &twin.readers[gate] {
                unknown[reader] -= 1;
                if unknown[reader] == 0 {
                    ready.push(reader);
                }
            }
        }
        Self {
            steps,
            slots,
            target: Wire {
                from: slot_of[twin.target.from],
                ..twin.target
            },
            cost,
        }
    }
}
