//! Deals the pieces of one file out to the files that will hold them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{FILE, Kind, Pin};
use super::{Place, Split};
use crate::loader::{CUT_CHARACTERS, Model};
use crate::project::Project;
use crate::refactor::{naming, skill};
use crate::syntax::imports::code_span;
use crate::syntax::{Span, path, regex, text};

/// Leaves room for parent headings, link definitions and longer links.
pub(super) const RULE_CHARACTERS: usize = CUT_CHARACTERS - 3_000;

/// What a file holds at one piece of the source.
#[derive(Default)]
pub(super) struct Entry {
    pub has_piece: bool,
    /// Says where text from here has gone.
    pub pointer: Option<String>,
}

pub(super) struct Output {
    pub file: String,
    /// `Stay` for the source, unless it gains `paths`.
    pub place: Place,
    /// The node whose decision made the file.
    pub node: usize,
    /// By piece.
    pub entries: BTreeMap<usize, Entry>,
}

impl Output {
    pub(super) fn has(&self, piece: usize) -> bool {
        self.entries.get(&piece).is_some_and(|entry| entry.has_piece)
    }
}

pub(super) struct Layout<'a> {
    pub split: &'a Split,
    /// The source first.
    pub outputs: Vec<Output>,
}

/// Hands out paths that nothing has.
pub(super) struct Names<'a> {
    project: &'a Project,
    taken: FxHashSet<String>,
    /// How many files have asked for each name, so that the thousandth does not try all before it.
    asked: FxHashMap<String, usize>,
}

impl<'a> Names<'a> {
    pub(super) fn new(project: &'a Project, model: &Model) -> Self {
        // A broken import must not come to load a new file by chance.
        let taken = model.edges().map(|edge| edge.target.clone()).collect();
        Self { project, taken, asked: FxHashMap::default() }
    }

    fn take(&mut self, split: &Split, node: usize) -> String {
        let (source, decision) = (&split.source, &split.decisions[&node]);
        // A record is named after its section. Numbers and asides make a name long and say little.
        let section = split.outline.ancestors(node).find(|&above| split.outline.nodes[above].heading.is_some());
        let title = section.map(|section| {
            regex!(r"^[\d.]+ | ?[(（].*| [-—–] .*").replace_all(&split.outline.nodes[section].title, "")
        });
        let choices = [decision.name.as_deref(), title.as_deref(), Some(path::stem(&source.name))];
        let name = choices
            .into_iter()
            .flatten()
            .map(naming::slug)
            .find(|name| !name.is_empty() && name != "claude")
            .unwrap_or_else(|| "notes".into());
        let folder = if decision.place == Place::Page { "reference" } else { "rules" };
        let mut start = path::join(&source.base, &format!(".claude/{folder}/{name}"));
        let asked = *self.asked.entry(start.clone()).and_modify(|count| *count += 1).or_insert(1);
        if asked > 9 {
            start += &format!("-{asked}");
        }
        let is_taken = |file: &str| self.taken.contains(file);
        let file = match decision.place {
            Place::Skill => skill::place(self.project, &source.base, &name, is_taken),
            _ => naming::unused(self.project, &start, if source.is_private { ".local.md" } else { ".md" }, is_taken),
        };
        self.taken.insert(file.clone());
        file
    }
}

/// Pieces with the same key share a file.
type Key<'a> = (&'a Place, Option<&'a str>, Option<usize>);

impl<'a> Layout<'a> {
    pub(super) fn new(split: &'a Split, names: &mut Names) -> Self {
        let source =
            Output { file: split.source.path.clone(), place: Place::Stay, node: FILE, entries: BTreeMap::new() };
        let mut dealer =
            Dealer { layout: Self { split, outputs: vec![source] }, names, open: BTreeMap::new(), lengths: vec![0] };
        dealer.deal();
        let mut layout = dealer.layout;
        layout.add_headings();
        layout
    }

    /// Each file gets the headings above what it holds.
    fn add_headings(&mut self) {
        let outline = &self.split.outline;
        for (index, output) in self.outputs.iter_mut().enumerate() {
            let is_text = |(at, entry): &(&usize, &Entry)| {
                entry.pointer.is_some() || !matches!(outline.pieces[**at].kind, Kind::Definition | Kind::Map)
            };
            let above =
                output.entries.iter().filter(is_text).flat_map(|(at, _)| outline.ancestors(outline.pieces[*at].node));
            let title = outline.title.filter(|_| index == 0);
            let headings: Vec<usize> = above
                .filter(|&node| Some(node) != outline.title)
                .chain(title)
                .filter_map(|node| outline.nodes[node].heading)
                .collect();
            headings.into_iter().for_each(|at| output.entries.entry(at).or_default().has_piece = true);
        }
    }

    /// Whether the source is a rule that gains `paths`.
    pub(super) fn gains_paths(&self) -> bool {
        self.outputs[0].place != Place::Stay && self.split.source.document.scope().is_none()
    }

    pub(super) fn changes_anything(&self) -> bool {
        self.outputs.len() > 1 || self.gains_paths()
    }

    pub(super) fn new_files(&self) -> impl Iterator<Item = String> {
        self.outputs[1..].iter().map(|output| output.file.clone())
    }

    /// The scoped rules that result, with their `paths`.
    pub(super) fn rules(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.outputs.iter().filter_map(|output| Some((output.file.as_str(), output.place.paths()?)))
    }
}

struct Dealer<'a, 'n, 'p> {
    layout: Layout<'a>,
    names: &'n mut Names<'p>,
    /// The output that is being filled for each key.
    open: BTreeMap<Key<'a>, usize>,
    /// The characters in each output.
    lengths: Vec<usize>,
}

impl<'a> Dealer<'a, '_, '_> {
    fn deal(&mut self) {
        let split = self.layout.split;
        let outline = &split.outline;
        if self.can_scope_in_place() {
            self.layout.outputs[0].place = split.place(FILE).clone();
            self.open.insert(self.key(FILE), 0);
        }
        let mut pointed = FxHashSet::default();
        let mut start = 0;
        for run in outline.pieces.chunk_by(|a, b| a.node == b.node) {
            let length = |span: &Span| text::characters(&split.source.document.text[span.clone()]);
            let whole: usize = run.iter().map(|piece| length(&piece.span)).sum();
            let mut needed = whole;
            for (at, piece) in (start..).zip(run) {
                // A heading goes wherever something under it goes.
                if matches!(piece.kind, Kind::Heading(_))
                    && piece.pin.is_none()
                    && outline.nodes[piece.node]
                        .pieces
                        .clone()
                        .skip(1)
                        .any(|inner| !matches!(outline.pieces[inner].kind, Kind::Definition | Kind::Map))
                {
                    continue;
                }
                let is_movable = piece.pin.is_none() && !matches!(piece.kind, Kind::Definition | Kind::Map);
                let decider = split.decider(piece.node).filter(|_| is_movable);
                let output = self.output(decider, if whole <= RULE_CHARACTERS { needed } else { length(&piece.span) });
                self.layout.outputs[output].entries.entry(at).or_default().has_piece = true;
                self.lengths[output] += length(&piece.span);
                needed -= length(&piece.span);
                if let Some(node) = decider.filter(|&node| *split.place(node) == Place::Page && pointed.insert(node)) {
                    self.point(node, output);
                }
            }
            start += run.len();
        }
    }

    /// A rule that is to be scoped as a whole keeps its name and its history.
    fn can_scope_in_place(&self) -> bool {
        let Split { source, outline, decisions } = self.layout.split;
        let Place::Rule(paths) = self.layout.split.place(FILE) else { return false };
        let can_take_paths = source.document.scope().map_or(!source.has_own_say(), |scope| scope.patterns == *paths);
        let all_goes = decisions.values().all(|decision| decision.place != Place::Stay)
            && outline.pieces.iter().all(|piece| piece.pin != Some(Pin::Loading));
        source.is_rule && can_take_paths && (all_goes || source.when.is_scoped())
    }

    fn key(&self, node: usize) -> Key<'a> {
        let split = self.layout.split;
        let (decision, inner) = (&split.decisions[&node], &split.outline.nodes[node]);
        let apart = match decision.place {
            Place::Page if decision.name.is_none() => Some(if inner.record.is_some() { inner.parent } else { node }),
            Place::Skill if decision.name.is_none() => Some(node),
            _ => None,
        };
        (&decision.place, decision.name.as_deref(), apart)
    }

    /// The output for text that `decider` decides on, with room for `needed` more characters.
    fn output(&mut self, decider: Option<usize>, needed: usize) -> usize {
        let split = self.layout.split;
        let Some(node) = decider.filter(|&node| *split.place(node) != Place::Stay) else { return 0 };
        let (key, place) = (self.key(node), split.place(node));
        let has_room =
            |output: &&usize| !matches!(place, Place::Rule(_)) || self.lengths[**output] + needed <= RULE_CHARACTERS;
        if let Some(&output) = self.open.get(&key).filter(has_room) {
            return output;
        }
        self.layout.outputs.push(Output {
            file: self.names.take(split, node),
            place: place.clone(),
            node,
            entries: BTreeMap::new(),
        });
        self.lengths.push(0);
        self.open.insert(key, self.lengths.len() - 1);
        self.lengths.len() - 1
    }

    /// Leaves word of the page, with the text that stood around `node`.
    fn point(&mut self, node: usize, page: usize) {
        let split = self.layout.split;
        let (inner, file) = (&split.outline.nodes[node], &self.layout.outputs[page].file);
        let what = inner.record.map_or("the text of this section".into(), |record| record.to_string());
        let pointer = format!(
            "{} holds {what}. Search it with Grep for the name that you need, and keep it up to date.",
            code_span(file)
        );
        let around =
            split.outline.ancestors(node).find(|&above| matches!(split.place(above), Place::Stay | Place::Rule(_)));
        let output = self.output(around.and_then(|above| split.decider(above)), pointer.len());
        self.lengths[output] += pointer.len();
        self.layout.outputs[output].entries.entry(inner.pieces.start).or_default().pointer = Some(pointer);
    }
}
