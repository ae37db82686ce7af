//! Graphs for tests.

use super::{Link, LinkGraph, Sign};
use crate::stats::Draw;

/// Links written as `a > b` (causes) or `a ! b` (prevents), between semicolons.
pub fn links(written: &str) -> Vec<Link> {
    let link = |text: &str| {
        let (from, to) = text.split_once(['>', '!']).unwrap();
        Link::new(
            from.trim(),
            to.trim(),
            if text.contains('!') {
                Sign::Prevents
            } else {
                Sign::Causes
            },
        )
    };
    written.split(';').map(link).collect()
}

pub fn graph(written: &str) -> LinkGraph {
    LinkGraph::new(links(written))
}

/// `count` links among `names`, each within a run of `group` names, with cycles, self-loops and repeats as they fall.
pub fn random_links(seed: u64, names: &[String], group: usize, count: usize) -> Vec<Link> {
    let mut draw = Draw::new("sample links", seed, 0);
    let groups: Vec<&[String]> = names.chunks(group).collect();
    let link = |source: usize| {
        let group = *draw.pick(&groups);
        let sign = if draw.chance(1, 3) {
            Sign::Prevents
        } else {
            Sign::Causes
        };
        let link = Link::new(draw.pick(group), draw.pick(group), sign);
        Link {
            source: Some(source.to_string()),
            stated: draw.chance(4, 5),
            ..link
        }
    };
    (0..count).map(link).collect()
}

pub fn plain_names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("unit {number} fault")).collect()
}

/// Short, nested and punctuated names, made of the words that questions are made of.
pub fn awkward_names(seed: u64, count: usize) -> Vec<String> {
    let parts = "cause|causes|caused by|lead to|led to|result of|prevent|triggers|to|and|or|the|of|a|is|does|what|if|\
        was it|other way round|db|io|re|disk|Disk|full|disk-full|C++|C|1.8g/2g|why?|ok,|note:|(eu)|\"hot\"|5\"|%|.|\
        größe|ΟΔΟΣ|İş|磁盘已满|очередь|e\u{301}chec|never happened";
    let parts: Vec<&str> = parts.split('|').collect();
    let mut draw = Draw::new("sample names", seed, 0);
    let mut name = |_| {
        (0..=draw.below(3))
            .map(|_| *draw.pick(&parts))
            .collect::<Vec<_>>()
            .join(" ")
    };
    (0..count).map(&mut name).collect()
}

/// Whether a path of `links` leads from one name to the other, by the plainest search.
pub fn has_path(links: &[Link], from: &str, to: &str) -> bool {
    let mut reached = vec![from];
    while let Some(link) = links
        .iter()
        .find(|l| reached.contains(&&*l.from) && !reached.contains(&&*l.to))
    {
        reached.push(&link.to);
    }
    reached.contains(&to)
}
