//! One request on its way to an endpoint.

use super::queue::ItemKey;
use crate::trial::{CallId, Request};

/// A digest of everything that must be the same for a reply to be reused.
pub struct ReuseKey(pub String);

pub struct Call {
    pub id: CallId,
    /// The place of its endpoint among the lanes.
    pub lane: usize,
    pub request: Request,
    /// How often the judge has been reminded of the form of a verdict.
    pub reminders: u32,
    /// The request with that reminder, which is then sent in place of `request`.
    pub reminder: Option<Request>,
    /// What later dev runs will find the reply under. `None` if they may not reuse it.
    pub reuse_key: Option<ReuseKey>,
}

impl Call {
    pub fn new(id: CallId, lane: usize, request: Request) -> Box<Self> {
        Box::new(Self {
            id,
            lane,
            request,
            reminders: 0,
            reminder: None,
            reuse_key: None,
        })
    }

    pub fn sent_request(&self) -> &Request {
        self.reminder.as_ref().unwrap_or(&self.request)
    }

    /// Its item. A track's canaries all count as one item, and each labelled row as another.
    pub fn item(&self) -> ItemKey {
        let item = match self.id {
            CallId::Seat { trial, .. } | CallId::Grade { trial, .. } | CallId::Compare { first: trial, .. } => {
                trial.item
            }
            CallId::Calibrate { row, .. } => usize::MAX - 1 - row,
            CallId::Canary { .. } => usize::MAX,
        };
        (self.id.track(), item)
    }
}
