//! Who causes whom: the core of a family, and the variables grown around it.

use crate::stats::Draw;

/// The supposed cause.
pub const X: usize = 0;
/// The variable that gives a family its character: the confounder, mediator, collider or backup cause.
pub const THIRD: usize = 1;
/// The outcome.
pub const Y: usize = 2;
const CORE: usize = 3;

/// More would make a rule hard to read.
const MOST_PARENTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Confounding,
    Mediation,
    Collider,
    FrontDoor,
    MBias,
    Redundant,
}

impl Family {
    pub const ALL: [Self; 6] = [
        Self::Confounding,
        Self::Mediation,
        Self::Collider,
        Self::FrontDoor,
        Self::MBias,
        Self::Redundant,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Confounding => "confounding",
            Self::Mediation => "mediation",
            Self::Collider => "collider",
            Self::FrontDoor => "front_door",
            Self::MBias => "m_bias",
            Self::Redundant => "redundant_causes",
        }
    }

    /// The variables for which seeing and forcing tell different things about `Y`.
    pub fn handles(self) -> &'static [usize] {
        match self {
            Self::Confounding | Self::FrontDoor | Self::Redundant => &[X],
            Self::Mediation => &[THIRD],
            Self::Collider | Self::MBias => &[X, THIRD],
        }
    }

    /// The common causes that are never observed. They are the nodes right after the core.
    pub fn background(self) -> std::ops::Range<usize> {
        match self {
            Self::FrontDoor => CORE..CORE + 1,
            Self::MBias => CORE..CORE + 2,
            _ => CORE..CORE,
        }
    }
}

pub struct Shape {
    pub parents: Vec<Vec<usize>>,
    /// Causes come before their effects.
    pub order: Vec<usize>,
}

impl Shape {
    /// The core of `family`, grown to `nodes` nodes.
    pub fn draw(family: Family, nodes: usize, draw: &mut Draw) -> Self {
        let (u, v) = (CORE, CORE + 1);
        let (order, mut parents) = match family {
            Family::Confounding => (vec![THIRD, X, Y], vec![vec![THIRD], vec![], vec![THIRD]]),
            Family::Mediation => (vec![X, THIRD, Y], vec![vec![], vec![X], vec![THIRD]]),
            Family::Collider => (vec![X, Y, THIRD], vec![vec![], vec![X, Y], vec![]]),
            Family::FrontDoor => (vec![u, X, THIRD, Y], vec![vec![u], vec![X], vec![THIRD, u]]),
            Family::MBias => (vec![u, v, X, THIRD, Y], vec![vec![u], vec![u, v], vec![v]]),
            Family::Redundant => (vec![THIRD, X, Y], vec![vec![THIRD], vec![], vec![X, THIRD]]),
        };
        parents.resize(order.len(), Vec::new());
        if !matches!(family, Family::FrontDoor | Family::Redundant) && draw.chance(3, 4) {
            parents[Y].push(X);
        }
        let mut shape = Self { parents, order };
        while shape.order.len() < nodes {
            shape.grow(family, draw);
        }
        shape
    }

    /// A connected diagram of no particular family.
    pub fn any(nodes: usize, draw: &mut Draw) -> Self {
        let mut order: Vec<usize> = (0..nodes).collect();
        draw.shuffle(&mut order);
        let mut parents = vec![Vec::new(); nodes];
        let mut join = |a: usize, b: usize| {
            let (from, to) = (order[a.min(b)], order[a.max(b)]);
            if a != b && !parents[to].contains(&from) {
                parents[to].push(from);
            }
        };
        // A tree that spreads in causal order has no collider, and one that ignores the order has many.
        let mut places: Vec<usize> = (0..nodes).collect();
        if draw.chance(2, 3) {
            draw.shuffle(&mut places);
        }
        for next in 1..nodes {
            join(*draw.pick(&places[..next]), places[next]);
        }
        for _ in 0..draw.below(nodes) {
            join(draw.below(nodes), draw.below(nodes));
        }
        Self { parents, order }
    }

    /// Adds a step on an edge, a cause or an effect, unless the place that is drawn has no room for it.
    fn grow(&mut self, family: Family, draw: &mut Draw) {
        let new = self.order.len();
        let (place, other_place) = (draw.below(new), draw.below(new));
        let (node, other) = (self.order[place], self.order[other_place]);
        let touched = if node == other || draw.chance(1, 2) {
            vec![node]
        } else {
            vec![node, other]
        };
        if touched.iter().any(|node| family.background().contains(node)) {
            return;
        }
        let (place, parents) = match draw.below(3) {
            0 if !self.parents[node].is_empty() => {
                let edge = draw.below(self.parents[node].len());
                (place, vec![std::mem::replace(&mut self.parents[node][edge], new)])
            }
            1 if touched.iter().all(|&node| self.parents[node].len() < MOST_PARENTS) => {
                touched.iter().for_each(|&node| self.parents[node].push(new));
                (0, Vec::new())
            }
            2 => (new, touched),
            _ => return,
        };
        self.order.insert(place, new);
        self.parents.push(parents);
    }
}
