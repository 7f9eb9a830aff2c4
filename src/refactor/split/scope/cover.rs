//! The few patterns that best cover the likely files.
//!
//! Each cell is worth what it adds to recall, less what its files cost in tokens. Each pattern
//! has a price too, which is what makes whole folders win over lists of files.

use super::kinds::{FAMILIES, Families};
use super::odds::Cell;
use super::signs::Signs;
use super::tree::{ROOT, Tree};

const MAX_PARTS: usize = 6;
/// What a pattern must add to recall.
const PRICE: f32 = 0.002;
/// Covers of the same files differ by less than this, through rounding alone. The one with whole folders then wins.
const TIE: f32 = PRICE / 200.0;

pub(super) enum Part {
    Folder(u32),
    /// The files of some families below a folder.
    Typed(u32, Families),
    /// The tests of some families.
    Tests(Families),
    /// Every file or folder with this in its name.
    Named(String),
    File(u32),
}

impl Part {
    pub(super) fn covers(&self, tree: &Tree, signs: &Signs, cell: &Cell) -> bool {
        let folder = signs.folders[cell.node].folder;
        let is_in = |above: u32| tree.ancestors(folder).any(|id| id == above);
        let is_of = |families: Families| families >> cell.kind.family() & 1 == 1;
        match self {
            Self::Folder(id) => is_in(*id),
            Self::Typed(id, families) => is_of(*families) && is_in(*id),
            Self::Tests(families) => cell.kind.is_test() && is_of(*families),
            Self::Named(word) => {
                cell.file.map_or(tree.folder(folder).path, |id| tree.file(id).path).to_lowercase().contains(word)
            }
            Self::File(id) => cell.file == Some(*id),
        }
    }
}

#[derive(Default)]
struct Cover {
    worth: f32,
    parts: Vec<Part>,
}

impl Cover {
    fn one(part: Part, worth: f32) -> Self {
        Self { worth, parts: vec![part] }
    }

    fn and(mut self, other: Self) -> Self {
        self.worth += other.worth;
        self.parts.extend(other.parts);
        self
    }

    fn or(self, other: Self) -> Self {
        if other.worth > self.worth + TIE { other } else { self }
    }
}

pub(super) fn choose(tree: &Tree, signs: &Signs, cells: &[Cell]) -> Vec<Part> {
    let mut price = PRICE;
    loop {
        let parts = best(tree, signs, cells, price).parts;
        if parts.len() <= MAX_PARTS {
            return parts;
        }
        price *= 1.6;
    }
}

/// Tries the patterns that cut across folders one at a time, and covers the rest by folder.
fn best(tree: &Tree, signs: &Signs, cells: &[Cell], price: f32) -> Cover {
    let mut worth: Vec<f32> = cells.iter().map(|cell| cell.worth).collect();
    let (mut across, mut rest) = (Cover::default(), Search::new(tree, signs, cells, &worth, price).best(0, 0));
    for part in [Part::Tests(tested(cells, price))].into_iter().chain(signs.name_words.iter().cloned().map(Part::Named))
    {
        let (mut left, mut gained) = (worth.clone(), -price);
        for (cell, worth) in cells.iter().zip(&mut left) {
            gained += if part.covers(tree, signs, cell) { std::mem::take(worth) } else { 0.0 };
        }
        if gained > 0.0 {
            let without = Search::new(tree, signs, cells, &left, price).best(0, 0);
            if gained + without.worth > rest.worth + TIE {
                (across, rest, worth) = (across.and(Cover::one(part, gained)), without, left);
            }
        }
    }
    rest.and(across)
}

/// The families whose tests are wanted: all of them, unless leaving some out saves much.
fn tested(cells: &[Cell], price: f32) -> Families {
    let mut worth = [0.0; FAMILIES.len()];
    for cell in cells.iter().filter(|cell| cell.kind.is_test()) {
        worth[cell.kind.family()] += cell.worth;
    }
    let waste: f32 = worth.iter().map(|worth| -worth.min(0.0)).sum();
    if waste < 3.0 * price {
        !0
    } else {
        (1..FAMILIES.len()).filter(|&family| worth[family] > 0.0).fold(0, |set, family| set | 1 << family)
    }
}

#[derive(Clone)]
struct Subtree {
    children: Vec<usize>,
    /// Files in the folder itself that are worth a pattern of their own.
    files: Vec<(u32, f32)>,
    worth: [f32; FAMILIES.len()],
    /// The worth of the cells that are worth anything.
    at_most: [f32; FAMILIES.len()],
}

struct Search<'a> {
    tree: &'a Tree<'a>,
    signs: &'a Signs,
    subtrees: Vec<Subtree>,
    price: f32,
}

impl<'a> Search<'a> {
    fn new(tree: &'a Tree, signs: &'a Signs, cells: &[Cell], worth: &[f32], price: f32) -> Self {
        let empty = Subtree { children: Vec::new(), files: Vec::new(), worth: [0.0; _], at_most: [0.0; _] };
        let mut subtrees = vec![empty; signs.folders.len()];
        for (cell, &worth) in cells.iter().zip(worth) {
            let subtree = &mut subtrees[cell.node];
            subtree.worth[cell.kind.family()] += worth;
            subtree.at_most[cell.kind.family()] += worth.max(0.0);
            subtree.files.extend(cell.file.map(|id| (id, worth - 2.0 * price)).filter(|&(_, worth)| worth > 0.0));
        }
        for (at, node) in signs.folders.iter().enumerate().skip(1).rev() {
            let (worth, at_most) = (subtrees[at].worth, subtrees[at].at_most);
            let parent = &mut subtrees[node.parent];
            parent.children.push(at);
            for family in 0..FAMILIES.len() {
                parent.worth[family] += worth[family];
                parent.at_most[family] += at_most[family];
            }
        }
        Self { tree, signs, subtrees, price }
    }

    /// The best cover of a subtree in which the families `covered` are already taken.
    fn best(&self, node: usize, covered: Families) -> Cover {
        let (subtree, folder) = (&self.subtrees[node], self.signs.folders[node].folder);
        let open = || (0..FAMILIES.len()).filter(|family| covered >> family & 1 == 0);
        if open().map(|family| subtree.at_most[family]).sum::<f32>() <= self.price {
            return Cover::default();
        }
        let mut best = self.below(node, covered);
        let extra = self.price * 0.5;
        let wanted = || open().filter(|&family| family != 0 && subtree.worth[family] > extra);
        let families = wanted().fold(0, |set, family| set | 1 << family);
        if families != 0 {
            let worth = wanted().map(|family| subtree.worth[family] - extra).sum::<f32>() - self.price;
            best = Cover::one(Part::Typed(folder, families), worth).and(self.below(node, covered | families)).or(best);
        }
        if folder != ROOT {
            let worth = open().map(|family| subtree.worth[family]).sum::<f32>() - self.price;
            best = Cover::one(Part::Folder(folder), worth).or(best);
        }
        best
    }

    fn below(&self, node: usize, covered: Families) -> Cover {
        let subtree = &self.subtrees[node];
        let files = subtree.files.iter().filter(|(id, _)| covered >> self.tree.file(*id).kind.family() & 1 == 0);
        let files = files.map(|&(id, worth)| Cover::one(Part::File(id), worth));
        subtree.children.iter().map(|&child| self.best(child, covered)).chain(files).fold(Cover::default(), Cover::and)
    }
}
