//! A prereg on disk: its file, the suite files it names, and where in them a mistake stands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::document::{is_yaml, read_document};
use super::items_from;
use super::plan::Plan;
use super::root::Root;
use super::sealed_plan::SealedPlan;
use super::sealed_values::changes;
use super::snapshot::Snapshot;
use super::text_files::{self, Texts};
use crate::diagnostic::Diagnostic;
use crate::yaml::{Document, Node};

/// A longer chain of `items_from` is taken for a circle.
const LONGEST_CHAIN: usize = 32;

pub struct Prereg {
    pub root: Root,
    pub plan: Plan,
    /// Included files, such as prompts, that were edited after sealing. `plan` has their sealed text.
    pub edited_texts: Vec<String>,
    /// Whether its seal says that its decision is final. It then takes nothing from any other file.
    pub is_closed: bool,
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
        let from_root = root.path().join(path);
        if from_root.is_file() {
            return Self::load(&from_root);
        }
        Self::load_in(&root, &root.prereg(path_or_id)?)
    }

    /// Reads a prereg. If it is sealed, the files that it includes have their sealed text.
    pub fn load(file: &Path) -> Result<Self, Diagnostic> {
        Self::load_in(&Root::of(file)?, file)
    }

    /// The same for a prereg of a root that is at hand.
    pub fn load_in(root: &Root, file: &Path) -> Result<Self, Diagnostic> {
        Self::load_in_chain(root, file, Texts::Sealed, 0)
    }

    /// The prereg with today's text of the files that it includes, except those that were sealed from git.
    pub fn for_amendment(&self) -> Result<Self, Diagnostic> {
        Self::load_in_chain(&self.root, self.file(), Texts::ForAmendment, 0)
    }

    /// The prereg with today's text of all the files that it includes.
    pub fn for_dev(&self) -> Result<Self, Diagnostic> {
        Self::load_in_chain(&self.root, self.file(), Texts::ForDevRun, 0)
    }

    /// `depth` counts the preregs whose `items_from` led here.
    fn load_in_chain(root: &Root, file: &Path, texts: Texts, depth: usize) -> Result<Self, Diagnostic> {
        let mut files = Files {
            main: read_document(file)?,
            suites: HashMap::new(),
        };
        let load_source = |id: &str| {
            if depth > LONGEST_CHAIN {
                let fix = "name a prereg that has its own `suite`";
                return Err(Diagnostic::new("`items_from` leads in a circle", fix));
            }
            let source = Self::load_in_chain(root, &root.prereg(id)?, Texts::Sealed, depth + 1)?;
            Ok(source.plan)
        };
        let sealed = SealedPlan::of(&files.main.root, root);
        let is_closed = sealed.is_closed();
        let mut read = || -> Result<_, Diagnostic> {
            let mut tree = if is_closed {
                files.main.root.clone()
            } else {
                files.with_suites_inline(root)?
            };
            let edited_texts = text_files::fill_in(&mut tree, root, &sealed.plan, texts)?;
            if is_closed {
                sealed.fill_in_tracks(&mut tree);
            } else {
                items_from::fill_in(&mut tree, &load_source)?;
            }
            check_switch_spellings(&tree)?;
            let plan = Plan::read(&tree)?;
            plan.check_arm_names()?;
            Ok((plan, edited_texts))
        };
        let (plan, edited_texts) = read().map_err(|e| files.locate(e))?;
        Ok(Self {
            root: root.clone(),
            plan,
            edited_texts,
            is_closed,
            files,
        })
    }

    /// Refuses a closed prereg. `done` completes "it cannot be", as in "amended".
    pub fn check_not_closed(&self, done: &str) -> Result<(), Diagnostic> {
        if !self.is_closed {
            return Ok(());
        }
        let problem = format!("`{}` is closed, so it cannot be {done}", self.plan.id);
        Err(Diagnostic::new(problem, "copy the prereg, and give the copy a new `id`").in_file(self.file()))
    }

    /// How the prereg's own file differs from a sealed plan, leaving aside the suites' files that it names.
    pub fn own_changes_since(&self, sealed: &Snapshot) -> Vec<String> {
        let mut values = self.plan.values.clone();
        for track in self.files.suites.keys() {
            values["tracks"][track]["suite"] = sealed.plan["tracks"][track]["suite"].clone();
        }
        changes(&sealed.plan, &values)
    }

    /// Reads a YAML file of configuration.
    pub fn document(file: &Path) -> Result<Document, Diagnostic> {
        read_document(file)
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
            if !file.is_file() || !is_yaml(&file) {
                let fix = "name a YAML file relative to the root, or write the suite here: \
                           {kind: questions, file: ..., score: exact}";
                return Err(Diagnostic::new("this is not a suite's file", fix).under(["tracks", name, "suite"]));
            }
            let suite = read_document(&file)?;
            track.set("suite", suite.root.clone());
            self.suites.insert(name.to_owned(), suite);
        }
        Ok(tree)
    }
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
