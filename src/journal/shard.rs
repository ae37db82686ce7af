//! One of several processes that share a run's items between them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Share `index` of `of`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    of: u32,
}

impl Shard {
    pub fn count(self) -> u32 {
        self.of
    }

    /// The shard, of as many as this one is among, that takes the item at this index.
    pub fn taking(self, item: usize) -> Self {
        Self {
            index: (item % self.of as usize) as u32 + 1,
            ..self
        }
    }

    pub fn takes(self, item: usize) -> bool {
        self.taking(item) == self
    }

    /// Its part of a total. The parts add up to the total, and the shards with the most items get the remainder.
    pub fn share(self, total: u64) -> u64 {
        total / u64::from(self.of) + u64::from(u64::from(self.index) <= total % u64::from(self.of))
    }

    pub fn in_file_name(self) -> String {
        format!("shard-{}-of-{}", self.index, self.of)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, of)| {
            Some(Self {
                index: index.parse().ok()?,
                of: of.parse().ok()?,
            })
        });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, such as 2/8")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_of_a_total_add_up_to_it_and_the_first_shards_get_the_remainder() {
        let shares = ["1/3", "2/3", "3/3"].map(|text| text.parse::<Shard>().unwrap().share(11));
        assert_eq!(shares, [4, 4, 3]);
    }

    #[test]
    fn a_shard_outside_its_count_is_refused() {
        for text in ["0/3", "4/3", "1/0", "1", "a/b"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
