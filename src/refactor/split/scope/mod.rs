//! Infers which files a passage is about, from its text and the project's tree and source.
//!
//! The steps, in order: `clues` reads the passage, `evidence` finds each clue in the `tree`, `signs`
//! gathers the finds by folder, `odds` weighs them, `cover` picks the patterns and `confidence` judges
//! whether the passage is about files at all.

mod clues;
mod confidence;
mod cover;
mod evidence;
mod index;
mod kinds;
mod odds;
mod patterns;
mod reasons;
mod signs;
mod source;
mod tree;
mod words;

use crate::project::threads;
use clues::Clues;
pub(crate) use clues::is_command;
use evidence::Sightings;
use signs::Signs;
use source::Source;
use tree::Tree;

/// Gives the start of a file of the survey.
pub(crate) type ReadFile<'a> = dyn Fn(&str) -> Option<Vec<u8>> + Sync + 'a;

#[derive(Default)]
pub(crate) struct Passage {
    pub title: String,
    /// The titles above it.
    pub context: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Guess {
    /// Empty if nothing points anywhere.
    pub patterns: Vec<String>,
    /// The part of all files that the patterns cover.
    pub share: f32,
    /// Log odds that a maintainer would scope such a passage.
    pub confidence: f32,
    /// Whether the title itself names a folder, a language or a kind of file.
    pub is_titled: bool,
    pub evidence: Vec<String>,
}

/// The part of `text` that is commands to run.
pub(crate) fn command_share(text: &str) -> f32 {
    Clues::new(&Passage { text: text.into(), ..Passage::default() }).commands()
}

/// The files below one folder, ready for many questions.
pub(crate) struct Survey<'a> {
    tree: Tree<'a>,
    source: Source,
}

impl<'a> Survey<'a> {
    /// Without `read`, only the names of files count.
    pub(crate) fn new(paths: &[&'a str], read: Option<&ReadFile>) -> Self {
        let tree = Tree::new(paths);
        Self { source: read.map(|read| Source::sample(&tree, read)).unwrap_or_default(), tree }
    }

    /// A guess for each passage. None depends on the others.
    pub(crate) fn guess(&self, passages: &[Passage]) -> Vec<Guess> {
        if self.tree.files.is_empty() {
            return vec![Guess::default(); passages.len()];
        }
        let clues = threads::map(passages, Clues::new);
        let sightings =
            evidence::find(&self.tree, &self.source, clues.iter().flat_map(|clues| clues.counts.keys()).collect());
        threads::map(&clues, |clues| self.guess_one(clues, &sightings))
    }

    /// Whether a title by itself names a folder, a language or a kind of file.
    pub(crate) fn names_an_area(&self, title: &str) -> bool {
        let clues = Clues::new(&Passage { title: title.into(), ..Passage::default() });
        confidence::is_titled(&self.tree, &clues, &Signs::gather(&self.tree, &clues, &Sightings::default()))
    }

    fn guess_one(&self, clues: &Clues, sightings: &Sightings) -> Guess {
        let tree = &self.tree;
        let signs = Signs::gather(tree, clues, sightings);
        let cells = odds::weigh(tree, clues, &signs);
        let parts = cover::choose(tree, &signs, &cells);
        let covered: Vec<_> =
            cells.iter().filter(|cell| parts.iter().any(|part| part.covers(tree, &signs, cell))).collect();
        let share = covered.iter().map(|cell| cell.files).sum::<u32>() as f32 / tree.files.len() as f32;
        Guess {
            patterns: patterns::spell(tree, &parts),
            share,
            confidence: confidence::of(tree, clues, &signs, &cells, &covered),
            is_titled: confidence::is_titled(tree, clues, &signs),
            evidence: reasons::list(tree, clues, sightings, &signs, &covered),
        }
    }
}
