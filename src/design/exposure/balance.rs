//! A random table of exposures with fixed row and column totals.

use crate::stats::Draw;

/// Each round, every row trades with another. Part of the stored format, like the order of the draws.
const ROUNDS: usize = 10;

/// For each trial, `slots` different places in a pool of `entries`, which must be more than `slots`.
///
/// Every place occurs the floor or the ceiling of its share. The table starts as a cycle through the pool, and is mixed
/// by trades: a trade is all the edge swaps between two rows at once, so it does not stall when rows overlap a lot.
pub fn rows(entries: usize, slots: usize, trials: usize, seed: u64) -> impl Iterator<Item = Vec<u32>> {
    let mut draw = Draw::new("exposure", seed, 0);
    let mut cells: Vec<u32> = shuffled(entries, &mut draw)
        .into_iter()
        .cycle()
        .take(trials * slots)
        .collect();
    let span = move |row: usize| row * slots..(row + 1) * slots;

    let mut holders = vec![0_u8; entries];
    let mut free = Vec::new();
    for row in (0..ROUNDS).flat_map(|_| 0..trials) {
        let both = span(row).chain(span(draw.below(trials)));
        both.clone().for_each(|cell| holders[cells[cell] as usize] += 1);
        // An entry that both rows hold stays put, or one of them could get it twice.
        free.clear();
        free.extend(both.clone().filter(|&cell| holders[cells[cell] as usize] == 1));
        both.for_each(|cell| holders[cells[cell] as usize] = 0);
        for last in (1..free.len()).rev() {
            cells.swap(free[last], free[draw.below(last + 1)]);
        }
    }

    // These two shuffles, not the mixing, are what makes an entry independent of the item and of its position.
    shuffled(trials, &mut draw).into_iter().map(move |row| {
        let mut places = cells[span(row as usize)].to_vec();
        draw.shuffle(&mut places);
        places
    })
}

fn shuffled(count: usize, draw: &mut Draw) -> Vec<u32> {
    let mut order: Vec<u32> = (0..).take(count).collect();
    draw.shuffle(&mut order);
    order
}
