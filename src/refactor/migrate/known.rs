//! The text that Claude has already, or will have, so that nothing comes to load twice.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::meaning::{Rule, Timing};
use super::sources::{self, Tool};
use crate::loader::{Model, When};
use crate::project::{Project, threads};
use crate::syntax::markdown::BlockKind;
use crate::syntax::pattern::Scope;
use crate::syntax::{Document, Span, path, regex, text};

/// A line that more files than this hold says nothing about which is a twin. It also bounds the search.
const MAX_HOLDERS: usize = 16;
/// How much of a text must be in a file of another name for the two to be twins.
const TWIN_SHARE: f64 = 0.8;
/// A shorter passage may well be repeated on purpose.
const LEAST_PASSAGE_BYTES: usize = 80;

/// A hash of `text` without what copying and converting change: spacing, escapes and where links lead.
fn key(text: &str) -> u64 {
    let text = if text.contains("](") { regex!(r"\]\((?:mdc:)?[^:)]*\)").replace_all(text, "]") } else { text.into() };
    FxBuildHasher.hash_one(text.replace(|c: char| text::is_space(c) || "@`\\".contains(c), ""))
}

/// The lines that say something, each with its weight. Headings have none, since unrelated texts share them.
pub(super) struct Lines(Vec<(u64, usize)>);

impl Lines {
    pub(super) fn of(text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
        let lines = lines.filter(|line| !line.starts_with("<!-- memfix: migrated"));
        Self(lines.map(|line| (key(line), if line.starts_with('#') { 0 } else { line.len() })).collect())
    }

    /// A hash of all the lines that have weight.
    fn key(&self) -> u64 {
        FxBuildHasher.hash_one(Vec::from_iter(self.0.iter().filter(|(_, weight)| *weight > 0)))
    }
}

/// One way in which Claude gets a file.
pub(super) struct Holder {
    /// The real path.
    pub path: String,
    base: String,
    /// `None` for a skill or a command.
    pub when: Option<When>,
    /// False while it is only planned.
    pub exists: bool,
    is_private: bool,
    /// The tool that its text comes from.
    tool: Option<Tool>,
    lines: Lines,
    keys: FxHashSet<u64>,
    /// The blocks of a file that always loads.
    blocks: Vec<u64>,
    stamp: Option<String>,
}

impl Holder {
    fn new(project: &Project, file: &str, base: &str, when: Option<When>, document: &Document) -> Self {
        let lines = Lines::of(&document.text[document.body()]);
        let stamp = sources::stamp_in(&document.text);
        let is_always = when.as_ref().is_some_and(|when| !when.is_scoped());
        let blocks = is_always.then(|| &document.markdown().blocks).into_iter().flatten();
        Self {
            path: file.into(),
            base: base.into(),
            exists: true,
            is_private: project.is_private(file),
            tool: stamp.and_then(|(_, tool)| tool),
            keys: lines.0.iter().map(|(key, _)| *key).collect(),
            blocks: blocks.map(|block| key(&document.text[block.span.clone()])).collect(),
            stamp: stamp.map(|(stamp, _)| stamp.into()),
            lines,
            when,
        }
    }

    /// `rule`, as it will be at `place`.
    pub(super) fn planned(project: &Project, rule: &Rule, place: &str) -> Self {
        let base = &rule.source.base;
        let when = match &rule.timing {
            Timing::Always if base.is_empty() => Some(When::Startup),
            Timing::Always => Some(When::Under(base.clone())),
            Timing::Scoped(patterns) => {
                Scope::new(patterns).map(|scope| When::Matching { base: base.clone(), scope: Arc::new(scope) })
            }
            Timing::OnRequest | Timing::ByHand => None,
        };
        let holder = Self::new(project, place, base, when, &rule.body);
        Self { exists: false, is_private: rule.is_private, tool: Some(rule.source.tool), stamp: None, ..holder }
    }

    fn share_of(&self, lines: &Lines) -> f64 {
        let weight = |all: bool| -> usize {
            lines.0.iter().filter(|(key, _)| all || self.keys.contains(key)).map(|(_, weight)| weight).sum()
        };
        weight(false) as f64 / weight(true).max(1) as f64
    }

    fn is_namesake_of(&self, rule: &Rule) -> bool {
        let own = if path::name(&self.path) == "SKILL.md" { path::parent(&self.path) } else { &self.path };
        path::stem(own).eq_ignore_ascii_case(path::name(&rule.source.stem))
    }
}

/// What the files of one base hold, by their index among the holders.
#[derive(Default)]
struct Shelf {
    by_line: FxHashMap<u64, Vec<usize>>,
    by_stamp: FxHashMap<String, usize>,
    /// The lines and blocks that always load. One that is shared wins over one that is private.
    always: FxHashMap<u64, usize>,
}

#[derive(Default)]
pub(super) struct Known {
    holders: Vec<Holder>,
    by_path: FxHashMap<String, usize>,
    shelves: FxHashMap<String, Shelf>,
}

impl Known {
    /// What loads, and the skills and commands, in and above the bases of `rules`.
    pub(super) fn new(project: &Project, model: &Model, rules: &[Rule]) -> Self {
        let bases = rules.iter().map(|rule| rule.source.base.as_str());
        let bases: BTreeSet<&str> = bases.flat_map(|base| path::ancestors(base).chain([base])).collect();
        let loads = model.loads().filter(|load| bases.contains(load.base.as_str()));
        let mut holders = threads::map(loads, |load| {
            Holder::new(project, &load.path, &load.base, Some(load.when.clone()), &load.document)
        });
        for base in bases {
            let holder = |file: String| {
                let real = project.real_file(&file).filter(|real| !path::is_absolute(real))?;
                Some(Holder::new(project, &real, base, None, &*project.read(&real).ok()?))
            };
            holders.extend(threads::flat_map(skills_and_commands(project, base), holder));
        }
        let mut known = Self::default();
        holders.into_iter().for_each(|holder| known.add(holder));
        known
    }

    pub(super) fn add(&mut self, holder: Holder) {
        let (index, shelf) = (self.holders.len(), self.shelves.entry(holder.base.clone()).or_default());
        for key in holder.keys.iter().copied().chain([holder.lines.key()]) {
            let holders = shelf.by_line.entry(key).or_default();
            holders.extend((holders.len() <= MAX_HOLDERS).then_some(index));
        }
        for key in holder.blocks.iter().chain(holder.keys.iter().filter(|_| !holder.blocks.is_empty())) {
            let first = shelf.always.entry(*key).or_insert(index);
            if !holder.is_private && self.holders.get(*first).is_some_and(|first| first.is_private) {
                *first = index;
            }
        }
        shelf.by_stamp.extend(holder.stamp.clone().map(|stamp| (stamp, index)));
        self.by_path.entry(holder.path.clone()).or_insert(index);
        self.holders.push(holder);
    }

    fn shelves_for<'a>(&'a self, rule: &'a Rule) -> impl Iterator<Item = &'a Shelf> {
        let base = rule.source.base.as_str();
        [base].into_iter().chain(path::ancestors(base)).filter_map(|folder| self.shelves.get(folder))
    }

    /// One person's copy cannot stand in for text that everyone has.
    fn usable(&self, index: usize, rule: &Rule) -> Option<&Holder> {
        Some(&self.holders[index]).filter(|holder| rule.is_private || !holder.is_private)
    }

    /// The file that an earlier run made from `rule`.
    pub(super) fn made_from(&self, rule: &Rule) -> Option<&Holder> {
        let stamp = rule.source.stamp();
        Some(&self.holders[*self.shelves.get(&rule.source.base)?.by_stamp.get(&stamp)?])
    }

    pub(super) fn at(&self, real: &str) -> Option<&Holder> {
        self.by_path.get(real).map(|index| &self.holders[*index])
    }

    /// The files that hold all or most of `lines`, the likest first.
    pub(super) fn twins(&self, rule: &Rule, lines: &Lines, is_imported: bool) -> Vec<&Holder> {
        let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
        for shelf in self.shelves_for(rule) {
            let telling = lines.0.iter().filter_map(|(key, weight)| {
                Some((shelf.by_line.get(key).filter(|holders| holders.len() <= MAX_HOLDERS)?, *weight))
            });
            for (holders, weight) in telling.chain(shelf.by_line.get(&lines.key()).map(|same| (same, 1 << 24))) {
                holders.iter().for_each(|index| *votes.entry(*index).or_default() += weight);
            }
        }
        let mut candidates = Vec::from_iter(votes);
        candidates.sort_by_key(|(index, votes)| (std::cmp::Reverse(*votes), *index));
        let is_twin = |holder: &&Holder| match holder.share_of(lines) {
            // Two rules of one tool are both meant, however alike they are.
            share if holder.tool == Some(rule.source.tool) => share >= 1.0,
            share if is_imported || holder.is_namesake_of(rule) => share > 0.5,
            share => share >= TWIN_SHARE,
        };
        candidates.iter().take(MAX_HOLDERS).filter_map(|(index, _)| self.usable(*index, rule)).filter(is_twin).collect()
    }

    fn always_holding(&self, rule: &Rule, key: u64) -> Option<&Holder> {
        let mut shelves = self.shelves_for(rule);
        shelves.find_map(|shelf| self.usable(*shelf.always.get(&key)?, rule))
    }

    /// One of the files that always load, if between them they hold most of `lines`, as when a tool has joined them.
    pub(super) fn scattered(&self, rule: &Rule, lines: &Lines) -> Option<&Holder> {
        let weighty = || lines.0.iter().filter(|(_, weight)| *weight > 0);
        let held: Vec<_> =
            weighty().filter_map(|(key, weight)| Some((self.always_holding(rule, *key)?, weight))).collect();
        let foreign = held.iter().filter(|(holder, _)| holder.tool != Some(rule.source.tool));
        let share = foreign.map(|(_, weight)| *weight).sum::<usize>() as f64
            / weighty().map(|(_, weight)| weight).sum::<usize>().max(1) as f64;
        held.first().map(|(holder, _)| *holder).filter(|_| share >= TWIN_SHARE || held.len() == weighty().count())
    }

    /// How many of `lines` are neither in `holder` nor in a file that always loads: without headings, and with them.
    pub(super) fn missing(&self, rule: &Rule, lines: &Lines, holder: &Holder) -> (usize, usize) {
        // What was migrated may have been split into other rules since.
        let has_moved = |key: u64| {
            let mut others = self.shelves_for(rule).filter_map(|shelf| shelf.by_line.get(&key)).flatten();
            others.any(|index| self.usable(*index, rule).is_some_and(|other| other.exists))
        };
        let is_held = |key: u64| {
            holder.keys.contains(&key)
                || (holder.stamp.is_some() && has_moved(key))
                || self.always_holding(rule, key).is_some_and(|other| other.exists || !holder.exists)
        };
        let missing: Vec<_> = lines.0.iter().filter(|(key, _)| !is_held(*key)).collect();
        (missing.iter().filter(|(_, weight)| *weight > 0).count(), missing.len())
    }

    /// The passages of `rule` that always load already, each with the file that has it.
    pub(super) fn repeats(&self, rule: &Rule) -> Vec<(Span, String)> {
        let (body, blocks) = (&rule.body, &rule.body.markdown().blocks);
        let holder = |index: usize| self.always_holding(rule, key(&body.text[blocks[index].span.clone()]));
        let level = |index: usize| match blocks.get(index).map(|block| block.kind) {
            Some(BlockKind::Heading(level)) => Some(level),
            Some(_) => None,
            None => Some(0),
        };
        let (mut found, mut index) = (Vec::new(), 0);
        while let Some(block) = blocks.get(index) {
            let is_prose = matches!(block.kind, BlockKind::Paragraph | BlockKind::List | BlockKind::Quote);
            let Some(origin) = (is_prose && block.span.len() >= LEAST_PASSAGE_BYTES).then(|| holder(index)).flatten()
            else {
                index += 1;
                continue;
            };
            let end = (index + 1..).find(|next| level(*next).is_some() || holder(*next).is_none()).unwrap_or(index + 1);
            let last = &blocks[end - 1].span;
            // What follows a colon would be left without its lead.
            if level(end).is_some() || !body.text[last.clone()].trim_end().ends_with([':', '：']) {
                let heading = index.checked_sub(1).and_then(level);
                let is_emptied =
                    heading.zip(level(end)).is_some_and(|(own, next)| next <= own) && holder(index - 1).is_some();
                let start = body.line_at(blocks[index - usize::from(is_emptied)].span.start).start;
                let blank = text::lines(&body.text, last.end..body.text.len()).take_while(text::Line::is_blank).last();
                found.push((start..blank.map_or(last.end, |line| line.span.end), origin.path.clone()));
            }
            index = end;
        }
        found
    }
}

fn skills_and_commands(project: &Project, base: &str) -> Vec<String> {
    let real = |folder: &str| {
        project.resolve(&path::join(base, folder)).map(|(real, _)| real).filter(|real| !path::is_absolute(real))
    };
    let skills = |folder: String| {
        project.children(&folder).into_iter().map(move |name| path::join(&folder, &format!("{name}/SKILL.md")))
    };
    let commands = real(".claude/commands").into_iter().flat_map(|folder| project.entries_in(&folder));
    real(".claude/skills").into_iter().flat_map(skills).chain(commands.filter(|file| path::is_markdown(file))).collect()
}
