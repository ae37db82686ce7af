//! A scratch project as a git repository.

use super::{Finished, Project, Running};

impl Project {
    /// `arguments` are split at spaces.
    pub fn try_git(&self, arguments: &str) -> Finished {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        git.args(arguments.split(' '));
        Running::start(git).finish()
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> &Self {
        self.try_git(arguments).exits(0);
        self
    }

    /// Starts a repository on the branch `main`, which ignores what `bench init` has git ignore.
    pub fn with_git(self) -> Self {
        self.write(".gitignore", "sealed/*/\nresults/*/dev-*/\n");
        self.git("init --initial-branch main");
        self
    }

    #[track_caller]
    pub fn commit(&self) -> &Self {
        self.git("add --all").git("commit --allow-empty --message work")
    }

    /// Commits everything, and gives a clone with a server of its own.
    pub fn cloned(&self) -> Self {
        let clone = Self::empty();
        self.commit();
        clone.git(&format!("clone {} .", self.path("").display()));
        clone
    }
}
