//! Draws a plan's items into a scratch folder, checking each against the plan's templates and scorers.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Items, Seal};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Drawn, Edition, Plan, Prereg, Root, Snapshot, Stratum, Track, digest};
use crate::score::{Scorer, ScoringContext};
use crate::store::digest_file;
use crate::suite::{Needs, Sink};
use crate::trial::{Item, Reply};

/// Items that are drawn and not frozen. They are deleted when this is dropped.
pub struct Draft {
    pub snapshot: Snapshot,
    pub items: Items,
}

impl Draft {
    /// The dev cohorts. On a graph that has grown, today's draw may meet frozen items, and those are left out.
    pub fn dev(prereg: &Prereg) -> Result<Self> {
        let (root, plan, locate) = (&prereg.root, &prereg.plan, |e| prereg.locate(e));
        Self::of(prereg, |track, file| {
            let may_drift =
                track.held_out_seed().is_some() && track.suite.as_ref().is_some_and(|suite| suite.graph().is_some());
            let sealed_under = [Some(&plan.id), track.items_from.as_ref()]
                .into_iter()
                .flatten()
                .filter(|_| may_drift);
            let frozen = sealed_under
                .filter_map(|id| Items::frozen(root, id).read(&track.name).ok())
                .flatten()
                .flatten();
            draw(
                root,
                plan,
                track,
                Side::Dev(&frozen.map(|item| item.id().to_owned()).collect()),
                file,
                &locate,
            )
        })
    }

    /// The cohorts that sealing would freeze now.
    pub fn held_out(prereg: &Prereg) -> Result<Self> {
        Self::after(prereg, None)
    }

    /// The same, except that a track whose definition is as it was under `old` keeps its items, however its graph has grown.
    pub(super) fn after(prereg: &Prereg, old: Option<&Seal>) -> Result<Self> {
        let (root, plan) = (&prereg.root, &prereg.plan);
        let locate = |e| prereg.locate(e);
        Self::of(prereg, |track, file| {
            let kept = old.filter(|old| {
                draws_alike(&old.lock.snapshot.plan, &plan.values, &track.name)
                    && track.suite.as_ref().is_some_and(|suite| suite.graph().is_some())
            });
            match (kept.and_then(|old| Items::of(old).ok()), &track.items_from) {
                (Some(items), _) => copy(root, plan, track, &items, file, &locate),
                (None, Some(id)) => {
                    let unsealed = || {
                        let mistake = Diagnostic::new(
                            format!("`{id}` has no frozen items yet"),
                            format!("seal it first: bench seal {id}"),
                        );
                        locate(mistake.under(["tracks", &track.name, "items_from"]))
                    };
                    let source = Seal::open(&Prereg::load(&root.prereg(id)?)?)?.ok_or_else(unsealed)?;
                    let drawn = copy(root, plan, track, &Items::of(&source)?, file, &locate)?;
                    let theirs = source
                        .lock
                        .snapshot
                        .tracks
                        .get(&track.name)
                        .ok_or_else(unsealed)?
                        .clone();
                    // The items are the other prereg's, so only its seal watches the question file.
                    Ok(Drawn {
                        files: BTreeMap::new(),
                        held_out_set: theirs.held_out_set,
                        ..drawn
                    })
                }
                (None, None) => draw(root, plan, track, Side::Sealed, file, &locate),
            }
        })
    }

    fn of(prereg: &Prereg, mut draw: impl FnMut(&Track, &Path) -> Result<Drawn>) -> Result<Self> {
        let items = Items::scratch()?;
        let drawn = prereg
            .plan
            .tracks
            .iter()
            .map(|track| Ok((track.name.clone(), draw(track, &items.file(&track.name))?)));
        let tracks: IndexMap<String, Drawn> = drawn.collect::<Result<_>>()?;
        prereg
            .plan
            .check_size(tracks.values().map(|drawn| drawn.n))
            .map_err(|e| prereg.locate(e))?;
        Ok(Self {
            snapshot: Snapshot {
                tracks,
                plan: prereg.plan.values.clone(),
                edition: Edition::LATEST,
            },
            items,
        })
    }
}

/// A suite's definition without its scorers, which do not change what is drawn.
fn source_of(track: &Value) -> Value {
    let mut suite = track["suite"].as_object().cloned().unwrap_or_default();
    suite.retain(|key, _| key != "score");
    suite.into()
}

/// The same, without the ways of spelling one source: `./` in a path, and how a question file is read.
fn set_of(track: &Value) -> Value {
    let mut suite = source_of(track).as_object().cloned().unwrap_or_default();
    suite.retain(|key, _| !matches!(key.as_str(), "columns" | "encoding"));
    for path in suite.values_mut().filter(|value| value.is_string()) {
        let parts = Path::new(path.as_str().unwrap_or_default())
            .components()
            .filter(|part| *part != Component::CurDir);
        *path = parts.collect::<PathBuf>().to_string_lossy().into();
    }
    suite.into()
}

fn draws_alike(old: &Value, new: &Value, track: &str) -> bool {
    let (old, new) = (&old["tracks"][track], &new["tracks"][track]);
    source_of(old) == source_of(new)
        && old["n"] == new["n"]
        && old["seeds"]["held_out"] == new["seeds"]["held_out"]
        && old["items_from"] == new["items_from"]
}

type Locate<'a> = &'a dyn Fn(Diagnostic) -> Diagnostic;

#[derive(Clone, Copy)]
pub(super) enum Side<'a> {
    Sealed,
    /// With the ids to leave out.
    Dev(&'a HashSet<String>),
}

pub(super) fn draw(
    root: &Root,
    plan: &Plan,
    track: &Track,
    side: Side<'_>,
    file: &Path,
    locate: Locate<'_>,
) -> Result<Drawn> {
    let templates = || track.arms.iter().flat_map(|arm| plan.arms[&arm.name].templates());
    let is_read = |column: &&str| {
        templates().any(|(_, template)| template.reads(column))
            || track.metrics.values().any(|scorer| scorer.reads(column))
    };
    let columns: Vec<String> = ["question", "answer"]
        .into_iter()
        .filter(is_read)
        .map(str::to_owned)
        .collect();
    store(root, plan, track, file, locate, |background, sink| {
        let check = |item: &Item| {
            track
                .metrics
                .values()
                .try_for_each(|scorer| scorer.check_answers(item, background))
        };
        let from_suite = |sink: &mut Sink<'_>| {
            let Some(suite) = &track.suite else { return Ok(()) };
            let needs = Needs {
                columns: &columns,
                check: &check,
            };
            let mut kept = |item: Item| {
                if matches!(side, Side::Dev(held_out) if held_out.contains(item.id())) {
                    Ok(())
                } else {
                    sink(item)
                }
            };
            suite
                .draw(
                    root.path(),
                    track.n,
                    track.cohort(matches!(side, Side::Dev(_))),
                    &needs,
                    &mut kept,
                )
                .map_err(|e| e.under(["tracks", &track.name]))
        };
        Ok(plan.design.items(root.path(), from_suite, sink).map_err(locate)?)
    })
}

fn copy(root: &Root, plan: &Plan, track: &Track, from: &Items, file: &Path, locate: Locate<'_>) -> Result<Drawn> {
    store(root, plan, track, file, locate, |_, sink| {
        from.read(&track.name)?.try_for_each(|item| Ok(sink(item?)?))
    })
}

/// Checks and writes the items that `source` gives.
fn store(
    root: &Root,
    plan: &Plan,
    track: &Track,
    file: &Path,
    locate: Locate<'_>,
    source: impl FnOnce(&ScoringContext, &mut Sink<'_>) -> Result<()>,
) -> Result<Drawn> {
    let mut files = BTreeMap::new();
    let in_suite = |e: Diagnostic| locate(e.under(["tracks", &track.name, "suite"]));
    let suite_file = track
        .suite
        .as_ref()
        .and_then(|suite| suite.file())
        .map(|file| (file, vec!["tracks", &track.name, "suite", "file"]));
    for (path, keys) in suite_file
        .into_iter()
        .chain(plan.design.file().map(|file| (file, vec!["design", "pool"])))
    {
        let hash = digest_file(&root.path().join(path)).map_err(|error| {
            let fix = format!("give its path relative to {}", root.path().display());
            locate(Diagnostic::new(format!("cannot read {}: {error}", path.display()), fix).under(keys))
        })?;
        files.insert(path.to_string_lossy().into_owned(), hash);
    }
    let needs_choices = track
        .metrics
        .values()
        .any(|scorer| matches!(scorer, Scorer::Choice { choices: None }));
    let choices = track
        .suite
        .as_ref()
        .filter(|_| needs_choices)
        .map(|suite| suite.choices(root.path()))
        .transpose()
        .map_err(in_suite)?;
    let background = ScoringContext {
        choices: choices.unwrap_or_default(),
        graph: None,
    };

    let unwritable = |error| Error::unwritable(file, &error);
    let mut out = BufWriter::with_capacity(1 << 16, File::create(file).map_err(unwritable)?);
    let (mut hash, mut n, mut strata, mut line) = (Sha256::new(), 0, IndexSet::new(), Vec::new());
    let mut written = Ok(());
    source(&background, &mut |item| {
        check_item(plan, track, &item).map_err(locate)?;
        strata.extend(item.text("stratum").map(str::to_owned));
        line.clear();
        serde_json::to_writer(&mut line, &item).expect("an item has only text keys");
        line.push(b'\n');
        hash.update(&line);
        n += 1;
        if written.is_ok() {
            written = out.write_all(&line);
        }
        Ok(())
    })?;
    written.and_then(|()| out.flush()).map_err(unwritable)?;
    check_strata(plan, track, &strata).map_err(locate)?;

    let written = &plan.values["tracks"][&track.name];
    Ok(Drawn {
        n,
        items: hex::encode(hash.finalize()),
        suite: digest(&written["suite"]),
        files,
        choices: background.choices,
        held_out_set: track
            .held_out_seed()
            .map(|seed| digest(&json!([set_of(written), seed]))),
    })
}

/// Renders everything that a run would, so that no template can fail once money is being spent.
fn check_item(plan: &Plan, track: &Track, item: &Item) -> std::result::Result<(), Diagnostic> {
    item.check_depth()
        .map_err(|problem| Diagnostic::new(format!("item `{}` {problem}", item.id()), "flatten it"))?;
    for arm in &track.arms {
        let request = plan.arms[&arm.name]
            .request(item, 0)
            .map_err(|e| e.under(plan.keys_of_arm(&arm.name)))?;
        if plan.arms[&arm.name].ignores_items()
            && let Some(column) = item
                .columns
                .keys()
                .find(|column| request.prompt.contains(&format!("{{{column}}}")))
        {
            let problem = format!("`{{{column}}}` would be sent as it is, for every item");
            let mistake = Diagnostic::new(problem, format!("write `{{{{ {column} }}}}`")).under(["prompt"]);
            return Err(mistake.under(plan.keys_of_arm(&arm.name)));
        }
        plan.endpoints[&arm.endpoint]
            .check_request(&request)
            .map_err(|e| e.under(["endpoints", &arm.endpoint]))?;
    }
    for (name, scorer) in track
        .metrics
        .iter()
        .filter(|(_, scorer)| scorer.judge().is_some_and(|judge| judge.prompt.is_some()))
    {
        scorer
            .prompt(item, &Reply::from_text("1"))
            .map_err(|e| e.under(["tracks", &track.name, "suite", "score", name]))?;
    }
    Ok(())
}

fn check_strata(plan: &Plan, track: &Track, strata: &IndexSet<String>) -> std::result::Result<(), Diagnostic> {
    for rule in &plan.rules {
        for (index, condition) in rule
            .when
            .iter()
            .enumerate()
            .filter(|(_, condition)| condition.track == track.name)
        {
            let mistake = match &condition.stratum {
                Stratum::WholeTrack => continue,
                _ if strata.is_empty() => Diagnostic::new(
                    format!("the items of `{}` have no strata", track.name),
                    "give them a `stratum` column",
                ),
                Stratum::Named(name) if !strata.contains(name) => {
                    Diagnostic::unknown("stratum of the drawn items", name, strata)
                }
                _ => continue,
            };
            return Err(mistake.under([index]).under(["ship", &rule.name, "when"]));
        }
    }
    Ok(())
}
