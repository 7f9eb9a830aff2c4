//! What a passage's clues say about each folder, file and kind of file.
//!
//! Only the places that some clue touches are told apart, so the cost follows the passage and not
//! the project.

use std::collections::BTreeMap;

use libm::logf;
use rustc_hash::FxHashMap;

use super::clues::{Clue, Clues, PerChannel, channel};
use super::evidence::{self, Sightings};
use super::index::Index;
use super::kinds::FAMILIES;
use super::tree::{Place, ROOT, Tree};
use super::words::{self, Key, Topic};
use crate::syntax::path;

/// A word that is in more names than this picks out none of them.
const MAX_MATCHES: usize = 400;
/// A folder with this part of all files is an area of its own.
const AREA_SHARE: f32 = 0.05;

/// A set of the title's words, one bit each.
pub(super) type TitleWords = u32;

/// What holds for a folder holds for the folders in it.
#[derive(Clone, Copy, Default)]
pub(super) struct FolderSigns {
    pub folder: u32,
    /// An index into [`Signs::folders`], smaller than the folder's own.
    pub parent: usize,
    /// Clue weight per file, relative to an even spread.
    pub density: PerChannel,
    /// Clue weight in the folder, in its package and in its area.
    inside: PerChannel,
    pub package: PerChannel,
    pub area: PerChannel,
    /// The weight of paths that name the folder.
    pub mentioned: f32,
    /// How much of the folder's name is in the title, from 0 to 1.
    pub title: f32,
    pub title_words: TitleWords,
    /// Whether the title gives the folder's path.
    pub is_title_path: bool,
    /// Whether folders of the title's topic usually have this name.
    pub is_on_topic: bool,
    /// How far the body's clues bear the title out, from 0 to 1.
    pub confirmed: f32,
    /// Near 1 if several identifiers are found in this folder, which is a small one, and next to none elsewhere.
    pub exclusive: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct FileSigns {
    /// The weight of paths, and of identifiers, that name the file.
    pub mentioned: f32,
    pub named: f32,
    /// How much of the file's name is in the title, from 0 to 1.
    pub title: f32,
    pub title_words: TitleWords,
    /// Above 0 if the name fits a pattern in the text.
    pub suffix: f32,
}

pub(super) struct Signs {
    /// The root first, and each folder after its parent.
    pub folders: Vec<FolderSigns>,
    pub files: BTreeMap<u32, FileSigns>,
    index: FxHashMap<u32, usize>,
    /// The weight of paths, by the family of the files that they name.
    pub paths_by_family: [f32; FAMILIES.len()],
    pub totals: PerChannel,
    /// How rare each word of the title is in the tree's names; 0 if it is not there.
    title_weights: Vec<f32>,
    /// Words that several files have in their names, and that may become a pattern.
    pub name_words: Vec<String>,
}

fn few(index: &Index, key: Key) -> &[u32] {
    Some(index.get(key)).filter(|ids| ids.len() <= MAX_MATCHES).unwrap_or_default()
}

fn add(sum: &mut PerChannel, weights: PerChannel, factor: f32) {
    sum.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * factor);
}

impl Signs {
    pub(super) fn gather(tree: &Tree, clues: &Clues, sightings: &Sightings) -> Self {
        let mut signs = Self {
            folders: vec![FolderSigns::default()],
            files: BTreeMap::new(),
            index: FxHashMap::from_iter([(ROOT, 0)]),
            paths_by_family: [0.0; _],
            totals: [0.0; _],
            title_weights: Vec::new(),
            name_words: clues
                .suffixes
                .iter()
                .chain(&clues.title)
                .filter_map(|word| name_word(tree, word))
                .take(6)
                .collect(),
        };
        for &folder in &tree.major_folders {
            signs.folder(tree, folder);
        }
        signs.add_sightings(tree, clues, sightings);
        signs.add_title_words(tree, clues);
        signs.add_names(tree, clues);
        signs.pass_down(tree);
        signs
    }

    /// Where a folder that has signs is in `folders`.
    pub(super) fn position(&self, folder: u32) -> usize {
        self.index[&folder]
    }

    /// How much of all the evidence `weights` are, from 0 to 1.
    pub(super) fn part_of_all(&self, weights: &PerChannel) -> f32 {
        let pool = |w: &PerChannel| {
            w[channel::PATH] + 0.4 * w[channel::NAME] + 0.3 * w[channel::SYMBOL] + 0.2 * w[channel::WORD]
        };
        (pool(weights) / (pool(&self.totals) + 0.5)).sqrt()
    }

    /// How much of some folder's name is in the title, from 0 to 1.
    pub(super) fn title_fit(&self) -> f32 {
        self.folders.iter().map(|folder| folder.title.max(f32::from(folder.is_title_path))).fold(0.0, f32::max)
    }

    pub(super) fn best_confirmed(&self) -> f32 {
        self.folders.iter().map(|folder| folder.confirmed).fold(0.0, f32::max)
    }

    pub(super) fn weight_of(&self, words: TitleWords) -> f32 {
        self.title_weights.iter().enumerate().filter(|(nth, _)| words >> nth & 1 == 1).map(|(_, weight)| weight).sum()
    }

    fn folder(&mut self, tree: &Tree, folder: u32) -> &mut FolderSigns {
        if let Some(&at) = self.index.get(&folder) {
            return &mut self.folders[at];
        }
        let missing: Vec<u32> = tree.ancestors(folder).take_while(|above| !self.index.contains_key(above)).collect();
        for &folder in missing.iter().rev() {
            let parent = self.position(tree.folder(folder).parent);
            self.index.insert(folder, self.folders.len());
            self.folders.push(FolderSigns { folder, parent, ..FolderSigns::default() });
        }
        self.folder(tree, folder)
    }

    fn file(&mut self, tree: &Tree, id: u32) -> &mut FileSigns {
        self.folder(tree, tree.file(id).folder);
        self.files.entry(id).or_default()
    }

    fn add_sightings(&mut self, tree: &Tree, clues: &Clues, sightings: &Sightings) {
        for (clue, count) in &clues.counts {
            let Some(sighting) = sightings.get(clue) else { continue };
            let (is_path, weight) = (matches!(clue, Clue::Path(_)), count.sqrt() * sighting.rarity);
            self.totals[clue.channel()] += weight;
            for &(family, share) in sighting.families.iter().filter(|_| is_path) {
                self.paths_by_family[family] += weight * share;
            }
            for &(folder, share) in &sighting.folders {
                let signs = self.folder(tree, folder);
                signs.inside[clue.channel()] += weight * share;
                if is_path && sighting.files.is_empty() && folder != ROOT {
                    signs.mentioned += weight * share;
                }
            }
            let places = sighting.places as f32;
            for &file in &sighting.files {
                match clue {
                    Clue::Path(_) => self.file(tree, file).mentioned += weight / places.sqrt(),
                    _ => self.file(tree, file).named += weight / places,
                }
            }
        }
        self.spread(tree);
    }

    /// A clue in a folder speaks for that folder or for any above it, each in step with how much
    /// larger the next one is: a chain of folders with one child each counts once.
    fn spread(&mut self, tree: &Tree) {
        let size = |id: u32| tree.folder(id).size as f32 + 3.0;
        let step = |id: u32| if id == ROOT { 0.5 } else { logf(size(tree.folder(id).parent) / size(id)).min(1.5) };
        let mut steps_to_root = vec![0.0; self.folders.len()];
        for (at, signs) in self.folders.iter_mut().enumerate() {
            steps_to_root[at] = steps_to_root[signs.parent] + step(signs.folder);
            add(&mut signs.density, signs.inside, 1.0 / steps_to_root[at]);
        }
        for at in (1..self.folders.len()).rev() {
            let FolderSigns { parent, inside, density, .. } = self.folders[at];
            add(&mut self.folders[parent].inside, inside, 1.0);
            add(&mut self.folders[parent].density, density, 1.0);
        }
        for signs in &mut self.folders {
            signs.density = signs.density.map(|weight| weight * step(signs.folder) * size(ROOT) / size(signs.folder));
        }
    }

    fn add_title_words(&mut self, tree: &Tree, clues: &Clues) {
        let stems: Vec<Key> =
            clues.title.iter().map(|word| words::stem(word)).take(TitleWords::BITS as usize).collect();
        let fit = |name: &str| {
            let shared = words::words(name).filter(|word| stems.contains(&words::stem(word))).count();
            shared as f32 / words::words(name).count().max(1) as f32
        };
        for (nth, &stem) in stems.iter().enumerate() {
            let in_folders: f32 = tree.folders_by_word.get(stem).iter().map(|&id| tree.share(id)).sum();
            let share = in_folders + tree.files_by_word.get(stem).len() as f32 / tree.files.len() as f32;
            let counts = share > 0.0 && !stems[..nth].contains(&stem);
            self.title_weights.push(if counts { -logf((share + 0.01).min(0.9)) } else { 0.0 });
            for &id in few(&tree.folders_by_word, stem) {
                let signs = self.folder(tree, id);
                signs.title_words |= 1 << nth;
                signs.title = fit(path::name(tree.folder(id).path)).powi(2);
            }
            for &id in few(&tree.files_by_word, stem) {
                let signs = self.file(tree, id);
                signs.title_words |= 1 << nth;
                signs.title = fit(path::stem(tree.file(id).path));
            }
        }
    }

    /// Places that the passage names outright, by pattern or by topic.
    fn add_names(&mut self, tree: &Tree, clues: &Clues) {
        for suffix in &clues.suffixes {
            for &id in few(&tree.files_by_word, words::stem(suffix)) {
                self.file(tree, id).suffix = 1.0 / (clues.suffixes.len() as f32).sqrt();
            }
        }
        for place in clues.title_paths.iter().flat_map(|path| evidence::resolve(tree, path)).take(MAX_MATCHES) {
            match place {
                Place::Folder(id) => self.folder(tree, id).is_title_path = true,
                Place::File(id) => self.file(tree, id).title = 1.0,
            }
        }
        let topics = Topic::ALL.into_iter().filter(|&topic| clues.title_names(topic));
        for name in topics.flat_map(|topic| topic.folders().split_whitespace()) {
            for &id in few(&tree.folders_by_name, words::name_key(name)) {
                self.folder(tree, id).is_on_topic = true;
            }
        }
    }

    fn pass_down(&mut self, tree: &Tree) {
        for at in 1..self.folders.len() {
            let mut signs = self.folders[at];
            let (above, is_top) = (&self.folders[signs.parent], signs.parent == 0);
            signs.package = if is_top || tree.folder(signs.folder).is_package { signs.inside } else { above.package };
            signs.area = if is_top || tree.share(signs.folder) >= AREA_SHARE { signs.inside } else { above.area };
            let claimed = signs.title.max(f32::from(signs.is_on_topic || signs.is_title_path));
            signs.confirmed = above.confirmed.max(claimed * self.part_of_all(&signs.inside));
            let of_symbols = signs.inside[channel::SYMBOL] / (self.totals[channel::SYMBOL] + 0.7);
            signs.exclusive = above.exclusive.max(of_symbols.powi(4) * (1.0 - tree.share(signs.folder)).powi(2));
            add(&mut signs.density, above.density, 1.0);
            signs.mentioned = signs.mentioned.max(above.mentioned);
            signs.title = signs.title.max(above.title);
            signs.title_words |= above.title_words;
            signs.is_title_path |= above.is_title_path;
            signs.is_on_topic |= above.is_on_topic;
            self.folders[at] = signs;
        }
    }
}

/// `word`, or its singular, if that is spelled out in the name of every file that has the word.
fn name_word(tree: &Tree, word: &str) -> Option<String> {
    let files = Some(few(&tree.files_by_word, words::stem(word))).filter(|files| files.len() > 1)?;
    let names: Vec<String> = files.iter().map(|&id| path::name(tree.file(id).path).to_lowercase()).collect();
    let mut forms = [word, word.trim_end_matches('s')].into_iter().filter(|form| form.len() >= 4);
    forms.find(|form| names.iter().all(|name| name.contains(form))).map(String::from)
}
