//! Writes the items into the page, a batch at a time, each as gzip in base64.
//!
//! Only one batch is in memory at a time, here and in the browser. The page stays under 20 MB: a batch that would take
//! more than its share of that has its longest texts shortened.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

use super::card::Card;
use super::listing::Listing;
use super::scores::Scores;
use super::texts::{ShownText, Texts};
use crate::journal::{Run, Status};
use crate::report::printable;
use crate::summary::Summary;
use crate::trial::Attachment;

/// The bytes that batches and images may take together. Base64 adds a third to them.
const ROOM: usize = 13_500_000;
const ROOM_FOR_IMAGES: usize = 4_000_000;
const LARGEST_IMAGE: usize = 1_000_000;

/// A batch ends when it has this many items or bytes of text, so that the browser can unpack it without a pause.
const BATCH_ITEMS: usize = 200;
const BATCH_BYTES: usize = 256_000;

/// The most characters that a text keeps, and the fewest that it is shortened to.
const LONGEST_TEXT: usize = 200_000;
const SHORTEST_TEXT: usize = 60;

#[derive(Serialize)]
struct Index {
    tracks: Vec<TrackIndex>,
    shortened_to: Option<usize>,
}

#[derive(Serialize)]
struct TrackIndex {
    #[serde(flatten)]
    listing: Listing,
    ids: Vec<String>,
    batches: Vec<BatchPlace>,
}

#[derive(Serialize)]
struct BatchPlace {
    number: usize,
    first_item: usize,
}

#[derive(Serialize)]
struct Batch<'a> {
    cards: &'a [Card],
    texts: Vec<ShownText>,
}

struct Archive<'a> {
    run: &'a Run,
    /// None for an unfinished run, whose scores would be an accuracy in all but name.
    scores: Option<Scores<'a>>,
    out: &'a mut dyn Write,
    room: usize,
    room_for_images: usize,
    items_left: usize,
    batches: usize,
    /// The hashes of the attachments that have been written, or found not to fit.
    seen_attachments: HashSet<String>,
    shortened_to: Option<usize>,
}

pub fn write(run: &Run, summary: &Summary, listings: Vec<Listing>, out: &mut dyn Write) -> io::Result<()> {
    let mut archive = Archive {
        run,
        scores: (summary.status == Status::Complete).then(|| Scores::new(run)),
        out,
        room: ROOM,
        room_for_images: ROOM_FOR_IMAGES,
        items_left: listings.iter().map(|listing| listing.held().len()).sum(),
        batches: 0,
        seen_attachments: HashSet::new(),
        shortened_to: None,
    };
    let tracks = listings.into_iter().map(|listing| archive.write_track(listing));
    let index = Index {
        tracks: tracks.collect::<io::Result<_>>()?,
        shortened_to: archive.shortened_to,
    };
    archive.write_data("index", "", &compressed(&index)?)
}

impl Archive<'_> {
    fn write_track(&mut self, listing: Listing) -> io::Result<TrackIndex> {
        let mut ids = Vec::new();
        let mut batches = Vec::new();
        let mut cards = Vec::new();
        let mut texts = Texts::default();
        for place in listing.held() {
            let item = self.run.state.item(listing.track, place).map_err(io::Error::other)?;
            let item = Rc::new(item.expect("an item is stored before it is asked"));
            for attachment in item.attachments() {
                self.write_image(&attachment)?;
            }
            let card = Card::new(
                self.run,
                (listing.track, place),
                &item,
                self.scores.as_ref(),
                &mut texts,
            );
            cards.push(card.map_err(io::Error::other)?);
            ids.push(printable(item.id()));

            let is_last = ids.len() == listing.held().len();
            if is_last || cards.len() == BATCH_ITEMS || texts.bytes() >= BATCH_BYTES {
                batches.push(BatchPlace {
                    number: self.write_batch(&cards, &texts)?,
                    first_item: ids.len() - cards.len(),
                });
                cards.clear();
                texts = Texts::default();
            }
        }
        Ok(TrackIndex { listing, ids, batches })
    }

    /// Gives the batch's number.
    fn write_batch(&mut self, cards: &[Card], texts: &Texts) -> io::Result<usize> {
        let share = self.room / self.items_left * cards.len();
        let (bytes, shortened_to) = fitted(cards, texts, share)?;
        self.shortened_to = self.shortened_to.into_iter().chain(shortened_to).min();
        self.room = self.room.saturating_sub(bytes.len());
        self.items_left -= cards.len();
        self.batches += 1;
        self.write_data(&format!("batch-{}", self.batches), "", &bytes)?;
        Ok(self.batches)
    }

    /// An attachment that is no image, has changed, is gone or does not fit is shown by its name alone.
    fn write_image(&mut self, attachment: &Attachment) -> io::Result<()> {
        let is_new = self.seen_attachments.insert(attachment.sha256.clone());
        if !is_new || !attachment.media_type.is_image() {
            return Ok(());
        }
        // A run's folder is `results/ID/NNN` under the root.
        let root = self.run.folder.ancestors().nth(3).unwrap_or(Path::new(""));
        let most_bytes = LARGEST_IMAGE.min(self.room_for_images).min(self.room);
        let file = root.join(&attachment.path).metadata();
        if !file.is_ok_and(|file| file.len() <= most_bytes as u64) {
            return Ok(());
        }
        let Ok(bytes) = attachment.read(root) else {
            return Ok(());
        };
        self.room = self.room.saturating_sub(bytes.len());
        self.room_for_images = self.room_for_images.saturating_sub(bytes.len());
        let prefix = format!("data:{};base64,", attachment.media_type.name());
        self.write_data(&format!("image-{}", attachment.sha256), &prefix, &bytes)
    }

    fn write_data(&mut self, id: &str, prefix: &str, bytes: &[u8]) -> io::Result<()> {
        let data = BASE64_STANDARD.encode(bytes);
        writeln!(
            self.out,
            "<script type=\"text/plain\" id=\"{id}\">{prefix}{data}</script>"
        )
    }
}

/// The batch in about `share` bytes at most, and the length that its texts had to be shortened to for that.
fn fitted(cards: &[Card], texts: &Texts, share: usize) -> io::Result<(Vec<u8>, Option<usize>)> {
    let longest = texts.longest();
    let mut most_chars = longest.min(LONGEST_TEXT);
    loop {
        let texts = texts.shown(most_chars);
        let bytes = compressed(&Batch { cards, texts })?;
        if bytes.len() <= share || most_chars <= SHORTEST_TEXT {
            return Ok((bytes, (most_chars < longest).then_some(most_chars)));
        }
        // Aiming a little below the share makes a third attempt rare.
        let aim = share as f64 * 0.8 / bytes.len() as f64;
        most_chars = ((most_chars as f64 * aim) as usize).max(SHORTEST_TEXT);
    }
}

fn compressed(value: &impl Serialize) -> io::Result<Vec<u8>> {
    // Higher levels take several times as long, for a few per cent.
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(&serde_json::to_vec(value)?)?;
    encoder.finish()
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn a_batch_is_shortened_only_if_it_would_overrun_its_share() {
        // 50 texts of 6,400 hexadecimal digits, which no compression brings below 160,000 bytes.
        let mut texts = Texts::default();
        for text in 0..50 {
            let digits: String = (0..100).map(|part| hex::encode(Sha256::digest([text, part]))).collect();
            texts.plain(&digits);
        }
        assert_eq!(fitted(&[], &texts, 320_000).unwrap().1, None);
        let (bytes, shortened_to) = fitted(&[], &texts, 40_000).unwrap();
        assert!((20_000..=40_000).contains(&bytes.len()), "{}", bytes.len());
        assert!(shortened_to.is_some_and(|chars| chars < 1_600));
    }
}
