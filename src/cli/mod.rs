//! Arguments, prompts and output. Each command is a thin layer over the engine.

mod check;
mod context;
mod fix;
mod hook;
mod hook_install;
mod manual;
mod migrate;
mod mv;
mod output;
mod parallel;
mod progress;
mod prompt;
mod rewrite;
mod split;
mod split_steering;
mod targets;
mod undo;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::project::threads;
use crate::report::{reference, schema};
use crate::{checks, lsp};

/// Finds and repairs silent faults in Claude Code's memory files: CLAUDE.md, @imports and .claude/rules.
///
/// With no command, offers each fix in turn: why, the diff, and the effect on what Claude reads.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, max_term_width = 110)]
#[command(
    after_help = "Exit status: 0 fine, or a preview; 1 errors found or left; 2 bad usage, or a failure to read or write."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    fix: fix::Arguments,
}

// Deferred, so that a run builds the options of one command and not of all.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Report findings and change nothing
    Check(check::Arguments),
    /// Show what loads, when and at what cost, and what does not load
    Context(context::Arguments),
    /// Convert the rules of Cursor, Copilot, Windsurf, Kiro and Cline, and import AGENTS.md and GEMINI.md
    Migrate(migrate::Arguments),
    /// Move a file or folder, and rewrite the imports, links and patterns that refer to it
    Mv(mv::Arguments),
    /// Move text out of the startup context, to scoped rules and reference pages
    Split(split::Arguments),
    /// Take back the last run
    Undo(undo::Arguments),
    /// Show a check's page, or list the checks
    Explain {
        check: Option<String>,
        /// Print every page as one Markdown document
        #[arg(long, conflicts_with = "check")]
        markdown: bool,
    },
    /// Tell Claude Code about faults in a memory file that it has just written
    Hook(hook::Arguments),
    /// Serve an editor, by the Language Server Protocol
    Lsp {
        /// Accepted for the editors that pass it; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the JSON schema of .memfix.yaml
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for every command
    Man {
        /// The folder to write the pages to
        folder: Option<PathBuf>,
    },
}

/// How a command went. The worst of several decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    Findings = 1,
    Failure = 2,
    Interrupted = 130,
}

/// Runs memfix with the process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse_from(command_first(std::env::args_os().collect()));
    threads::work_on_this_thread();
    let status = dispatch(cli).unwrap_or_else(|error| {
        output::error(&format!("{error:#}"));
        Status::Failure
    });
    ExitCode::from(status as u8)
}

fn dispatch(cli: Cli) -> Result<Status> {
    match cli.command {
        None => fix::run(&cli.fix),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Context(arguments)) => context::run(&arguments),
        Some(Command::Migrate(arguments)) => migrate::run(&arguments),
        Some(Command::Mv(arguments)) => mv::run(&arguments),
        Some(Command::Split(arguments)) => split::run(&arguments),
        Some(Command::Undo(arguments)) => undo::run(&arguments),
        Some(Command::Hook(arguments)) => hook::run(&arguments),
        Some(Command::Lsp { stdio: _ }) => lsp::serve().map(|()| Status::Fine),
        Some(Command::Schema) => output::data(schema::of_configuration().as_bytes()).map(|()| Status::Fine),
        Some(Command::Completions { shell }) => manual::completions(shell).map(|()| Status::Fine),
        Some(Command::Man { folder }) => manual::pages(folder.as_deref()).map(|()| Status::Fine),
        Some(Command::Explain { check, markdown }) => {
            output::report(&match check {
                Some(name) => reference::page(checks::named(&name)?),
                None if markdown => reference::markdown(),
                None => reference::list(),
            })?;
            Ok(Status::Fine)
        }
    }
}

/// Lets options come before the command, as in `memfix --recursive repos check`.
fn command_first(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_command = |argument: &OsString| argument.to_str().is_some_and(Command::has_subcommand);
    let options = arguments.iter().take_while(|argument| *argument != "--");
    if let Some(index) = options.skip(1).position(is_command) {
        arguments[1..=index + 1].rotate_right(1);
    }
    arguments
}
