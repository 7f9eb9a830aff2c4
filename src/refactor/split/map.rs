//! The list of scoped rules in the root file. After compaction it is all that tells Claude of them.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Layout;
use super::outline;
use crate::change::{Change, Edit, edited};
use crate::loader::{Load, Model, Role, When};
use crate::project::Project;
use crate::refactor::append;
use crate::syntax::imports::code_span;
use crate::syntax::{Document, Span, path, text};

const OPEN: &str = "<!-- memfix: map of rules, kept current by `memfix split` -->";
const CLOSE: &str = "<!-- memfix: end of map -->";
const MAX_RULES: usize = 25;

/// Where the map is, markers included.
pub(super) fn span(document: &Document) -> Option<Span> {
    let mut comments = document.markdown().comments.iter();
    let open = comments.find(|comment| document.text[(*comment).clone()] == *OPEN)?;
    let close = comments.next().filter(|comment| document.text[(*comment).clone()] == *CLOSE)?;
    Some(open.start..close.end)
}

/// Adds to `change` what keeps the maps current, in the folders whose files are being split.
pub(super) fn update(project: &Project, model: &Model, layouts: &[Layout], mut change: Change) -> Change {
    let mut groups: BTreeMap<(&str, bool), Vec<&Layout>> = BTreeMap::new();
    for layout in layouts {
        groups.entry((&layout.split.source.base, layout.split.source.is_private)).or_default().push(layout);
    }
    let mut by_base: BTreeMap<&str, Vec<&Load>> = BTreeMap::new();
    model
        .loads()
        .filter(|load| !path::is_absolute(&load.path))
        .for_each(|load| by_base.entry(&load.base).or_default().push(load));
    for ((base, private), layouts) in groups {
        let loads: Vec<&Load> = by_base
            .get(base)
            .into_iter()
            .flatten()
            .copied()
            .filter(|load| project.is_private(&load.path) == private)
            .collect();
        let Some(root) = root_file(&loads, &layouts) else { continue };
        let edits = change.edits.get(&root.path).map_or(&[][..], Vec::as_slice);
        let after = Document::new(edited(&root.document.text, 0..root.document.text.len(), edits).unwrap_or_default());
        let block = block(base, &rules(&loads, &layouts, &after));
        let edit = match (span(&root.document), block) {
            (Some(old), block) => {
                let block = text::with_line_ends_of(&root.document.text, &block.unwrap_or_default());
                (root.document.text[old.clone()] != block).then(|| Edit::new(old, block))
            }
            // A map that costs as much as the rules save is not worth having.
            (None, Some(block)) if block.len() < bytes_scoped(&layouts) && !outline::ends_open(&after) => {
                Some(Edit::insert(root.document.text.len(), append::paragraph(&after, &block).text))
            }
            (None, _) => None,
        };
        change = change.edits(&root.path, edit);
    }
    change
}

/// The memory file that has the map, or is to. One that other tools read is left alone unless text moves out of it.
fn root_file<'a>(loads: &[&'a Load], layouts: &[&Layout]) -> Option<&'a Load> {
    let is_split =
        |load: &Load| layouts.iter().any(|layout| layout.split.source.path == load.path && layout.changes_anything());
    let is_open = |load: &Load| load.document.is_text() && !load.document.markers().is_wholly_generated(&load.document);
    let roots = || {
        loads
            .iter()
            .copied()
            .filter(|load| matches!(load.role, Role::Memory | Role::Local | Role::Agents) && is_open(load))
    };
    let is_claudes = |load: &&Load| load.role != Role::Agents && load.name == load.path;
    roots()
        .find(|load| span(&load.document).is_some())
        .or_else(|| roots().find(|load| is_split(load)))
        .or_else(|| roots().find(is_claudes))
}

fn bytes_scoped(layouts: &[&Layout]) -> usize {
    let of_layout = |layout: &&Layout| {
        let rules = layout
            .outputs
            .iter()
            .filter(|output| matches!(output.place, super::Place::Rule(_)) && !layout.split.source.when.is_scoped());
        rules
            .flat_map(|output| output.entries.keys())
            .map(|&at| layout.split.outline.pieces[at].span.len())
            .sum::<usize>()
    };
    layouts.iter().map(of_layout).sum()
}

/// The scoped rules after the split, but for those that the root file's own text already names.
fn rules<'a>(loads: &[&'a Load], layouts: &[&'a Layout], root: &Document) -> BTreeMap<&'a str, &'a [String]> {
    let old = loads.iter().filter(|load| load.role == Role::Rule).filter_map(|load| match &load.when {
        When::Matching { scope, .. } => Some((load.name.as_str(), scope.patterns.as_slice())),
        _ => None,
    });
    let map = span(root).unwrap_or_default();
    let own_text = [&root.text[..map.start], &root.text[map.end..]];
    let words = own_text.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)));
    let named: BTreeSet<&str> =
        words.map(|word| word.trim_end_matches('.')).filter(|word| word.ends_with(".md")).collect();
    old.chain(layouts.iter().flat_map(|layout| layout.rules()))
        .filter(|(file, _)| !named.contains(path::name(file)))
        .collect()
}

fn block(base: &str, rules: &BTreeMap<&str, &[String]>) -> Option<String> {
    const MAX_PATTERNS: usize = 3;
    let folder = path::join(base, ".claude/rules");
    let line = |(file, paths): (&&str, &&[String])| {
        let shown: Vec<_> = paths.iter().take(MAX_PATTERNS).map(|pattern| code_span(pattern)).collect();
        let more = if paths.len() > MAX_PATTERNS { ", …" } else { "" };
        format!("- {}: {}{more}", code_span(path::below(file, &folder).unwrap_or(file)), shown.join(", "))
            .replace(['\n', '\r'], " ")
            + "\n"
    };
    let mut lines: String = rules.iter().take(MAX_RULES).map(line).collect();
    if rules.len() > MAX_RULES {
        lines += &format!("- and {} more\n", rules.len() - MAX_RULES);
    }
    let lead = format!(
        "These files in {} load when a matching file is read. Read one yourself before creating such a file.",
        code_span(&format!("{folder}/"))
    );
    (!rules.is_empty()).then(|| format!("{OPEN}\n## Scoped rules\n\n{lead}\n\n{lines}\n{CLOSE}"))
}
