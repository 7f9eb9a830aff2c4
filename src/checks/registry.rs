//! The list of checks, and choosing among them.

use anyhow::{Result, anyhow};

use super::{Context, Finding, Severity};
use crate::change::Level;
use crate::project::{Config, folders};
use crate::syntax::text;

/// Fixes are made stage by stage, because each stage reads what those before it have put right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// Which files there are, and whether they can be read.
    Files,
    /// Spelling inside single patterns.
    Patterns,
    Yaml,
    Fields,
    Imports,
    /// What loads, now that everything is spelt as meant.
    Structure,
    Size,
}

pub(crate) struct Check {
    pub name: &'static str,
    /// The doc comment's lines.
    pub doc: &'static str,
    pub stage: Stage,
    pub run: fn(&Context) -> Vec<Finding>,
}

inventory::collect!(Check);

/// Registers a check. Its doc comment is its page in `memfix explain` and in docs/checks.md.
macro_rules! check {
    ($(#[doc = $line:literal])+ $name:literal, $stage:ident, $run:expr) => {
        inventory::submit!(super::Check { name: $name, doc: concat!($($line, "\n"),+), stage: super::Stage::$stage, run: $run });
    };
}
pub(super) use check;

impl Check {
    /// The page in Markdown, without a title.
    pub(crate) fn page(&self) -> String {
        self.doc.lines().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
    }

    /// The page's first line.
    pub(crate) fn summary(&self) -> &'static str {
        self.doc.lines().next().unwrap_or_default().trim()
    }
}

/// Every check, in the order in which they run.
pub(crate) fn all() -> Vec<&'static Check> {
    let mut checks: Vec<_> = inventory::iter::<Check>.into_iter().collect();
    checks.sort_by_key(|check| (check.stage, check.name));
    checks
}

pub(crate) fn named(name: &str) -> Result<&'static Check> {
    all().into_iter().find(|check| check.name == name).ok_or_else(|| {
        let nearest = text::nearest(name, all().iter().map(|check| check.name)).unwrap_or_default();
        anyhow!("there is no check `{name}`; did you mean `{nearest}`?")
    })
}

/// `--select` and `--ignore`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub select: Vec<String>,
    pub ignore: Vec<String>,
}

impl Selection {
    /// `select` stands in for the configuration's choice; `ignore` adds to it.
    pub(crate) fn passes(&self, config: &Config) -> Result<Vec<Pass<'static>>> {
        for name in config.select.iter().chain(&config.ignore) {
            named(name).map_err(|error| config.error_at(name, &error.to_string()))?;
        }
        let is_chosen = |check: &&Check| {
            let is_in = |names: &[String]| names.iter().any(|name| name == check.name);
            let configured = (config.select.is_empty() || is_in(&config.select)) && !is_in(&config.ignore);
            !is_in(&self.ignore) && if self.select.is_empty() { configured } else { is_in(&self.select) }
        };
        Ok(all().into_iter().filter(is_chosen).map(|check| Pass::new(check.name, check.run)).collect())
    }
}

type Run<'a> = dyn Fn(&Context) -> Vec<Finding> + Send + Sync + 'a;

/// A source of findings for the engine: a check, or a refactoring. It must find nothing once its fixes are made.
pub(crate) struct Pass<'a> {
    pub name: &'static str,
    run: Box<Run<'a>>,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(name: &'static str, run: impl Fn(&Context) -> Vec<Finding> + Send + Sync + 'a) -> Self {
        Self { name, run: Box::new(run) }
    }

    /// The findings that the user has asked to hear of.
    pub(crate) fn find(&self, cx: &Context) -> Vec<Finding> {
        let mut findings = (self.run)(cx);
        findings.retain_mut(|finding| {
            finding.check = self.name;
            if folders::is_template(&finding.path) && !cx.is_named(&finding.path) {
                // Text for somewhere else cannot be judged against this tree, and may be faulty on purpose.
                finding.severity = Severity::Note;
                if !finding.is_fixable_at(Level::Safe) {
                    return false;
                }
            }
            cx.is_in_focus(&finding.path) && cx.is_linted(&finding.path) && !is_silenced(cx, finding)
        });
        findings
    }
}

fn is_silenced(cx: &Context, finding: &Finding) -> bool {
    cx.project.read(&finding.path).is_ok_and(|document| {
        let in_body = finding.span.as_ref().map(|span| span.start).filter(|offset| *offset >= document.body().start);
        document.markers().silences(finding.check, in_body)
    })
}
