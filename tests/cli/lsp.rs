//! `memfix lsp`, driven over its pipes as an editor would.

use std::collections::HashMap;
use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::common::{MEMFIX, Sandbox};

struct Editor {
    root: PathBuf,
    server: Child,
    replies: BufReader<ChildStdout>,
    diagnostics: HashMap<String, Value>,
}

impl Editor {
    fn start(sandbox: &Sandbox) -> Self {
        let edits = json!({"documentChanges": true, "resourceOperations": ["create", "rename", "delete"]});
        Self::with(sandbox, json!({"workspace": {"workspaceEdit": edits}}))
    }

    fn with(sandbox: &Sandbox, capabilities: Value) -> Self {
        let mut command = sandbox.command(MEMFIX, &["lsp", "--stdio"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { root: sandbox.root.clone(), server, replies, diagnostics: HashMap::new() };
        editor.ask("initialize", json!({"rootUri": editor.uri(""), "capabilities": capabilities})).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, file: &str) -> String {
        let path = self.root.join(file).to_str().unwrap().replace('\\', "/").replace(' ', "%20");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    fn path(&self, uri: &Value) -> PathBuf {
        self.root.join(uri.as_str().unwrap().strip_prefix(&self.uri("")).unwrap().replace("%20", " "))
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        let request = Request::new(1.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            match Message::read(&mut self.replies).unwrap().expect("the server is running") {
                Message::Response(response) => return response.response_result.map_err(|error| error.code),
                Message::Notification(Notification { params, .. }) => {
                    self.diagnostics.insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].clone());
                }
                Message::Request(_) => {}
            }
        }
    }

    fn open(&mut self, file: &str) {
        let text = fs::read_to_string(self.root.join(file)).unwrap_or_default();
        let document = json!({"uri": self.uri(file), "version": 1, "text": text.trim_start_matches('\u{feff}')});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    fn edit(&mut self, file: &str, text: &str) {
        let document = json!({"uri": self.uri(file), "version": 2});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
    }

    fn at(&mut self, method: &str, file: &str, line: usize, character: usize) -> Value {
        let position = json!({"line": line, "character": character});
        let range = json!({"start": position, "end": position});
        let params = json!({"textDocument": {"uri": self.uri(file)}, "position": position, "range": range});
        self.ask(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The checks that the editor shows for `file`, once the server has caught up.
    fn shown(&mut self, file: &str) -> Vec<String> {
        self.at("hover", file, 0, 0);
        let shown = self.diagnostics[&self.uri(file)].as_array().unwrap();
        shown.iter().map(|found| found["code"].as_str().or(found["message"].as_str()).unwrap().into()).collect()
    }

    /// Carries out a code action on disk.
    fn apply(&self, action: &Value) {
        for step in action["edit"]["documentChanges"].as_array().unwrap() {
            match step["kind"].as_str() {
                Some("create") => drop(fs::File::create_new(self.path(&step["uri"])).unwrap()),
                Some("rename") => fs::rename(self.path(&step["oldUri"]), self.path(&step["newUri"])).unwrap(),
                Some(_) => fs::remove_file(self.path(&step["uri"])).unwrap(),
                None => edit_file(&self.path(&step["textDocument"]["uri"]), &step["edits"]),
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}

fn edit_file(file: &Path, edits: &Value) {
    let mut text = fs::read_to_string(file).unwrap();
    for edit in edits.as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|side| {
            let [line, column] = ["line", "character"].map(|unit| edit["range"][side][unit].as_u64().unwrap() as usize);
            let body = text.trim_start_matches('\u{feff}');
            text.len() - body.len() + body.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        });
        text.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    fs::write(file, text).unwrap();
}

fn project(files: &[(&str, &str)]) -> Sandbox {
    let common = [(".gitignore", "CLAUDE.local.md\n"), ("docs/a b.md", "A\n"), ("src/a.ts", ""), ("src/b.js", "")];
    Sandbox::new(&[&common, files].concat())
}

#[test]
fn findings_follow_unsaved_text_in_every_open_file() {
    let sandbox = project(&[("CLAUDE.md", "Fine\n")]);
    let (before, mut editor) = (sandbox.tree(), Editor::start(&sandbox));
    editor.open("CLAUDE.md");
    assert!(editor.shown("CLAUDE.md").is_empty());
    editor.edit("CLAUDE.md", "🚀 @docs/new.md\n");
    assert_eq!(editor.shown("CLAUDE.md"), ["missing-import"]);
    let range = &editor.diagnostics[&editor.uri("CLAUDE.md")][0]["range"];
    assert_eq!((&range["start"]["character"], &range["end"]["character"]), (&json!(3), &json!(15)));
    editor.open("docs/new.md");
    editor.edit("docs/new.md", "See @../src/a.ts and @gone.md\n");
    assert!(editor.shown("CLAUDE.md").is_empty());
    assert_eq!(editor.shown("docs/new.md"), ["missing-import"]);
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("docs/new.md")}}));
    assert_eq!((editor.shown("CLAUDE.md").len(), editor.shown("docs/new.md").len()), (1, 0));
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn unsaved_text_changes_what_loads_in_other_folders() {
    let settings = ".claude/settings.json";
    let nested = [("pkg/CLAUDE.md", "@notes.md\n"), ("pkg/notes.md", ""), ("web/AGENTS.md", "@gone.md\n")];
    let sandbox = project(&[&nested[..], &[("CLAUDE.md", ""), (settings, "{}")]].concat());
    let mut editor = Editor::start(&sandbox);
    ["pkg/notes.md", "web/AGENTS.md", "CLAUDE.md", settings].iter().for_each(|file| editor.open(file));
    editor.edit("pkg/notes.md", "@gone.md\n");
    assert_eq!(editor.shown("pkg/notes.md"), ["missing-import"]);
    editor.edit(settings, r#"{"claudeMdExcludes": ["**/pkg/CLAUDE.md"]}"#);
    assert!(editor.shown("pkg/notes.md").is_empty());
    editor.edit(settings, "{}");
    assert_eq!(editor.shown("web/AGENTS.md"), ["missing-import"]);
    editor.edit("CLAUDE.md", "Notes\n");
    assert_eq!(editor.shown("web/AGENTS.md"), ["shadowed-agents"]);
}

#[test]
fn a_change_on_disk_is_seen_when_the_editor_reports_it() {
    let sandbox = project(&[("CLAUDE.md", "@docs/new.md\n"), (".memfix.yaml", "selct: []\n")]);
    let mut editor = Editor::start(&sandbox);
    editor.open("CLAUDE.md");
    assert!(editor.shown("CLAUDE.md")[0].contains("did you mean `select`"));
    for (file, text, left) in [(".memfix.yaml", "", &["missing-import"][..]), ("docs/new.md", "New\n", &[])] {
        sandbox.write(file, text);
        editor.tell("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri(file), "type": 1}]}));
        assert_eq!(editor.shown("CLAUDE.md"), left);
    }
}

#[test]
fn a_code_action_writes_what_the_command_line_writes() {
    let cases: [(&[(&str, &str)], usize); 3] = [
        (&[("CLAUDE.md", "\u{feff}See \"@docs/a b.md\"\r\nEnd")], 0),
        (&[(".claude/rules/a b.md", "---\npaths:\n  - **/*.ts\n---\nBody\n")], 2),
        (&[(".claude/rules/a.mdc", "---\nglobs: src/**\n---\nBody\n"), ("CLAUDE.md", "[a](.claude/rules/a.mdc)\n")], 0),
    ];
    for (files, line) in cases {
        let (sandbox, twin) = (project(files), project(files));
        let mut editor = Editor::start(&sandbox);
        editor.open(files[0].0);
        let action = editor.at("codeAction", files[0].0, line, 0)[0].clone();
        assert_eq!(action["isPreferred"], true, "{action}");
        editor.apply(&action);
        twin.memfix(&["--yes"]);
        assert_eq!(sandbox.tree(), twin.tree());
    }
}

#[test]
fn an_action_is_never_made_against_stale_text() {
    let sandbox = project(&[(".claude/rules/a.mdc", "Body\n"), ("CLAUDE.md", "[a](.claude/rules/a.mdc)\n")]);
    let mut editor = Editor::start(&sandbox);
    editor.open(".claude/rules/a.mdc");
    assert_eq!(editor.shown(".claude/rules/a.mdc"), ["misnamed-file"]);
    sandbox.write("CLAUDE.md", "New line\n\n[a](.claude/rules/a.mdc)\n");
    let action = editor.at("codeAction", ".claude/rules/a.mdc", 0, 0)[0].clone();
    editor.apply(&action);
    assert_eq!(sandbox.read("CLAUDE.md"), "New line\n\n[a](.claude/rules/a.md)\n");
}

#[test]
fn fixing_all_makes_the_safe_fixes_of_one_file() {
    let faulty = "\"@docs/a b.md\"\n\n@gone.md\n";
    let sandbox = project(&[("CLAUDE.md", faulty), (".claude/CLAUDE.md", faulty)]);
    let mut editor = Editor::start(&sandbox);
    editor.open("CLAUDE.md");
    let top = json!({"line": 0, "character": 0});
    let params = json!({
        "textDocument": {"uri": editor.uri("CLAUDE.md")},
        "range": {"start": top, "end": top},
        "context": {"only": ["source.fixAll"]},
    });
    let actions = editor.ask("textDocument/codeAction", params).unwrap();
    assert_eq!(actions.as_array().unwrap().len(), 1);
    editor.apply(&actions[0]);
    assert_eq!(sandbox.read("CLAUDE.md"), "@docs/a\\ b.md\n\n@gone.md\n");
    assert_eq!(sandbox.read(".claude/CLAUDE.md"), faulty);
}

#[test]
fn a_plain_editor_gets_only_the_edits_that_it_can_make() {
    let sandbox = project(&[("CLAUDE.md", "\"@docs/a b.md\"\n"), (".claude/rules/a.mdc", "Body\n")]);
    let mut editor = Editor::with(&sandbox, json!({}));
    editor.open("CLAUDE.md");
    editor.open(".claude/rules/a.mdc");
    let action = editor.at("codeAction", "CLAUDE.md", 0, 0)[0].clone();
    assert_eq!(action["edit"]["changes"][editor.uri("CLAUDE.md")][0]["newText"], "@docs/a\\ b.md\n");
    assert_eq!(editor.at("codeAction", ".claude/rules/a.mdc", 0, 0), json!([]));
}

#[test]
fn imports_lead_to_their_files_and_patterns_show_theirs() {
    let rule = ".claude/rules/r.md";
    let sandbox = project(&[
        ("CLAUDE.md", "See @docs/a\\ b.md\n\nOr \"@docs/a b.md\"\n"),
        (rule, "---\npaths: \"*.{ts,tsx}, *.js, *.kt\"\n---\nBody\n"),
    ]);
    let mut editor = Editor::start(&sandbox);
    editor.open("CLAUDE.md");
    editor.open(rule);
    for line in [0, 2] {
        assert_eq!(editor.at("definition", "CLAUDE.md", line, 8)["uri"], editor.uri("docs/a b.md"));
    }
    assert_eq!(editor.at("definition", "CLAUDE.md", 0, 1), Value::Null);
    let mut hover = |file, line, column| editor.at("hover", file, line, column)["contents"]["value"].clone();
    assert_eq!(hover(rule, 1, 15), "`*.{ts,tsx}` matches 1 file:\n\n- `src/a.ts`");
    assert_eq!(hover(rule, 1, 21), "`*.js` matches 1 file:\n\n- `src/b.js`");
    assert_eq!(hover(rule, 1, 27), "`*.kt` matches 0 files.");
    assert!(hover("CLAUDE.md", 0, 8).as_str().unwrap().starts_with("`docs/a b.md` loads at startup"));
}

#[test]
#[cfg(unix)]
fn a_file_opened_through_a_symlink_gets_its_findings_and_edits() {
    let sandbox = project(&[("AGENTS.md", "Fine\n")]);
    sandbox.link("CLAUDE.md", "AGENTS.md");
    let mut editor = Editor::start(&sandbox);
    editor.open("CLAUDE.md");
    editor.edit("CLAUDE.md", "\"@docs/a b.md\"\n");
    assert_eq!(editor.shown("CLAUDE.md"), ["quoted-import"]);
    let step = editor.at("codeAction", "CLAUDE.md", 0, 0)[0]["edit"]["documentChanges"][0].clone();
    assert_eq!(step["textDocument"], json!({"uri": editor.uri("CLAUDE.md"), "version": 2}));
}

#[test]
fn bad_messages_get_errors_and_the_server_still_ends_cleanly() {
    let sandbox = project(&[("CLAUDE.md", "Fine\n")]);
    let mut editor = Editor::start(&sandbox);
    editor.tell("textDocument/didOpen", json!({"textDocument": {"uri": "untitled:1", "text": "@a.md"}}));
    editor.tell("textDocument/didChange", json!({}));
    editor.open("CLAUDE.md");
    assert_eq!(editor.ask("textDocument/rename", json!({})), Err(-32601));
    assert_eq!(editor.ask("textDocument/hover", json!({"position": "top"})), Err(-32602));
    assert_eq!(editor.at("codeAction", "CLAUDE.md", usize::MAX, 99), json!([]));
    assert_eq!(editor.at("hover", "not-open.md", 0, 0), Value::Null);
    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
