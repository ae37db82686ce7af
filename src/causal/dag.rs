//! Directed acyclic graphs over numbered nodes. Nothing here recurses, so depth costs no stack.

pub struct Dag {
    /// Each list is sorted, without repeats.
    pub parents: Vec<Vec<usize>>,
    pub children: Vec<Vec<usize>>,
    /// Every node comes after its parents.
    pub order: Vec<usize>,
}

impl Dag {
    /// Fails with the nodes of one cycle, each a parent of the next.
    pub fn new(mut parents: Vec<Vec<usize>>) -> Result<Self, Vec<usize>> {
        let mut children = vec![Vec::new(); parents.len()];
        for (node, parents) in parents.iter_mut().enumerate() {
            parents.sort_unstable();
            parents.dedup();
            for &parent in parents.iter() {
                children[parent].push(node);
            }
        }
        // Kahn's method: a node joins the order when it waits for no more parents.
        let mut waiting: Vec<usize> = parents.iter().map(Vec::len).collect();
        let mut order: Vec<usize> = (0..parents.len()).filter(|&node| waiting[node] == 0).collect();
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            done += 1;
            for &child in &children[node] {
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    order.push(child);
                }
            }
        }
        if let Some(stuck) = waiting.iter().position(|&parents| parents > 0) {
            return Err(cycle_above(stuck, &parents, &waiting));
        }
        Ok(Self {
            parents,
            children,
            order,
        })
    }

    pub fn size(&self) -> usize {
        self.parents.len()
    }

    pub fn has_edge(&self, from: usize, to: usize) -> bool {
        self.parents[to].binary_search(&from).is_ok()
    }

    pub fn adjacent(&self, a: usize, b: usize) -> bool {
        self.has_edge(a, b) || self.has_edge(b, a)
    }

    /// Marks `nodes` and their ancestors.
    pub fn ancestors(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        flood(self.size(), nodes, |node| self.parents[node].iter().copied())
    }
}

/// A node that still waits has a parent that waits too. Going from parent to parent must come back to some node.
fn cycle_above(mut node: usize, parents: &[Vec<usize>], waiting: &[usize]) -> Vec<usize> {
    let mut path = Vec::new();
    let mut place_in_path = vec![None; parents.len()];
    loop {
        if let Some(start) = place_in_path[node] {
            return path.drain(start..).rev().collect();
        }
        place_in_path[node] = Some(path.len());
        path.push(node);
        let waiting_parent = parents[node].iter().find(|&&parent| waiting[parent] > 0);
        node = *waiting_parent.expect("it waits for a parent");
    }
}

/// Marks all that can be reached from `starts` by taking `next` any number of times.
pub fn flood<Next: IntoIterator<Item = usize>>(
    size: usize,
    starts: impl IntoIterator<Item = usize>,
    mut next: impl FnMut(usize) -> Next,
) -> Vec<bool> {
    let mut reached = vec![false; size];
    let mut stack: Vec<usize> = starts.into_iter().collect();
    while let Some(node) = stack.pop() {
        if !reached[node] {
            reached[node] = true;
            stack.extend(next(node));
        }
    }
    reached
}

/// The nodes that are marked.
pub fn marked(marks: &[bool]) -> impl Iterator<Item = usize> {
    (0..marks.len()).filter(|&node| marks[node])
}
