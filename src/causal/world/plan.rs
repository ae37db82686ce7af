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
        let mut readers_left: Vec<usize> = twin.readers.iter().map(Vec::len).collect();
        // The answer reads the target, so its slot is never given up.
        readers_left[twin.target.from] += 1;
        let mut inputs_missing: Vec<usize> = twin.gates.iter().map(|gate| gate.inputs().count()).collect();
        let mut slots = Slots::new(twin.gates.len());
        let mut steps = Vec::new();
        let mut cost = 0;
        // The table has at most 2 to this power rows.
        let mut doublings = 0;

        // A stack, whose top is the constant gate and then the first coin.
        let mut ready: Vec<usize> = order.iter().rev().filter_map(|&node| twin.coins[node]).collect();
        ready.push(0);
        while let Some(gate) = ready.pop() {
            let slot = slots.assign(gate);
            match twin.gates[gate] {
                // A free slot is false already.
                Gate::False => {}
                Gate::Coin(coin) => {
                    doublings = (doublings + 1).min(slots.in_use());
                    cost += 1 << doublings.min(64);
                    steps.push(Step::Toss { coin, slot });
                }
                Gate::And(a, b) => {
                    let [a, b] = [a, b].map(|wire| slots.wire_to(wire));
                    steps.push(Step::And { a, b, slot });
                }
                Gate::Xor(a, b) => {
                    let [a, b] = [a, b].map(|wire| slots.wire_to(wire));
                    steps.push(Step::Xor { a, b, slot });
                }
            }
            steps.extend(twin.seen[gate].iter().map(|&value| Step::Require { slot, value }));

            for input in twin.gates[gate].inputs() {
                readers_left[input] -= 1;
            }
            for used in twin.gates[gate].inputs().chain([gate]) {
                if readers_left[used] == 0 {
                    let slot = slots.release(used);
                    steps.push(Step::Forget { slot });
                }
            }
            for &reader in &twin.readers[gate] {
                inputs_missing[reader] -= 1;
                if inputs_missing[reader] == 0 {
                    ready.push(reader);
                }
            }
        }
        Self {
            steps,
            slots: slots.count,
            target: slots.wire_to(twin.target),
            cost,
        }
    }
}

/// Which slot has each gate's value. A slot that is given up is used again before a new one is made.
struct Slots {
    of_gate: Vec<usize>,
    free: Vec<usize>,
    count: usize,
}

impl Slots {
    fn new(gates: usize) -> Self {
        Self {
            of_gate: vec![0; gates],
            free: Vec::new(),
            count: 0,
        }
    }

    fn assign(&mut self, gate: usize) -> usize {
        let slot = self.free.pop().unwrap_or(self.count);
        self.count = self.count.max(slot + 1);
        self.of_gate[gate] = slot;
        slot
    }

    fn release(&mut self, gate: usize) -> usize {
        let slot = self.of_gate[gate];
        self.free.push(slot);
        slot
    }

    fn in_use(&self) -> usize {
        self.count - self.free.len()
    }

    /// The wire that reads the slot of the gate that `wire` reads.
    fn wire_to(&self, wire: Wire) -> Wire {
        Wire {
            from: self.of_gate[wire.from],
            ..wire
        }
    }
}
