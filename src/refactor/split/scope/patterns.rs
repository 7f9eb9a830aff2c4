//! Spells the parts of a cover as patterns that mean the same to the client.

use super::cover::Part;
use super::kinds::{self, FAMILIES, Families};
use super::tree::{ROOT, Tree};
use super::words;
use crate::syntax::{path, pattern};

pub(super) fn spell(tree: &Tree, parts: &[Part]) -> Vec<String> {
    let mut patterns = Vec::new();
    for part in parts {
        match part {
            Part::Folder(id) => patterns.push(folder(tree, *id)),
            Part::Typed(ROOT, families) => patterns.push(format!("**/*.{}", extensions(tree, *families))),
            Part::Typed(id, families) => {
                patterns.push(format!("{}/**/*.{}", literal(tree.folder(*id).path), extensions(tree, *families)))
            }
            Part::Tests(families) => patterns.extend(tests(tree, *families)),
            Part::Named(word) => patterns.push(format!("**/*{}*", literal(word))),
            Part::File(id) => patterns.push(literal(tree.file(*id).path)),
        }
    }
    patterns.sort();
    patterns.dedup();
    patterns
}

/// The client trims a pattern, so `?` stands for a space at either end, and for what cannot be seen.
fn literal(name: &str) -> String {
    let last = name.chars().count().saturating_sub(1);
    let is_lost = |at: usize, c: char| c.is_control() || c.is_whitespace() && (at == 0 || at == last);
    let parts = name.chars().enumerate().map(|(at, c)| if is_lost(at, c) { '\0' } else { c });
    pattern::escape(&parts.collect::<String>()).replace('\0', "?")
}

fn folder(tree: &Tree, id: u32) -> String {
    let folder = tree.folder(id).path;
    // `src/**` also takes any deeper `src`.
    let is_ambiguous = path::parent(folder).is_empty() && tree.folders_by_name.get(words::name_key(folder)).len() > 1;
    format!("{}{}/**", if is_ambiguous { "/" } else { "" }, literal(folder))
}

fn one_of(choices: &[&str]) -> String {
    match choices {
        [only] => only.to_string(),
        _ => format!("{{{}}}", choices.join(",")),
    }
}

fn extensions(tree: &Tree, families: Families) -> String {
    let of_family = |family: usize| {
        let rare = FAMILIES[family].rare.split_whitespace().filter(|extension| tree.extensions.contains(*extension));
        FAMILIES[family].usual.split_whitespace().chain(rare)
    };
    one_of(&kinds::members(families).flat_map(of_family).collect::<Vec<_>>())
}

/// The project's ways of naming tests, held to `families` where others share them.
fn tests(tree: &Tree, families: Families) -> Vec<String> {
    let in_use = |names: &'static [&'static str], users: &[Families]| -> Vec<(&str, Families)> {
        names.iter().copied().zip(users.iter().copied()).filter(|(_, users)| users & families != 0).collect()
    };
    let narrowed = |users: Families| (users & !families != 0).then(|| extensions(tree, users & families));
    let file = |(name, users): (&str, Families)| match narrowed(users) {
        Some(extensions) => format!("**/{}.{extensions}", name.strip_suffix(".*").unwrap_or(name)),
        None => format!("**/{name}"),
    };
    let mut patterns: Vec<String> = in_use(kinds::TEST_FILES, &tree.test_files).into_iter().map(file).collect();
    let (folders, users): (Vec<&str>, Vec<Families>) =
        in_use(kinds::TEST_FOLDERS, &tree.test_folders).into_iter().unzip();
    if !folders.is_empty() {
        let files =
            narrowed(users.iter().fold(0, |all, users| all | users)).map(|extensions| format!("/*.{extensions}"));
        patterns.push(format!("**/{}/**{}", one_of(&folders), files.unwrap_or_default()));
    }
    patterns
}
