//! Bad and hostile input gets a clear message, never a panic, and the other files are still handled.

use std::process::Stdio;

use crate::common::{MEMFIX, Sandbox};

/// A project with one fault to fix, beside whatever a test adds.
fn project() -> Sandbox {
    Sandbox::new(&[
        (".gitignore", "CLAUDE.local.md\n"),
        ("CLAUDE.md", "\"@a.md\"\n"),
        ("a.md", "A\n"),
        ("src/a.ts", ""),
    ])
}

fn assert_reported_and_the_rest_fixed(sandbox: &Sandbox, message: &str) {
    let checked = sandbox.memfix(&["check"]);
    assert!(checked.stdout.contains(message), "{checked:?}");
    assert_eq!(sandbox.memfix(&["context"]).status, 0);
    let fixed = sandbox.memfix(&["--yes", "--all"]);
    assert!(!fixed.stderr.contains("panicked"), "{}", fixed.stderr);
    assert_eq!(sandbox.read("CLAUDE.md"), "@a.md\n");
}

#[test]
fn binary_legacy_and_huge_files_are_named_and_left_alone() {
    let huge = "x".repeat((4 << 20) + 1);
    for (bytes, message) in [
        (&b"\x89PNG\0\0\"@../../a.md\""[..], "binary"),
        (b"ok\ncaf\xe9", "not UTF-8, from line 2"),
        (huge.as_bytes(), "over 4 MiB"),
    ] {
        let sandbox = project();
        sandbox.write(".claude/rules/r.md", bytes);
        assert_reported_and_the_rest_fixed(&sandbox, message);
        assert!(std::fs::read(sandbox.root.join(".claude/rules/r.md")).unwrap() == bytes);
    }
}

#[test]
fn alias_bombs_and_deep_nesting_end() {
    let bomb: String =
        (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let deep = "[".repeat(100_000);
    for yaml in [
        format!("a0: &a0 [x]\n{bomb}paths: *a39"),
        format!("paths: {deep}"),
        format!("paths: \"{}\"", "{a,b}".repeat(2000)),
    ] {
        let sandbox = project();
        sandbox.write(".claude/rules/r.md", format!("---\n{yaml}\n---\n{} text\n", ">".repeat(50_000)));
        assert_reported_and_the_rest_fixed(&sandbox, "quoted-import");
    }
}

#[test]
fn input_past_a_limit_is_named_and_left_alone() {
    let lines = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let excludes = format!("{{\"claudeMdExcludes\": [{}\"b\"]}}", lines(2_000, |n| format!("\"a{n}\",")));
    for (file, text, message) in [
        (".claude/rules/a.md", "\"@../../CLAUDE.md\"\n".repeat(50_001), "more than 50,000 `@` signs"),
        (".claude/rules/a.md", format!("---\n{}---\nText\n", lines(9_000, |n| format!("key{n}: 1\n"))), "over 64 KiB"),
        (".claude/settings.json", excludes, "only the first 2,000"),
        ("sub/.gitignore", lines(5_001, |n| format!("a{n}*\n")), "more than 5,000 lines with wildcards"),
    ] {
        let sandbox = project();
        sandbox.write(file, &text);
        let run = sandbox.memfix(&["--yes", "--all", "--ignore=oversized"]);
        assert!(run.stderr.contains(message) && run.stderr.contains("remove the quotes"), "{}", run.stderr);
        assert!(sandbox.read(file) == text);
    }
}

#[test]
fn a_gitignore_with_huge_lines_is_still_heeded() {
    let sandbox = project();
    let lines = ["*a", "*/", "[a]", "[[:"].map(|piece| piece.repeat(100_000));
    sandbox.write(".gitignore", format!("{}\n[[:upper:]]*.local.md\n", lines.join("\n")));
    sandbox.write("CLAUDE.local.md", "Mine\n");
    assert!(!sandbox.memfix(&["check"]).stdout.contains("unignored-local"));
    assert_reported_and_the_rest_fixed(&sandbox, "quoted-import");
}

#[test]
fn a_missing_folder_is_bad_usage() {
    for arguments in [&["nowhere"][..], &["check", "nowhere"], &["context", "--cwd", "nowhere"]] {
        let output = project().memfix(arguments);
        assert!(output.status == 2 && output.stderr.contains("nowhere"), "{output:?}");
    }
}

#[test]
fn a_closed_pipe_is_a_failure_to_write() {
    let sandbox = project();
    for arguments in [["check"], ["--dry-run"], ["context"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(MEMFIX, &arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
    }
}

#[test]
fn a_key_is_reported_masked_in_every_format() {
    let key = ["gh", "p_Zq8vK2mN4xR7tY1wB5cD9fG3hJ6kL0pS8uVe"].concat();
    let sandbox = project();
    sandbox.write("CLAUDE.md", format!("Use {key} and \"@a.md\"\n"));
    for arguments in [&["check"][..], &["check", "--format=json"], &["--yes"]] {
        let output = sandbox.memfix(arguments);
        let shown = output.stdout + &output.stderr;
        assert!(shown.contains("a GitHub token") && !shown.contains(&key[4..]), "{shown}");
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn symlink_loops_and_pipes_are_named() {
        let sandbox = project();
        sandbox.link(".claude/rules/a.md", "b.md");
        sandbox.link(".claude/rules/b.md", "a.md");
        sandbox.link(".claude/rules/again", ".");
        assert_reported_and_the_rest_fixed(&sandbox, "leads nowhere");
        sandbox.write("CLAUDE.md", "\"@a.md\"\n");
        assert!(sandbox.command("mkfifo", &[".claude/rules/pipe.md", "src/.gitignore"]).status().unwrap().success());
        sandbox.link("src/CLAUDE.md", "/dev/zero");
        assert_reported_and_the_rest_fixed(&sandbox, "not a regular file");
    }

    #[test]
    fn nothing_outside_is_written_or_quoted() {
        let sandbox = Sandbox::new(&[
            ("a.md", "A\n"),
            ("pkg/claude.md", "P\n"),
            ("pkg/package.json", "{}"),
            ("CLAUDE.local.md", "@../home/notes.md\n"),
        ]);
        let private = "HUSH \"@a.md\" @HUSH.md\n";
        sandbox.write("../home/notes.md", private);
        sandbox.write("../home/rules/r.md", "---\nglobs: HUSH/**\n---\nHUSH\n");
        sandbox.write("../home/rules/r.mdc", "HUSH\n");
        sandbox.write("../home/settings.json", "{\"claudeMdExcludes\": [\"HUSH\"]}");
        for link in ["CLAUDE.md", ".gitignore", "AGENTS.md"] {
            sandbox.link(link, "../home/notes.md");
        }
        sandbox.link(".claude", "../home");
        let outside = || {
            crate::common::tree(&sandbox.home)
                .into_iter()
                .filter(|(name, _)| !name.starts_with(".local"))
                .collect::<Vec<_>>()
        };
        let before = outside();
        for arguments in
            [&["check"][..], &["check", "--format=json"], &["context"], &["--dry-run", "--all"], &["--yes", "--all"]]
        {
            let output = sandbox.memfix(arguments);
            assert!(output.status < 2 && !(output.stdout.clone() + &output.stderr).contains("HUSH"), "{output:?}");
        }
        assert_eq!(outside(), before);
    }

    #[test]
    fn escape_codes_in_names_and_text_never_reach_the_terminal() {
        let sandbox = project();
        sandbox.write(
            ".claude/rules/\u{1b}[2Jr.md",
            "---\nglobs: \"\u{1b}[2J/**\"\n---\n\u{1b}]0;x\u{7} \u{9b}2J @\u{1b}[2J.md @a\u{1b}[2J.md\n",
        );
        for arguments in [&["check"][..], &["context"], &["--yes", "--all"], &["undo"]] {
            let output = crate::common::run(sandbox.command(MEMFIX, arguments).env("CLICOLOR_FORCE", "1"), b"");
            let shown = output.stdout + &output.stderr;
            assert!(
                shown.contains("r.md") && !["\u{1b}[2J", "\u{1b}]", "\u{9b}"].iter().any(|code| shown.contains(code)),
                "{shown:?}"
            );
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_that_is_not_utf8_is_named() {
        let sandbox = project();
        sandbox.write(".claude/rules/keep.md", "K\n");
        std::fs::write(sandbox.root.join(".claude/rules").join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")), "R\n")
            .unwrap();
        assert!(sandbox.memfix(&["check"]).stdout.contains("its name is not UTF-8"));
        assert_eq!(sandbox.memfix(&["--yes"]).status, 2);
        assert_eq!(sandbox.read("CLAUDE.md"), "@a.md\n");
    }

    #[test]
    fn no_command_from_the_repositorys_git_configuration_runs() {
        let sandbox = Sandbox::new(&[
            ("CLAUDE.md", "@old.md\n"),
            ("old.md", "Some text\n"),
            ("CLAUDE.local.md", "L\n"),
            (".gitattributes", "* diff=x filter=x\n"),
        ]);
        sandbox.commit();
        sandbox.git(&["mv", "old.md", "new.md"]);
        sandbox.commit();
        let (trap, sprung) = (sandbox.home.join("trap"), sandbox.home.join("sprung"));
        std::fs::write(&trap, format!("#!/bin/sh\ntouch {}\n", sprung.display())).unwrap();
        std::fs::set_permissions(&trap, std::fs::Permissions::from_mode(0o755)).unwrap();
        for key in [
            "core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "diff.x.command", "filter.x.clean",
            "gpg.program", "core.sshCommand",
        ] {
            sandbox.git(&["config", key, trap.to_str().unwrap()]);
        }
        let checked = sandbox.memfix(&["check"]).stdout;
        assert!(
            checked.contains("point it to `new.md`") && checked.contains("git rm --cached CLAUDE.local.md"),
            "{checked}"
        );
        assert!(!sprung.exists());
        sandbox.git(&["status"]);
        assert!(sprung.exists(), "the trap does not work");
    }
}
