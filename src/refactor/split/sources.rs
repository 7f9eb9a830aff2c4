//! The files that can be split.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::loader::{Load, Model, Role, When};
use crate::project::{Kind, Project};
use crate::syntax::{Document, path, yaml};

/// Symlinks, by their real targets.
type Links<'a> = FxHashMap<String, Vec<&'a str>>;

#[derive(Clone)]
pub(crate) struct Source {
    /// The real path.
    pub path: String,
    /// The path by which the client comes to it.
    pub name: String,
    pub document: Arc<Document>,
    /// The folder whose `.claude` folder takes what moves.
    pub base: String,
    pub when: When,
    /// Whether it is a rule and nothing else, so that it can gain `paths` where it is.
    pub is_rule: bool,
    pub is_private: bool,
    /// Who else reads the file, and what they lose.
    pub shared: Option<String>,
    /// Whether the file is not Claude's own, so that a person has to ask for it.
    pub needs_consent: bool,
}

/// The project's Markdown files among the `wanted` loads, each once and sorted by path.
pub(crate) fn sources(project: &Project, model: &Model, wanted: impl Fn(&Load) -> bool) -> Vec<Source> {
    let mut loads: BTreeMap<&str, &Load> = BTreeMap::new();
    for load in model.loads().filter(|load| wanted(load) && can_be_split(model, load)) {
        loads.entry(&load.path).or_insert(load);
    }
    if loads.is_empty() {
        return Vec::new();
    }
    let mut links = Links::default();
    for link in project.landmarks().filter(|file| project.kind(file) == Some(Kind::Link)) {
        let target = project.resolve(link).map(|(real, _)| real).filter(|real| !path::is_within(link, real));
        target.into_iter().for_each(|real| links.entry(real).or_default().push(link));
    }
    let source = |load: &Load| Source {
        path: load.path.clone(),
        name: load.name.clone(),
        document: load.document.clone(),
        base: load.base.clone(),
        when: load.when.clone(),
        is_rule: model.loads_of(&load.path).all(|load| load.role == Role::Rule),
        is_private: project.is_private(&load.path) || load.entry().role == Role::Local && load.role != Role::Import,
        shared: why_shared(model, load, &links),
        needs_consent: !is_claudes_own(model, load, &links),
    };
    loads.into_values().map(source).collect()
}

fn can_be_split(model: &Model, load: &Load) -> bool {
    let document = &load.document;
    let is_own = !path::is_absolute(&load.path) && !path::is_absolute(&load.base) && load.role != Role::AutoMemory;
    // Text that serves two folders has no one place to go.
    let has_one_base = model.loads_of(&load.path).all(|other| other.base == load.base) || load.when == When::Startup;
    is_own
        && has_one_base
        && path::is_markdown(&load.name)
        && document.is_text()
        && !document.markers().is_wholly_generated(document)
}

/// A `CLAUDE.md` is, whatever else links to it, unless it doubles as the `AGENTS.md`.
fn is_claudes_own(model: &Model, load: &Load, links: &Links) -> bool {
    let is_linked = |link: &str| load.role == Role::Rule || path::name(link) == "AGENTS.md";
    let is_direct = |load: &Load| load.name == load.path && !matches!(load.role, Role::Import | Role::Agents);
    model.loads_of(&load.path).all(is_direct) && !links_to(links, &load.path).any(is_linked)
}

fn links_to<'a>(links: &'a Links, file: &'a str) -> impl Iterator<Item = &'a str> {
    [file].into_iter().chain(path::ancestors(file)).filter_map(|place| links.get(place)).flatten().copied()
}

fn why_shared(model: &Model, load: &Load, links: &Links) -> Option<String> {
    let what = if let Some(importer) = model.loads_of(&load.path).find_map(|load| load.importer.as_ref()) {
        format!("is imported by `{}`", importer.name)
    } else if let Some(link) = links_to(links, &load.path).next() {
        format!("is also read through the symlink `{link}`")
    } else if load.role == Role::Agents {
        "is not Claude's alone".into()
    } else {
        return None;
    };
    Some(format!("`{}` {what}, and other assistants will no longer see what moves", load.path))
}

impl Source {
    pub(super) fn is_open_to_scoping(&self) -> bool {
        !(self.when.is_scoped() || self.is_rule && self.has_own_say())
    }

    /// Whether the frontmatter says when to load, or is broken. Its author's word then comes before any guess.
    pub(super) fn has_own_say(&self) -> bool {
        self.document.frontmatter.as_ref().is_some_and(|block| {
            let fields = &self.document.text[block.yaml.clone()];
            let names_loading = ["paths", "globs", "applyto", "alwaysapply"]
                .iter()
                .any(|key| fields.to_lowercase().contains(&format!("{key}:")));
            names_loading || !fields.trim().is_empty() && yaml::parse(fields).is_none()
        })
    }
}
