//! An image or a PDF that goes with an item. The item holds the file's hash, and never its bytes.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// Relative to the root.
    pub path: String,
    #[serde(rename = "type")]
    pub media_type: MediaType,
    pub sha256: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MediaType {
    #[serde(rename = "image/png")]
    Png,
    #[serde(rename = "image/jpeg")]
    Jpeg,
    #[serde(rename = "image/webp")]
    Webp,
    #[serde(rename = "image/gif")]
    Gif,
    #[serde(rename = "application/pdf")]
    Pdf,
}

impl Attachment {
    /// The attachment that a file with these bytes makes. `None` if it is not of a type that can be attached.
    pub fn new(path: String, bytes: &[u8]) -> Option<Self> {
        Some(Self {
            path,
            media_type: MediaType::of(bytes)?,
            sha256: digest(bytes),
        })
    }

    /// The file's bytes. It is an error if they have changed since the item was read.
    pub fn read(&self, root: &Path) -> io::Result<Vec<u8>> {
        let bytes = fs::read(root.join(&self.path))?;
        if digest(&bytes) != self.sha256 {
            return Err(io::Error::other("the file has changed since its item was read"));
        }
        Ok(bytes)
    }
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl MediaType {
    /// The type by the file's first bytes. Its name may be wrong, and providers refuse a type that does not match.
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::Webp),
            [b'G', b'I', b'F', b'8', ..] => Some(Self::Gif),
            [b'%', b'P', b'D', b'F', b'-', ..] => Some(Self::Pdf),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Webp => "image/webp",
            Self::Gif => "image/gif",
            Self::Pdf => "application/pdf",
        }
    }

    pub fn is_image(self) -> bool {
        self != Self::Pdf
    }
}
