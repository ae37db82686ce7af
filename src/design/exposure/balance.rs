//! A random table of exposures with fixed row and column totals.

use crate::stats::Draw;

/// In each round, every row trades with another. Changing this, or the order of the draws, changes what a seed gives.
const ROUNDS: usize = 10;

/// For each trial, `slots` different places in a pool of `entries`, which must be more than `slots`.
///
/// Every place occurs equally often, to within one. The table starts as a cycle through the pool, and is then mixed by
/// trades. In a trade, two rows shuffle all the entries that they do not share, which works even if they share most.
pub fn rows(entries: usize, slots: usize, trials: usize, seed: u64) -> impl Iterator<Item = Vec<u32>> {
    let mut draw = Draw::new("exposure", seed, 0);
    let pool = shuffled(entries, &mut draw);
    let mut cells: Vec<u32> = pool.into_iter().cycle().take(trials * slots).collect();
    let cells_of = move |row: usize| row * slots..(row + 1) * slots;

    let mut times_in_trade = vec![0_u8; entries];
    let mut tradable = Vec::new();
    for row in (0..ROUNDS).flat_map(|_| 0..trials) {
        let partner = draw.below(trials);
        let both_rows = cells_of(row).chain(cells_of(partner));
        for cell in both_rows.clone() {
            times_in_trade[cells[cell] as usize] += 1;
        }
        // An entry that is in both rows stays where it is, or one row could get it twice.
        tradable.clear();
        tradable.extend(
            both_rows
                .clone()
                .filter(|&cell| times_in_trade[cells[cell] as usize] == 1),
        );
        for cell in both_rows {
            times_in_trade[cells[cell] as usize] = 0;
        }
        for last in (1..tradable.len()).rev() {
            cells.swap(tradable[last], tradable[draw.below(last + 1)]);
        }
    }

    // These two shuffles, not the mixing, are what makes an entry independent of the item and of its position.
    shuffled(trials, &mut draw).into_iter().map(move |row| {
        let mut places = cells[cells_of(row as usize)].to_vec();
        draw.shuffle(&mut places);
        places
    })
}

fn shuffled(count: usize, draw: &mut Draw) -> Vec<u32> {
    let mut order: Vec<u32> = (0..).take(count).collect();
    draw.shuffle(&mut order);
    order
}
