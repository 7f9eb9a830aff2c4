//! The manual says what the binary does.

use std::path::Path;

use crate::common::{self, Entry, Sandbox};

fn in_checkout(file: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(file)
}

fn page(file: &str) -> String {
    std::fs::read_to_string(in_checkout(file)).unwrap()
}

#[test]
fn the_page_of_checks_is_current_and_shows_each_fix() {
    let generated = Sandbox::new(&[]).memfix(&["explain", "--markdown"]).stdout;
    assert!(page("docs/checks.md") == generated, "run `cargo run -q -- explain --markdown > docs/checks.md`");
    for check in generated.split("\n## ").skip(1) {
        assert!(check.contains("```diff"), "no before and after in {check}");
    }
}

#[test]
fn the_readme_shows_real_output() {
    let sandbox = Sandbox::new(&[]);
    for (name, entry) in common::tree(&in_checkout("fixtures/orders-service")) {
        let Entry::File(bytes) = entry else { continue };
        sandbox.write(&name, bytes);
    }
    let readme = page("README.md");
    let sessions: Vec<_> = readme.split("```console\n$ memfix ").skip(1).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let (command, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();
        let run = sandbox.memfix(&Vec::from_iter(command.split(' ')));
        assert_eq!(run.stdout + &run.stderr, shown);
    }
}

#[test]
fn the_sample_configuration_is_valid() {
    let page = page("docs/configuration.md");
    let sample = page.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let sandbox = Sandbox::new(&[(".memfix.yaml", sample), ("legacy/CLAUDE.md", "@gone.md\n")]);
    assert_eq!(sandbox.findings(&[]), Vec::<serde_json::Value>::new());
}

#[test]
fn the_walk_through_cleans_up_and_migrates() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "See \"@docs/a.md\"\n"),
        ("docs/a.md", "Notes\n"),
        ("src/a.ts", ""),
        (".cursor/rules/ts.mdc", "---\nglobs: src/**\n---\nUse strict types.\n"),
    ]);
    let page = page("docs/migrating.md");
    let section = page.split("\n## ").find(|section| section.starts_with("Clean up before migrating")).unwrap();
    let commands = section.lines().filter_map(|line| line.strip_prefix("memfix ")?.split(['#', '>']).next());
    let statuses = commands.map(|command| sandbox.memfix(&Vec::from_iter(command.split_whitespace())).status);
    assert_eq!(Vec::from_iter(statuses), [1, 0, 0, 0, 0, 0, 0]);
    assert!(sandbox.read(".claude/rules/ts.md").contains("strict types") && !sandbox.root.join(".cursor").exists());
}

#[test]
fn the_help_of_each_command_opens_with_its_line_in_the_list() {
    let sandbox = Sandbox::new(&[]);
    let help = sandbox.memfix(&["-h"]).stdout;
    let list = help.split("\n\n").find_map(|part| part.strip_prefix("Commands:\n")).unwrap();
    let commands = list.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(' '));
    for (command, summary) in commands.filter(|(command, _)| !["", "help"].contains(command)) {
        assert!(sandbox.memfix(&[command, "-h"]).stdout.starts_with(summary.trim()), "{command}");
    }
}
