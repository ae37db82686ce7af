//! The source keeps the shape that docs/architecture.md describes: imports go one way, with no circles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use regex::Regex;
use walkdir::WalkDir;

use crate::support::repository;

/// A module's path from the crate's root, such as `["stats", "exact"]`.
type Module = Vec<String>;

/// The code of every module, without comments and tests.
struct Source(BTreeMap<Module, String>);

/// Code somewhere under `parent::from` names something under `parent::to`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Import {
    parent: Module,
    from: String,
    to: String,
}

impl Source {
    fn of_bench() -> Self {
        let folder = repository().join("src");
        let entries = WalkDir::new(&folder)
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let files = entries.filter(|file| file.extension().is_some_and(|end| end == "rs"));
        Self::of_files(files.map(|file| {
            let name = file.strip_prefix(&folder).unwrap().to_str().unwrap().to_owned();
            (name, fs::read_to_string(&file).unwrap())
        }))
    }

    fn of_files(files: impl Iterator<Item = (String, String)>) -> Self {
        let test_module = Regex::new(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod (\w+);").unwrap();
        let not_code = Regex::new(r"(?m)^ *//.*|^#\[cfg\(test\)\]\n(?:mod \w+ \{(?s:.*)|use [^;]*;)").unwrap();
        let mut modules = BTreeMap::new();
        let mut test_modules: Vec<Module> = Vec::new();
        for (name, text) in files {
            let parts = name.trim_end_matches(".rs").split('/');
            let module: Module = parts.filter(|part| !["lib", "mod"].contains(part)).map_into().collect();
            for declared in test_module.captures_iter(&text) {
                test_modules.push(child(&module, &declared[1]));
            }
            modules.insert(module, not_code.replace_all(&text, "").into_owned());
        }
        modules.retain(|module, _| !test_modules.iter().any(|tests| module.starts_with(tests)));
        Self(modules)
    }

    fn imports(&self) -> BTreeSet<Import> {
        let path = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\})?").unwrap();
        let mut imports = BTreeSet::new();
        for (module, code) in &self.0 {
            for found in path.captures_iter(code) {
                let prefix = resolve(module, &found[1]);
                let targets = match found.get(2) {
                    Some(list) => list.as_str().split(',').map(|name| resolve(&prefix, name)).collect(),
                    None => vec![prefix],
                };
                imports.extend(targets.iter().filter_map(|target| self.import_of(module, target)));
            }
        }
        imports
    }

    /// `None` for something that belongs to the module itself or to one of its parents.
    fn import_of(&self, module: &[String], target: &[String]) -> Option<Import> {
        let depth = module.iter().zip(target).position(|(own, other)| own != other)?;
        let parent = module[..depth].to_vec();
        let to = self.child_with(&parent, &target[depth])?;
        let from = module[depth].clone();
        (from != to).then_some(Import { parent, from, to })
    }

    /// The child module of that name, or the one from which `parent` takes that name.
    fn child_with(&self, parent: &[String], name: &str) -> Option<String> {
        let is_child = |name: &&str| self.0.contains_key(&child(parent, name));
        if is_child(&name) {
            return Some(name.to_owned());
        }
        let statements = self.0[parent].split(';').filter_map(|text| text.rsplit_once("use "));
        let mut used = statements.filter_map(|(_, path)| path.split_once("::"));
        let has_name = |names: &str| names.split(['{', '}', ',', ':', ' ', '\n']).contains(&name);
        let (module, _) = used.find(|(module, names)| is_child(module) && has_name(names))?;
        Some(module.to_owned())
    }

    /// Each group of modules that import one another.
    fn circles(&self) -> Vec<String> {
        let mut graph = DiGraph::<String, ()>::new();
        let mut nodes = BTreeMap::new();
        for Import { parent, from, to } in self.imports() {
            let [from, to] = [from, to].map(|name| {
                let name = child(&parent, &name).join("::");
                *nodes.entry(name.clone()).or_insert_with(|| graph.add_node(name))
            });
            graph.add_edge(from, to, ());
        }
        let circles = kosaraju_scc(&graph).into_iter().filter(|group| group.len() > 1);
        circles
            .map(|group| group.iter().map(|node| &graph[*node]).sorted().join(", "))
            .collect()
    }
}

fn child(parent: &[String], name: &str) -> Module {
    [parent, &[name.to_owned()]].concat()
}

/// Where `path` leads from inside `module`.
fn resolve(module: &[String], path: &str) -> Module {
    let mut target = module.to_vec();
    let without_alias = path.split_whitespace().next().unwrap_or("self");
    for step in without_alias.split("::") {
        match step {
            "crate" => target.clear(),
            "super" => _ = target.pop(),
            "self" => {}
            name => target.push(name.to_owned()),
        }
    }
    target
}

fn top_level_imports(source: &Source) -> impl Iterator<Item = Import> {
    source.imports().into_iter().filter(|import| import.parent.is_empty())
}

#[test]
fn a_module_imports_only_from_those_above_it_in_lib_rs() {
    let source = Source::of_bench();
    let root = &source.0[&Module::new()];
    let place = |name: &str| root.find(&format!("mod {name};")).unwrap();
    let backwards: Vec<Import> = top_level_imports(&source)
        .filter(|import| place(&import.to) > place(&import.from))
        .collect();
    assert_eq!(backwards, []);
}

#[test]
fn no_modules_import_one_another_in_a_circle() {
    let circles = Source::of_bench().circles();
    assert!(circles.is_empty(), "these import one another:\n{}", circles.join("\n"));
}

#[test]
fn the_core_knows_neither_the_demo_seats_nor_the_causal_mathematics() {
    let source = Source::of_bench();
    let users_of = |module: &str| -> Vec<String> {
        let imports = top_level_imports(&source).filter(|import| import.to == module);
        imports.map(|import| import.from).collect()
    };
    assert_eq!(users_of("demo"), ["cli"]);
    // The causal suites and their scorers are kinds like any other, in `suite` and `score`.
    assert_eq!(users_of("causal"), ["cli", "demo", "score", "suite"]);
}

#[test]
fn a_circle_is_found_through_a_parents_export_and_not_through_tests_or_comments() {
    let circles_with = |second: &str| {
        let files = [
            ("lib.rs", "mod room;"),
            ("room/mod.rs", "mod one;\nmod two;\npub use one::{Other, Thing};"),
            ("room/one.rs", "use crate::room::two::helper;"),
            ("room/two.rs", second),
        ];
        Source::of_files(files.into_iter().map(|(name, text)| (name.into(), text.into()))).circles()
    };
    assert_eq!(circles_with("use super::{Own, Thing};"), ["room::one, room::two"]);
    assert_eq!(circles_with("fn f() { super::one::g() }"), ["room::one, room::two"]);
    assert!(circles_with("/// See [`super::Thing`].\nuse super::Own;").is_empty());
    assert!(circles_with("#[cfg(test)]\nmod tests {\nuse crate::room::Thing;\n}").is_empty());
}
