//! `memfix check`: findings only.

use anyhow::Result;

use super::targets::Targets;
use super::{Status, output};
use crate::checks::{self, Pass, Selection, Severity};
use crate::engine::Session;
use crate::report::{Done, findings, github, json, sarif, short, summary, table};

// Not a doc comment, which clap would take for the summary of each command that has these options.
#[derive(clap::Args)]
pub(crate) struct Choice {
    /// Run only these checks
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_name)]
    select: Vec<String>,
    /// Leave these checks out
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_name)]
    ignore: Vec<String>,
    /// Fail if more than this many estimated tokens load at startup
    #[arg(long, value_name = "TOKENS")]
    startup_budget: Option<usize>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Include your own memory files and this project's auto memory
    #[arg(long)]
    pub user: bool,
}

fn check_name(name: &str) -> Result<String> {
    Ok(checks::named(name.trim())?.name.into())
}

impl Choice {
    pub(crate) fn passes(&self, session: &Session) -> Result<Vec<Pass<'static>>> {
        let mut passes = Selection { select: self.select.clone(), ignore: self.ignore.clone() }
            .passes(&session.current.project.config)?;
        if let budget @ Some(_) = self.startup_budget {
            let size = passes.iter_mut().filter(|pass| pass.name == "oversized");
            size.for_each(|pass| *pass = Pass::new(pass.name, move |cx| checks::oversized::run(cx, budget)));
        }
        Ok(passes)
    }

    /// The least severity that fails the run.
    pub(crate) fn failing(&self) -> Severity {
        if self.strict { Severity::Warning } else { Severity::Error }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Each finding with its source line and what the fix changes
    Text,
    /// One line a finding
    Short,
    /// Findings, and a summary of each project
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, with the fixes
    Sarif,
    /// The table of projects
    Markdown,
}

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    choice: Choice,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let (run, choice) = (arguments.targets.resolve()?, &arguments.choice);
    let outcomes = run.each(choice.user, false, |session, _| {
        let findings = session.findings(&choice.passes(&session)?);
        Ok(Done { session, findings, changes: Vec::new(), epilogue: String::new() })
    });
    match arguments.format {
        Format::Text if run.is_bulk => output::report(&(findings::text(&outcomes) + &table::text(&outcomes, false)))?,
        Format::Text => output::report(&findings::text(&outcomes))?,
        Format::Short => output::report(&short::report(&outcomes))?,
        Format::Github => output::data(github::report(&outcomes, |root| run.patch_prefix(root)).as_bytes())?,
        Format::Sarif => output::data(sarif::report(&outcomes, |root| run.patch_prefix(root)).as_bytes())?,
        Format::Json => output::data(json::report(&outcomes).as_bytes())?,
        Format::Markdown => output::data(table::markdown(&outcomes, false).as_bytes())?,
    }
    output::say(&summary::of_checking(&outcomes));
    Ok(run.conclude(outcomes, Some(choice.failing())))
}
