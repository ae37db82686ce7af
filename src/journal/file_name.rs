//! The name of a journal file: `0002-INVOCATION.jsonl`, or `0002-shard-1-of-4-INVOCATION.jsonl` for a shard.

use std::path::Path;

use super::shard::Shard;

/// What a journal's name says about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JournalName {
    /// Journals are replayed in the order of their numbers, so that a verdict comes after its answer.
    pub number: u64,
    pub shard: Option<Shard>,
}

impl JournalName {
    /// A name that `bench` did not write has the number 0.
    pub fn of(journal: impl AsRef<Path>) -> Self {
        let stem = journal.as_ref().file_stem().unwrap_or_default().to_string_lossy();
        let parts: Vec<&str> = stem.split('-').collect();
        let shard = match parts[..] {
            [_, "shard", index, "of", count, _] => format!("{index}/{count}").parse().ok(),
            _ => None,
        };
        let number = parts[0].parse::<u32>().unwrap_or_default().into();
        Self { number, shard }
    }

    pub(super) fn written_by(self, invocation: &str) -> String {
        let number = self.number;
        match self.shard {
            Some(shard) => format!("{number:04}-{}-{invocation}.jsonl", shard.in_file_name()),
            None => format!("{number:04}-{invocation}.jsonl"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_back_its_number_and_shard() {
        for (name, shard) in [
            ("0012-ab12.jsonl", None),
            ("0012-shard-2-of-8-ab12.jsonl", "2/8".parse().ok()),
        ] {
            let parts = JournalName { number: 12, shard };
            assert_eq!(parts.written_by("ab12"), name);
            assert_eq!(JournalName::of(name), parts);
        }
    }
}
