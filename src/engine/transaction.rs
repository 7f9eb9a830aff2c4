//! Writes a set of files whole or not at all. Every step can be taken back from what the disk shows.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::system::{self, sync_folder};
use crate::project::{Content, FileChange, Project, threads};
use crate::syntax::path;

/// What is at a path, as the journal keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
    Link(String),
}

impl Stored {
    fn of(content: &Content) -> Self {
        match content {
            Content::File(document) => Self::file(document.bytes().to_vec()),
            Content::Link(target) => Self::Link(target.clone()),
        }
    }

    fn file(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }

    /// Whether `file` holds exactly `wanted`.
    fn is_at(wanted: Option<&Self>, file: &str) -> bool {
        let Some(metadata) = metadata(file) else { return wanted.is_none() };
        let holds = |bytes: &[u8]| {
            metadata.is_file()
                && metadata.len() == bytes.len() as u64
                && fs::read(file).is_ok_and(|found| found == bytes)
        };
        match wanted {
            Some(Self::Text(text)) => holds(text.as_bytes()),
            Some(Self::Bytes(bytes)) => holds(bytes),
            Some(Self::Link(target)) => fs::read_link(file).is_ok_and(|found| path::from_os(&found) == *target),
            None => false,
        }
    }
}

fn metadata(file: &str) -> Option<fs::Metadata> {
    fs::symlink_metadata(file).ok()
}

/// One file's way from before to after. Paths are absolute and have no symlink above them.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Rename { from: String, to: String },
    Put { path: String, before: Option<Stored>, after: Option<Stored>, mode: Option<u32> },
}

impl Step {
    fn target(&self) -> &str {
        match self {
            Self::Rename { to: path, .. } | Self::Put { path, .. } => path,
        }
    }

    fn reversed(&self) -> Self {
        match self.clone() {
            Self::Rename { from, to } => Self::Rename { from: to, to: from },
            Self::Put { path, before, after, mode } => Self::Put { path, before: after, after: before, mode },
        }
    }

    /// Whether the disk shows that this step was taken.
    fn is_done(&self) -> bool {
        match self {
            Self::Rename { from, to } => exists_exactly(to, from) && !exists_exactly(from, to),
            Self::Put { path, after, .. } => Stored::is_at(after.as_ref(), path),
        }
    }

    /// Writes the new content beside its place, where a full disk stops the run before anything is replaced.
    fn stage(&self, staged: &str) -> io::Result<()> {
        let Self::Put { path, after: Some(after), mode, .. } = self else { return Ok(()) };
        let bytes = match after {
            Stored::Link(target) => return system::symlink(target, staged),
            Stored::Text(text) => text.as_bytes(),
            Stored::Bytes(bytes) => bytes,
        };
        let mut file = fs::File::create_new(staged)?;
        system::take_over(&file, *mode, metadata(path).or_else(|| metadata(path::parent(path))))?;
        file.write_all(bytes)?;
        file.sync_data()
    }

    fn take(&self, staged: &str) -> io::Result<()> {
        match self {
            Self::Rename { from, to } => fs::rename(from, to),
            Self::Put { path, after: Some(_), .. } => fs::rename(staged, path),
            Self::Put { path, .. } => fs::remove_file(path),
        }
    }
}

/// Whether `file` exists under this very name, which only a listing can tell where `twin` differs just in letter case.
fn exists_exactly(file: &str, twin: &str) -> bool {
    let is_listed = || {
        fs::read_dir(path::parent(file))
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_name() == path::name(file))
    };
    metadata(file).is_some() && (file.to_lowercase() != twin.to_lowercase() || is_listed())
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Transaction {
    /// Makes the names of staged files unique.
    id: String,
    steps: Vec<Step>,
    /// Folders that the steps need and that do not exist.
    new_folders: BTreeSet<String>,
    /// Folders to remove if the steps leave them empty.
    old_folders: BTreeSet<String>,
}

impl Transaction {
    pub(super) fn new(id: &str, project: &Project, changes: &[FileChange]) -> Self {
        let (mut renames, mut puts, mut old_folders) = (Vec::new(), Vec::new(), BTreeSet::new());
        for change in changes {
            if let Some((from, to)) = change.renaming() {
                let (mut from, to) = (project.absolute(from), project.absolute(to));
                // Some file systems that ignore letter case take this for a renaming to the same name, and do nothing.
                if from.to_lowercase() == to.to_lowercase() {
                    let between = format!("{from}.memfix-{id}");
                    renames.push(Step::Rename { from, to: between.clone() });
                    from = between;
                }
                renames.push(Step::Rename { from, to });
            }
            if change.before != change.after {
                let mode = change.from.as_ref().and_then(|from| system::mode(&metadata(&project.absolute(from))?));
                let (before, after) = (change.before.as_ref().map(Stored::of), change.after.as_ref().map(Stored::of));
                puts.push(Step::Put { path: project.absolute(change.path()), before, after, mode });
            }
            let left = change.from.iter().filter(|from| change.to.as_ref() != Some(from) && !path::is_absolute(from));
            old_folders.extend(
                left.flat_map(|from| path::ancestors(from))
                    .filter(|folder| !folder.is_empty())
                    .map(|folder| project.absolute(folder)),
            );
        }
        renames.append(&mut puts);
        Self::planned(id, renames, old_folders)
    }

    fn planned(id: &str, steps: Vec<Step>, old_folders: BTreeSet<String>) -> Self {
        let missing = |step| {
            path::ancestors(Step::target(step)).take_while(|folder| metadata(folder).is_none()).map(String::from)
        };
        Self { id: id.into(), new_folders: steps.iter().flat_map(missing).collect(), steps, old_folders }
    }

    /// The transaction that takes this one back, but for the files that someone has put back already.
    pub(super) fn reversed(&self, id: &str) -> Self {
        let renames = self.steps.iter().filter_map(|step| match step {
            Step::Rename { from, to } => Some([from.as_str(), to]),
            Step::Put { .. } => None,
        });
        let renamed: BTreeSet<&str> = renames.flatten().collect();
        let is_due = |step: &Step| renamed.contains(step.target()) || !step.is_done();
        Self::planned(
            id,
            self.steps.iter().rev().map(Step::reversed).filter(is_due).collect(),
            self.new_folders.clone(),
        )
    }

    /// The steps as changes to files, with paths as `localize` spells them.
    pub(super) fn changes(&self, localize: impl Fn(&str) -> String) -> Vec<FileChange> {
        let content = |stored: &Stored| match stored.clone() {
            Stored::Text(text) => Content::file(text),
            Stored::Bytes(bytes) => Content::file(bytes),
            Stored::Link(target) => Content::Link(target),
        };
        let mut changes: Vec<FileChange> = Vec::new();
        // Where each file that an earlier step wrote is among the changes.
        let mut written: FxHashMap<&str, usize> = FxHashMap::default();
        for step in &self.steps {
            let (source, is_new) = match step {
                Step::Rename { from, .. } => (from, false),
                Step::Put { path, before, .. } => (path, before.is_none()),
            };
            let index = written.remove(source.as_str()).unwrap_or_else(|| {
                changes.push(FileChange {
                    from: (!is_new).then(|| localize(source)),
                    to: None,
                    before: None,
                    after: None,
                });
                changes.len() - 1
            });
            let change = &mut changes[index];
            change.to = Some(localize(step.target()));
            if let Step::Put { before, after, .. } = step {
                (change.before, change.after) = (before.as_ref().map(content), after.as_ref().map(content));
                change.to = change.to.take().filter(|_| after.is_some());
            }
            written.insert(step.target(), index);
        }
        changes
    }

    /// Refuses unless every file is as the steps expect, can be replaced, and is where it seems to be.
    pub(super) fn check(&self, localize: impl Fn(&str) -> String + Sync) -> Result<()> {
        let changes = self.changes(str::to_string);
        let vacated: BTreeSet<&str> = changes
            .iter()
            .filter(|change| change.from != change.to)
            .filter_map(|change| change.from.as_deref())
            .collect();
        let check = |change: &FileChange| {
            if let Some(from) = &change.from {
                let is_same = change
                    .before
                    .as_ref()
                    .map_or(metadata(from).is_some(), |before| Stored::is_at(Some(&Stored::of(before)), from));
                ensure!(is_same, "{} has changed in the meantime", localize(from));
                let is_locked = metadata(from).is_some_and(|found| found.is_file() && found.permissions().readonly());
                ensure!(!is_locked || change.before.is_none(), "{} is read-only", localize(from));
            }
            if let Some(to) =
                change.to.as_ref().filter(|to| change.from.as_ref() != Some(to) && !vacated.contains(to.as_str()))
            {
                ensure!(
                    !exists_exactly(to, change.from.as_deref().unwrap_or_default()),
                    "{} has appeared in the meantime",
                    localize(to)
                );
            }
            Ok(())
        };
        threads::flat_map_in_batches(64, &changes, |change| [check(change)]).into_iter().collect::<Result<()>>()?;
        let places = changes.iter().flat_map(|change| change.from.iter().chain(&change.to));
        let folders: BTreeSet<_> = places
            .filter_map(|file| path::ancestors(file).find(|folder| !self.new_folders.contains(*folder)))
            .collect();
        for folder in folders {
            let real = dunce::canonicalize(folder).with_context(|| format!("cannot open {}", localize(folder)))?;
            ensure!(
                path::from_os(&real).to_lowercase() == folder.to_lowercase(),
                "{} has become a symlink",
                localize(folder)
            );
        }
        Ok(())
    }

    fn staged(&self, index: usize) -> String {
        path::join(path::parent(self.steps[index].target()), &format!(".memfix-{}-{index}.tmp", self.id))
    }

    /// Takes the steps. After an error, `roll_back` must follow.
    pub(super) fn run(&self, localize: impl Fn(&str) -> String + Sync) -> Result<()> {
        let failed = |file: &str| format!("cannot write {}", localize(file));
        for folder in &self.new_folders {
            fs::create_dir_all(folder).with_context(|| failed(folder))?;
        }
        let stage =
            |(index, step): (usize, &Step)| step.stage(&self.staged(index)).with_context(|| failed(step.target()));
        threads::map(self.steps.iter().enumerate(), stage).into_iter().collect::<Result<()>>()?;
        for (index, step) in self.steps.iter().enumerate() {
            step.take(&self.staged(index)).with_context(|| failed(step.target()))?;
        }
        remove_empty(&self.old_folders);
        let folders: BTreeSet<_> = self.steps.iter().map(|step| path::parent(step.target())).collect();
        threads::map(folders, |folder| sync_folder(Path::new(folder)));
        Ok(())
    }

    /// Takes back whichever steps were taken, however the run ended. A file that someone has changed since is left alone.
    pub(super) fn roll_back(&self) -> Result<()> {
        let mut failures = Vec::new();
        for index in 0..self.steps.len() {
            let _ = fs::remove_file(self.staged(index));
        }
        for (index, step) in self.steps.iter().enumerate().rev().filter(|(_, step)| step.is_done()) {
            let back = step.reversed();
            let staged = self.staged(index);
            let folders = [path::parent(back.target()), path::parent(&staged)];
            let taken = folders
                .iter()
                .try_for_each(fs::create_dir_all)
                .and_then(|()| back.stage(&staged))
                .and_then(|()| back.take(&staged));
            failures.extend(taken.err().map(|error| format!("{}: {error}", back.target())));
        }
        remove_empty(&self.new_folders);
        if !failures.is_empty() {
            bail!("cannot restore {}", failures.join("; "));
        }
        Ok(())
    }
}

fn remove_empty(folders: &BTreeSet<String>) {
    for folder in folders.iter().rev() {
        // One that still holds something stays.
        let _ = fs::remove_dir(folder);
    }
}
