use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::causal::answer;
use crate::stats::Draw;

type Edges = Vec<(usize, usize)>;

/// `edges` reads like "ux uy xy", and upper-case nodes are hidden.
fn ask(edges: &str, ask: Value) -> Result<Value, OracleError> {
    let hidden: Vec<char> = edges.chars().filter(char::is_ascii_uppercase).collect();
    let edges: Vec<Vec<char>> = edges.split(' ').map(|edge| edge.chars().collect()).collect();
    answer(&json!({"graph": {"edges": edges, "hidden": hidden}, "ask": ask}))
}

fn names(nodes: impl IntoIterator<Item = usize>) -> Vec<String> {
    nodes.into_iter().map(|node| node.to_string()).collect()
}

fn graph(size: usize, edges: &Edges, hidden: &[usize]) -> Graph {
    let edges: Vec<_> = edges.iter().map(|&(from, to)| names([from, to])).collect();
    Graph::read(&json!({"nodes": names(0..size), "edges": edges, "hidden": names(hidden.to_vec())})).unwrap()
}

fn random_edges(size: usize, draw: &mut Draw) -> Edges {
    let mut order: Vec<usize> = (0..size).collect();
    draw.shuffle(&mut order);
    let density = 3 + draw.below(5);
    let pairs = (0..size).flat_map(|to| (0..to).map(move |from| (from, to)));
    pairs
        .filter(|_| draw.chance(density, 10))
        .map(|(from, to)| (order[from], order[to]))
        .collect()
}

/// `node` and its descendants.
fn below(edges: &Edges, node: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::from([node]);
    while let Some(&(_, to)) = edges
        .iter()
        .find(|(from, to)| found.contains(from) && !found.contains(to))
    {
        found.insert(to);
    }
    found
}

/// Every path that continues `path` to `end` and that `given` leaves open, by the definition.
fn open_paths(edges: &Edges, path: Vec<usize>, end: usize, given: &[usize]) -> Vec<Vec<usize>> {
    let last = path[path.len() - 1];
    if last == end {
        let open = path.windows(3).all(|step| {
            let collider = edges.contains(&(step[0], step[1])) && edges.contains(&(step[2], step[1]));
            if collider {
                given.iter().any(|node| below(edges, step[1]).contains(node))
            } else {
                !given.contains(&step[1])
            }
        });
        return if open { vec![path] } else { vec![] };
    }
    let steps = edges
        .iter()
        .flat_map(|&(a, b)| [(a, b), (b, a)])
        .filter(|(a, b)| *a == last && !path.contains(b));
    steps
        .flat_map(|(_, next)| open_paths(edges, [&path[..], &[next]].concat(), end, given))
        .collect()
}

#[test]
fn d_separation_and_back_doors_agree_with_listing_every_path() {
    for seed in 0..400 {
        let draw = &mut Draw::new("paths", seed, 0);
        let edges = random_edges(6, draw);
        let given: Vec<usize> = (2..6).filter(|_| draw.chance(1, 2)).collect();
        let (graph, open) = (graph(6, &edges, &[]), open_paths(&edges, vec![0], 1, &given));
        let separated = graph.answer(&json!({"separated": ["0", "1"], "given": names(given.clone())}));
        assert_eq!(separated.unwrap(), open.is_empty(), "seed {seed}");
        let meets = given.iter().all(|node| !below(&edges, 0).contains(node))
            && open.iter().all(|path| edges.contains(&(0, path[1])));
        assert_eq!(
            graph
                .answer(&json!({"adjust": ["0", "1"], "set": names(given)}))
                .unwrap(),
            meets,
            "seed {seed}"
        );
    }
}

/// Every acyclic way to direct the edges that has the same unshielded colliders (Verma and Pearl).
fn class(edges: &Edges) -> Vec<Edges> {
    let colliders = |edges: &Edges| -> BTreeSet<_> {
        let pairs = edges.iter().flat_map(|a| edges.iter().map(move |b| (*a, *b)));
        let apart = |a, b| a != b && !edges.contains(&(a, b)) && !edges.contains(&(b, a));
        pairs.filter(|(a, b)| a.1 == b.1 && apart(a.0, b.0)).collect()
    };
    let turned = |bits: usize| -> Edges {
        edges
            .iter()
            .enumerate()
            .map(|(at, &(a, b))| if bits >> at & 1 == 1 { (b, a) } else { (a, b) })
            .collect()
    };
    let acyclic = |edges: &Edges| edges.iter().all(|&(from, to)| !below(edges, to).contains(&from));
    let wanted = colliders(edges);
    (0..1 << edges.len())
        .map(turned)
        .filter(|other| colliders(other) == wanted && acyclic(other))
        .collect()
}

#[test]
fn class_size_and_causes_agree_with_trying_every_direction() {
    for seed in 0..200 {
        let size = 4 + seed as usize % 3;
        let mut edges = random_edges(size, &mut Draw::new("class", seed, 0));
        edges.truncate(9);
        let (graph, class) = (graph(size, &edges, &[]), class(&edges));
        assert_eq!(
            graph.answer(&json!({"class_size": true})).unwrap(),
            class.len(),
            "seed {seed}"
        );
        for (x, y) in (0..size)
            .flat_map(|x| (0..size).map(move |y| (x, y)))
            .filter(|(x, y)| x != y)
        {
            let expected = match class.iter().filter(|member| below(member, x).contains(&y)).count() {
                0 => "no",
                count if count == class.len() => "yes",
                _ => "cant_tell",
            };
            assert_eq!(
                graph.answer(&json!({"causes": names([x, y])})).unwrap(),
                expected,
                "seed {seed}"
            );
        }
    }
}

/// Whether two sets of nodes form a hedge for the effect of node 0 on node 1 (Shpitser and Pearl).
fn has_hedge(size: usize, edges: &Edges, confounded: &Edges) -> bool {
    let inside = |edges: &Edges, set: usize| -> Edges {
        edges
            .iter()
            .copied()
            .filter(|(a, b)| set >> a & set >> b & 1 == 1)
            .collect()
    };
    let members = |set: usize| (0..size).filter(move |node| set >> node & 1 == 1);
    let both_ways: Edges = confounded.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
    let joined = |set: usize| members(set).eq(below(&inside(&both_ways, set), set.trailing_zeros() as usize));
    let matters = |node| below(&inside(edges, !1), node).contains(&1);
    let smalls = (2..1 << size)
        .step_by(2)
        .filter(|&small| joined(small) && members(small).all(matters));
    smalls.into_iter().any(|small| {
        (1..1 << size)
            .step_by(2)
            .filter(|&large| large & small == small && joined(large))
            .any(|large| {
                members(large).all(|node| {
                    below(&inside(edges, large), node)
                        .iter()
                        .any(|end| small >> end & 1 == 1)
                })
            })
    })
}

#[test]
fn an_effect_is_identifiable_exactly_when_there_is_no_hedge() {
    let mut hedges = 0;
    for seed in 0..600 {
        let draw = &mut Draw::new("hedge", seed, 0);
        let (edges, mut confounded) = (random_edges(5, draw), random_edges(5, draw));
        confounded.truncate(4);
        let hidden: Vec<usize> = (5..5 + confounded.len()).collect();
        let hidden_edges = hidden
            .iter()
            .zip(&confounded)
            .flat_map(|(&cause, &(a, b))| [(cause, a), (cause, b)]);
        let graph = graph(5 + hidden.len(), &hidden_edges.chain(edges.clone()).collect(), &hidden);
        let hedge = has_hedge(5, &edges, &confounded);
        assert_eq!(
            graph.answer(&json!({"identifiable": ["0", "1"]})).unwrap(),
            !hedge,
            "seed {seed}"
        );
        hedges += usize::from(hedge);
    }
    assert!(hedges > 50);
}

#[test]
fn the_textbook_diagrams_are_identified() {
    let diagrams = [
        ("bow", "Ux Uy xy", false),
        ("front door", "Ux Uy xm my", true),
        ("front door with its mediator hidden", "Ux Uy xM My", false),
        ("instrument", "zx Ux Uy xy", false),
        ("napkin", "wz zx xy Uw Ux Vw Vy", true),
        ("a hidden collider joins nothing", "Ux UH VH Vy xy", true),
    ];
    for (name, edges, identifiable) in diagrams {
        assert_eq!(
            ask(edges, json!({"identifiable": ["x", "y"]})).unwrap(),
            identifiable,
            "{name}"
        );
    }
}

#[test]
fn large_classes_are_counted_up_to_a_stated_limit() {
    let size = |nodes, edges: Edges| graph(nodes, &edges, &[]).answer(&json!({"class_size": true}));
    let complete = |nodes| {
        (0..nodes)
            .flat_map(|to| (0..to).map(move |from| (from, to)))
            .collect::<Edges>()
    };
    assert_eq!(size(5000, (1..5000).map(|to| (to - 1, to)).collect()).unwrap(), 5000);
    assert_eq!(size(12, complete(12)).unwrap(), 479_001_600);
    assert_eq!(
        size(60, complete(60)),
        Err(OracleError::ClassTooLarge { limit: 1 << 53 })
    );
    assert!(size(120, (0..60).map(|pair| (2 * pair, 2 * pair + 1)).collect()).is_err());
}

#[test]
fn mistakes_in_a_graph_are_named() {
    let mistakes = [
        ("xy yz zx", json!({"class_size": true}), "cycle, y -> z -> x -> y"),
        ("xx", json!({"class_size": true}), "cycle, x -> x"),
        ("xy", json!({"causes": ["x", "w"]}), "`ask` names `w`"),
        (
            "xy",
            json!({"separated": ["x", "y"], "given": ["y"]}),
            "names `y` twice",
        ),
        ("xY", json!({"identifiable": ["x", "Y"]}), "`Y` is hidden"),
        ("xy", json!({"adjust": ["x", "y"], "given": []}), "exactly one question"),
        ("xy", json!({"size": true}), "unknown field `size`"),
    ];
    for (edges, question, expected) in mistakes {
        let message = ask(edges, question).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
