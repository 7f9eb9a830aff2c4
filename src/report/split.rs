//! What a split moves, and what that saves.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::style::{self, BOLD, DIM, GREEN, paint, printable};
use crate::engine::{Session, State};
use crate::loader::{Load, When, WhenIndex};
use crate::project::{Project, threads};
use crate::refactor::split::{self, Place, Split};
use crate::syntax::text::{count, listed, thousands};
use crate::syntax::tokens;

/// Longer lists are cut.
const MAX_LISTED: usize = 20;
/// In a larger project, the mean is taken over this many files, evenly spaced.
const SAMPLE_FILES: usize = 1_000;

/// One part of a file, and where it goes.
pub(crate) struct Move {
    file: String,
    line: usize,
    title: String,
    tokens: usize,
    base: String,
    place: Place,
    reasons: Vec<String>,
    /// What other tools lose by it.
    shared: Option<String>,
}

impl Move {
    pub(crate) fn new(split: &Split, node: usize) -> Self {
        Self {
            file: split.source.path.clone(),
            line: split.outline.nodes[node].line,
            title: split.outline.nodes[node].title.clone(),
            tokens: tokens::estimate(&split.text(node)),
            base: split.source.base.clone(),
            place: split.place(node).clone(),
            reasons: split.decisions.get(&node).map(|decision| decision.reasons.clone()).unwrap_or_default(),
            shared: split.source.shared.clone(),
        }
    }

    pub(crate) fn all(split: &Split) -> impl Iterator<Item = Self> {
        split.moves().map(|(node, _)| Self::new(split, node))
    }

    pub(crate) fn describe(&self, project: &Project) -> String {
        let what =
            if self.line == 0 { self.file.clone() } else { format!("{}:{} {}", self.file, self.line, self.title) };
        let place = match &self.place {
            Place::Stay => "stays".into(),
            Place::Rule(paths) => format!(
                "to a rule for {} ({})",
                listed(paths),
                count(split::count_matches(project, &self.base, paths), "file")
            ),
            Place::Page => "to a reference page".into(),
            Place::Skill => "to a skill".into(),
        };
        let reasons: String = self.reasons.iter().map(|reason| format!("    {}\n", paint(DIM, reason))).collect();
        format!("{} (about {})\n  {}\n{reasons}", paint(BOLD, what), count(self.tokens, "token"), paint(GREEN, place))
    }
}

/// The largest moves with their evidence, and the table of before and after.
pub(crate) fn result(session: &Session, mut moves: Vec<Move>) -> String {
    moves.sort_by_key(|one| std::cmp::Reverse(one.tokens));
    let described = threads::map(moves.iter().take(MAX_LISTED), |one| one.describe(&session.original.project));
    let mut text = format!("\n{}", described.concat());
    if moves.len() > MAX_LISTED {
        text += &format!("and {} smaller moves\n", thousands(moves.len() - MAX_LISTED));
    }
    let shared: BTreeMap<_, _> = moves.iter().filter_map(|one| Some((&one.file, one.shared.as_ref()?))).collect();
    shared.values().for_each(|why| text += &format!("Note that {}.\n", printable(why)));
    format!(
        "{text}\n{}Every line of the old files was found in the new ones.\n",
        table(&session.original, &session.current)
    )
}

fn table(before: &State, after: &State) -> String {
    let mut files: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (column, state) in [before, after].into_iter().enumerate() {
        state.model.startup().for_each(|load| files.entry(&load.path).or_default()[column] += load.tokens());
    }
    let mut changed: Vec<_> = files.into_iter().filter(|(_, [old, new])| old != new).collect();
    changed.sort_by_key(|(_, [old, new])| *new as i64 - *old as i64);
    let row = |name: String, [old, new]: [usize; 2]| {
        let change = if old == 0 { String::new() } else { format!("{:+.0}%", (new as f64 / old as f64 - 1.0) * 100.0) };
        vec![name, thousands(old), thousands(new), change]
    };
    let all: Vec<&str> = before.project.files().filter(|file| !file.starts_with(".claude/")).collect();
    let sample: Vec<&str> = all.iter().copied().step_by(all.len().div_ceil(SAMPLE_FILES).max(1)).collect();
    let mut rows = vec![["estimated tokens", "before", "after", "change"].map(|heading| paint(BOLD, heading)).to_vec()];
    rows.push(row("at startup".into(), [before, after].map(|state| state.model.startup_tokens())));
    rows.extend(
        changed.into_iter().take(MAX_LISTED).map(|(file, tokens)| row(format!("  {}", printable(file)), tokens)),
    );
    rows.push(row("after reading one file, mean".into(), mean_loads([before, after], &sample)));
    style::columns(&rows, &[1, 2, 3])
}

/// For each state, the tokens that have loaded once one of `files` has been read, startup included.
fn mean_loads(states: [&State; 2], files: &[&str]) -> [usize; 2] {
    // Many rules share a scope, and so do the states. It is then tried once.
    let mut later: FxHashMap<&When, [Vec<&Load>; 2]> = FxHashMap::default();
    for (column, State { model, .. }) in states.into_iter().enumerate() {
        for load in model.loads().filter(|load| !model.loads_at_startup(&load.path)) {
            later.entry(&load.when).or_default()[column].push(load);
        }
    }
    let index = WhenIndex::new(later.keys().copied());
    let on_reading = |file: &&str| {
        let met = Vec::from_iter(index.met_by(file).map(|when| &later[when]));
        [0, 1].map(|column| {
            let mut seen = FxHashSet::default();
            let loads = met.iter().flat_map(|loads| &loads[column]);
            loads.filter(|load| seen.insert(&load.path)).map(|load| load.tokens()).sum::<usize>()
        })
    };
    let sums = threads::map(files, on_reading).iter().fold([0, 0], |a, b| [a[0] + b[0], a[1] + b[1]]);
    [0, 1].map(|column| states[column].model.startup_tokens() + sums[column] / files.len().max(1))
}
