//! From the paths on the command line to projects, and running something on each of them.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use super::progress::Progress;
use super::{Status, output, parallel};
use crate::checks::Severity;
use crate::engine::Session;
use crate::engine::journal::Journal;
use crate::loader::{Fate, Miss, User, Viewpoint, project_of};
use crate::project::{Project, ReadError, enclosing_repository, folders};
use crate::report::{Done, Outcome};
use crate::syntax::path;

#[derive(clap::Args, Default)]
pub(crate) struct Targets {
    /// Project folders, or files to narrow the run to [default: the enclosing git repository, else this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Take every git repository below the named folders as a project
    #[arg(short, long)]
    pub recursive: bool,
    /// Take the paths as a list of changed files: skip those that are gone, or in a template or fixture folder
    #[arg(long, conflicts_with = "recursive")]
    pub changed: bool,
}

/// One project, and the files in it that were named.
pub(crate) struct Target {
    /// Absolute, with no symlink in it.
    pub root: String,
    /// Absolute.
    named: Vec<String>,
    /// Why the project cannot be opened, if that is known already.
    failure: Option<String>,
}

/// What all the projects of one command share.
pub(crate) struct Run {
    pub working_folder: String,
    /// The top of the repository that holds the working folder, else that folder.
    top: OnceLock<String>,
    pub journal: Journal,
    pub targets: Vec<Target>,
    /// Whether the report is a table of projects.
    pub is_bulk: bool,
}

fn real(place: &Path) -> Result<PathBuf> {
    dunce::canonicalize(place).with_context(|| format!("cannot open {}", place.display()))
}

impl Targets {
    pub(crate) fn resolve(&self) -> Result<Run> {
        let here = real(Path::new("."))?;
        let working_folder = path::from_os(&here);
        let mut run = Run {
            journal: Journal::new(&working_folder)?,
            working_folder,
            top: OnceLock::new(),
            targets: Vec::new(),
            is_bulk: self.recursive,
        };
        match self.paths.as_slice() {
            [] if self.recursive => repositories_below(&here).iter().for_each(|root| run.add(root, None)),
            [] => run.add(&enclosing_repository(&here).unwrap_or_else(|| here.clone()), None),
            [only] => self.add(&mut run, only, &here)?,
            // One bad path among several is reported, and the others go on.
            paths => {
                for named in paths {
                    if let Err(error) = self.add(&mut run, named, &here) {
                        run.targets.push(Target {
                            root: path::from_os(&here.join(named)),
                            named: Vec::new(),
                            failure: Some(format!("{error:#}")),
                        });
                    }
                }
            }
        }
        ensure!(self.changed || !run.targets.is_empty(), "there is no git repository below that folder");
        run.is_bulk |= run.targets.len() > 1;
        Ok(run)
    }

    fn add(&self, run: &mut Run, named: &Path, here: &Path) -> Result<()> {
        let is_claudes = |folder: &Path| folder.ends_with(".claude") || folder.ends_with(".claude/rules");
        if named.is_dir() && self.recursive {
            repositories_below(&real(named)?).iter().for_each(|root| run.add(root, None));
        } else if named.is_dir() && !is_claudes(named) {
            run.add(&real(named)?, None);
        } else if !self.changed || named.symlink_metadata().is_ok() {
            std::fs::symlink_metadata(named).with_context(|| format!("cannot open {}", named.display()))?;
            // The file's own name is kept, since it may be a link that the client knows it by.
            let file = real(&here.join(named.parent().unwrap_or(named)))?.join(named.file_name().unwrap_or_default());
            let root = project_of(&file, here);
            if !self.changed || !folders::is_template(&path::from_os(file.strip_prefix(&root)?)) {
                run.add(&root, Some(path::from_os(&file)));
            }
        }
        Ok(())
    }
}

/// The repositories in and below `folder`, sorted. Those inside another one belong to it.
fn repositories_below(folder: &Path) -> Vec<PathBuf> {
    let mut entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    while let Some(entry) = entries.next() {
        let Some(entry) =
            entry.map_err(|error| output::warning(&error.to_string())).ok().filter(|entry| entry.file_type().is_dir())
        else {
            continue;
        };
        let is_repository = entry.path().join(".git").exists();
        if entry.depth() > 0 && (is_repository || entry.file_name() == ".git" || entry.file_name() == "node_modules") {
            entries.skip_current_dir();
        }
        found.extend(is_repository.then(|| entry.into_path()));
    }
    found
}

impl Run {
    fn add(&mut self, root: &Path, file: Option<String>) {
        let root = path::from_os(root);
        match self.targets.iter_mut().find(|target| target.root == root) {
            Some(target) if file.is_none() || target.named.is_empty() => target.named.clear(),
            Some(target) => target.named.extend(file),
            None => self.targets.push(Target { root, named: Vec::from_iter(file), failure: None }),
        }
    }

    /// The way from the working folder to `root`; empty if they are the same.
    pub(crate) fn place(&self, root: &str) -> String {
        if root == self.working_folder { String::new() } else { path::relative(&self.working_folder, root) }
    }

    /// What a patch puts before a project's paths, so that it applies from the working folder.
    /// Inside a repository, git reads them from its top.
    pub(crate) fn patch_prefix(&self, root: &str) -> String {
        let top = || {
            enclosing_repository(Path::new(&self.working_folder))
                .map_or(self.working_folder.clone(), |top| path::from_os(&top))
        };
        path::below(root, self.top.get_or_init(top))
            .map(String::from)
            .unwrap_or_else(|| if self.is_bulk { self.place(root) } else { String::new() })
    }

    /// Rolls back a run that was killed, so that every command sees a whole project.
    pub(crate) fn recover(&self, root: &str) -> Result<bool> {
        let was_interrupted = self.journal.recover(root)?;
        if was_interrupted {
            output::warning(&format!("an earlier run in {root} was interrupted, and has been rolled back"));
        }
        Ok(was_interrupted)
    }

    pub(crate) fn open(&self, target: &Target, viewpoint: &Viewpoint) -> Result<Session> {
        ensure!(target.failure.is_none(), "{}", target.failure.as_deref().unwrap_or_default());
        self.recover(&target.root)?;
        let project = Project::open(Path::new(&target.root))?;
        for (folder, reason) in project.unreadable_folders() {
            output::warning(&format!("cannot list {}: {reason}", path::join(&self.place(&target.root), folder)));
        }
        if let (None, [_, ..], []) = (project.git().top(), project.nested_repositories(), target.named.as_slice()) {
            output::warning(&format!("the repositories in {} are left out; `--recursive` takes each", target.root));
        }
        let named = target.named.iter().map(|file| project.localize(file));
        let named =
            named.flat_map(|file| [project.resolve(&file).map(|(real, _)| real), Some(file)]).flatten().collect();
        Ok(Session::new(project, viewpoint, named))
    }

    /// Does `work` on each project, on every core unless a person is asked. The order of the outcomes is that of the projects.
    pub(crate) fn each(
        &self,
        with_user: bool,
        in_turn: bool,
        work: impl Fn(Session, &str) -> Result<Done> + Sync,
    ) -> Vec<Outcome> {
        let viewpoint = Viewpoint { user: with_user.then(User::from_environment).flatten(), ..Viewpoint::default() };
        let progress = (self.is_bulk && !in_turn).then(|| Progress::start(self.targets.len())).flatten();
        let outcome = |target: &Target| {
            let place = self.place(&target.root);
            let result = self
                .open(target, &viewpoint)
                .and_then(|session| work(session, &place))
                .map_err(|error| format!("{error:#}"));
            progress.iter().for_each(|progress| progress.advance(1));
            Outcome { place, result }
        };
        // With `--user`, the projects share the user's files.
        match in_turn || with_user || !self.is_bulk {
            true => self.targets.iter().map(outcome).collect(),
            false => parallel::map(&self.targets, outcome),
        }
    }

    /// Reports the projects that failed, and says how the command went.
    pub(crate) fn conclude(&self, outcomes: Vec<Outcome>, failing: Option<Severity>) -> Status {
        let status = |outcome: &Outcome| match &outcome.result {
            Err(failure) => {
                output::error(&if self.is_bulk { format!("{}: {failure}", outcome.name()) } else { failure.clone() });
                Status::Failure
            }
            Ok(done) if could_not_read(done) => Status::Failure,
            Ok(done)
                if failing.is_some_and(|failing| done.findings.iter().any(|finding| finding.severity >= failing)) =>
            {
                Status::Findings
            }
            Ok(_) => Status::Fine,
        };
        let worst = outcomes.iter().map(status).max().unwrap_or(Status::Fine);
        // The process is about to end, and freeing a large tree takes a while.
        std::mem::forget(outcomes);
        worst
    }
}

fn could_not_read(done: &Done) -> bool {
    let model = &done.session.current.model;
    let is_failure = |miss: &Miss| matches!(miss, Miss::Unreadable(ReadError::Failed(_)));
    let is_reported = || done.findings.iter().any(|finding| finding.check == "unreadable-file");
    (model.skips().any(|skip| is_failure(&skip.miss))
        || model.edges().any(|edge| matches!(&edge.fate, Fate::Missed(miss) if is_failure(miss))))
        && is_reported()
}
