//! What a plan must be like for a `pairwise` scorer or an audit to give a sound result.

use itertools::Itertools;

use super::audit::Audit;
use super::calibration::Calibration;
use super::condition::Stat;
use super::plan::Plan;
use super::track::Track;
use crate::diagnostic::Diagnostic;
use crate::score::{Figure, LabelKind, Scorer};

impl Plan {
    /// The arms that a track compares, each with the one that it is against: every arm with the first, and each rule's.
    pub fn pairs(&self, track: &Track) -> Vec<(usize, usize)> {
        // The other designs compare their arms themselves.
        if !self.design.is_paired() {
            return Vec::new();
        }
        let with_first = (1..track.arms.len()).map(|arm| (arm, 0));
        let of_rules = self.rules.iter().filter_map(|rule| {
            let against = rule.against.as_ref()?;
            track.arm(&rule.arm).zip(track.arm(against))
        });
        with_first.chain(of_rules).unique().collect()
    }

    /// The same for a `pairwise` judge, which is asked once about two arms. The later arm comes first.
    pub fn compared_arms(&self, track: &Track) -> Vec<[usize; 2]> {
        let pairs = self.pairs(track).into_iter();
        pairs
            .map(|(one, other)| [one.max(other), one.min(other)])
            .unique()
            .collect()
    }

    /// `TRACK.METRIC`.
    pub fn name_of_metric(&self, track: usize, metric: usize) -> String {
        let track = &self.tracks[track];
        format!("{}.{}", track.name, track.metrics.keys()[metric])
    }

    /// Checks every `pairwise` scorer, `labels` and `audit`, and fills in [`Self::calibrations`] and [`Self::audit`].
    pub(super) fn read_judged_metrics(&mut self) -> Result<(), Diagnostic> {
        for (place, track) in self.tracks.iter().enumerate() {
            for (metric, (name, scorer)) in track.metrics.iter().enumerate() {
                let here = |e: Diagnostic| e.under(track.keys_of_metric(name));
                let is_pairwise = scorer.pairwise().is_some();
                if is_pairwise {
                    self.check_pairwise(track).map_err(here)?;
                }
                if let Some(judging) = scorer.judge() {
                    self.calibrations
                        .extend(Calibration::new(place, metric, judging).map_err(here)?);
                }
                if let Some(&rate) = track.audits.get(name) {
                    self.check_audit(track, scorer).map_err(|e| here(e.under(["audit"])))?;
                    self.audit = Some(Audit {
                        track: place,
                        metric,
                        kind: if is_pairwise {
                            LabelKind::Preference
                        } else {
                            LabelKind::YesNo
                        },
                        rate,
                    });
                }
                if let Figure::Confidence { positives, .. } = scorer.figure(name)
                    && track.audits.contains_key(&positives)
                {
                    self.check_conditions_on(track, name, |_| Some(reads_uncorrected_verdicts(name, &positives)))?;
                }
                let is_audited = track.audits.contains_key(name);
                self.check_conditions_on(track, name, |stat| {
                    unsound_statistic(name, stat, is_pairwise, is_audited)
                })?;
            }
        }
        Ok(())
    }

    fn check_pairwise(&self, track: &Track) -> Result<(), Diagnostic> {
        if self.design.is_paired() && track.arms.len() > 1 {
            return Ok(());
        }
        Err(Diagnostic::new(
            "`pairwise` compares the replies of two arms, and this track has no pair of arms",
            "add a second arm, or grade each reply alone with `kind: judge`",
        ))
    }

    fn check_audit(&self, track: &Track, scorer: &Scorer) -> Result<(), Diagnostic> {
        let (problem, fix) = if self.audit.is_some() {
            (
                "a plan can have only one audit",
                "keep the one that its rule depends on",
            )
        } else if !scorer.passes_or_fails_a_reply() && scorer.pairwise().is_none() {
            (
                "only a yes/no or `pairwise` scorer can be audited",
                "remove `audit`, or ask a yes/no question",
            )
        } else if !self.design.is_paired() || track.arms.len() != 2 {
            (
                "an audit needs a track with exactly two arms",
                "list the two in the track's `arms`",
            )
        } else if track.repeats > 1 {
            (
                "an audit cannot be combined with `repeats`",
                "remove `repeats`, and ask more items instead",
            )
        } else if self.may_stop_early() {
            (
                "an audit is drawn once all verdicts are in, so the run cannot stop early",
                "remove `analysis.looks`",
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(problem, fix))
    }

    fn check_conditions_on(
        &self,
        track: &Track,
        metric: &str,
        mistake_in: impl Fn(Stat) -> Option<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        for rule in &self.rules {
            for (index, condition) in rule.when.iter().enumerate() {
                if condition.track == track.name
                    && condition.metric == metric
                    && let Some(mistake) = mistake_in(condition.stat)
                {
                    return Err(mistake.under([index]).under(["ship", &rule.name, "when"]));
                }
            }
        }
        Ok(())
    }
}

fn reads_uncorrected_verdicts(metric: &str, audited: &str) -> Diagnostic {
    Diagnostic::new(
        format!("`{metric}` is computed from the verdicts of `{audited}`, and the audit's labels cannot correct it"),
        format!("put the condition on `{audited}`, or remove its `audit`"),
    )
}

fn unsound_statistic(metric: &str, stat: Stat, is_pairwise: bool, is_audited: bool) -> Option<Diagnostic> {
    let problem = match stat {
        Stat::Mean(_) if is_pairwise => format!("`{metric}` compares two replies, so one arm alone has no mean on it"),
        Stat::Wins | Stat::Losses if is_audited => {
            format!("`{metric}` is audited, and labels on a share of its items cannot correct a count")
        }
        Stat::Diff(_) | Stat::Ratio(_) | Stat::Mean(_) | Stat::Wins | Stat::Losses => return None,
    };
    Some(Diagnostic::new(problem, "use `diff`, `diff_lower` or `diff_upper`"))
}
