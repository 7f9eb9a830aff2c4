//! How likely each file is to be among those that a passage is about.
//!
//! A log-linear model: each term is a weight times one sign. The weights are fitted to the scopes
//! that maintainers of public repositories gave their rules; docs/split.md has the method.

use libm::{expf, log1pf, logf, powf};

use super::clues::{Clues, PerFamily, channel};
use super::kinds::{self, FAMILIES, Kind, Role};
use super::signs::{FileSigns, FolderSigns, Signs};
use super::tree::{ROOT, Tree};
use super::words::Topic;

/// A file is worth covering if it is at least this likely, where 1 is an even spread over all files.
/// Lower gives wider scopes: fewer lost instructions, and fewer tokens saved.
const BREAK_EVEN: f32 = 0.27;
/// Below 1, so that strong evidence for one place makes the others less likely without ruling them out.
const COMPETITION: f32 = 0.75;

/// A path in the title is the author's own word. Maintainers' rules seldom have one, so this weight is not fitted.
const TITLE_PATH: f32 = 3.5;

/// Files that the evidence does not tell apart.
pub(super) struct Cell {
    /// An index into [`Signs::folders`]. The files are in that folder, or below it in folders without signs.
    pub node: usize,
    pub kind: Kind,
    pub files: u32,
    /// Set when the cell is one file that the text singles out.
    pub file: Option<u32>,
    /// The cell's part of what the passage is about. All cells sum to 1.
    pub mass: f32,
    /// What covering the cell adds to recall, less what it costs in tokens.
    pub worth: f32,
}

pub(super) fn weigh(tree: &Tree, clues: &Clues, signs: &Signs) -> Vec<Cell> {
    let mut cells = cells(tree, signs);
    let confirmed = signs.best_confirmed();
    let by_folder: Vec<f32> = signs.folders.iter().map(|folder| folder_score(tree, signs, folder, confirmed)).collect();
    let mut by_kind = [0.0; Kind::COUNT];
    for &(kind, _) in &tree.folder(ROOT).kinds {
        by_kind[kind.index()] = kind_score(tree, clues, signs, kind);
    }
    let file_signs = |cell: &Cell| cell.file.map_or_else(FileSigns::default, |id| signs.files[&id]);
    let in_title = |cell: &Cell| signs.weight_of(signs.folders[cell.node].title_words | file_signs(cell).title_words);
    // A path with more of the title's rare words beats one with fewer.
    let per_word = 1.01 / cells.iter().map(in_title).fold(0.01, f32::max) + 0.68 / (signs.weight_of(!0) + 0.1);
    for cell in &mut cells {
        let score = by_folder[cell.node]
            + by_kind[cell.kind.index()]
            + file_score(&file_signs(cell))
            + per_word * in_title(cell);
        cell.mass = cell.files as f32 * expf(score);
    }
    let (total, all) = (cells.iter().map(|cell| cell.mass).sum::<f32>(), tree.files.len() as f32);
    // A short text, or one that names paths all over, leaves more doubt.
    let doubt = 0.03 * log1pf(signs.totals[channel::SYMBOL]) + 0.13 * log1pf(signs.totals[channel::PATH])
        - 0.09 * logf(clues.bytes + 1.0)
        - 0.15 * confirmed
        - 0.05 * f32::from(clues.title_families != 0)
        - 0.21 * f32::from(clues.title_names(Topic::Tests));
    let scale = 0.87 * expf(doubt) / powf(total / all, COMPETITION);
    // A title that names a language and nothing narrower speaks of every file in it, wherever its examples are.
    let is_narrower = clues.title_names(Topic::Tests) || signs.title_fit() == 1.0;
    let wholly_meant = clues.heading_families | if is_narrower { 0 } else { clues.title_families };
    for cell in &mut cells {
        let least = if wholly_meant >> cell.kind.family() & 1 == 1 { 0.8 * cell.files as f32 } else { 0.0 };
        cell.worth = ((cell.mass * scale).max(least) - BREAK_EVEN * cell.files as f32) / all;
        cell.mass /= total;
    }
    cells
}

/// Every file of the tree, each in one cell.
fn cells(tree: &Tree, signs: &Signs) -> Vec<Cell> {
    let cell = |node, kind, files, file| Cell { node, kind, files, file, mass: 0.0, worth: 0.0 };
    let mut left: Vec<_> = signs.folders.iter().map(|signs| tree.folder(signs.folder).kinds.clone()).collect();
    let mut take = |node: usize, kind: Kind, files: u32| {
        left[node].iter_mut().filter(|(known, _)| *known == kind).for_each(|(_, count)| *count -= files);
    };
    for folder in &signs.folders[1..] {
        tree.folder(folder.folder).kinds.iter().for_each(|&(kind, files)| take(folder.parent, kind, files));
    }
    let single = |&id: &u32| cell(signs.position(tree.file(id).folder), tree.file(id).kind, 1, Some(id));
    let mut cells: Vec<Cell> = signs.files.keys().map(single).collect();
    cells.iter().for_each(|cell| take(cell.node, cell.kind, 1));
    for (node, kinds) in left.into_iter().enumerate() {
        cells.extend(
            kinds.into_iter().filter(|&(_, files)| files > 0).map(|(kind, files)| cell(node, kind, files, None)),
        );
    }
    cells
}

/// How much more often than by chance a channel's clues fall somewhere. Few clues say little.
fn lift(signs: &Signs, channel: usize, density: f32) -> f32 {
    logf((density + 0.3) / (signs.totals[channel] + 0.3) + 0.03)
}

fn folder_score(tree: &Tree, all: &Signs, signs: &FolderSigns, best_confirmed: f32) -> f32 {
    let folder = tree.folder(signs.folder);
    let source: u32 = folder.kinds.iter().filter(|(kind, _)| kind.is_source()).map(|(_, files)| files).sum();
    let lift = |channel: usize| lift(all, channel, signs.density[channel]);
    let clues = 0.13 * lift(channel::PATH)
        + 0.19 * lift(channel::NAME)
        + 0.42 * lift(channel::SYMBOL)
        + 0.29 * lift(channel::WORD)
        + 0.15 * lift(channel::SUBJECT)
        + 2.5 * signs.exclusive
        + 0.64 * log1pf(signs.mentioned);
    let surroundings = 0.39 * all.part_of_all(&signs.package)
        + 0.18 * all.part_of_all(&signs.area)
        + 0.25 * log1pf(signs.package[channel::PATH] + 0.3 * signs.package[channel::NAME]);
    let title = 0.54 * signs.title
        + 0.34 * f32::from(signs.is_on_topic)
        + TITLE_PATH * f32::from(signs.is_title_path)
        + signs.confirmed * (0.33 + 0.69 / (best_confirmed + 0.1));
    let prior = 0.87 * f32::from(signs.folder == ROOT) + 0.74 * source as f32 / folder.size as f32;
    clues + surroundings + title + prior
}

fn kind_score(tree: &Tree, clues: &Clues, signs: &Signs, kind: Kind) -> f32 {
    let (family, kin) = (kind.family(), kinds::kin(kind.family()));
    let files = tree.files_of(1 << family) as f32;
    let all = tree.files.len() as f32;
    let part = |counts: &PerFamily| {
        (kinds::members(kin).map(|family| counts[family]).sum::<f32>() / (counts.iter().sum::<f32>() + 0.5)).sqrt()
    };
    let language = 1.18 * part(&clues.fences)
        + 0.49 * part(&clues.mentions)
        + 0.53 * f32::from(clues.title_families >> family & 1 == 1)
        + 0.71 * f32::from(clues.title_families & kin != 0)
        + 0.23 * lift(signs, channel::PATH, signs.paths_by_family[family] * all / (files + 3.0));
    let titled = |topic| f32::from(clues.title_names(topic));
    let as_test = 1.45 * titled(Topic::Tests) + 1.26 * clues.dwells_on(Topic::Tests) - 0.4;
    let as_interface = 0.61 * titled(Topic::Interface) + 1.47 * clues.dwells_on(Topic::Interface)
        - 0.85 * titled(Topic::Server).max(titled(Topic::Data));
    // The more paths a text gives, the less it is about code at large.
    let as_source = -0.31 * log1pf(signs.totals[channel::PATH]);
    let role = match FAMILIES[family].role {
        Role::Code => as_source,
        Role::View => as_source + as_interface,
        Role::Style => as_interface - 0.98,
        Role::Script => -0.31,
        Role::Prose => 0.8 * titled(Topic::Documentation) - 0.4,
        Role::Other => -0.12,
        Role::Config => -0.2,
        Role::Schema => 0.0,
    };
    language + role + f32::from(kind.is_test()) * as_test + 0.07 * logf(all / files)
}

fn file_score(signs: &FileSigns) -> f32 {
    0.73 * log1pf(signs.mentioned) + 0.63 * log1pf(signs.named) + 0.66 * signs.title + 0.48 * signs.suffix
}
