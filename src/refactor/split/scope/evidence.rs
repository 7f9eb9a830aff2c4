//! Where in the project each clue is found.

use libm::logf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::Clue;
use super::kinds::Role;
use super::source::Source;
use super::tree::{Place, ROOT, Tree};
use super::words;
use crate::project::threads;
use crate::syntax::path;

/// A clue found in more folders than this is credited to their parents.
const MAX_FOLDERS: usize = 32;

/// The places where one clue is found. Each list of weights sums to at most 1.
#[derive(Default)]
pub(super) struct Sighting {
    pub folders: Vec<(u32, f32)>,
    pub families: Vec<(usize, f32)>,
    pub files: Vec<u32>,
    pub places: usize,
    /// Near 1 for a clue that is found in one spot, near 0 for one that is everywhere.
    pub rarity: f32,
}

pub(super) type Sightings<'c> = FxHashMap<&'c Clue, Sighting>;

pub(super) fn find<'c>(tree: &Tree, source: &Source, clues: FxHashSet<&'c Clue>) -> Sightings<'c> {
    let symbols = clues.iter().filter(|clue| matches!(clue, Clue::Symbol(_) | Clue::Subject(_)));
    let symbols = symbols.map(|clue| words::name_key(clue.text())).collect();
    let in_source = source.search(&symbols);
    let places = |clue: &Clue| match clue {
        Clue::Path(path) => resolve(tree, path),
        Clue::Name(name) => tree.ending_in(name),
        Clue::Symbol(name) | Clue::Subject(name) => {
            in_source.get(words::name_key(name)).iter().map(|&id| Place::File(id)).collect()
        }
        Clue::Word(word) if word.len() < 3 => Vec::new(),
        Clue::Word(word) => {
            let is_whole_name = |id: &&u32| words::words(path::name(tree.folder(**id).path)).nth(2).is_none();
            tree.folders_by_word
                .get(words::stem(word))
                .iter()
                .filter(is_whole_name)
                .map(|&id| Place::Folder(id))
                .collect()
        }
    };
    let sighted = threads::map(clues, |clue| (clue, summarise(tree, &places(clue), max_files(clue))));
    sighted.into_iter().filter(|(_, sighting)| sighting.places > 0).collect()
}

/// A clue that fits more files than this singles out none of them.
fn max_files(clue: &Clue) -> usize {
    match clue {
        Clue::Path(_) => 24,
        Clue::Name(_) => 6,
        Clue::Symbol(_) | Clue::Word(_) | Clue::Subject(_) => 0,
    }
}

/// What a path means, even if it has an alias in front or names a file that is yet to be written.
pub(super) fn resolve(tree: &Tree, path: &str) -> Vec<Place> {
    let shorter = path.rmatch_indices('/').take(3).map(|(at, _)| &path[..at]);
    let without_alias = path.split_once('/').map(|(_, rest)| rest);
    let readings = std::iter::once(path)
        .chain(without_alias.filter(|rest| rest.contains(['/', '.'])))
        .chain(shorter)
        .chain(without_alias);
    readings.map(|reading| tree.ending_in(reading)).find(|places| !places.is_empty()).unwrap_or_default()
}

fn summarise(tree: &Tree, places: &[Place], max_files: usize) -> Sighting {
    // Of several folders with one name, the large one is more likely meant.
    let weight = |place: Place| match place {
        Place::Folder(id) => (tree.folder(id).size as f32).sqrt(),
        Place::File(id) if tree.file(id).kind.role() == Role::Prose => 0.3,
        Place::File(_) => 1.0,
    };
    let total = places.iter().map(|&place| weight(place)).sum::<f32>().max(1.0);
    let mut sighting = Sighting { places: places.len(), ..Sighting::default() };
    for &place in places {
        let share = weight(place) / total;
        match place {
            Place::Folder(id) => {
                let folder = tree.folder(id);
                sighting.folders.push((id, share));
                let kinds = folder.kinds.iter();
                sighting
                    .families
                    .extend(kinds.map(|&(kind, files)| (kind.family(), share * files as f32 / folder.size as f32)));
            }
            Place::File(id) => {
                let file = tree.file(id);
                sighting.folders.push((file.folder, share));
                sighting.families.push((file.kind.family(), share));
                sighting.files.extend((places.len() <= max_files).then_some(id));
            }
        }
    }
    merge(&mut sighting.families);
    merge(&mut sighting.folders);
    let mut smallest = 4;
    while sighting.folders.len() > MAX_FOLDERS {
        for (id, _) in &mut sighting.folders {
            *id = tree.ancestors(*id).find(|&id| tree.folder(id).size >= smallest).unwrap_or(ROOT);
        }
        merge(&mut sighting.folders);
        smallest *= 2;
    }
    sighting.rarity = (1.0 - logf(places.len().max(1) as f32) / logf(tree.files.len() as f32 + 1.0)).max(0.0);
    sighting
}

/// Adds up the weights of equal keys.
fn merge<K: Ord + Copy>(weights: &mut Vec<(K, f32)>) {
    weights.sort_by_key(|&(key, _)| key);
    weights.dedup_by(|later, first| {
        let same = later.0 == first.0;
        first.1 += if same { later.1 } else { 0.0 };
        same
    });
}
