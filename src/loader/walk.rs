//! The client's walk over memory files and their imports: depth first, and to each file once.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::user::MANAGED_FOLDER;
use super::{Edge, Fate, Load, MAX_HOPS, Miss, Model, Owner, Role, Skip, When, auto_memory, is_importable};
use crate::project::{Kind, Project, ReadError, threads};
use crate::syntax::{Document, path};

/// What one walk found.
#[derive(Default, PartialEq)]
pub(crate) struct Found {
    pub(super) folder: String,
    pub(super) loads: Vec<Arc<Load>>,
    pub edges: Vec<Edge>,
    pub(super) skips: Vec<Skip>,
    /// The real paths of the files that were opened and had no text to load.
    pub(super) textless: Vec<String>,
}

impl Found {
    pub(crate) fn loads(&self) -> impl Iterator<Item = &Load> {
        self.loads.iter().map(|load| &**load)
    }

    /// The real paths of the files on whose text all this depends.
    pub(super) fn opened(&self) -> impl Iterator<Item = &str> {
        self.loads().map(|load| &load.path).chain(&self.textless).map(String::as_str)
    }
}

/// What a file that the client finds by name passes on to its imports.
#[derive(Clone, Copy)]
struct Origin<'a> {
    role: Role,
    owner: Owner,
    base: &'a str,
    when: &'a When,
}

pub(super) struct Walk<'a> {
    project: &'a Project,
    model: &'a Model,
    seen: FxHashSet<String>,
    pub found: Found,
}

impl<'a> Walk<'a> {
    pub(super) fn new(project: &'a Project, model: &'a Model) -> Self {
        Self { project, model, seen: FxHashSet::default(), found: Found::default() }
    }

    /// Returns the file that switches `AGENTS.md` off, if there is one.
    pub(super) fn at_startup(&mut self) -> Option<String> {
        let (project, viewpoint) = (self.project, &self.model.viewpoint);
        let origin = |owner, base| Origin { role: Role::Memory, owner, base, when: &When::Startup };
        let start = project.absolute(&viewpoint.start);
        let mut folders: Vec<_> =
            [&*start].into_iter().chain(path::ancestors(&start)).map(|folder| project.localize(folder)).collect();
        folders.retain(|folder| viewpoint.user.is_some() || !path::is_absolute(folder));
        folders.reverse();
        if let Some(user) = &viewpoint.user {
            let config = project.localize(&user.config);
            self.entry(&path::join(MANAGED_FOLDER, "CLAUDE.md"), origin(Owner::Managed, &viewpoint.start));
            self.rules(&path::join(MANAGED_FOLDER, ".claude/rules"), origin(Owner::Managed, &viewpoint.start));
            self.entry(&path::join(&config, "CLAUDE.md"), origin(Owner::User, &viewpoint.start));
            self.rules(&path::join(&config, "rules"), origin(Owner::User, &viewpoint.start));
        }
        for folder in &folders {
            let origin = origin(Owner::Project, folder);
            self.memory(origin);
            self.rules(&path::join(folder, ".claude/rules"), origin);
            self.local(origin);
        }
        let switch = self.switch_since(0);
        self.seen =
            self.found.loads.iter().filter(|load| load.when == When::Startup).map(|load| load.path.clone()).collect();
        folders.iter().for_each(|folder| self.agents(origin(Owner::Project, folder), switch.as_deref()));
        if let Some(index) = auto_memory::index(project, self.model) {
            self.entry(&index, Origin { role: Role::AutoMemory, ..origin(Owner::User, &viewpoint.start) });
        }
        switch
    }

    pub(super) fn nested(&mut self, folder: &str) {
        let (first, when) = (self.found.loads.len(), When::Under(folder.into()));
        let origin = Origin { role: Role::Memory, owner: Owner::Project, base: folder, when: &when };
        self.memory(origin);
        self.local(origin);
        self.rules(&path::join(folder, ".claude/rules"), origin);
        let switch = self.model.agents_switch.clone().or_else(|| self.switch_since(first));
        self.agents(origin, switch.as_deref());
    }

    /// Visits the memory files of `folder` and their imports, and no rules.
    pub(super) fn without_rules(&mut self, folder: &str) {
        let origin = Origin { role: Role::Memory, owner: Owner::Project, base: folder, when: &When::Startup };
        self.memory(origin);
        self.local(origin);
        self.agents(origin, None);
    }

    fn switch_since(&self, first: usize) -> Option<String> {
        let switches = |load: &&Load| load.owner == Owner::Project && matches!(load.role, Role::Memory | Role::Local);
        self.found.loads().skip(first).find(switches).map(|load| load.name.clone())
    }

    fn memory(&mut self, origin: Origin) {
        self.entry(&path::join(origin.base, "CLAUDE.md"), origin);
        self.entry(&path::join(origin.base, ".claude/CLAUDE.md"), origin);
    }

    fn local(&mut self, origin: Origin) {
        self.entry(&path::join(origin.base, "CLAUDE.local.md"), Origin { role: Role::Local, ..origin });
    }

    fn agents(&mut self, origin: Origin, switch: Option<&str>) {
        for name in ["AGENTS.md", ".claude/AGENTS.md"].map(|name| path::join(origin.base, name)) {
            match (switch, self.project.real_file(&name)) {
                (None, _) => self.entry(&name, Origin { role: Role::Agents, ..origin }),
                (Some(switch), Some(real)) if !self.seen.contains(&real) => {
                    self.skip(&name, Miss::SwitchedOff(switch.into()))
                }
                _ => {}
            }
        }
    }

    fn rules(&mut self, folder: &str, origin: Origin) {
        let mut files = Vec::new();
        self.list_rules(folder, origin.owner, &mut FxHashSet::default(), &mut files);
        // Parsing ahead on every core makes the walk itself cheap.
        let parse = |document: Arc<Document>| {
            let _ = (document.scope(), document.imports(), document.size());
        };
        threads::flat_map_in_batches(16, &files, |file| self.project.read(file).map(parse));
        files.iter().for_each(|file| self.entry(file, Origin { role: Role::Rule, ..origin }));
    }

    fn list_rules(&mut self, name: &str, owner: Owner, listed: &mut FxHashSet<String>, files: &mut Vec<String>) {
        let is_rule = name.ends_with(".md");
        match self.project.resolve(name) {
            Some((real, kind))
                if real != name && self.needs_approval(&real, owner) && (is_rule || kind == Kind::Folder) =>
            {
                self.skip(name, Miss::NeedsApproval);
            }
            Some((real, Kind::Folder)) => {
                for child in if listed.insert(real.clone()) { self.project.children(&real) } else { Vec::new() } {
                    self.list_rules(&path::join(name, &child), owner, listed, files);
                }
            }
            _ if is_rule => files.push(name.into()),
            None if self.project.kind(name) == Some(Kind::Link) => self.skip(name, Miss::BrokenLink),
            _ => {}
        }
    }

    fn needs_approval(&self, real: &str, owner: Owner) -> bool {
        owner == Owner::Project && !path::is_within(real, &self.model.viewpoint.start)
    }

    fn skip(&mut self, name: &str, miss: Miss) {
        self.found.skips.push(Skip { name: name.into(), miss });
    }

    fn entry(&mut self, name: &str, origin: Origin) {
        if self.project.kind(name).is_some()
            && let (_, Fate::Missed(miss)) = self.visit(name, origin, None)
        {
            self.skip(name, miss);
        }
    }

    /// Follows one name, and returns where it led and what became of it.
    fn visit(&mut self, name: &str, origin: Origin, importer: Option<&Arc<Load>>) -> (String, Fate) {
        let missed = |target: &str, miss| (target.to_string(), Fate::Missed(miss));
        let is_import = importer.is_some();
        if is_import && path::is_absolute(name) && self.model.viewpoint.user.is_none() {
            return missed(name, Miss::NeedsApproval);
        }
        let Some((real, kind)) = self.project.resolve(name) else {
            let is_link = self.project.kind(name) == Some(Kind::Link);
            return missed(name, if is_link { Miss::BrokenLink } else { Miss::Unreadable(ReadError::Missing) });
        };
        let importers = || importer.into_iter().flat_map(|load| load.chain());
        let is_exempt = origin.owner == Owner::Managed || origin.role == Role::AutoMemory;
        let excluded_by = || {
            [name, &real]
                .iter()
                .find_map(|file| self.model.settings.excluding(self.project, file))
                .filter(|_| !is_exempt)
        };
        let miss = match kind {
            Kind::Folder => Some(Miss::Folder),
            _ if is_import && self.needs_approval(&real, origin.owner) => Some(Miss::NeedsApproval),
            _ if !is_importable(if origin.role == Role::Rule && !is_import { &real } else { name }) => {
                Some(Miss::UnknownType)
            }
            _ if importers().any(|load| load.path == real) => return (real, Fate::Cycle),
            _ if self.seen.contains(&real) => return (real, Fate::Repeat),
            _ if importers().count() > MAX_HOPS => Some(Miss::TooDeep),
            _ => excluded_by().map(|pattern| Miss::Excluded(pattern.into())),
        };
        if let Some(miss) = miss {
            return missed(&real, miss);
        }
        let document = match self.project.read_real(&real) {
            Ok(document) if document.size().characters > 0 => document,
            textless => {
                self.found.textless.push(real.clone());
                return missed(&real, textless.map_or_else(Miss::Unreadable, |_| Miss::Empty));
            }
        };
        let when = match (origin.role == Role::Rule).then(|| document.scope()).flatten() {
            Some(scope) => When::Matching { base: origin.base.into(), scope: scope.clone() },
            None => origin.when.clone(),
        };
        let role = if is_import { Role::Import } else { origin.role };
        let load = Arc::new(Load {
            path: real.clone(),
            name: name.into(),
            document,
            when,
            role,
            owner: origin.owner,
            base: origin.base.into(),
            importer: importer.cloned(),
        });
        self.seen.insert(real.clone());
        self.found.loads.push(load.clone());
        for import in load.document.imports().iter().filter(|_| role != Role::AutoMemory) {
            let (target, fate) =
                self.visit(&self.model.import_target(self.project, &real, &import.path), origin, Some(&load));
            self.found.edges.push(Edge { from: load.clone(), span: import.span.clone(), target, fate });
        }
        (real, Fate::Loads)
    }
}
