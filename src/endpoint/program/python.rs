//! A Python function as an endpoint or a scorer. The script `serve.py` turns it into a worker.

use std::fmt;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::launcher::{Launcher, working_folder};
use super::pool::{Role, WorkerKind};
use crate::diagnostic::Diagnostic;

const SERVE: &str = include_str!("serve.py");

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Python {
    pub function: Function,
    /// The interpreter; `python3` unless given. A path, such as `.venv/bin/python`, is relative to the root.
    pub python: Option<String>,
    /// The folder to run in, which is also on the import path; the root unless given.
    pub dir: Option<PathBuf>,
    /// More environment variables.
    #[serde(default)]
    pub env: IndexMap<String, String>,
    #[serde(skip)]
    pub role: Role,
}

/// A function in a Python file, as `FILE:NAME`, such as `app/seat.py:answer`. The path is relative to the root.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Function {
    pub file: PathBuf,
    pub name: String,
}

impl TryFrom<String> for Function {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        match written.rsplit_once(':') {
            Some((file, name)) if file.ends_with(".py") && name.split('.').all(is_name) => Ok(Self {
                file: file.into(),
                name: name.to_owned(),
            }),
            _ => Err(format!(
                "`{written}` does not name a Python file and a function in it; \
                 write FILE:NAME, such as app/seat.py:answer"
            )),
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.name)
    }
}

impl Python {
    pub(in crate::endpoint) fn launcher(&self, root: &Path, switch_names: &[String]) -> Result<Launcher, Diagnostic> {
        let file = root.join(&self.function.file);
        if !file.is_file() {
            let problem = format!("the file `{}` does not exist", self.function.file.display());
            return Err(Diagnostic::new(problem, "give its path relative to the root").under(["function"]));
        }
        let interpreter = self.python.as_deref().unwrap_or("python3");
        let program = if interpreter.contains('/') {
            root.join(interpreter)
        } else {
            interpreter.into()
        };
        let role = match self.role {
            Role::Answering => "answer",
            Role::Scoring => "score",
        };
        // `-B` writes no bytecode, which would litter the project and can outlive a quick edit of its source.
        let mut arguments = vec!["-B".into(), "-c".into(), SERVE.into()];
        arguments.extend([file.into_os_string(), self.function.name.as_str().into(), role.into()]);
        Ok(Launcher {
            program,
            arguments,
            dir: working_folder(root, self.dir.as_deref())?,
            env: self.env.clone(),
            switch_names: switch_names.to_vec(),
        })
    }

    pub(in crate::endpoint) fn worker_kind(&self) -> WorkerKind {
        WorkerKind::Python(self.role)
    }
}
