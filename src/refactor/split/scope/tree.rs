//! The project's files, indexed by folder, kind and name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use super::kinds::{self, Families, Kind, Role, TEST_FILES, TEST_FOLDERS};
use super::words::{self, Key};
use crate::project::threads;
use crate::syntax::path;

pub(super) const ROOT: u32 = 0;

#[derive(Default)]
pub(super) struct Folder<'a> {
    pub path: &'a str,
    /// Always a smaller number than the folder's own, the root apart.
    pub parent: u32,
    /// Files at any depth.
    pub size: u32,
    /// The same, by kind.
    pub kinds: Vec<(Kind, u32)>,
    pub is_package: bool,
    /// Which of [`TEST_FOLDERS`] it is, or is in.
    test_convention: Option<usize>,
}

pub(super) struct File<'a> {
    pub path: &'a str,
    pub folder: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Place {
    Folder(u32),
    File(u32),
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    pub folders: Vec<Folder<'a>>,
    pub files: Vec<File<'a>>,
    /// Folders that a scope may name even though the text does not.
    pub major_folders: Vec<u32>,
    pub extensions: FxHashSet<String>,
    /// The families that follow each of [`TEST_FILES`], and each of [`TEST_FOLDERS`].
    pub test_files: [Families; TEST_FILES.len()],
    pub test_folders: [Families; TEST_FOLDERS.len()],
    pub folders_by_name: Index,
    pub folders_by_word: Index,
    /// By the whole name, and by the name without its extension.
    pub files_by_name: Index,
    pub files_by_word: Index,
    by_path: FxHashMap<&'a str, u32>,
}

/// What a file's name says by itself.
struct Name {
    family: u8,
    /// Which of [`TEST_FILES`] it follows.
    test_convention: Option<u8>,
    is_manifest: bool,
}

impl Name {
    fn read(path: &str) -> Self {
        let lower = path::name(path).to_ascii_lowercase();
        Self {
            family: kinds::family_of(split_name(&lower).1).unwrap_or(0) as u8,
            test_convention: kinds::convention(TEST_FILES, &lower).map(|index| index as u8),
            is_manifest: kinds::is_manifest(&lower),
        }
    }
}

/// A file's name before and after its last dot.
fn split_name(name: &str) -> (&str, &str) {
    name.bytes().rposition(|byte| byte == b'.').map_or((name, ""), |dot| (&name[..dot], &name[dot + 1..]))
}

fn index<'t, T: Sync, K: Iterator<Item = Key>>(items: &'t [T], keys: impl Fn(&'t T) -> K + Sync) -> Index {
    Index::new(threads::flat_map(0..items.len(), |id| keys(&items[id]).map(move |key| (key, id as u32))))
}

impl File<'_> {
    fn name_keys(&self) -> impl Iterator<Item = Key> {
        let name = path::name(self.path);
        let base = (self.kind.role() != Role::Other).then(|| split_name(name).0);
        [name].into_iter().chain(base).map(words::name_key)
    }

    fn word_keys(&self) -> impl Iterator<Item = Key> {
        let (base, extension) = split_name(path::name(self.path));
        // A picture is named after what it shows, which says nothing about the guidance for it.
        let is_picture = self.kind.role() == Role::Other && matches!(extension.len(), 3 | 4);
        words::words(if is_picture { "" } else { base }).map(words::stem)
    }
}

impl<'a> Tree<'a> {
    pub(super) fn new(paths: &[&'a str]) -> Self {
        let mut tree = Self::default();
        tree.folders.push(Folder::default());
        tree.by_path.insert("", ROOT);
        let names = threads::map(paths, |path| Name::read(path));
        tree.files.reserve(paths.len());
        paths.iter().zip(names).for_each(|(path, name)| tree.add_file(path, name));
        tree.files_by_name = index(&tree.files, File::name_keys);
        tree.files_by_word = index(&tree.files, File::word_keys);
        // The root has no name.
        let names = Vec::from_iter(
            tree.folders.iter().map(|folder| Some(path::name(folder.path)).filter(|name| !name.is_empty())),
        );
        tree.folders_by_name = index(&names, |name| name.iter().map(words::name_key));
        tree.folders_by_word = index(&names, |name| words::words(name.unwrap_or_default()).map(words::stem));
        for id in (1..tree.folders.len()).rev() {
            let (above, below) = tree.folders.split_at_mut(id);
            for &(kind, files) in &below[0].kinds {
                above[below[0].parent as usize].count(kind, files);
            }
        }
        let mut major: Vec<u32> = (1..tree.folders.len() as u32).filter(|&id| tree.share(id) >= 0.02).collect();
        major.sort_by_key(|&id| std::cmp::Reverse(tree.folder(id).size));
        major.truncate(48);
        tree.major_folders = major;
        tree
    }

    fn add_file(&mut self, path: &'a str, name: Name) {
        let (folder, family) = (self.add_folder(path::parent(path)), usize::from(name.family));
        if let Some((_, extension)) = (family != 0).then(|| split_name(path))
            && !self.extensions.contains(extension)
        {
            self.extensions.insert(extension.to_ascii_lowercase());
        }
        let (by_folder, by_name) = (self.folder(folder).test_convention, name.test_convention.map(usize::from));
        by_folder.into_iter().for_each(|index| self.test_folders[index] |= 1 << family);
        // Names like `test_*` keep to their folders, while `*.test.*` may turn up beside the code.
        let is_telling = |&index: &usize| by_folder.is_none() || TEST_FILES[index].starts_with('*');
        by_name.into_iter().filter(is_telling).for_each(|index| self.test_files[index] |= 1 << family);
        let kind = Kind::new(family, by_folder.or(by_name).is_some());
        self.folders[folder as usize].is_package |= name.is_manifest;
        self.folders[folder as usize].count(kind, 1);
        self.files.push(File { path, folder, kind });
    }

    fn add_folder(&mut self, path: &'a str) -> u32 {
        if let Some(&id) = self.by_path.get(path) {
            return id;
        }
        let parent = self.add_folder(path::parent(path));
        let (id, name) = (self.folders.len() as u32, path::name(path));
        let test_convention =
            self.folder(parent).test_convention.or_else(|| kinds::convention(TEST_FOLDERS, &name.to_ascii_lowercase()));
        self.folders.push(Folder { path, parent, test_convention, ..Folder::default() });
        self.by_path.insert(path, id);
        id
    }

    pub(super) fn folder(&self, id: u32) -> &Folder<'a> {
        &self.folders[id as usize]
    }

    pub(super) fn file(&self, id: u32) -> &File<'a> {
        &self.files[id as usize]
    }

    pub(super) fn path(&self, place: Place) -> &'a str {
        match place {
            Place::Folder(id) => self.folder(id).path,
            Place::File(id) => self.file(id).path,
        }
    }

    /// The part of all files that a folder holds.
    pub(super) fn share(&self, folder: u32) -> f32 {
        self.folder(folder).size as f32 / self.files.len().max(1) as f32
    }

    /// How many files belong to these families.
    pub(super) fn files_of(&self, families: Families) -> u32 {
        self.folder(ROOT)
            .kinds
            .iter()
            .filter(|(kind, _)| families >> kind.family() & 1 == 1)
            .map(|(_, files)| files)
            .sum()
    }

    /// A folder and those above it, the root last.
    pub(super) fn ancestors(&self, folder: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(folder), |&id| (id != ROOT).then(|| self.folder(id).parent))
    }

    /// The places whose path ends in `path`. Its last part may lack the extension, as in an import.
    pub(super) fn ending_in(&self, path: &str) -> Vec<Place> {
        let (key, above) = (words::name_key(path::name(path)), path::parent(path));
        let folders = self.folders_by_name.get(key).iter().map(|&id| Place::Folder(id));
        let files = self.files_by_name.get(key).iter().map(|&id| Place::File(id));
        let fits = |place: &Place| {
            let rest = path::parent(self.path(*place)).strip_suffix(above);
            above.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let found: Vec<Place> = folders.chain(files).filter(fits).collect();
        match found.iter().find(|&&place| self.path(place) == path) {
            Some(&exact) if !above.is_empty() || found.len() > 8 => vec![exact],
            _ => found,
        }
    }
}

impl Folder<'_> {
    fn count(&mut self, kind: Kind, files: u32) {
        self.size += files;
        match self.kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += files,
            None => self.kinds.push((kind, files)),
        }
    }
}
