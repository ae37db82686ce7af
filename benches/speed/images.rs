//! Memory must not grow with the number of attachments.

use serde_json::json;

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;

const IMAGE_BYTES: usize = 1_000_000;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub fn run(setup: &Setup) {
    let server = Server::start();
    for items in [setup.size(100), setup.size(1000)] {
        let suite = json!({"kind": "questions", "file": "sums.csv", "attach": "image", "score": "number"});
        let project = Project::new(server.endpoint("fast", 8), json!({"suite": suite}));
        let rows = (0..items).map(|item| format!("What is {item} + 7?,{},{item}.png", item + 7));
        project.write_table("sums.csv", "question,answer,image", rows);
        for item in 0..items {
            let mut image = [PNG_SIGNATURE, &item.to_le_bytes()].concat();
            image.resize(IMAGE_BYTES, 0);
            project.write(&format!("{item}.png"), image);
        }
        let usage = project.measure(&setup.binary, "run T");
        println!(
            "{items} items, each with its own image of 1 MB: {:.0} MB and {:.1} s of CPU",
            usage.megabytes, usage.cpu
        );
    }
}
