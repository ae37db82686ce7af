//! The digest by which a seal knows a value without holding its text.

use sha2::{Digest, Sha256};

/// The first 64 bits of a text's SHA-256. Among a million texts, two share them about once in 37 million projects.
pub(super) fn short_digest(text: &str) -> u64 {
    let hash = Sha256::digest(text);
    u64::from_be_bytes(std::array::from_fn(|index| hash[index]))
}
