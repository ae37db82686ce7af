//! The world as seen and the world as forced, as one circuit over the same coins: Balke and Pearl's twin network.
//!
//! Equal gates are stored once, so the two worlds share all that the forcing leaves alone.

use std::ops::Not;

use indexmap::IndexSet;
use num_traits::Zero;

use super::{Node, World};
use crate::causal::dag::{flood, marked};

/// The value at `from`, or its opposite. In a circuit `from` is a gate, and in a plan it is a slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire {
    pub from: usize,
    pub negated: bool,
}

const FALSE: Wire = Wire {
    from: 0,
    negated: false,
};
const TRUE: Wire = Wire { from: 0, negated: true };

impl Wire {
    fn negated_if(self, negate: bool) -> Self {
        Self {
            negated: self.negated ^ negate,
            ..self
        }
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Coin(usize),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

impl Gate {
    pub fn inputs(self) -> impl Iterator<Item = usize> {
        let inputs = match self {
            Self::False | Self::Coin(_) => None,
            Self::And(a, b) | Self::Xor(a, b) => Some([a.from, b.from]),
        };
        inputs.into_iter().flatten()
    }
}

pub struct Twin {
    pub gates: IndexSet<Gate>,
    pub target: Wire,
    /// For each gate, the gates that read it and that the answer depends on.
    pub readers: Vec<Vec<usize>>,
    /// For each gate, the values that it was seen to have.
    pub seen: Vec<Vec<bool>>,
    /// For each node of the world, its gate if it is a coin that the answer depends on.
    pub coins: Vec<Option<usize>>,
}

impl Twin {
    pub fn new(world: &World, target: usize, given: &[(usize, bool)], forced: &[(usize, bool)]) -> Self {
        let mut circuit = Circuit(IndexSet::from([Gate::False]));
        let actual = circuit.wire(world, given.iter().map(|&(node, _)| node), &[]);
        let target = circuit.wire(world, [target], forced)[target];
        let gates = circuit.0;

        let mut seen = vec![Vec::new(); gates.len()];
        for &(node, value) in given {
            seen[actual[node].from].push(value ^ actual[node].negated);
        }
        let outputs = given.iter().map(|&(node, _)| actual[node].from).chain([target.from]);
        let mut readers = vec![Vec::new(); gates.len()];
        let mut coins = vec![None; world.nodes.len()];
        for gate in marked(&flood(gates.len(), outputs, |gate| gates[gate].inputs())) {
            for input in gates[gate].inputs() {
                readers[input].push(gate);
            }
            if let Gate::Coin(coin) = gates[gate] {
                coins[coin] = Some(gate);
            }
        }
        Self {
            gates,
            target,
            readers,
            seen,
            coins,
        }
    }
}

struct Circuit(IndexSet<Gate>);

impl Circuit {
    /// Adds the gates behind `outputs`, and gives the wire of each node on the way.
    fn wire(&mut self, world: &World, outputs: impl IntoIterator<Item = usize>, forced: &[(usize, bool)]) -> Vec<Wire> {
        let mut nodes = world.nodes.clone();
        for &(node, value) in forced {
            nodes[node] = Node::Constant(value);
        }
        let needed = world.dag.ancestors(outputs);
        let mut wires = vec![FALSE; nodes.len()];
        for &node in world.dag.order.iter().filter(|&&node| needed[node]) {
            wires[node] = match nodes[node] {
                Node::Coin => match &world.odds[node] {
                    [_, yes] if yes.is_zero() => FALSE,
                    [no, _] if no.is_zero() => TRUE,
                    _ => self.add(Gate::Coin(node)),
                },
                Node::Constant(value) => FALSE.negated_if(value),
                Node::Same(a) => wires[a],
                Node::Not(a) => !wires[a],
                Node::And(a, b) => self.and(wires[a], wires[b]),
                Node::Or(a, b) => !self.and(!wires[a], !wires[b]),
                Node::Xor(a, b) => self.xor(wires[a], wires[b]),
            };
        }
        wires
    }

    fn add(&mut self, gate: Gate) -> Wire {
        Wire {
            from: self.0.insert_full(gate).0,
            negated: false,
        }
    }

    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (a, b) if a == FALSE || a == !b => FALSE,
            (a, b) if a == TRUE || a == b => b,
            (a, b) => self.add(Gate::And(a, b)),
        }
    }

    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let plain = |wire| Wire { negated: false, ..wire };
        let wire = match (plain(a.min(b)), plain(a.max(b))) {
            (a, b) if a == b => FALSE,
            (FALSE, b) => b,
            (a, b) => self.add(Gate::Xor(a, b)),
        };
        wire.negated_if(a.negated ^ b.negated)
    }
}
