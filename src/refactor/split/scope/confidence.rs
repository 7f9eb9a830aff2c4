//! Whether a passage is about some files at all, or is something that every session needs.

use libm::{log1pf, logf};

use super::clues::{Clue, Clues, channel};
use super::kinds::Role;
use super::odds::Cell;
use super::signs::Signs;
use super::tree::Tree;
use super::words::{self, Topic};
use crate::syntax::path;

fn names_a_topic(clues: &Clues) -> bool {
    Topic::ALL.into_iter().any(|topic| topic != Topic::Documentation && clues.title_names(topic))
}

pub(super) fn is_titled(tree: &Tree, clues: &Clues, signs: &Signs) -> bool {
    tree.files_of(clues.title_families) > 0 || names_a_topic(clues) || signs.title_fit() == 1.0
}

/// Log odds that a maintainer would scope the passage, and not leave it in the root file.
pub(super) fn of(tree: &Tree, clues: &Clues, signs: &Signs, cells: &[Cell], covered: &[&Cell]) -> f32 {
    let is_titled = is_titled(tree, clues, signs);
    by_title(tree, clues, signs)
        + 0.64 * f32::from(is_titled)
        + by_genre(clues, signs)
        + by_scope(tree, cells, covered, is_titled)
        - 1.2
}

fn by_title(tree: &Tree, clues: &Clues, signs: &Signs) -> f32 {
    1.4 * f32::from(tree.files_of(clues.title_families) > 0)
        + 0.3 * f32::from(names_a_topic(clues))
        + 0.9 * signs.best_confirmed()
        + 1.2 * f32::from(signs.folders.iter().any(|folder| folder.is_title_path))
        - 2.52 * f32::from(clues.has_general_title)
}

/// Guidance on code has examples and identifiers. Commands, steps, tables and lists of pages are for any session.
fn by_genre(clues: &Clues, signs: &Signs) -> f32 {
    let per_kilobyte = |count: f32| log1pf(count / (clues.bytes + 300.0) * 1000.0);
    let count = |is_counted: fn(&Clue) -> bool, most: f32| {
        per_kilobyte(clues.counts.iter().filter(|(clue, _)| is_counted(clue)).map(|(_, count)| count.min(most)).sum())
    };
    let symbols = count(|clue| matches!(clue, Clue::Symbol(_)), 1.0);
    let general_words = count(|clue| matches!(clue, Clue::Word(word) if words::is_general(word)), f32::MAX);
    let pages = count(|clue| matches!(clue, Clue::Path(file) if path::is_markdown(file)), f32::MAX);
    1.7 * (clues.code_bytes / clues.bytes).sqrt()
        + 0.3 * logf((clues.bytes / 1000.0).min(1.0))
        + 0.3 * symbols
        + 0.34 * clues.subheadings.min(4.0)
        + 0.7 * clues.subheadings.min(1.0)
        - 1.6 * clues.commands()
        - 0.7 * clues.table_bytes / clues.bytes
        - 0.7 * clues.step_bytes / clues.bytes
        - 0.15 * per_kilobyte(signs.totals[channel::PATH])
        - 0.56 * general_words
        - 0.4 * pages
}

fn by_scope(tree: &Tree, cells: &[Cell], covered: &[&Cell], is_titled: bool) -> f32 {
    // How far the likely files are from an even spread.
    let focus: f32 =
        cells.iter().map(|cell| cell.mass * logf(cell.mass * tree.files.len() as f32 / cell.files as f32 + 1e-9)).sum();
    let about_pages: f32 = cells.iter().filter(|cell| cell.kind.role() == Role::Prose).map(|cell| cell.mass).sum();
    let source = |cell: &Cell| if cell.kind.is_source() { cell.files as f32 } else { 0.0 };
    let of_source =
        covered.iter().map(|cell| source(cell)).sum::<f32>() / (cells.iter().map(source).sum::<f32>() + 1.0);
    // Under a title that names nothing, a scope of most of the code only says that the text is about the project.
    1.1 * log1pf(focus) - 1.6 * about_pages - of_source * if is_titled { 0.24 } else { 1.2 }
}
