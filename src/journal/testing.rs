//! A small run in a temporary folder, for tests of the code that reads or writes journals.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    CallName, Failed, Kind, Meter, Mode, Record, Replied, Run, SealContext, Settled, Start, StoredItem, StoredPlan,
    Text, Then, Writer,
};
use crate::trial::{CallId, Cause, Item, Reply, Trial};

pub struct Fixture {
    pub run: Run,
    _folder: TempDir,
}

/// Two arms on three items. The metric `exact` needs no call, and `judged` asks a judge.
pub fn plan() -> Value {
    let endpoint = json!({"kind": "command", "run": ["cat"], "output": "json"});
    let score = json!({"exact": {"kind": "exact"}, "judged": {"kind": "judge"}});
    json!({
        "format": 1,
        "id": "T",
        "endpoints": {"seat": endpoint, "judge": endpoint},
        "arms": {"control": {}, "treat": {"system": "Be brief."}},
        "tracks": {"qa": {"suite": {"kind": "questions", "file": "q.jsonl", "score": score}}},
    })
}

pub fn trial(item: usize, arm: usize) -> Trial {
    Trial {
        track: 0,
        item,
        arm,
        repeat: 0,
    }
}

pub fn item(index: usize) -> Item {
    let item = Item::new(format!("q{index}"));
    item.with("question", "Capital of Peru?").with("answer", "Lima")
}

/// An answer that scores 1 on `exact`.
pub fn answer() -> Settled {
    Settled::Answer {
        no_answer: None,
        scores: BTreeMap::from([("exact".to_owned(), 1.0)]),
        nothing_read: Vec::new(),
        identical: BTreeMap::new(),
    }
}

impl Fixture {
    pub fn new(plan: &Value) -> Self {
        let folder = TempDir::new().unwrap();
        let snapshot = json!({"plan": plan, "tracks": {"qa": {"n": 3, "items": "", "suite": ""}}, "edition": "second"});
        let snapshot = serde_json::from_value(snapshot).unwrap();
        let stored = StoredPlan::new("001".to_owned(), Kind::Confirmatory, snapshot);
        Self {
            run: Run::create(folder.path(), stored).unwrap(),
            _folder: folder,
        }
    }

    /// Makes one invocation, which stores the three items and then whatever `write` appends.
    pub fn invoke(&mut self, write: impl FnOnce(&mut Writer<'_>)) {
        let start = Start {
            run: self.run.name().to_owned(),
            kind: self.run.stored.kind,
            experiment: self.run.stored.snapshot.plan_hash(),
            invocation: format!("{:08}", self.run.state.invocations.len()),
            at: jiff::Timestamp::UNIX_EPOCH,
            bench: "test".to_owned(),
            mode: Mode::AskAndJudge,
            shard: None,
            judge: None,
            fingerprint: BTreeMap::new(),
            addresses: BTreeMap::new(),
            terms: SealContext::default(),
        };
        let mut writer = Writer::open(&mut self.run, start, Box::new(|_| Ok(()))).unwrap();
        for index in 0..3 {
            let record = Record::Item(StoredItem::new("qa", index, &item(index)));
            let text = Text {
                columns: Some(item(index)),
                ..Text::default()
            };
            writer.append_with_text(record, &text).unwrap();
        }
        write(&mut writer);
        writer.close().unwrap();
    }

    pub fn reopen(&self) -> crate::error::Result<Run> {
        Run::open(&self.run.folder, &[])
    }
}

/// Stores a reply that took one second.
pub fn reply(writer: &mut Writer<'_>, call: CallId, said: &str, settled: Settled) {
    let reply = Reply::from_text(said);
    let replied = Replied {
        call: CallName::of(&writer.run().plan, call),
        request: None,
        reused: false,
        seconds: 1.0,
        meter: Some(Meter::of(&reply)),
        settled,
    };
    let text = Text {
        reply: Some(reply),
        ..Text::default()
    };
    writer.append_with_text(Record::Replied(replied), &text).unwrap();
}

/// Stores a failed attempt that took ten seconds.
pub fn fail(writer: &mut Writer<'_>, call: CallId, cause: Cause, then: Then) {
    let failed = Failed {
        call: CallName::of(&writer.run().plan, call),
        endpoint: "seat".to_owned(),
        cause,
        rate_limited: false,
        seconds: 10.0,
        meter: None,
        then,
    };
    let text = Text {
        detail: Some("Lima is down".to_owned()),
        ..Text::default()
    };
    writer.append_with_text(Record::Failed(failed), &text).unwrap();
}
