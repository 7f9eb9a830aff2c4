//! Rewrites the `paths` patterns that name what moves, and those of a rule that changes its base.

use rustc_hash::FxHashSet;

use super::Move;
use crate::change::{Change, Edit};
use crate::loader::{Load, Model, When, base_of};
use crate::project::Project;
use crate::syntax::fields::Item;
use crate::syntax::pattern::{self, BRACE_BUDGET, Scope};
use crate::syntax::{Document, path, yaml};

pub(super) fn rewrite(shift: &Move, project: &Project, model: &Model, entries: &[String]) -> Change {
    let mut seen = FxHashSet::default();
    let rules = model.loads().filter(|load| !path::is_absolute(&load.path) && load.when.is_scoped());
    rules.filter(|load| seen.insert(&load.path)).fold(Change::default(), |change, load| {
        let When::Matching { base, .. } = &load.when else { return change };
        let name = shift.after(&load.entry().name);
        let new_base = base_of(&name).map_or_else(|| shift.after(base), String::from);
        change.edits(&load.path, Rule { shift, project, entries, base, new_base: &new_base }.edits(load))
    })
}

struct Rule<'a> {
    shift: &'a Move<'a>,
    project: &'a Project,
    entries: &'a [String],
    base: &'a str,
    new_base: &'a str,
}

impl Rule<'_> {
    fn edits(&self, load: &Load) -> Vec<Edit> {
        let text = &load.document.text;
        let fields = Vec::from_iter(load.document.frontmatter.iter().flat_map(|block| block.fields(text)));
        // Another tool may read the same file by its own key.
        let items = fields.iter().filter(|field| field.names_a_scope()).flat_map(|field| &field.items(text).items);
        let edit = |item: &Item| {
            let written: Vec<_> = pattern::split_list(&item.text).collect();
            let respelt: Vec<_> = written.iter().flat_map(|pattern| self.respell(pattern)).collect();
            (respelt != written).then(|| Edit::new(item.span.clone(), in_style_of(&load.document, item, &respelt)))
        };
        items.filter_map(edit).collect()
    }

    /// What stands in for `written`. Braces are opened only if their choices go different ways.
    fn respell(&self, written: &str) -> Vec<String> {
        let (sign, whole) = written.strip_prefix('!').map_or(("", written), |rest| ("!", rest));
        self.respell_choices(whole).iter().map(|pattern| format!("{sign}{pattern}")).collect()
    }

    fn respell_choices(&self, whole: &str) -> Vec<String> {
        let Some(choices) = pattern::open_braces(whole) else { return self.respell_one(whole) };
        let expand = |pattern: &str| pattern::expand(pattern, BRACE_BUDGET).unwrap_or_default();
        let (all, as_one) = (expand(whole), self.respell_one(whole));
        let each: Vec<_> = all.iter().flat_map(|choice| self.respell_one(choice)).collect();
        match each {
            each if each == all => vec![whole.into()],
            each if as_one.iter().flat_map(|one| expand(one)).eq(each.clone()) => as_one,
            _ => choices.iter().flat_map(|choice| self.respell_choices(choice)).collect(),
        }
    }

    fn respell_one(&self, written: &str) -> Vec<String> {
        if self.shift.after(self.base) != self.new_base {
            return vec![self.rebased(written).unwrap_or_else(|| written.into())];
        }
        match self.renamed(written) {
            Some(renamed) if self.matches_what_stays(written) => vec![written.into(), renamed],
            Some(renamed) => vec![renamed],
            None => vec![written.into()],
        }
    }

    /// The pattern with the new path in place of the part that names the old one.
    fn renamed(&self, written: &str) -> Option<String> {
        let (from, to) = (path::below(self.shift.from, self.base)?, path::below(self.shift.to, self.base)?);
        let name = path::name(from).to_lowercase();
        let mut ends = written.match_indices('/').map(|(at, _)| at).chain([written.len()]);
        let names_it = |end: &usize| {
            let last = path::name(&written[..*end]).replace('\\', "").to_lowercase();
            let head = if is_tied(written) && !written.starts_with('/') {
                format!("/{}", &written[..*end])
            } else {
                written[..*end].into()
            };
            last == name && Scope::new(&[head]).is_some_and(|scope| scope.names_folder(from))
        };
        let (head, rest) = written.split_at(ends.find(names_it)?);
        if Scope::new(&[written]).is_some_and(|scope| self.follows(&scope, head)) {
            return None;
        }
        let renamed = format!("{}{rest}", pattern::escape(to));
        let has_namesake =
            || self.project.folders_named(to).chain(self.project.files_named(to)).any(|other| other != self.shift.from);
        let tie = written.starts_with('/') || (!is_tied(&renamed) && has_namesake());
        Some(format!("{}{renamed}", if tie { "/" } else { "" }))
    }

    /// Whether a pattern that can match in several places matches the same files after the move.
    fn follows(&self, scope: &Scope, head: &str) -> bool {
        let matches = |file: &str| scope.matches_from(self.base, file);
        let keeps_its_files = || {
            let matched = self.shift.matched(self.project, self.entries, self.base, scope);
            !matched.is_empty() && matched.iter().all(|file| matches(&self.shift.after(file)))
        };
        (head.contains('*') || !head.contains('/'))
            && path::name(self.shift.from) == path::name(self.shift.to)
            && keeps_its_files()
    }

    fn matches_what_stays(&self, written: &str) -> bool {
        Scope::new(&[written]).is_some_and(|scope| {
            self.project.matching(self.base, &scope).iter().any(|file| self.shift.of(file).is_none())
        })
    }

    /// The same files, from a base above or below the old one.
    fn rebased(&self, written: &str) -> Option<String> {
        let rest = written.trim_start_matches('/');
        if let Some(way) = path::below(self.base, self.new_base) {
            return Some(format!("{}/{}{rest}", pattern::escape(way), if is_tied(written) { "" } else { "**/" }));
        }
        let rest = path::below(rest, &pattern::escape(path::below(self.new_base, self.base)?))?;
        Some(match rest {
            "" | "**" => "**/*".into(),
            _ if is_tied(rest) => rest.into(),
            _ => format!("/{rest}"),
        })
    }
}

/// `patterns` as one YAML item, quoted as `item` is wherever that is sound.
fn in_style_of(document: &Document, item: &Item, patterns: &[String]) -> String {
    let (list, before) =
        (patterns.join(", "), &document.text[document.line_at(item.span.start).start..item.span.start]);
    let is_plain = !list.starts_with('*') && list.chars().all(|c| c.is_alphanumeric() || "/*._-".contains(c));
    // In `paths: a, b` the items are parts of one string, where quotes would be text.
    let is_part = before.trim() != "-"
        && !before.contains(": [")
        && (before.contains(',') || document.text[item.span.end..].starts_with(','));
    match item.quoted {
        false if is_plain || is_part => list,
        true if document.text[item.span.start..].starts_with('\'') && !list.contains('\'') => format!("'{list}'"),
        _ => yaml::quote(&list),
    }
}

/// Whether the client matches `written` from the base only.
fn is_tied(written: &str) -> bool {
    written.strip_suffix("/**").unwrap_or(written).trim_end_matches('/').contains('/')
}
