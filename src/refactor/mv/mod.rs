//! Moves a file or folder, and keeps what refers to it pointing at it.

mod losses;
mod patterns;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::gitignore;
use super::rebase::Rebase;
use crate::change::{Change, FileOp, Fix};
use crate::loader::{Model, Role, base_of};
use crate::project::{Content, Kind, Project};
use crate::syntax::pattern::Scope;
use crate::syntax::{Document, Span, path};

type Renaming<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Both paths are in the project and have no symlink above them.
#[derive(Clone, Copy)]
pub(crate) struct Move<'a> {
    pub from: &'a str,
    pub to: &'a str,
}

pub(crate) struct Plan {
    pub fix: Fix,
    /// What would no longer load, a sentence each.
    pub stops: Vec<String>,
    /// What a person should look at afterwards: the file by its new path, where in it, and why.
    pub leftovers: Vec<(String, Option<Span>, String)>,
}

/// The files whose references are kept up, by real path: memory files, loaded or not, the Markdown
/// that they import, and the Markdown in `.claude` folders.
pub(crate) fn instruction_files(project: &Project, model: &Model) -> BTreeMap<String, Arc<Document>> {
    let loaded = model.loads().filter(|load| load.role != Role::Import || path::is_markdown(&load.path));
    let is_named_so = |file: &&str| {
        path::is_markdown(file)
            && (base_of(file).is_some() || file.contains(".claude/") || path::name(file) == "GEMINI.md")
    };
    let named = project.landmarks().filter(is_named_so).filter_map(|file| project.real_file(file));
    let files = loaded.map(|load| load.path.clone()).chain(named).filter(|file| !path::is_absolute(file));
    files
        .filter_map(|file| Some((project.read(&file).ok().filter(|document| document.is_text())?, file)))
        .map(|(document, file)| (file, document))
        .collect()
}

/// The edits that `holders` need when they go where `carried` says, and their targets where `moved` says.
/// Generated text is left alone.
pub(crate) fn repoint<'a>(
    project: &Project,
    holders: impl IntoIterator<Item = (&'a str, &'a Document)>,
    carried: Renaming,
    moved: Renaming,
) -> Change {
    holders.into_iter().fold(Change::default(), |change, (file, document)| {
        let place = carried(file);
        let rebase = Rebase { project, document, from: file, to: place.as_deref().unwrap_or(file), moved };
        let edits = rebase.edits(document.body());
        change.edits(file, edits.into_iter().filter(|edit| !document.markers().is_generated(&edit.span)))
    })
}

impl Move<'_> {
    /// Where `file` goes, if it is among what moves.
    fn of(&self, file: &str) -> Option<String> {
        path::below(file, self.from).map(|rest| path::join(self.to, rest))
    }

    fn after(&self, file: &str) -> String {
        self.of(file).unwrap_or_else(|| file.into())
    }

    /// Moves one instruction file or symlink, and rewrites the references in it and those to it in `others`.
    pub(crate) fn one_file<'a>(
        &self,
        project: &Project,
        others: impl Iterator<Item = (&'a str, &'a Document)>,
    ) -> Change {
        let own =
            project.read(self.from).ok().filter(|own| own.is_text() && project.kind(self.from) == Some(Kind::File));
        let others = others.filter(|(file, other)| *file != self.from && other.text.contains(path::name(self.from)));
        let moved = |file: &str| self.of(file);
        repoint(project, others, &moved, &moved)
            .and(repoint(project, own.as_deref().map(|own| (self.from, own)), &moved, &moved))
            .rename(self.from, self.to)
            .and(self.retarget(project, self.from))
    }

    /// Keeps the symlink at `link`, if it is one, leading to the same thing.
    fn retarget(&self, project: &Project, link: &str) -> Change {
        let respelt = || {
            let written = (project.kind(link) == Some(Kind::Link)).then(|| project.link_target(link))??;
            let (place, spelt) = (self.after(link), project.join(path::parent(link), &written));
            let target = self.of(&spelt).or_else(|| self.of(&project.real_place(&spelt))).unwrap_or(spelt);
            let respelt = match path::is_absolute(&written) {
                true => project.absolute(&target),
                false => project.relative(path::parent(&place), &target),
            };
            let is_stale = project.join(path::parent(&place), &written) != target;
            is_stale.then(|| Change::default().file(&place, FileOp::Replace(Content::Link(respelt))))
        };
        respelt().unwrap_or_default()
    }

    /// Those of the moving `entries` that a rule with this base and scope loads for.
    fn matched<'a>(
        &self,
        project: &'a Project,
        entries: &'a [String],
        base: &'a str,
        scope: &'a Scope,
    ) -> Vec<&'a str> {
        // With few entries it is quicker to try each than to list the rule's files.
        const FEW: usize = 200;
        let is_met = |file: &&str| scope.matches_from(base, file);
        match entries.len() {
            ..=FEW => entries.iter().map(String::as_str).filter(is_met).collect(),
            _ => project.matching(base, scope).into_iter().filter(|file| path::is_within(file, self.from)).collect(),
        }
    }

    /// The files and symlinks that move.
    fn entries(&self, project: &Project) -> Result<Vec<String>> {
        let Self { from, to } = *self;
        ensure!(!path::is_absolute(from) && !path::is_absolute(to), "memfix moves files only within their project");
        ensure!(project.kind(from).is_some(), "there is no `{from}`");
        ensure!(project.kind(to).is_none(), "`{to}` exists already");
        ensure!(!path::is_within(to, from), "a folder cannot move into itself");
        let entries = project.entries_in(from);
        ensure!(!entries.is_empty(), "`{from}` holds no file");
        if let Some((folder, why)) =
            project.unreadable_folders().iter().find(|(folder, _)| path::is_within(folder, from))
        {
            bail!("`{folder}` cannot be listed: {why}");
        }
        for entry in &entries {
            ensure!(!entry.split('/').any(|name| name == ".git"), "`{from}` holds a git repository, so use `git mv`");
            ensure!(project.kind(entry) != Some(Kind::Special), "`{entry}` is not a regular file");
        }
        Ok(entries)
    }

    pub(crate) fn plan(&self, project: &Project, model: &Model) -> Result<Plan> {
        let entries = self.entries(project)?;
        let renames = entries.iter().fold(Change::default(), |change, file| change.rename(file, &self.after(file)));
        let links =
            project.landmarks().filter(|link| self.of(link).is_none()).chain(entries.iter().map(String::as_str));
        let bare = links.fold(renames, |change, link| change.and(self.retarget(project, link)));
        let moved_only = bare.apply(project)?;

        let mut holders = instruction_files(project, model);
        // The file that is named counts as one, and so does one that becomes memory by the move.
        let is_instructions = |file: &&String| {
            (*file == self.from || base_of(&self.after(file)).is_some())
                && path::has_extension(file, &["md", "mdc", "mdx", "markdown"])
                && project.kind(file) == Some(Kind::File)
        };
        let more =
            entries.iter().filter(is_instructions).filter_map(|file| Some((file.clone(), project.read(file).ok()?)));
        holders.extend(more.filter(|(_, document)| document.is_text()));
        // A reference through a symlinked folder needs nothing if that link follows the move.
        let moved = |target: &str| {
            self.of(target)
                .or_else(|| self.of(&project.real_place(target)).filter(|_| moved_only.resolve(target).is_none()))
        };
        let documents = holders.iter().map(|(file, document)| (file.as_str(), &**document));
        let change = repoint(project, documents, &|file| self.of(file), &moved)
            .and(patterns::rewrite(self, project, model, &entries))
            .and(self.visibility(project, &moved_only, &entries))
            .and(bare);

        let after = change.apply(project)?;
        let mut plan = Plan {
            fix: Fix::new(format!("move it to `{}`", self.to), change),
            stops: Vec::new(),
            leftovers: Vec::new(),
        };
        losses::compare(self, (project, model), &after, &entries, &mut plan);
        plan.leftovers.extend(holders.keys().flat_map(|file| self.mentions(&after, self.after(file))));
        Ok(plan)
    }

    /// Keeps what git ignores ignored, by its topmost folder, and the rest in git's sight.
    fn visibility(&self, project: &Project, after: &Project, entries: &[String]) -> Change {
        let (private, shared): (Vec<_>, Vec<_>) = entries.iter().partition(|file| project.is_private(file));
        let mixed: FxHashSet<_> = shared.iter().flat_map(|file| path::ancestors(file)).collect();
        let topmost = |file: &&String| {
            let is_private = |folder: &&str| {
                path::is_within(folder, self.from) && !mixed.contains(folder) && project.is_folder_ignored(folder)
            };
            self.after(path::ancestors(file).take_while(is_private).last().unwrap_or(file))
        };
        let mut private: Vec<_> = private.iter().map(topmost).collect();
        private.dedup();
        // One that is tracked in spite of a rule is still so afterwards, and needs no exception.
        let shared: Vec<_> =
            shared.iter().filter(|file| !project.is_ignored(file)).map(|file| self.after(file)).collect();
        let mut change = gitignore::classify(after, &shared, false).and(gitignore::classify(after, &private, true));
        // Edits are made before moves, so a `.gitignore` that moves is edited by its old path.
        let back = Move { from: self.to, to: self.from };
        change.edits = change.edits.into_iter().map(|(file, edits)| (back.after(&file), edits)).collect();
        change
    }

    /// Where `file` still names the old path in its prose or code, which may or may not mean the same thing.
    fn mentions(&self, after: &Project, file: String) -> Vec<(String, Option<Span>, String)> {
        let Ok(document) = after.read(&file) else { return Vec::new() };
        let (text, is_part) = (&document.text, |c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        let is_path = |span: &Span| {
            let (before, rest) = (&text[..span.start], &text[span.end..]);
            let is_whole = !before.ends_with(|c| is_part(c) || "/.".contains(c))
                && !rest.trim_start_matches('.').starts_with(is_part);
            is_whole && (self.from.contains(['/', '.']) || rest.starts_with('/'))
        };
        let is_gone = || after.entries_in(&after.join(path::parent(&file), self.from)).is_empty();
        let found =
            text.match_indices(self.from).map(|(at, _)| at..at + self.from.len()).filter(is_path).filter(|_| is_gone());
        found.map(|span| (file.clone(), Some(span), format!("this still names `{}`", self.from))).collect()
    }
}
