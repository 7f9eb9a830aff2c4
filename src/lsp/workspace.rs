//! The editor's open files, laid over their projects. A project is listed once, and again only when the disk changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::protocol;
use crate::checks::{Context, Effort, Finding, Pass, Selection};
use crate::engine::{Session, State};
use crate::loader::{Place, base_of};
use crate::project::{Content, MAX_FILE_BYTES, Project, ReadError};
use crate::syntax::{Document, path};

/// A project's root, and whether the user's own files count.
type Key = (PathBuf, bool);

struct Buffer {
    place: Place,
    version: i64,
    document: Arc<Document>,
}

impl Buffer {
    fn key(&self) -> Key {
        (self.place.root.clone(), self.place.viewpoint.user.is_some())
    }
}

/// An open file in its project's terms.
pub(super) struct Open {
    pub uri: String,
    pub version: i64,
    /// The path by which it was opened.
    pub name: String,
    pub real: String,
    pub document: Arc<Document>,
}

impl Open {
    pub(super) fn holds(&self, finding: &Finding) -> bool {
        finding.path == self.real || finding.path == self.name
    }
}

/// One project as the editor shows it.
pub(super) struct Analysis {
    pub session: Session,
    pub passes: Vec<Pass<'static>>,
    pub open: Vec<Open>,
    /// Those in open files. Their fixes are not verified yet, which is left until someone asks for one.
    pub findings: Vec<Finding>,
    focus: Vec<String>,
}

impl Analysis {
    /// For finding what is in the open files.
    pub(super) fn context(&self, effort: Effort) -> Context<'_> {
        self.session.context(effort).focused_on(&self.focus)
    }
}

#[derive(Default)]
pub(super) struct Workspace {
    pub folders: Vec<PathBuf>,
    buffers: BTreeMap<String, Buffer>,
    /// Each project as it is on disk.
    saved: BTreeMap<Key, State>,
    analyses: BTreeMap<Key, Result<Arc<Analysis>, String>>,
}

impl Workspace {
    pub(super) fn open(&mut self, uri: &str, version: i64, text: String) {
        if let Some(place) = protocol::path_of(uri).and_then(|file| self.place_of(&file)) {
            self.buffers.insert(uri.into(), Buffer { place, version, document: Arc::new(Document::new(text)) });
            self.relist(uri);
        }
    }

    /// `None` for a stray page, whose folder may be a whole home and is not worth listing.
    fn place_of(&self, file: &Path) -> Option<Place> {
        let holder = self.folders.iter().filter(|folder| file.starts_with(folder)).max();
        let name = path::from_os(file);
        let own = PathBuf::from(base_of(&name).unwrap_or(path::parent(&name)));
        let place = Place::of(file, holder.or(self.folders.first()).unwrap_or(&own))?;
        let has_project = holder.is_some() || place.root.join(".git").exists() || place.viewpoint.user.is_some();
        (has_project || base_of(&name).is_some()).then_some(place)
    }

    pub(super) fn change(&mut self, uri: &str, version: i64, text: String) {
        if let Some(buffer) = self.buffers.get_mut(uri) {
            (buffer.version, buffer.document) = (version, Arc::new(Document::new(text)));
            self.analyses.remove(&buffer.key());
        }
    }

    pub(super) fn close(&mut self, uri: &str) {
        self.relist(uri);
        self.buffers.remove(uri);
    }

    /// Forgets what was read from disk for the project of an open file.
    pub(super) fn relist(&mut self, uri: &str) {
        if let Some(key) = self.buffers.get(uri).map(Buffer::key) {
            self.saved.remove(&key);
            self.analyses.remove(&key);
        }
    }

    /// Forgets the listings in which this file plays a part. A build's output plays none.
    pub(super) fn changed_on_disk(&mut self, uri: &str) {
        let Some(file) = protocol::path_of(uri).and_then(|file| Place::real(&file)) else { return };
        self.saved.retain(|_, State { project, .. }| {
            let file = project.localize(&path::from_os(&file));
            let is_in = |folder| file.split('/').any(|name| name == folder);
            let is_unlisted = project.is_folder_ignored(path::parent(&file)) && !is_in(".claude");
            path::is_absolute(&file) || is_in(".git") || is_in("node_modules") || is_unlisted
        });
        self.analyses.retain(|key, _| self.saved.contains_key(key));
    }

    /// The open files whose projects have changed since they were last analysed.
    pub(super) fn outdated(&self) -> Vec<String> {
        let outdated = self.buffers.iter().filter(|(_, buffer)| !self.analyses.contains_key(&buffer.key()));
        outdated.map(|(uri, _)| uri.clone()).collect()
    }

    /// The project of an open file, or why it cannot be read.
    pub(super) fn analysis(&mut self, uri: &str) -> Option<Result<Arc<Analysis>, String>> {
        let key = self.buffers.get(uri)?.key();
        if !self.analyses.contains_key(&key) {
            let analysis = self.analyse(&key, uri).map(Arc::new).map_err(|error| format!("{error:#}"));
            self.analyses.insert(key.clone(), analysis);
        }
        self.analyses.get(&key).cloned()
    }

    fn analyse(&mut self, key: &Key, uri: &str) -> Result<Analysis> {
        if !self.saved.contains_key(key) {
            self.saved.insert(key.clone(), State::new(Project::open(&key.0)?, &self.buffers[uri].place.viewpoint));
        }
        let (saved, mut project) = (&self.saved[key], self.saved[key].project.clone());
        let buffers = self.buffers.iter().filter(|(_, buffer)| buffer.key() == *key);
        let open: Vec<_> = buffers.map(|(uri, buffer)| overlay(&mut project, uri, buffer)).collect();
        let passes = Selection::default().passes(&project.config)?;
        let unsaved = project.changes_since(&saved.project);
        let session = Session::starting_at(saved.followed_by(project, &unsaved), Vec::new());
        let focus = open.iter().flat_map(|file| [file.name.clone(), file.real.clone()]).collect();
        let mut analysis = Analysis { session, passes, open, focus, findings: Vec::new() };
        let context = analysis.context(Effort::Sketch);
        analysis.findings = analysis.passes.iter().flat_map(|pass| pass.find(&context)).collect();
        Ok(analysis)
    }
}

/// The editor's text stands in for the file's, unless that would hide why the client cannot read the file.
fn overlay(project: &mut Project, uri: &str, buffer: &Buffer) -> Open {
    let name = project.localize(&buffer.place.file);
    let real = project.real_file(&name).unwrap_or_else(|| name.clone());
    let is_sound = match project.read(&real) {
        Ok(saved) => saved.is_text(),
        Err(error) => error == ReadError::Missing && project.kind(&real).is_none(),
    };
    if is_sound && buffer.document.text.len() as u64 <= MAX_FILE_BYTES {
        project.put(&real, Content::File(buffer.document.clone()));
    }
    let document = project.read(&real).unwrap_or_else(|_| buffer.document.clone());
    Open { uri: uri.into(), version: buffer.version, name, real, document }
}
