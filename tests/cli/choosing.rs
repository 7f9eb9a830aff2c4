//! Which project, files and checks a run takes: arguments, `.memfix.yaml` and git's records.

use crate::common::{MEMFIX, Sandbox, run};

fn project() -> Sandbox {
    let rule = "---\nowner: me\npaths: \"pkg/**\"\n---\nR\n";
    Sandbox::new(&[
        ("CLAUDE.md", "\"@a.md\"\n"),
        ("a.md", "A\n"),
        (".claude/rules/r.md", rule),
        ("pkg/CLAUDE.md", "(@b.md)\n"),
        ("pkg/b.md", "B\n"),
    ])
}

fn checks(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.findings(arguments).iter().map(|finding| finding["check"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn flags_and_configuration_choose_checks_and_files() {
    let sandbox = project();
    assert_eq!(checks(&sandbox, &[]), "ignored-field unignored-local quoted-import malformed-import");
    assert_eq!(checks(&sandbox, &["--select=quoted-import,ignored-field", "--ignore=ignored-field"]), "quoted-import");
    assert_eq!(checks(&sandbox, &["pkg/CLAUDE.md", ".claude/rules"]), "ignored-field malformed-import");
    assert_eq!(checks(&sandbox, &["pkg"]), "unignored-local malformed-import");
    sandbox.write(
        ".memfix.yaml",
        "\u{feff}version: 1\r\nignore: [unignored-local]\r\nexclude: [pkg/]\r\nkeep-fields: [owner]\r\n",
    );
    assert_eq!(checks(&sandbox, &[]), "quoted-import");
    assert_eq!(checks(&sandbox, &["--select=unignored-local"]), "unignored-local");
    sandbox.write(".memfix.yaml", "# Nothing yet\n");
    assert_eq!(sandbox.findings(&[]).len(), 4);
}

#[test]
fn a_mistake_in_the_configuration_names_the_line_and_the_nearest_key() {
    let sandbox = project();
    for (text, message) in [
        ("select: []\nmax_line: 5\n", "line 2: `max_line` is not known here; did you mean `max-lines`?"),
        (
            "# a\nignore:\n  - dead-rule\n  - qouted-import\n",
            "line 4: there is no check `qouted-import`; did you mean `quoted-import`?",
        ),
        ("\nmax-lines: many\n", "line 2: max-lines"),
        ("exclude: [\"a{\"]\n", "line 1: `a{`"),
        ("version: 2\nnew-key: 1\n", "reads version 1"),
    ] {
        sandbox.write(".memfix.yaml", text);
        let output = sandbox.memfix(&["--yes"]);
        assert!(output.status == 2 && output.stderr.contains(message), "{output:?}");
    }
}

#[test]
fn the_exit_status_tells_errors_from_warnings() {
    let sandbox = project();
    let status = |arguments: &[&str]| sandbox.memfix(arguments).status;
    assert_eq!([status(&["check"]), status(&["--dry-run"]), status(&["check", "--select=nope"])], [1, 0, 2]);
    assert_eq!(
        [status(&["check", "--select=ignored-field"]), status(&["check", "--select=ignored-field", "--strict"])],
        [0, 1]
    );
}

#[test]
fn with_no_terminal_it_previews_the_enclosing_repository() {
    let sandbox = project();
    let before = sandbox.tree();
    let output = run(sandbox.command(MEMFIX, &[]).current_dir(sandbox.root.join("pkg")), b"y\ny\n");
    assert!(
        output.status == 0 && output.stdout.contains("--- a/CLAUDE.md") && output.stderr.contains("--yes"),
        "{output:?}"
    );
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn json_gives_the_place_in_characters_and_the_fix_level() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "\u{feff}# 题\r\n见“@a.md”\r\n"), ("a.md", "A\n")]);
    let finding = &sandbox.findings(&["CLAUDE.md"])[0];
    let fields = ["severity", "path", "line", "column", "fix"].map(|field| finding[field].to_string());
    assert_eq!(fields.join(" "), "\"error\" \"CLAUDE.md\" 2 2 \"safe\"");
}

#[test]
fn a_template_is_edited_only_when_it_is_named() {
    let sandbox = Sandbox::new(&[("templates/app/CLAUDE.md", "\"@a.md\" @gone.md\n"), ("templates/app/a.md", "A\n")]);
    assert_eq!(sandbox.memfix(&["--yes", "--all", "--strict"]).status, 0);
    assert!(sandbox.read("templates/app/CLAUDE.md").starts_with('"'));
    sandbox.memfix(&["--yes", "--all", "templates/app/CLAUDE.md"]);
    assert!(sandbox.read("templates/app/CLAUDE.md").starts_with("@a.md"));
}

#[test]
fn gits_record_of_a_renaming_guides_imports_and_patterns() {
    let rule = "---\npaths: \"server/**/*.ts\"\n---\nR\n";
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "@docs/old.md\n"),
        ("docs/old.md", "Text\n"),
        (".claude/rules/r.md", rule),
        ("server/x/a.ts", "code\n"),
    ]);
    sandbox.commit();
    sandbox.git(&["mv", "server", "backend"]);
    sandbox.git(&["mv", "docs/old.md", "docs/middle.md"]);
    sandbox.commit();
    sandbox.git(&["mv", "docs/middle.md", "docs/new.md"]);
    sandbox.exercise(&["--all"], |_| {
        assert_eq!(sandbox.read("CLAUDE.md"), "@docs/new.md\n");
        assert_eq!(sandbox.read(".claude/rules/r.md"), rule.replace("server", "backend"));
    });
}

#[test]
#[cfg(unix)]
fn a_symlink_that_git_checked_out_as_text_is_left_to_git() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "A\n")]);
    sandbox.link("CLAUDE.md", "AGENTS.md");
    sandbox.commit();
    std::fs::remove_file(sandbox.root.join("CLAUDE.md")).unwrap();
    sandbox.git(&["-c", "core.symlinks=false", "checkout", "CLAUDE.md"]);
    assert!(sandbox.memfix(&["--yes", "--all"]).stderr.contains("core.symlinks"));
    assert_eq!(sandbox.read("CLAUDE.md"), "AGENTS.md");
}

#[test]
fn a_named_file_is_judged_with_the_rest_of_the_project_in_view() {
    let rule = |extension| format!("---\npaths: \"**/*.{extension}\"\n---\nRule\n");
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "See \"@web/AGENTS.md\"\n"),
        ("web/AGENTS.md", "Use the design tokens for every colour.\n"),
        (".claude/rules/go.md", &rule("go")),
        (".claude/rules/kt.md", &rule("kt")),
    ]);
    // The repair of the import will load it.
    assert_eq!(checks(&sandbox, &["web/AGENTS.md"]), "");
    let severity = || sandbox.findings(&[".claude/rules/go.md"])[0]["severity"].clone();
    assert_eq!(severity(), "warning");
    // Three idle rules are a library.
    sandbox.write(".claude/rules/rb.md", rule("rb"));
    assert_eq!(severity(), "note");
    sandbox.write("CLAUDE.md", "Notes\n");
    assert_eq!(checks(&sandbox, &["web/AGENTS.md"]), "shadowed-agents");
}
