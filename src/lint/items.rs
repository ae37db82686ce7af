//! Items whose answers may not mean what they seem to.

use crate::error::Result;
use crate::notice::PlanNotice;
use crate::prereg::{Root, Track};
use crate::seal::Items;
use crate::trial::Item;

/// An answer such as `["Paris", "City of Paris"]` in a CSV cell is read as one text, because a list may really be the
/// wanted answer. More often the file was exported from data in which any entry was right, so this warns.
pub(super) fn list_as_text(track: &Track, items: &Items) -> Result<Option<PlanNotice>> {
    const SAMPLE: usize = 1000;
    let is_list = |text: &str| (text.starts_with("[\"") || text.starts_with("['")) && text.ends_with(']');
    for item in items.read(&track.name)?.take(SAMPLE) {
        let item = item?;
        if item.text("answer").is_some_and(is_list) {
            return Ok(Some(PlanNotice::ListAsText {
                track: track.name.clone(),
                item: item.id().to_owned(),
            }));
        }
    }
    Ok(None)
}

/// The frozen items to which the track's graph gives another answer today.
pub(super) fn contradicted_by_graph(root: &Root, track: &Track, items: &Items) -> Result<Option<PlanNotice>> {
    let Some(suite) = &track.suite else { return Ok(None) };
    let Some(Ok(graph)) = suite.graph().map(|source| source.load(root.path())) else {
        return Ok(None);
    };
    let items: Vec<Item> = items.read(&track.name)?.collect::<Result<_>>()?;
    let ids: Vec<String> = items
        .iter()
        .zip(suite.contradicted(&graph, &items))
        .filter(|(_, is_contradicted)| *is_contradicted)
        .map(|(item, _)| item.id().to_owned())
        .collect();
    if ids.is_empty() {
        return Ok(None);
    }
    Ok(Some(PlanNotice::GraphContradicts {
        track: track.name.clone(),
        items: ids,
    }))
}
