//! What Claude Code loads from a snapshot, when and why. `fixtures/loader` records the client's own answers.

pub(crate) mod auto_memory;
mod load;
mod names;
mod place;
mod settings;
mod user;
mod walk;
mod when_index;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::project::{Project, threads};
use crate::syntax::path;
pub(crate) use load::{Edge, Fate, Load, Miss, Owner, Role, Skip, When};
pub(crate) use names::{base_of, is_importable};
pub(crate) use place::{Place, project_of};
pub(crate) use settings::{MAX_EXCLUDES, SETTINGS_FILES, Settings, exclude_matcher};
pub(crate) use user::User;
pub(crate) use walk::Found;
use walk::Walk;
pub(crate) use when_index::WhenIndex;

/// The client version that the recorded cases come from.
pub(crate) const CLIENT_VERSION: &str = "2.1.358";
pub(crate) const MAX_HOPS: usize = 4;
/// Where a file that loads after startup is cut, on a model with a 200K window.
pub(crate) const CUT_CHARACTERS: usize = 40_000;
pub(crate) const WINDOW_TOKENS: usize = 200_000;

/// Where the client starts, and whose files besides the project's count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Viewpoint {
    pub start: String,
    /// With no user, only files in the project count, and the answer is the same on every machine.
    pub user: Option<User>,
}

/// Everything that can load, from one viewpoint. Loads are in the client's order, startup first.
#[derive(Default)]
pub(crate) struct Model {
    pub viewpoint: Viewpoint,
    pub settings: Settings,
    /// The file that switches every `AGENTS.md` off.
    pub agents_switch: Option<String>,
    /// What the client finds at startup, scoped rules included.
    at_startup: Found,
    /// What it finds later, sorted by folder. Models of one project share the folders that are alike in them.
    nested: Vec<Arc<Found>>,
    by_path: Vec<Arc<Load>>,
}

impl Model {
    pub(crate) fn new(project: &Project, viewpoint: &Viewpoint) -> Self {
        Self::at_startup(project, viewpoint).with_nested(project, |_| None)
    }

    /// The model of `project`, which differs from this one's only in the text of the `edited` files.
    pub(crate) fn after_edits(&self, project: &Project, edited: &FxHashSet<&str>) -> Self {
        let model = Self::at_startup(project, &self.viewpoint);
        let is_alike = model.agents_switch == self.agents_switch && model.settings.excludes_as(&self.settings);
        let untouched = |folder: &str| {
            let found = &self.nested[self.nested.binary_search_by(|found| found.folder.as_str().cmp(folder)).ok()?];
            (is_alike && !found.opened().any(|file| edited.contains(file))).then(|| found.clone())
        };
        let model = model.with_nested(project, untouched);
        debug_assert!(model.nested == Self::new(project, &self.viewpoint).nested);
        model
    }

    fn at_startup(project: &Project, viewpoint: &Viewpoint) -> Self {
        let model =
            Self { viewpoint: viewpoint.clone(), settings: Settings::read(project, viewpoint), ..Self::default() };
        let mut walk = Walk::new(project, &model);
        Self { agents_switch: walk.at_startup(), at_startup: walk.found, ..model }
    }

    fn with_nested(mut self, project: &Project, known: impl Fn(&str) -> Option<Arc<Found>> + Sync) -> Self {
        let start = &self.viewpoint.start;
        let is_nested = |folder: &&str| folder != start && path::is_within(folder, start);
        let folders: BTreeSet<&str> = project.landmarks().filter_map(base_of).filter(is_nested).collect();
        let walk = |folder: &str| {
            let mut walk = Walk::new(project, &self);
            walk.nested(folder);
            Arc::new(Found { folder: folder.into(), ..walk.found })
        };
        self.nested = threads::map(folders, |folder| known(folder).unwrap_or_else(|| walk(folder)));
        self.by_path = self.parts().flat_map(|found| found.loads.iter().cloned()).collect();
        self.by_path.sort_by(|a, b| a.path.cmp(&b.path));
        self
    }

    fn parts(&self) -> impl Iterator<Item = &Found> {
        [&self.at_startup].into_iter().chain(self.nested.iter().map(|found| &**found))
    }

    /// The parts of this model that it does not share with `other`.
    pub(crate) fn parts_not_in<'a>(&'a self, other: &Self) -> impl Iterator<Item = &'a Found> + use<'a> {
        let shared: FxHashSet<_> = other.nested.iter().map(Arc::as_ptr).collect();
        self.parts().filter(move |found| !shared.contains(&std::ptr::from_ref(*found)))
    }

    pub(crate) fn loads(&self) -> impl Iterator<Item = &Load> {
        self.parts().flat_map(Found::loads)
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.parts().flat_map(|found| &found.edges)
    }

    pub(crate) fn skips(&self) -> impl Iterator<Item = &Skip> {
        self.parts().flat_map(|found| &found.skips)
    }

    pub(crate) fn startup(&self) -> impl Iterator<Item = &Load> {
        self.at_startup.loads().filter(|load| load.when == When::Startup)
    }

    pub(crate) fn startup_tokens(&self) -> usize {
        self.startup().map(Load::tokens).sum()
    }

    /// The loads of each file, sorted by its real path.
    pub(crate) fn loads_by_file(&self) -> impl Iterator<Item = &[Arc<Load>]> {
        self.by_path.chunk_by(|a, b| a.path == b.path)
    }

    /// Every way in which the file at this real path loads.
    pub(crate) fn loads_of(&self, file: &str) -> impl Iterator<Item = &Load> + use<'_> {
        let later = &self.by_path[self.by_path.partition_point(|load| load.path.as_str() < file)..];
        let first = later.first().filter(|load| load.path == file);
        later.iter().map(|load| &**load).take_while(move |load| first.is_some_and(|first| first.path == load.path))
    }

    pub(crate) fn is_loaded(&self, file: &str) -> bool {
        self.loads_of(file).next().is_some()
    }

    pub(crate) fn loads_at_startup(&self, file: &str) -> bool {
        // Startup finds a file at most twice: for a scope, and again through an `AGENTS.md`.
        self.loads_of(file).take(2).any(|load| load.when == When::Startup)
    }

    /// What loads when `file` is the first to be read after startup.
    pub(crate) fn on_read(&self, project: &Project, file: &str) -> Vec<Load> {
        let start = &self.viewpoint.start;
        if !path::is_within(file, start) {
            return Vec::new();
        }
        let mut walk = Walk::new(project, self);
        let folders: Vec<_> = path::ancestors(file).take_while(|folder| folder != start).collect();
        folders.iter().rev().for_each(|folder| walk.nested(folder));
        let absolute = project.absolute(file);
        let is_met = |load: &Load| load.when.is_met_by(file) || load.when.is_met_by(&absolute);
        let mut known: FxHashSet<String> = self.startup().map(|load| load.path.clone()).collect();
        known.insert(file.into());
        let candidates = walk.found.loads().chain(self.at_startup.loads());
        candidates
            .filter(|load| is_met(load) && known.insert(load.path.clone()))
            .map(|load| Load { importer: None, ..load.clone() })
            .collect()
    }

    /// Where an import of `reference` in the file at the real path `holder` points.
    pub(crate) fn import_target(&self, project: &Project, holder: &str, reference: &str) -> String {
        match (reference.strip_prefix("~/"), &self.viewpoint.user) {
            (Some(rest), Some(user)) => project.join(&user.home, rest.trim_start_matches('/')),
            (Some(_), None) => format!("/{reference}"),
            (None, _) => project.join(path::parent(holder), reference),
        }
    }

    /// A path as people read it: relative to the project, or from `~`.
    pub(crate) fn display(&self, project: &Project, file: &str) -> String {
        let Some(user) = self.viewpoint.user.as_ref().filter(|_| path::is_absolute(file)) else { return file.into() };
        match path::below(file, &user.home) {
            _ if path::is_within(file, user::MANAGED_FOLDER) => file.into(),
            Some(rest) => format!("~/{rest}"),
            None => project.relative("", file),
        }
    }
}
