//! What `memfix split` proposes by itself, and what it leaves alone.

use crate::common::Sandbox;

const SOURCE: &[(&str, &str)] = &[
    ("README.md", "Shop\n"),
    ("Makefile", "all:\n"),
    ("db/migrations/001.sql", "create table orders;\n"),
    ("src/api/orders.py", "def list_orders(): pass\n"),
    ("src/api/users.py", "def list_users(): pass\n"),
    ("src/money/invoice.py", "def settle_invoice(ledger_entry): round_half_even(ledger_entry)\n"),
    ("src/money/refund.py", "def issue_refund(ledger_entry): round_half_even(ledger_entry)\n"),
    ("web/app/[id]/page.tsx", "export default Page\n"),
    ("web/components/Cart.tsx", "export const Cart = 1\n"),
    ("web/components/Nav.tsx", "export const Nav = 1\n"),
    ("docs/errors.md", "Errors\n"),
];

pub(crate) const COMMANDS: &str = "## Commands\n\n- Build with `make`. COMMANDS\n\n";

pub(crate) fn section(heading: &str, sentence: &str, lines: usize) -> String {
    format!("{heading}\n\n{}\n", (0..lines).map(|line| format!("- {sentence} Point {line}.\n")).collect::<String>())
}

pub(crate) fn api(lines: usize) -> String {
    section("## API handlers (`src/api/`)", "Handlers in `src/api/` validate their input. API", lines)
}

pub(crate) fn web(lines: usize) -> String {
    section("## Components (`web/components/`)", "Components in `web/components/` are functions. WEB", lines)
}

pub(crate) fn shop(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(&[SOURCE, files].concat())
}

/// The text that has reached Claude at startup, and the text that reading `file` adds.
pub(crate) fn loaded(sandbox: &Sandbox, file: &str) -> (String, String) {
    let context = sandbox.memfix(&["context", "--format=json", "--read", file]).json();
    let text = |loads: &serde_json::Value| {
        loads.as_array().unwrap().iter().map(|load| sandbox.read(load["path"].as_str().unwrap())).collect()
    };
    (text(&context["startup"]), text(&context["on_read"][file]))
}

#[test]
fn sections_move_with_their_evidence_and_the_root_keeps_a_map() {
    let sandbox = shop(&[("CLAUDE.md", &format!("# Shop\n\n{COMMANDS}{}{}", api(20), web(10)))]);
    sandbox.exercise(&["split"], |run| {
        assert_eq!(
            sandbox.read(".claude/rules/api-handlers.md"),
            format!("---\npaths:\n  - \"src/api/**\"\n---\n\n{}\n", api(20).trim_end())
        );
        let root = sandbox.read("CLAUDE.md");
        assert!(
            root.starts_with(&format!("# Shop\n\n{COMMANDS}<!--"))
                && root.contains("- `components.md`: `web/components/**`"),
            "{root}"
        );
        for told in
            ["`src/api/**` (2 files)", "the title names `src/api`", "at startup", "after reading one file, mean"]
        {
            assert!(run.stderr.contains(told), "{}", run.stderr);
        }
    });
}

#[test]
fn a_folder_wins_over_a_pattern_for_the_same_files_at_every_size() {
    let sandbox = Sandbox::new(&[(
        "CLAUDE.md",
        &format!(
            "# App\n\nBe brief.\n\n## Testing\n\n{}",
            "- Each test asserts one thing, and mocks nothing.\n".repeat(20)
        ),
    )]);
    (0..80).for_each(|number| sandbox.write(&format!("src/m{number}.py"), ""));
    for number in 0..14 {
        let (folder, extension) = (["tests", "tests/unit"][number % 2], ["py", "ts", "py"][number % 3]);
        sandbox.write(&format!("{folder}/case{number}.{extension}"), "");
        let patch = sandbox.memfix(&["split", "--dry-run"]).stdout;
        assert!(number < 2 || patch.contains("+  - \"tests/**\"\n+---"), "{number}: {patch}");
    }
}

#[test]
fn a_later_run_keeps_the_map_current() {
    let sandbox = shop(&[("CLAUDE.md", &format!("# Shop\n\n{}{}", api(20), web(10)))]);
    sandbox.memfix(&["split", "--yes"]);
    std::fs::remove_file(sandbox.root.join(".claude/rules/components.md")).unwrap();
    sandbox.write(".claude/rules/sql.md", "---\npaths: db/**\n---\nUse snake case.\n");
    sandbox.exercise(&["split"], |_| {
        let root = sandbox.read("CLAUDE.md");
        assert!(
            root.contains("- `api-handlers.md`: `src/api/**`\n- `sql.md`: `db/**`\n\n") && !root.contains("components"),
            "{root}"
        );
    });
}

#[test]
fn identifiers_are_looked_up_in_the_source_in_any_human_language() {
    let rule = section(
        "# 金額の丸め",
        "`ledger_entry` は `round_half_even` を通す。`settle_invoice` と `issue_refund` も同じ。丸め",
        8,
    );
    let sandbox = shop(&[("CLAUDE.md", "# Shop\n"), (".claude/rules/丸め.md", &rule)]);
    (0..30).for_each(|n| sandbox.write(&format!("tools/t{n}/main.py"), "print(1)\n"));
    sandbox.exercise(&["split"], |run| {
        assert!(run.stderr.contains("`round_half_even`"), "{}", run.stderr);
        assert!(sandbox.read(".claude/rules/丸め.md").ends_with(&format!("---\n{rule}")));
        assert!(loaded(&sandbox, "src/money/refund.py").1.contains("金額"));
        assert_eq!(loaded(&sandbox, "tools/t1/main.py").1, "");
    });
}

#[test]
fn brackets_in_a_folder_name_are_taken_literally() {
    let text = section("## Detail page (`web/app/[id]/`)", "Pages in `web/app/[id]/` load their own data. DETAIL", 9);
    let sandbox = shop(&[
        ("CLAUDE.md", &text),
        ("web/app/d/page.tsx", "x\n"),
        ("web/app/i/page.tsx", "x\n"),
        ("web/app/about/page.tsx", "x\n"),
    ]);
    sandbox.exercise(&["split"], |_| {
        assert!(loaded(&sandbox, "web/app/[id]/page.tsx").1.contains("DETAIL"));
        assert_eq!(loaded(&sandbox, "web/app/d/page.tsx").1, "");
    });
}

#[test]
fn warnings_commands_and_marked_text_stay_under_their_headings() {
    let kept = "### Order\n\nWrite the test first.\n\n### Data\n\nNever run the seed script against production.\n\n### Trying it\n\n```sh\nmake serve && make smoke-test\n```\n\n";
    let generated = "<!-- BEGIN routes -->\nGET /orders\n<!-- END routes -->\n\n";
    let text = format!("# Shop\n\n{}{generated}{kept}<!-- memfix: ignore oversized -->\n{}", api(30), web(10));
    let sandbox = shop(&[("CLAUDE.md", &text)]);
    sandbox.exercise(&["split"], |_| {
        let (startup, on_read) = loaded(&sandbox, "src/api/users.py");
        assert!(
            startup.contains(&format!("## API handlers (`src/api/`)\n\n{generated}{kept}")) && startup.contains("WEB"),
            "{startup}"
        );
        assert!(on_read.contains("API Point 29") && !startup.contains("API Point"));
    });
}

#[test]
fn records_go_to_a_page_and_the_instructions_around_them_stay() {
    let rows = |cell: &str| (0..40).map(|n| format!("| `SHOP_OPTION_{n}` | {cell} {n} |\n")).collect::<String>();
    let (record, orders) = (rows("Turns on feature"), rows("Must never be set with"));
    let head = "| Name | Meaning |\n|---|---|\n";
    let log: String =
        (1..9).map(|day| format!("### 2025-03-0{day}\n\nShipped release {day} to the first customers.\n\n")).collect();
    let text = format!(
        "# Shop\n\n## Setup\n\nRead these once:\n{head}{record}\nAsk before adding one.\n\n{head}{orders}\n## History\n\n{log}"
    );
    let sandbox = shop(&[("CLAUDE.md", &text)]);
    sandbox.exercise(&["split"], |_| {
        assert_eq!(sandbox.read(".claude/reference/setup.md"), format!("## Setup\n\n{head}{record}"));
        assert!(sandbox.read(".claude/reference/history.md").contains("release 8"));
        let root = sandbox.read("CLAUDE.md");
        assert!(
            root.contains("Read these once:\n\n`.claude/reference/setup.md` holds a table of 40 rows. Search"),
            "{root}"
        );
        assert!(
            root.contains("Ask before adding one.") && root.contains(&orders) && !root.contains("release 8"),
            "{root}"
        );
    });
}

#[test]
fn links_imports_and_definitions_work_from_the_new_place() {
    let links = "See @docs/errors.md and [the list](docs/errors.md#codes), [REST] and [commands](#commands).\n\n";
    let text = format!("# Shop\n\n[API](#api-handlers-srcapi)\n\n{}{links}{COMMANDS}[rest]: README.md\n", api(20));
    let sandbox = shop(&[("CLAUDE.md", &text)]);
    sandbox.exercise(&["split"], |_| {
        let moved = "See @../../docs/errors.md and [the list](../../docs/errors.md#codes), [REST] and [commands](../../CLAUDE.md#commands).\n\n[rest]: ../../README.md\n";
        assert!(sandbox.read(".claude/rules/api-handlers.md").ends_with(moved));
        let root = sandbox.read("CLAUDE.md");
        assert!(root.contains("[API](.claude/rules/api-handlers.md#api-handlers-srcapi)") && !root.contains("[rest]"), "{root}");
    });
}

#[test]
fn a_second_definition_of_a_label_stays_behind_the_first() {
    let text = format!("# Shop\n\n[rest]: README.md\n\n{}See [REST].\n\n[rest]: docs/errors.md\n", api(20));
    let sandbox = shop(&[("CLAUDE.md", &text)]);
    sandbox.exercise(&["split"], |_| {
        let (startup, on_read) = loaded(&sandbox, "src/api/users.py");
        assert!(startup.contains("[rest]: README.md") && startup.contains("See [REST].\n\n[rest]: docs/errors.md"));
        assert!(on_read.contains("API Point 19"));
    });
}

#[test]
fn a_line_is_not_parted_at_a_lone_carriage_return() {
    let sandbox = shop(&[("CLAUDE.md", &format!("# Shop\n\n{}Last words.\r## Next\n\n{COMMANDS}", api(20)))]);
    sandbox.exercise(&["split"], |_| {
        assert!(loaded(&sandbox, "src/api/users.py").1.contains("Last words.\r## Next\n"));
    });
}

#[test]
fn a_file_that_other_assistants_read_is_split_only_when_named() {
    for is_linked in [false, cfg!(unix)] {
        let sandbox = shop(&[("AGENTS.md", &format!("# Shop\n\n{COMMANDS}{}", api(220)))]);
        if is_linked {
            sandbox.link("CLAUDE.md", "AGENTS.md")
        } else {
            sandbox.write("CLAUDE.md", "@AGENTS.md\n")
        }
        let before = sandbox.tree();
        assert!(sandbox.memfix(&["split", "--yes"]).stderr.contains("run `memfix split AGENTS.md`"));
        sandbox.memfix(&["--all", "--yes", "--select=oversized"]);
        assert!(sandbox.tree() == before);
        sandbox.exercise(&["split", "AGENTS.md"], |run| {
            assert!(run.stderr.contains("other assistants will no longer see"), "{}", run.stderr);
            assert!(loaded(&sandbox, "src/api/users.py").1.contains("API Point 219"));
        });
    }
}

#[test]
fn a_nested_file_gets_rules_of_its_own_folder() {
    let text = section("## Money (`money/`)", "Amounts in `money/` are integers. CENTS", 220);
    let sandbox = shop(&[("src/CLAUDE.md", &format!("# Server\n\nUse Python 3.\n\n{text}"))]);
    sandbox.exercise(&["split"], |_| {
        assert!(sandbox.read("src/.claude/rules/money.md").starts_with("---\npaths:\n  - \"money/**\"\n"));
        assert!(
            loaded(&sandbox, "src/money/refund.py").1.contains("CENTS")
                && !loaded(&sandbox, "src/api/users.py").1.contains("CENTS")
        );
    });
}

#[test]
fn no_rule_is_left_over_the_cut() {
    let text = api(200).repeat(8);
    for (file, header) in
        [("CLAUDE.md", ""), (".claude/rules/api.md", ""), (".claude/rules/api.md", "---\npaths: src/api/**\n---\n")]
    {
        let sandbox = shop(&[(file, &format!("{header}{text}"))]);
        sandbox.exercise(&["split"], |_| {
            assert_eq!(sandbox.findings(&["--select=oversized"]), Vec::<serde_json::Value>::new());
            assert_eq!(loaded(&sandbox, "src/api/users.py").1.matches("API Point").count(), 1600);
        });
    }
}

#[test]
fn general_text_stays_and_the_run_says_that_it_is_still_oversized() {
    let workflow = section("## Git workflow", "Rebase a branch before you ask for a review of it.", 210);
    let sandbox = shop(&[
        ("CLAUDE.md", &workflow),
        (".claude/rules/api.md", &format!("---\nalwaysApply: true\n---\n{}", api(9))),
    ]);
    let before = sandbox.tree();
    assert!(sandbox.memfix(&["split", "--yes"]).stderr.contains("212 lines"));
    assert!(sandbox.tree() == before);
    assert_eq!(sandbox.memfix(&["split", "--yes", "README.md"]).status, 2);
}

#[test]
fn a_budget_fails_the_check_until_the_text_has_moved() {
    let sandbox = shop(&[("CLAUDE.md", &format!("# Shop\n\n{}", api(60)))]);
    let status = |arguments: &[&str]| sandbox.memfix(&[&["check"], arguments].concat()).status;
    assert_eq!([status(&[]), status(&["--startup-budget=500"])], [0, 1]);
    sandbox.write(".memfix.yaml", "startup-budget: 500\n");
    assert_eq!([status(&[]), status(&["--startup-budget=5000"])], [1, 0]);
    sandbox.exercise(&["--all", "--select=oversized"], |_| assert_eq!(status(&[]), 0));
}
