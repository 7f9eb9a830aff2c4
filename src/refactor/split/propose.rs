//! Says where each section should go. Whatever is in doubt stays.

use std::collections::BTreeMap;

use super::outline::FILE;
use super::scope::{Guess, Passage, Survey};
use super::{Decision, Place, Source, Split, harm, records};
use crate::loader::{CUT_CHARACTERS, When};
use crate::project::{Project, threads};
use crate::syntax::{path, text};

/// How much of a source file is searched for identifiers.
const SOURCE_BYTES: u64 = 32 * 1024;
/// A shorter section would save less than its line in the map costs.
const MIN_SECTION_BYTES: usize = 150;
/// A rule for nearly every file saves nothing, and is gone after compaction.
const MAX_SHARE: f32 = 0.89;
/// A subsection with more commands than this is needed before any file is read.
const MAX_COMMANDS: f32 = 0.6;

/// The confidence that a move needs, in log odds.
mod bar {
    pub(super) const OVERSIZED: f32 = -0.1;
    /// Its author has already set it apart by subject.
    pub(super) const RULE: f32 = -0.5;
    /// In a short file, only what plainly belongs elsewhere.
    pub(super) const SHORT_FILE: f32 = 1.4;
    /// Added for part of a section that stays: there is less text to go by.
    pub(super) const SUBSECTION: f32 = 1.3;
}

/// Keeps what it has learnt of the tree, so that it can be asked again after text has moved.
pub(crate) struct Proposer<'a> {
    project: &'a Project,
    reads_source: bool,
    surveys: BTreeMap<String, Survey<'a>>,
}

impl<'a> Proposer<'a> {
    /// Without `reads_source` it is quicker, and its scopes are wider.
    pub(crate) fn new(project: &'a Project, reads_source: bool) -> Self {
        Self { project, reads_source, surveys: BTreeMap::new() }
    }

    pub(crate) fn propose(&mut self, sources: Vec<Source>) -> Vec<Split> {
        let mut splits = threads::map(sources, Split::new);
        let mut by_base: BTreeMap<String, Vec<&mut Split>> = BTreeMap::new();
        for split in splits.iter_mut().filter(|split| split.source.is_open_to_scoping()) {
            by_base.entry(split.source.base.clone()).or_default().push(split);
        }
        let unseen = by_base.keys().filter(|base| !self.surveys.contains_key(*base));
        let surveys = threads::map(unseen, |base| (base.clone(), self.survey(base)));
        self.surveys.extend(surveys);
        threads::map(by_base, |(base, splits)| {
            scope_sections(&self.surveys[&base], splits, self.project.config.max_lines)
        });
        threads::map(&mut splits, |split| {
            page_records(split);
            part_if_cut(split);
        });
        splits
    }

    fn survey(&self, base: &str) -> Survey<'a> {
        let project = self.project;
        let files = threads::flat_map(project.files_below(base), |file| {
            path::below(file, base).filter(|_| !is_instructions(file))
        });
        let read = |file: &str| project.peek(&path::join(base, file), SOURCE_BYTES);
        Survey::new(&files, if self.reads_source { Some(&read) } else { None })
    }
}

/// Such files say nothing of what the code is, and a split adds to them.
fn is_instructions(file: &str) -> bool {
    file.as_bytes().split(|byte| *byte == b'/').any(|name| {
        matches!(name, b".claude" | b".cursor" | b".agents" | b"CLAUDE.md" | b"CLAUDE.local.md" | b"AGENTS.md")
    })
}

fn passage(split: &Split, node: usize) -> Passage {
    let outline = &split.outline;
    let title = |node: usize| match (node, outline.sections_in(FILE).next()) {
        (FILE, _) if !split.source.is_rule => String::new(),
        (FILE, Some(first)) if outline.is_top_level(first) => {
            format!("{} {}", path::stem(&split.source.name), outline.nodes[first].title)
        }
        (FILE, _) => path::stem(&split.source.name).into(),
        _ => outline.nodes[node].title.clone(),
    };
    let above = outline.ancestors(node).skip(1).filter(|&above| Some(above) != outline.title);
    Passage {
        title: title(node),
        context: above.map(title).collect::<Vec<_>>().join(" "),
        text: outline.text(&split.source.document, node, |_| true),
    }
}

/// Works down from the largest parts, a level at a time, so that the source is searched once a level.
fn scope_sections(survey: &Survey, mut splits: Vec<&mut Split>, max_lines: usize) {
    let first_bar = |split: &Split| match &split.source {
        source if source.is_rule => bar::RULE,
        source
            if source.document.size().lines > max_lines || source.document.size().characters > CUT_CHARACTERS / 2 =>
        {
            bar::OVERSIZED
        }
        _ => bar::SHORT_FILE,
    };
    let main_parts = |(file, split): (usize, &&mut Split)| {
        split.outline.main_parts(split.source.is_rule).into_iter().map(move |node| (file, node))
    };
    let mut level: Vec<(usize, usize)> = splits.iter().enumerate().flat_map(main_parts).collect();
    let mut extra = 0.0;
    while !level.is_empty() {
        let passages = threads::map(&level, |&(file, node)| passage(splits[file], node));
        let mut next = Vec::new();
        for ((&(file, node), guess), passage) in level.iter().zip(survey.guess(&passages)).zip(&passages) {
            let split = &mut *splits[file];
            if node != FILE && passage.text.len() < MIN_SECTION_BYTES || is_log(split, node).is_some() {
                continue;
            }
            let is_sure =
                guess.confidence >= first_bar(split) + extra && guess.share <= MAX_SHARE && !guess.patterns.is_empty();
            if is_sure && (guess.is_titled || !is_an_umbrella(survey, split, node)) {
                scope(split, node, guess);
            } else {
                next.extend(subsections(split, node).into_iter().map(|child| (file, child)));
            }
        }
        (level, extra) = (next, bar::SUBSECTION);
    }
}

/// The sections in `node`, looking through a lone heading that only repeats it.
fn subsections(split: &Split, node: usize) -> Vec<usize> {
    match split.outline.sections_in(node).collect::<Vec<_>>()[..] {
        [only] if node == FILE => subsections(split, only),
        ref all => all.to_vec(),
    }
}

/// Whether a section only gathers subsections that each name their own area, as "Conventions" may.
fn is_an_umbrella(survey: &Survey, split: &Split, node: usize) -> bool {
    let children = subsections(split, node);
    let titles = children.iter().map(|&child| split.outline.nodes[child].title.as_str());
    let named = titles.filter(|title| survey.names_an_area(title)).count();
    node != FILE && named >= 2 && named * 3 >= children.len() * 2
}

/// Sends `node` to a rule, but for the parts of it that are needed before any file is read.
fn scope(split: &mut Split, node: usize, guess: Guess) {
    let (outline, document) = (&split.outline, &split.source.document);
    let decision = Decision::new(Place::Rule(guess.patterns), guess.evidence);
    let mut pending = vec![(node, false)];
    while let Some((inner, parent_moves)) = pending.pop() {
        let own = outline.text(document, inner, |owner| {
            owner == inner || outline.nodes[owner].record.is_some() && outline.nodes[owner].parent == inner
        });
        let objection = match () {
            () if harm::warns(&own) => Some("it warns of harm that cannot be undone"),
            () if harm::asks_for_tests_first(&own) => Some("it says what comes before any code"),
            () if inner != node && node != FILE && super::scope::command_share(&own) > MAX_COMMANDS => {
                Some("it is commands")
            }
            () => None,
        };
        match objection {
            Some(why) => drop(split.decisions.insert(inner, Decision::new(Place::Stay, vec![why.into()]))),
            None if !parent_moves => drop(split.decisions.insert(inner, decision.clone())),
            None => {}
        }
        pending.extend(outline.sections_in(inner).map(|child| (child, objection.is_none())));
    }
}

fn is_log(split: &Split, node: usize) -> Option<records::Record> {
    let titles: Vec<&str> =
        split.outline.sections_in(node).map(|child| split.outline.nodes[child].title.as_str()).collect();
    records::log(&titles).filter(|_| node != FILE && Some(node) != split.outline.title)
}

/// Records go with a section that moves, unless they are so long that they would weigh on every read there.
fn page_records(split: &mut Split) {
    const LONG_CHARACTERS: usize = CUT_CHARACTERS / 8;
    let document = split.source.document.clone();
    for node in 0..split.outline.nodes.len() {
        let Some(record) = split.outline.nodes[node].record.or_else(|| is_log(split, node)) else { continue };
        let words = split.outline.text(&document, node, |_| true);
        let is_worth_it = match split.place(node) {
            Place::Stay if !split.source.when.is_scoped() => !words.is_empty(),
            Place::Stay | Place::Rule(_) => text::characters(&words) > LONG_CHARACTERS,
            Place::Page | Place::Skill => false,
        };
        let pieces = &split.outline.pieces[split.outline.nodes[node].pieces.clone()];
        let span = pieces[0].span.start..pieces[pieces.len() - 1].span.end;
        // A page is not loaded, so neither would be what it imports.
        let imports = document
            .imports()
            .iter()
            .any(|import| span.contains(&import.span.start) && path::extension(&import.path).is_some());
        if is_worth_it && !imports && !harm::warns(&words) {
            split.decisions.insert(
                node,
                Decision::new(Place::Page, vec![format!("{record} is something to look up, not to follow")]),
            );
        }
    }
}

/// A scoped rule that the client cuts becomes several with the same `paths`.
fn part_if_cut(split: &mut Split) {
    if let When::Matching { scope, .. } = &split.source.when
        && split.source.is_rule
        && text::characters(&split.text(FILE)) > CUT_CHARACTERS
    {
        let why =
            format!("the client reads only the first {} characters of a scoped rule", text::thousands(CUT_CHARACTERS));
        split.decisions.insert(FILE, Decision::new(Place::Rule(scope.patterns.clone()), vec![why]));
    }
}
