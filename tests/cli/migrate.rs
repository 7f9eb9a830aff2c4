//! What `memfix migrate` reports and asks. The conversions themselves are cases in fixtures/fixes/migrate.yaml.

use crate::common::Sandbox;

const ALWAYS: &str = "---\nalwaysApply: true\n---\n";

#[test]
fn what_has_no_equivalent_is_listed_on_every_run() {
    let sandbox = Sandbox::new(&[
        (".cursor/rules/notes.md", "Notes\n"),
        (".cursor/hooks.json", "{}\n"),
        (".github/instructions/a.instructions.md", "---\napplyTo: '**'\nexcludeAgent: code-review\n---\nReview\n"),
        (".windsurf/rules/b.md", "---\ntrigger: glob\n---\nNo pattern\n"),
    ]);
    sandbox.write(".cursorrules", b"caf\xe9\n");
    for _ in 0..2 {
        let run = sandbox.memfix(&["migrate", "--yes"]);
        assert_eq!(run.status, 0);
        for wanted in
            ["does not read a rule with such", "`hooks` in", "`excludeAgent`", "names no pattern", "not UTF-8"]
        {
            assert!(run.stderr.contains(wanted), "{wanted}: {}", run.stderr);
        }
    }
}

#[test]
fn a_source_that_has_gained_a_line_is_reported_and_kept() {
    let sandbox = Sandbox::new(&[(".cursorrules", "Use tabs.\n")]);
    sandbox.memfix(&["migrate", "--yes"]);
    sandbox.write(".cursorrules", "Use tabs.\nSort imports.\n");
    let before = sandbox.tree();
    let run = sandbox.memfix(&["migrate", "--yes", "--remove-sources"]);
    assert!(run.stderr.contains("lacks 1 line of it"), "{}", run.stderr);
    assert!(sandbox.tree() == before);
}

#[test]
fn a_named_file_narrows_the_run_and_links_to_the_others_stay_good() {
    let first = format!("{ALWAYS}See [b](b.mdc).\n");
    let sandbox = Sandbox::new(&[(".cursor/rules/a.mdc", &first), (".cursor/rules/b.mdc", "B\n")]);
    sandbox.memfix(&["migrate", "--yes", ".cursor/rules/a.mdc"]);
    assert!(sandbox.read(".claude/rules/a.md").contains("[b](../../.cursor/rules/b.mdc)"));
    assert!(!sandbox.root.join(".claude/skills").exists());
    sandbox.memfix(&["migrate", "--yes", "--remove-sources"]);
    assert!(sandbox.read(".claude/rules/a.md").contains("[b](../skills/b/SKILL.md)"));
    assert!(!sandbox.root.join(".cursor").exists());
}

#[test]
fn context_lists_rules_until_they_are_migrated() {
    let sandbox = Sandbox::new(&[(".cursorrules", "Use tabs.\n"), ("GEMINI.md", "Sort imports.\n")]);
    let listed = sandbox.memfix(&["context"]).stdout;
    assert!(
        listed.contains("`memfix migrate` converts it") && listed.contains("`memfix migrate` imports it"),
        "{listed}"
    );
    sandbox.memfix(&["migrate", "--yes"]);
    assert!(!sandbox.memfix(&["context"]).stdout.contains("Never loads"));
}

#[cfg(unix)]
#[test]
fn text_from_outside_the_project_is_not_copied() {
    let sandbox = Sandbox::new(&[]);
    std::fs::write(sandbox.home.join("mine.md"), "Mine\n").unwrap();
    sandbox.link(".cursorrules", "../home/mine.md");
    sandbox.link(".cursor/rules/team", "../../../home");
    sandbox.link(".cursor/rules/loop", ".");
    let before = sandbox.tree();
    let run = sandbox.memfix(&["migrate", "--yes", "--remove-sources"]);
    assert_eq!(run.stderr.matches("leads out of the project").count(), 2, "{}", run.stderr);
    assert!(sandbox.tree() == before);
}

#[cfg(unix)]
#[test]
fn a_copy_is_offered_once_its_original_is_declined() {
    let sandbox = Sandbox::new(&[(".cursorrules", "Use tabs.\n"), (".windsurfrules", "Use tabs.\n")]);
    let mut terminal = sandbox.in_terminal(&["migrate"]);
    for (key, wanted) in [("n", "cursorrules.md"), ("y", "windsurfrules.md")] {
        assert!(crate::interactive::answer(&mut terminal, key).contains(wanted));
    }
    terminal.exp_string("Startup context").unwrap();
    assert!(sandbox.read(".claude/rules/windsurfrules.md").contains("Use tabs."));
    assert!(!sandbox.root.join(".claude/rules/cursorrules.md").exists());
}

#[test]
fn footnotes_keep_their_words_and_mentions_of_a_removed_source_are_reported() {
    let text = "规则[^1]\n\n[^1]: 仅适用于生产环境。\n[TODO]: later\n";
    let sandbox = Sandbox::new(&[("CLAUDE.md", "Always read .cursorrules.\n"), (".cursorrules", text)]);
    let told = sandbox.memfix(&["migrate", "--yes", "--remove-sources"]).stderr;
    assert!(sandbox.read(".claude/rules/cursorrules.md").ends_with(text));
    assert!(told.contains("CLAUDE.md:1: ") && told.matches("this still names").count() == 1, "{told}");
}

#[test]
fn a_source_past_a_limit_is_named_and_the_others_are_converted() {
    let huge = format!("---\nnote: \"never closed\n{}---\nText\n", "two words: more\n".repeat(100_000));
    let sandbox = Sandbox::new(&[(".cursor/rules/huge.mdc", &huge), (".cursorrules", "Use tabs.\n")]);
    let told = sandbox.memfix(&["migrate", "--yes", "--remove-sources"]).stderr;
    assert!(told.contains("not converted: its frontmatter is over 64 KiB"), "{told}");
    assert!(sandbox.read(".cursor/rules/huge.mdc") == huge);
    assert!(sandbox.read(".claude/rules/cursorrules.md").contains("Use tabs."));
}
