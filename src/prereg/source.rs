//! A prereg on disk: its file, the suite files it names, and where in them a mistake stands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::text_files::{self, Texts};
use super::{Plan, Root};
use crate::diagnostic::Diagnostic;
use crate::table::read_text;
use crate::yaml::{Document, Node};

const LARGEST: u64 = 1 << 20;

/// What `items_from` stands in for.
pub(super) const INHERITED: [&str; 3] = ["suite", "n", "seeds"];

/// A longer chain of `items_from` is taken for a circle.
const LONGEST_CHAIN: usize = 32;

pub struct Prereg {
    pub root: Root,
    pub plan: Plan,
    /// Included files, such as prompts, that were edited after sealing. `plan` has their sealed text.
    pub edited_texts: Vec<String>,
    files: Files,
}

struct Files {
    main: Document,
    /// By track.
    suites: HashMap<String, Document>,
}

impl Prereg {
    /// Opens the prereg that a command names by its path or its id.
    pub fn find(path_or_id: &str) -> Result<Self, Diagnostic> {
        let path = Path::new(path_or_id);
        if path.is_file() {
            return Self::load(path);
        }
        let root = Root::around_here()?;
        match root.path().join(path) {
            path if path.is_file() => Self::load(&path),
            _ => Self::load(&root.prereg(path_or_id)?),
        }
    }

    /// Reads a prereg. If it is sealed, the files that it includes have their sealed text.
    pub fn load(file: &Path) -> Result<Self, Diagnostic> {
        Self::load_in_chain(file, Texts::Sealed, 0)
    }

    /// The prereg with today's text of the files that it includes, except those that were sealed from git.
    pub fn for_amendment(&self) -> Result<Self, Diagnostic> {
        Self::load_in_chain(self.file(), Texts::ForAmendment, 0)
    }

    /// The prereg with today's text of all the files that it includes.
    pub fn for_dev(&self) -> Result<Self, Diagnostic> {
        Self::load_in_chain(self.file(), Texts::ForDevRun, 0)
    }

    /// `depth` counts the preregs whose `items_from` led here.
    fn load_in_chain(file: &Path, texts: Texts, depth: usize) -> Result<Self, Diagnostic> {
        let root = Root::of(file)?;
        let mut files = Files {
            main: Self::document(file)?,
            suites: HashMap::new(),
        };
        let mut read = || -> Result<_, Diagnostic> {
            let mut tree = files.with_suites_inline(&root)?;
            let edited_texts = text_files::fill_in(&mut tree, &root, texts)?;
            inherit_items(&mut tree, &root, depth)?;
            check_switch_spellings(&tree)?;
            let plan = Plan::read(&tree)?;
            plan.check_arm_names()?;
            Ok((plan, edited_texts))
        };
        let (plan, edited_texts) = read().map_err(|e| files.locate(e))?;
        Ok(Self {
            root,
            plan,
            edited_texts,
            files,
        })
    }

    /// Reads a YAML file of configuration.
    pub fn document(file: &Path) -> Result<Document, Diagnostic> {
        let size = file
            .metadata()
            .map_err(|error| Diagnostic::unreadable(file, &error))?
            .len();
        if size > LARGEST {
            return Err(Diagnostic::new(
                "this file is past the limit of 1 MiB",
                "move the questions to a file of their own",
            )
            .in_file(file));
        }
        let text = read_text(file, None).map_err(|e| e.with_fix("give a file of text, saved as UTF-8"))?;
        Document::parse(file, text)
    }

    pub fn file(&self) -> &PathBuf {
        &self.files.main.file
    }

    /// Turns a diagnostic's keys into a line of the prereg or of a suite's file.
    pub fn locate(&self, mistake: Diagnostic) -> Diagnostic {
        self.files.locate(mistake)
    }
}

impl Files {
    fn locate(&self, mistake: Diagnostic) -> Diagnostic {
        match mistake.keys() {
            Some([tracks, track, suite, ..])
                if tracks == "tracks" && suite == "suite" && self.suites.contains_key(track) =>
            {
                self.suites[track].locate_from(3, mistake)
            }
            Some([]) => mistake.in_file(&self.main.file),
            _ => self.main.locate(mistake),
        }
    }

    /// The prereg's tree, with the content of each suite's file in place of its path.
    fn with_suites_inline(&mut self, root: &Root) -> Result<Node, Diagnostic> {
        let mut tree = self.main.root.clone();
        for (name, track) in tree.get_mut("tracks").into_iter().flat_map(Node::entries_mut) {
            let Some(path) = track.get("suite").and_then(Node::text) else {
                continue;
            };
            let file = root.path().join(path);
            if !file.is_file() || !Root::is_yaml(&file) {
                let fix = "name a YAML file relative to the root, or write the suite here: {kind: questions, file: ..., score: exact}";
                return Err(Diagnostic::new("this is not a suite's file", fix).under(["tracks", name, "suite"]));
            }
            let suite = Prereg::document(&file)?;
            track.set("suite", suite.root.clone());
            self.suites.insert(name.to_owned(), suite);
        }
        Ok(tree)
    }
}

/// Gives each track that has `items_from` the keys that it stands in for.
fn inherit_items(tree: &mut Node, root: &Root, depth: usize) -> Result<(), Diagnostic> {
    for (name, track) in tree.get_mut("tracks").into_iter().flat_map(Node::entries_mut) {
        if let Some(id) = track.get("items_from").and_then(Node::text).map(str::to_owned) {
            inherit(track, name, &id, root, depth).map_err(|e| e.under(["tracks", name]))?;
        }
    }
    Ok(())
}

fn inherit(track: &mut Node, name: &str, id: &str, root: &Root, depth: usize) -> Result<(), Diagnostic> {
    let here = |e: Diagnostic| e.under(["items_from"]);
    if let Some(key) = INHERITED.into_iter().find(|key| track.get(key).is_some()) {
        return Err(
            Diagnostic::new(format!("`items_from` stands in for `{key}`"), "remove one of the two").under([key]),
        );
    }
    if depth > LONGEST_CHAIN {
        return Err(here(Diagnostic::new(
            "`items_from` leads in a circle",
            "name a prereg that has its own `suite`",
        )));
    }
    let source = Prereg::load_in_chain(&root.prereg(id).map_err(here)?, Texts::Sealed, depth + 1)?.plan;
    let Some(theirs) = source.values["tracks"].get(name).filter(|_| source.design.is_paired()) else {
        let names: Vec<_> = source.tracks.iter().map(|track| track.name.as_str()).collect();
        let fix = format!("give this track the name of a paired track there: {}", names.join(", "));
        return Err(here(Diagnostic::new(
            format!("`{id}` has no paired track named `{name}`"),
            fix,
        )));
    };
    for (key, value) in INHERITED.into_iter().filter_map(|key| Some((key, theirs.get(key)?))) {
        track.set(key, value.into());
    }
    Ok(())
}

/// A switch written `1.10` may be a version, and would reach the seat as `1.1`.
fn check_switch_spellings(tree: &Node) -> Result<(), Diagnostic> {
    let live = tree.matching(&["switches", "*"]);
    let of_arms = tree.matching(&["arms", "*", "switches", "*"]);
    for (keys, value) in live.into_iter().chain(of_arms) {
        if let (Some(read), Some(text)) = (value.respelled(), value.text()) {
            let problem = format!("`{text}` would reach the seat as `{read}`");
            let fix = format!("write `{read}` for the number, or `\"{text}\"` for the text");
            return Err(Diagnostic::new(problem, fix).under(keys));
        }
    }
    Ok(())
}
