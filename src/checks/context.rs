//! What a check looks at: one snapshot, its model, and evidence that several checks share.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::File;
use super::evidence::references::{self, Reference};
use crate::loader::{Edge, Load, Model, Owner};
use crate::project::{Kind, Project, folders, threads};
use crate::syntax::Document;
use crate::syntax::path::{self, Places};

/// How much work a costly fix that needs review is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// It will be neither applied nor shown.
    None,
    /// It will only be shown.
    Sketch,
    /// It may be applied.
    Full,
}

pub(crate) struct Context<'a> {
    pub project: &'a Project,
    pub model: &'a Model,
    /// The files and folders that the user named; none for the whole project.
    pub named: &'a [String],
    pub effort: Effort,
    named_places: Places<'a>,
    /// The files and folders whose findings are wanted; none for all.
    focus: Places<'a>,
    files: OnceLock<Vec<File>>,
    files_in_focus: OnceLock<Vec<usize>>,
    edges_in_focus: OnceLock<Vec<&'a Edge>>,
    references: OnceLock<Vec<Reference>>,
    link_targets: OnceLock<FxHashSet<String>>,
    startup_lines: OnceLock<FxHashSet<&'a str>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(project: &'a Project, model: &'a Model, named: &'a [String], effort: Effort) -> Self {
        Self {
            project,
            model,
            named,
            effort,
            named_places: Places::new(named),
            focus: Places::new(named),
            files: OnceLock::new(),
            files_in_focus: OnceLock::new(),
            edges_in_focus: OnceLock::new(),
            references: OnceLock::new(),
            link_targets: OnceLock::new(),
            startup_lines: OnceLock::new(),
        }
    }

    /// A context that finds only what is in these files, and judges them as this one does.
    pub(crate) fn focused_on(&self, focus: &'a [String]) -> Self {
        Self { focus: Places::new(focus), ..Self::new(self.project, self.model, self.named, self.effort) }
    }

    pub(crate) fn is_in_focus(&self, file: &str) -> bool {
        self.focus.is_empty() || self.focus.holds(file)
    }

    pub(crate) fn has_in_focus(&self, file: &File) -> bool {
        self.is_in_focus(&file.path) || self.is_in_focus(&file.name)
    }

    /// Whether the user named `file`, or a folder above it.
    pub(crate) fn is_named(&self, file: &str) -> bool {
        self.named_places.holds(file)
    }

    /// Whether a refactoring takes `file` up: it is named, or nothing is and it is the project's own.
    pub(crate) fn is_wanted(&self, file: &str) -> bool {
        self.is_named(file) || self.named.is_empty() && self.is_linted(file) && !folders::is_template(file)
    }

    pub(crate) fn is_linted(&self, file: &str) -> bool {
        !folders::is_vendored(file) && !self.project.config.excludes(file)
    }

    /// Whether `load` is the project's own, or with `--user` the user's. Nothing else is ever quoted or edited.
    pub(crate) fn owns(&self, load: &Load) -> bool {
        load.owner == Owner::User || !path::is_absolute(&load.path)
    }

    /// The instruction files that are UTF-8 text within the limits, each once, sorted by path.
    pub(crate) fn files(&self) -> &[File] {
        self.files.get_or_init(|| self.list_files())
    }

    /// Those of `files` whose findings are wanted. A check that judges each file alone need look at no others.
    pub(crate) fn files_in_focus(&self) -> impl Iterator<Item = &File> {
        let files = self.files();
        let is_wanted = |index: &usize| self.has_in_focus(&files[*index]);
        let indices = self.files_in_focus.get_or_init(|| (0..files.len()).filter(is_wanted).collect());
        indices.iter().map(|index| &files[*index])
    }

    /// `files`, as the refactorings take them.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (&str, &Document)> {
        self.files().iter().map(|file| (file.path.as_str(), &*file.document))
    }

    pub(crate) fn file(&self, real: &str) -> Option<&File> {
        let files = self.files();
        files.binary_search_by(|file| file.path.as_str().cmp(real)).ok().map(|index| &files[index])
    }

    /// What `find` gives for each file in focus, on every core.
    pub(crate) fn each_file<T: Send, I: IntoIterator<Item = T>>(&self, find: impl Fn(&File) -> I + Sync) -> Vec<T> {
        threads::flat_map_in_batches(32, self.files_in_focus(), find)
    }

    pub(crate) fn each_rule<T: Send, I: IntoIterator<Item = T>>(&self, find: impl Fn(&File) -> I + Sync) -> Vec<T> {
        threads::flat_map_in_batches(16, self.files_in_focus().filter(|file| file.is_rule), find)
    }

    /// The imports in instruction files where one of the client's visits is as `wanted`: each once, with its file.
    /// The file or the target is in focus.
    pub(crate) fn imports_where(&self, wanted: impl Fn(&Edge) -> bool) -> impl Iterator<Item = (&File, &'a Edge)> {
        let mut seen = FxHashSet::default();
        let is_in_focus = |edge: &&Edge| self.is_in_focus(&edge.from.path) || self.is_in_focus(&edge.target);
        let edges = self.edges_in_focus.get_or_init(|| self.model.edges().filter(is_in_focus).collect());
        let held = edges
            .iter()
            .copied()
            .filter(move |edge| wanted(edge))
            .filter_map(|edge| Some((self.file(&edge.from.path)?, edge)));
        held.filter(move |(file, edge)| seen.insert((file.path.as_str(), edge.span.start)))
    }

    /// The `@` tokens in focus that are meant as imports and do not work, by path and place.
    pub(crate) fn references(&self) -> &[Reference] {
        self.references.get_or_init(|| self.each_file(|file| references::find(self, file)))
    }

    /// Where the references of all files point, in focus or not.
    pub(crate) fn reference_targets(&self) -> FxHashSet<String> {
        match self.focus.is_empty() {
            true => self.references().iter().map(|reference| reference.target.clone()).collect(),
            false => self.focused_on(&[]).reference_targets(),
        }
    }

    /// Whether one of `references` takes in this place in the file at the real path `file`.
    pub(crate) fn has_reference_at(&self, file: &str, offset: usize) -> bool {
        let references = self.references();
        let next = references.partition_point(|other| (other.file.path.as_str(), other.span.end) <= (file, offset));
        references.get(next).is_some_and(|found| found.file.path == file && found.span.contains(&offset))
    }

    /// Whether another tool reads `file` too: it lies outside `.claude`, or a symlink from outside leads to it.
    pub(crate) fn is_shared(&self, file: &str) -> bool {
        let is_claudes = |file: &str| file.split('/').any(|name| name == ".claude");
        let targets = self.link_targets.get_or_init(|| {
            let links = self
                .project
                .landmarks()
                .filter(|file| !is_claudes(file) && self.project.kind(file) == Some(Kind::Link));
            links.filter_map(|link| Some(self.project.resolve(link)?.0)).filter(|target| is_claudes(target)).collect()
        });
        (!is_claudes(file) && !path::is_absolute(file))
            || path::ancestors(file).chain([file]).any(|place| targets.contains(place))
    }

    /// Whether a file that loads at startup has this line, less its margins.
    pub(crate) fn is_startup_line(&self, line: &str) -> bool {
        let lines = || self.model.startup().flat_map(|load| load.document.text.lines().map(str::trim)).collect();
        self.startup_lines.get_or_init(lines).contains(line)
    }

    /// A path as people read it.
    pub(crate) fn display(&self, file: &str) -> String {
        self.model.display(self.project, file)
    }
}
