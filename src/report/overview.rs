//! Lays a summary out as a page: the decision and its reason first, then the evidence, then the record.

use super::page::{Block, Page, Section, sentence};
use super::{banners, calibration, facts, findings, intervals, looks, numbers, prompts};
use crate::journal::{Kind, Status};
use crate::prereg::Plan;
use crate::summary::Summary;

/// A comparison of existing scores has no plan.
pub fn page(summary: &Summary, plan: Option<&Plan>) -> Page {
    let mut page = Page {
        title: summary.id.clone(),
        subtitle: subtitle(summary, plan),
        hypothesis: summary.hypothesis.clone(),
        banners: Vec::new(),
        sections: Vec::new(),
    };
    page.sections
        .extend(notices("Deviations", &summary.notices.deviations()));
    let compares_arms = plan.is_none_or(|plan| plan.design.is_paired());
    if let Some(plan) = plan
        && compares_arms
    {
        page.sections.push(facts::compared(summary, plan));
    }
    if summary.status == Status::Complete {
        page.banners.extend(banners::stale(summary));
        if compares_arms {
            add_comparison(summary, plan, &mut page);
        } else {
            findings::add(summary, &mut page);
        }
        let tolerated = summary.causes.iter().flat_map(banners::cause);
        page.sections.push(Section::new("Tolerated voids", tolerated.collect()));
    } else {
        page.banners.push(banners::unfinished(summary, plan));
    }
    for (name, checked) in &summary.calibration {
        page.sections.push(calibration::section(name, checked, summary.level));
    }
    page.sections.extend(notices("Warnings", &summary.notices.warnings()));
    if let Some(plan) = plan {
        if compares_arms {
            page.sections.push(prompts::section(summary, plan));
        }
        page.sections.push(facts::record(summary, plan));
    }
    page
}

fn subtitle(summary: &Summary, plan: Option<&Plan>) -> String {
    let run = &summary.run;
    if plan.is_none() {
        "existing scores, exploratory".to_owned()
    } else if summary.kind == Kind::Confirmatory {
        format!("run {run}, confirmatory")
    } else {
        format!("run {run}, {}: it sets no flags", summary.kind)
    }
}

fn add_comparison(summary: &Summary, plan: Option<&Plan>, page: &mut Page) {
    let rules = plan.map(|plan| plan.rules.as_slice()).unwrap_or_default();
    for rule in rules {
        page.banners.push(banners::decision(summary, rule));
    }
    if let Some(last_decision) = page.banners.last_mut() {
        last_decision.blocks.extend(looks::stopping(summary));
    }
    if rules.is_empty() {
        page.banners.push(banners::without_rules(summary, plan));
    }
    page.sections
        .push(Section::new("Intervals", intervals::plots(summary, rules)));
    for (name, track) in &summary.tracks {
        page.sections.push(numbers::section(summary, name, track));
    }
}

fn notices(title: &str, texts: &[impl AsRef<str>]) -> Option<Section> {
    if texts.is_empty() {
        return None;
    }
    let sentences = texts.iter().map(|text| sentence(text.as_ref()));
    Some(Section::new(title, vec![Block::List(sentences.collect())]))
}
