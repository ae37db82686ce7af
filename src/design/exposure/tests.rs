use std::collections::BTreeSet;

use super::utility::worth;
use super::*;
use crate::design::testing::read;
use crate::design::{Measured, Observation};
use crate::stats::{Draw, Level};
use crate::trial::Reply;

fn design(keys: &str) -> Exposure {
    read(&format!("{{pool: pool.csv, {keys}}}"))
}

fn deal(keys: &str, pool: &str) -> Result<Vec<Item>, Diagnostic> {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("pool.csv"), pool).unwrap();
    let items = ["a", "b"].map(|id| Item::new(id).with("question", format!("{id}?")));
    let mut dealt = Vec::new();
    design(keys).deal(root.path(), &items, &mut |item| {
        dealt.push(item);
        Ok(())
    })?;
    Ok(dealt)
}

/// The row of an entry that had the scores `on`, while another had `off`.
fn weigh(lambda: f64, on: &[Option<f64>], off: &[Option<f64>]) -> Utility {
    let trials = [on, off].into_iter().zip(0..).flat_map(|(scores, place)| {
        let item = Item::new("q")
            .with(PLACES, [place])
            .with(EXPOSED, [Item::new(place.to_string()).columns]);
        scores.iter().map(move |score| Observation {
            item: item.clone(),
            arm: 0,
            measured: score.map(|score| Measured {
                reply: Reply::default(),
                scores: vec![score],
            }),
        })
    });
    let design = Exposure {
        lambda,
        ..design("slots: 1, trials: 9")
    };
    design.conclude(Level::default(), (0.0, 1.0), trials).remove(0)
}

#[test]
fn every_row_is_full_and_every_entry_gets_its_share() {
    for seed in 0..200 {
        let mut draw = Draw::new("sizes", seed, 0);
        let entries = 2 + draw.below(14);
        let (slots, trials) = (1 + draw.below(entries - 1), 1 + draw.below(40));
        let rows: Vec<_> = balance::rows(entries, slots, trials, seed).collect();
        assert_eq!(rows.len(), trials);
        assert!(
            rows.iter()
                .all(|row| row.len() == slots && BTreeSet::from_iter(row).len() == slots)
        );
        let share = slots * trials / entries..=(slots * trials).div_ceil(entries);
        assert!((0..entries as u32).all(|entry| share.contains(&rows.iter().filter(|r| r.contains(&entry)).count())));
    }
}

#[test]
fn entries_meet_each_other_each_position_and_each_item_evenly() {
    // 6 entries make 30 ordered pairs. With 2 items that is 60 cells, and chi-square on 59 degrees rarely passes 98.
    let mut cells = [[[0.0_f64; 6]; 6]; 2];
    for (trial, row) in balance::rows(6, 2, 6000, 1).enumerate() {
        cells[trial % 2][row[0] as usize][row[1] as usize] += 1.0;
    }
    let filled: Vec<f64> = cells
        .into_iter()
        .flatten()
        .flatten()
        .filter(|&count| count > 0.0)
        .collect();
    assert_eq!(filled.len(), 60);
    assert!(filled.iter().map(|count| (count - 100.0).powi(2) / 100.0).sum::<f64>() < 98.0);
}

#[test]
fn a_seed_gives_the_stored_design() {
    assert_eq!(
        balance::rows(5, 2, 5, 7).collect::<Vec<_>>(),
        [[1, 4], [0, 2], [2, 1], [0, 3], [4, 3]]
    );
}

#[test]
fn items_are_cycled_and_pool_text_stays_text() {
    let items = deal("slots: 1, trials: 3", "id,text\nz,{{ 1 }}\n007,two\nm,three\n").unwrap();
    assert_eq!(items.iter().map(Item::id).collect::<Vec<_>>(), ["a#1", "b#2", "a#3"]);
    let design = design("slots: 1, trials: 3");
    let prompts: Vec<String> = items
        .iter()
        .map(|item| design.prompt().render(|name| item.columns.get(name)).unwrap())
        .collect();
    assert!(
        prompts
            .iter()
            .any(|prompt| prompt == "{{ 1 }}\n\na?" || prompt == "{{ 1 }}\n\nb?"),
        "{prompts:?}"
    );

    let voids = items.into_iter().map(|item| Observation {
        item,
        arm: 0,
        measured: None,
    });
    let rows = design.conclude(Level::default(), (0.0, 1.0), voids);
    assert_eq!(
        rows.iter().map(|row| row.id.as_str()).collect::<Vec<_>>(),
        ["z", "007", "m"]
    );
}

#[test]
fn a_design_that_cannot_work_is_refused_with_its_cause() {
    let pool = "id,text\na,1\nb,2\nc,3\n";
    for (keys, pool, cause) in [
        ("slots: 3, trials: 9", pool, "must leave some entry out"),
        ("slots: 1, trials: 2", pool, "too few to show every entry"),
        ("slots: 1, trials: 10000001", pool, "10 million trials"),
        ("slots: 18446744073709551615, trials: 9", pool, "50 million exposures"),
        ("slots: 1, trials: 9, lambda: 0", pool, "`lambda`"),
        (
            "slots: 1, trials: 9, prompt: '{{ question }}'",
            pool,
            "never reads `exposed`",
        ),
        ("slots: 1, trials: 9", "id,text\na,1\na,2\n", "also on line 2"),
        ("slots: 1, trials: 9", "id,text\na,1\nb, \n", "no `text`"),
    ] {
        let mistake = deal(keys, pool).unwrap_err();
        assert!(mistake.problem().contains(cause), "{keys}: {mistake}");
    }
}

#[test]
fn the_rule_has_its_known_values() {
    assert!((worth(-1.0, 0.5) + 1.041_657_735_293_843).abs() < 1e-14);
    assert!(worth(0.275_93, 0.5) < 0.0 && worth(0.276_13, 0.5) > 0.0);
    assert!((worth(0.0, 3.0) - (2.0 / std::f64::consts::PI).sqrt()).abs() < 1e-12);
}

#[test]
fn the_estimate_is_the_difference_of_means() {
    // Means 1/4 and 3/4, each with variance 1/4 over 4 trials.
    let row = weigh(1.0, &[0.0, 0.0, 0.0, 1.0].map(Some), &[1.0, 0.0, 1.0, 1.0].map(Some));
    let expected = [-0.5, 0.125_f64.sqrt(), -(2.0_f64.sqrt())];
    assert!(
        [row.utility, row.se, row.g]
            .iter()
            .zip(expected)
            .all(|(a, b)| (a.unwrap() - b).abs() < 1e-12)
    );
    assert_eq!((row.exposed, row.unexposed, row.decision), (4, 4, Decision::Forget));
}

#[test]
fn equal_means_are_a_tie_and_not_a_rounding_error() {
    for (ones, of) in (2..30).flat_map(|of| (1..of).map(move |ones| (ones, of))) {
        let scores = |times| Vec::from_iter((0..of * times).map(|trial| Some(f64::from(trial % of < ones))));
        let row = weigh(1.0, &scores(1), &scores(3));
        assert_eq!(
            (row.utility, row.decision),
            (Some(0.0), Decision::Noop),
            "{ones} of {of}"
        );
    }
}

#[test]
fn too_little_evidence_forgets_nothing() {
    let lone = weigh(3.0, &[Some(0.0)], &[1.0, 0.9, 1.0].map(Some));
    assert_eq!((lone.utility, lone.decision), (None, Decision::Noop));
    let constant = weigh(3.0, &[Some(0.1); 30], &[Some(0.7); 70]);
    assert_eq!(
        (constant.se, constant.z, constant.lower, constant.decision),
        (Some(0.0), None, None, Decision::Noop)
    );
}

#[test]
fn forgetting_holds_however_the_voids_would_have_scored() {
    let (mut forgotten, mut spared) = (0, 0);
    for seed in 0..300 {
        let mut draw = Draw::new("voids", seed, 0);
        let lambda = *draw.pick(&[0.2, 1.0, 3.0, 30.0]);
        let mut side = |tenths| Vec::from_iter((0..10).map(|i| (i > 0).then(|| f64::from(draw.chance(tenths, 10)))));
        let (mut on, mut off) = (side(3), side(6));
        let row = weigh(lambda, &on, &off);
        if row.decision == Decision::Noop {
            spared += usize::from(row.g.is_some_and(|g| g < 0.0));
            continue;
        }
        forgotten += 1;
        for filling in 0..9 {
            (on[0], off[0]) = (Some(f64::from(filling / 3) / 2.0), Some(f64::from(filling % 3) / 2.0));
            assert_eq!(weigh(lambda, &on, &off).decision, Decision::Forget, "seed {seed}");
        }
    }
    assert!(forgotten > 50 && spared > 20, "{forgotten}, {spared}");
}
