//! The request that a plan makes of its seat.

use super::plan::Plan;
use super::track::TrackArm;
use crate::diagnostic::Diagnostic;
use crate::endpoint::Tools;
use crate::trial::{CallId, Item, Reply, Request};

impl Plan {
    /// The request for the turn of `item` that follows the seat's `earlier` replies. A mistake is placed at its keys in
    /// the prereg.
    pub fn request(&self, asked: &TrackArm, item: &Item, earlier: &[Reply], seed: u32) -> Result<Request, Diagnostic> {
        let arm = &self.arms[&asked.name];
        let in_arm = |mistake: Diagnostic| mistake.under(self.keys_of_arm(&asked.name));
        let mut request = arm.request_after(item, earlier, seed).map_err(in_arm)?;
        if let Some(tools) = self.tools_of(asked) {
            let place = |mistake: Diagnostic| match arm.tools {
                Some(_) => in_arm(mistake.under(["tools"])),
                None => mistake.under(["endpoints", &asked.endpoint, "tools"]),
            };
            request.tools = Some(tools.for_item(item).map_err(place)?);
        }
        Ok(request)
    }

    /// The name of the endpoint that `call` goes to. `None` if it goes to a scoring program.
    pub fn endpoint_of(&self, call: CallId) -> Option<&str> {
        let track = &self.tracks[call.track()];
        match call {
            CallId::Seat { trial, .. } => Some(&track.arms[trial.arm].endpoint),
            CallId::Grade { metric, .. }
            | CallId::Compare { metric, .. }
            | CallId::Calibrate { metric, .. }
            | CallId::Canary { metric, .. } => track.judge_endpoint(metric),
        }
    }

    /// The arm's own tools, or else its endpoint's.
    pub fn tools_of(&self, asked: &TrackArm) -> Option<&Tools> {
        let of_arm = self.arms[&asked.name].tools.as_ref();
        of_arm.or(self.endpoints[&asked.endpoint].tools.as_ref())
    }
}
