//! A prereg on disk: its file, the suite files it names, and where in them a mistake stands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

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

    pub fn load(file: &Path) -> Result<Self, Diagnostic> {
        Self::load_in_chain(file, 0)
    }

    fn load_in_chain(file: &Path, depth: usize) -> Result<Self, Diagnostic> {
        let root = Root::of(file)?;
        let mut files = Files {
            main: Self::document(file)?,
            suites: HashMap::new(),
        };
        let plan = files
            .inline(&root, depth)
            .and_then(|mut tree| check_spelling(&mut tree).and_then(|()| Plan::read(&tree)))
            .map_err(|e| files.locate(e))?;
        Ok(Self { root, plan, files })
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

    /// The prereg's tree, with each suite's file and each `items_from` filled in.
    fn inline(&mut self, root: &Root, depth: usize) -> Result<Node, Diagnostic> {
        let mut tree = self.main.root.clone();
        for (name, track) in tree.get_mut("tracks").into_iter().flat_map(Node::entries_mut) {
            if let Some(id) = track.get("items_from").and_then(Node::text).map(str::to_owned) {
                inherit(track, name, &id, root, depth).map_err(|e| e.under(["tracks", name]))?;
            } else if let Some(file) = track
                .get("suite")
                .and_then(Node::text)
                .map(|file| root.path().join(file))
            {
                if !file.is_file() || !Root::is_yaml(&file) {
                    let fix = "name a YAML file relative to the root, or write the suite here: {kind: questions, file: ..., score: exact}";
                    return Err(Diagnostic::new("this is not a suite's file", fix).under(["tracks", name, "suite"]));
                }
                let suite = Prereg::document(&file)?;
                track.set("suite", suite.root.clone());
                self.suites.insert(name.to_owned(), suite);
            }
        }
        Ok(tree)
    }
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
    let source = Prereg::load_in_chain(&root.prereg(id).map_err(here)?, depth + 1)?.plan;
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
fn check_spelling(tree: &mut Node) -> Result<(), Diagnostic> {
    let check = |holder: &mut Node| {
        holder
            .get_mut("switches")
            .into_iter()
            .flat_map(Node::entries_mut)
            .try_for_each(|(name, value)| match value.respelled().zip(value.text()) {
                Some((read, text)) => {
                    let fix = format!("write `{read}` for the number, or `\"{text}\"` for the text");
                    Err(
                        Diagnostic::new(format!("`{text}` would reach the seat as `{read}`"), fix)
                            .under(["switches", name]),
                    )
                }
                None => Ok(()),
            })
    };
    check(tree)?;
    tree.get_mut("arms")
        .into_iter()
        .flat_map(Node::entries_mut)
        .try_for_each(|(name, arm)| check(arm).map_err(|e| e.under(["arms", name])))
}
