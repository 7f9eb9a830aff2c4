//! What becomes of each rule, given what Claude has and what the rules before it bring.

use rustc_hash::{FxHashMap, FxHashSet};

use super::known::{Holder, Known, Lines};
use super::meaning::{Rule, Timing};
use super::sources::{Form, Tool};
use crate::loader::{Miss, Model, When};
use crate::project::Project;
use crate::refactor::{naming, skill};
use crate::syntax::markdown::BlockKind;
use crate::syntax::pattern::Scope;
use crate::syntax::{Span, path, regex};

/// A file of more lines than this has something of its own to say.
const POINTER_LINES: usize = 30;
/// How many other sentences an `AGENTS.md` may have that is there to point to `CLAUDE.md`.
const ASIDES: usize = 2;

pub(super) enum Decision {
    /// With the passages that always load already, and the file that has each.
    Create {
        place: String,
        repeats: Vec<(Span, String)>,
    },
    Import {
        holder: String,
    },
    /// The file at this real path has the text, or most of it.
    Held(String),
    /// It only sends its reader to a file that Claude gets.
    Points(String),
    Empty,
    Left(String),
}

/// How the loading of a twin compares with what a rule asks for.
enum Reach {
    Covers,
    Overlaps,
    Apart,
}

pub(super) struct Decider<'a> {
    project: &'a Project,
    model: &'a Model,
    pub known: Known,
    /// New paths, in lower case.
    taken: FxHashSet<String>,
    /// The rules that link to a file which the client skips, by that file.
    dead_links: FxHashMap<String, &'a str>,
}

impl<'a> Decider<'a> {
    pub(super) fn new(project: &'a Project, model: &'a Model, rules: &[Rule]) -> Self {
        let skipped = model.skips().filter(|skip| skip.miss == Miss::UnknownType);
        let dead_links =
            skipped.filter_map(|skip| Some((project.real_file(&skip.name)?, skip.name.as_str()))).collect();
        Self { project, model, known: Known::new(project, model, rules), taken: FxHashSet::default(), dead_links }
    }

    /// A scoped rule loses the patterns for which its text loads already.
    pub(super) fn decide(&mut self, rule: &mut Rule) -> Decision {
        let is_import = rule.source.form == Form::Shared;
        if let Some(holder) = self.known.made_from(rule) {
            return Decision::Held(holder.path.clone());
        }
        if rule.body.size().characters == 0 {
            return Decision::Empty;
        }
        if let Some(link) = self.dead_links.get(&rule.real) {
            return Decision::Left(format!("`{link}` links to it, in a way that plain `memfix` can make load"));
        }
        let lines = Lines::of(&rule.body.text);
        for holder in self.known.at(&rule.real).into_iter().chain(self.known.twins(rule, &lines, is_import)) {
            match (self.reach(holder, rule), &holder.when) {
                (Reach::Covers, _) => return Decision::Held(holder.path.clone()),
                (Reach::Overlaps, Some(when)) => {
                    return Decision::Left(format!("`{}` has its text, but loads only {when}", holder.path));
                }
                _ => {}
            }
        }
        if let Some(holder) = self.known.scattered(rule, &lines).filter(|_| rule.timing == Timing::Always) {
            return Decision::Held(holder.path.clone());
        }
        if let Some(decision) = self.as_pointer(rule) {
            return decision;
        }
        let repeats = if rule.timing == Timing::Always { self.known.repeats(rule) } else { Vec::new() };
        // An import is all or nothing, so a file that would repeat passages in every session is copied without them.
        if is_import && (repeats.is_empty() || !rule.source.base.is_empty()) {
            self.known.add(Holder::planned(self.project, rule, &rule.real));
            return Decision::Import { holder: self.importer(rule) };
        }
        let place = self.place(rule);
        self.known.add(Holder::planned(self.project, rule, &place));
        Decision::Create { place, repeats }
    }

    fn reach(&self, holder: &Holder, rule: &mut Rule) -> Reach {
        let base = &rule.source.base;
        let (when, own_base, own) = match &holder.when {
            _ if rule.timing.is_skill() => return Reach::Covers,
            Some(when @ When::Matching { base, scope }) => (when, base, scope),
            Some(When::Under(folder)) if !path::is_within(base, folder) => return Reach::Apart,
            Some(_) => return Reach::Covers,
            None => return Reach::Apart,
        };
        // How many files the patterns match that the twin loads for, and how many others.
        let split = |patterns: &[String]| {
            let Some(scope) = Scope::new(patterns) else { return (0, 0) };
            let files = self.project.matching(base, &scope);
            let met = files.iter().filter(|file| when.is_met_by(file)).count();
            (met, files.len() - met)
        };
        let Timing::Scoped(patterns) = &rule.timing else {
            return match (!base.is_empty()).then(|| split(&["**/*".into()])) {
                Some((0, _)) => Reach::Apart,
                _ => Reach::Overlaps,
            };
        };
        let is_listed = |pattern: &String| {
            own_base == base && own.patterns.iter().any(|other| other.trim_matches('/') == pattern.trim_matches('/'))
        };
        if patterns.iter().all(is_listed) {
            return Reach::Covers;
        }
        if let (1.., 0) = split(patterns) {
            return Reach::Covers;
        }
        let is_covered =
            |pattern: &String| is_listed(pattern) || matches!(split(std::slice::from_ref(pattern)), (1.., 0));
        let rest: Vec<_> =
            patterns.iter().filter(|pattern| pattern.starts_with('!') || !is_covered(pattern)).cloned().collect();
        match split(&rest) {
            (0, 0) if rest.len() < patterns.len() => Reach::Covers,
            (0, _) => {
                rule.timing = Timing::Scoped(rest);
                Reach::Apart
            }
            _ => Reach::Overlaps,
        }
    }

    /// The decision on a rule that does little but send its reader to a file of Claude's.
    fn as_pointer(&self, rule: &Rule) -> Option<Decision> {
        let Rule { body, source, .. } = rule;
        let is_text = |kind| !matches!(kind, BlockKind::Heading(_) | BlockKind::Html);
        let blocks = body.markdown().blocks.iter().filter(|block| is_text(block.kind));
        let lines: Vec<_> = blocks.flat_map(|block| body.text[block.span.clone()].lines()).collect();
        let name = path::name(&source.stem);
        let namesakes = [format!(".claude/rules/{name}.md"), format!(".claude/skills/{name}/SKILL.md")];
        let decide = |target: &str| {
            let sentences = lines.iter().flat_map(|line| regex!(r"[.!?;] |[。；]").split(line));
            let (pointing, others): (Vec<_>, Vec<_>) = sentences
                .filter(|sentence| sentence.contains(char::is_alphabetic))
                .partition(|sentence| sentence.contains(target));
            let real = self.project.real_file(&path::join(&source.base, target));
            let real =
                real.filter(|real| !pointing.is_empty() && *real != rule.real && self.known.at(real).is_some())?;
            let is_summary = target.starts_with(".claude") || (source.tool == Tool::Agents && others.len() <= ASIDES);
            match others.is_empty() {
                true => Some(Decision::Points(real)),
                false => {
                    is_summary.then(|| Decision::Left(format!("it points to `{real}`; move there what else it says")))
                }
            }
        };
        let targets = ["CLAUDE.md", "AGENTS.md", &namesakes[0], &namesakes[1]];
        targets.into_iter().filter(|target| lines.len() <= POINTER_LINES && body.text.contains(target)).find_map(decide)
    }

    /// The file to import `rule` from. A new `CLAUDE.md` would switch `AGENTS.md` off, unless that is off already.
    fn importer(&mut self, rule: &Rule) -> String {
        let base = &rule.source.base;
        let memories = ["CLAUDE.md", ".claude/CLAUDE.md"].map(|name| path::join(base, name));
        let is_fit = |memory: &&String| {
            let is_editable = self
                .model
                .loads_of(memory)
                .any(|load| load.document.is_text() && !load.document.markers().is_wholly_generated(&load.document));
            let imports_back = rule.body.imports().iter().any(|import| path::name(&import.path) == "CLAUDE.md");
            is_editable && !imports_back && !self.project.is_private(memory)
        };
        match memories.iter().find(is_fit) {
            Some(memory) => memory.clone(),
            None if rule.source.tool == Tool::Agents
                && memories.iter().all(|memory| self.project.kind(memory).is_none()) =>
            {
                memories[0].clone()
            }
            // The name must not be one that the client, on a system that ignores case, takes for memory.
            None => self.claim(base, &format!("import-{}", rule.source.stem), false),
        }
    }

    /// The source's own name if that is free, else with its tool's after it.
    fn place(&mut self, rule: &Rule) -> String {
        let Rule { source, timing, .. } = rule;
        let first = self.free(&source.base, &source.stem, timing.is_skill());
        let found = if timing.is_skill() { path::parent(&first) } else { first.trim_end_matches(".md") };
        let is_own = found.ends_with(&if timing.is_skill() { naming::slug(&source.stem) } else { source.stem.clone() });
        let stem =
            if is_own { source.stem.clone() } else { format!("{}-{}", source.stem, source.tool.name().to_lowercase()) };
        self.claim(&source.base, &stem, timing.is_skill())
    }

    fn claim(&mut self, base: &str, stem: &str, is_skill: bool) -> String {
        let place = self.free(base, stem, is_skill);
        self.taken.insert(place.to_lowercase());
        self.project.real_place(&place)
    }

    fn free(&self, base: &str, stem: &str, is_skill: bool) -> String {
        let is_taken = |file: &str| self.taken.contains(&file.to_lowercase());
        match is_skill {
            true => skill::place(self.project, base, stem, is_taken),
            false => naming::unused(self.project, &path::join(base, &format!(".claude/rules/{stem}")), ".md", is_taken),
        }
    }
}
