//! Finds the `When`s that a file meets without trying them all. A monorepo has thousands.

use rustc_hash::{FxHashMap, FxHashSet};

use super::When;
use crate::syntax::path;
use crate::syntax::pattern::fold;

pub(crate) struct WhenIndex<'a> {
    /// By a name that the file's path must hold, in lower case; `None` where any path may do.
    by_name: FxHashMap<Option<String>, Vec<&'a When>>,
}

impl<'a> WhenIndex<'a> {
    pub(crate) fn new(whens: impl Iterator<Item = &'a When>) -> Self {
        let last_name = |folder: &str| Some(folded(path::name(folder))).filter(|name| !name.is_empty());
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for when in whens {
            let names: FxHashSet<_> = match when {
                When::Startup => continue,
                When::Under(folder) => [last_name(folder)].into_iter().collect(),
                When::Matching { base, scope } => {
                    scope.globs.iter().map(|glob| glob.required_name().or_else(|| last_name(base))).collect()
                }
            };
            names.into_iter().for_each(|name| by_name.entry(name).or_default().push(when));
        }
        Self { by_name }
    }

    /// In no order, and perhaps more than once.
    pub(crate) fn met_by(&self, file: &str) -> impl Iterator<Item = &'a When> {
        let names = file.split('/').map(|name| Some(folded(name))).chain([None]);
        names.filter_map(|name| self.by_name.get(&name)).flatten().copied().filter(|when| when.is_met_by(file))
    }
}

fn folded(name: &str) -> String {
    name.chars().map(fold).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::syntax::pattern::Scope;

    #[test]
    fn it_finds_what_trying_them_all_finds() {
        let patterns =
            ["*.ts", "SRC/**", "**/é/*.{ts,md}", "web/*/A.ts", "src, !a.ts", "{src,*.md}", "[sw]*/", "\\[id\\]/**"];
        let mut whens = Vec::from_iter(["", "src", "Web/É"].map(|folder| When::Under(folder.into())));
        for (base, pattern) in ["", "Web"].into_iter().flat_map(|base| patterns.map(|pattern| (base, pattern))) {
            whens.push(When::Matching { base: base.into(), scope: Arc::new(Scope::new(&[pattern]).unwrap()) });
        }
        whens.push(When::Startup);
        let index = WhenIndex::new(whens.iter());
        for folder in ["", "src", "Web", "Web/É", "Web/src/src", "Web/[id]", "[id]/Src"] {
            for file in ["a.ts", "b.md", "src"].map(|name| path::join(folder, name)) {
                let expected = FxHashSet::from_iter(whens.iter().filter(|when| when.is_met_by(&file)));
                assert_eq!(FxHashSet::from_iter(index.met_by(&file)), expected, "{file}");
            }
        }
    }
}
