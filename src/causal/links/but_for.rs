//! "What if X hadn't happened?", from recorded support alone.

use std::collections::BTreeSet;

use super::{LinkGraph, Node, Sign};

/// What becomes of a node's effects, direct or not, without it.
#[derive(Debug, PartialEq)]
pub struct ButFor {
    pub lost: Vec<Node>,
    /// Each with the supporters that it still has.
    pub kept: Vec<(Node, Vec<Node>)>,
}

impl LinkGraph {
    /// An effect is lost when every supporter is `removed` or lost too. A link that prevents is no support, and a
    /// cycle does not hold itself up: it is kept only if something outside the effects still feeds it.
    pub fn but_for(&self, removed: Node) -> ButFor {
        let mut effects = self.supported_by(vec![removed], removed);
        effects.remove(&removed);
        let fed_from_outside = |&effect: &Node| {
            self.supporters(effect)
                .any(|supporter| supporter != removed && !effects.contains(&supporter))
        };
        let kept = self.supported_by(effects.iter().copied().filter(fed_from_outside).collect(), removed);
        let stands = |node: &Node| *node != removed && (kept.contains(node) || !effects.contains(node));
        let supporters_left = |effect: Node| self.supporters(effect).filter(stands).collect::<BTreeSet<_>>();
        ButFor {
            lost: effects.difference(&kept).copied().collect(),
            kept: kept
                .iter()
                .map(|&effect| (effect, supporters_left(effect).into_iter().collect()))
                .collect(),
        }
    }

    fn supporters(&self, effect: Node) -> impl Iterator<Item = Node> {
        self.incoming(effect)
            .filter(|edge| edge.link.sign == Sign::Causes && edge.from != edge.to)
            .map(|edge| edge.from)
    }

    /// `starts` and all that they lead to without entering `avoided`.
    fn supported_by(&self, mut starts: Vec<Node>, avoided: Node) -> BTreeSet<Node> {
        let mut reached: BTreeSet<Node> = starts.iter().copied().collect();
        while let Some(node) = starts.pop() {
            for edge in self.outgoing(node) {
                let supports = edge.link.sign == Sign::Causes && edge.to != avoided;
                if supports && reached.insert(edge.to) {
                    starts.push(edge.to);
                }
            }
        }
        reached
    }
}
