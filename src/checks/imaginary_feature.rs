use super::evidence::import_fixes;
use super::evidence::rule_fields::{self, KEYWORDS, SWITCHES, Wishes};
use super::{Context, File, Finding, check};
use crate::change::{Change, Expect, Fix};
use crate::refactor::rebase::Rebase;
use crate::refactor::{append, gitignore, skill};
use crate::syntax::{Span, path, text};

check! {
    /// The project relies on a feature that articles describe and the client does not have.
    ///
    /// The client ignores a `rules` list in `.claude/config.json`, `MCP_RULES.md` and `mcp_rules_*.md`, so those
    /// files never load. It also ignores `trigger_keywords`, `<!-- TRIGGER: … -->` and Cursor's
    /// `alwaysApply: false`, so a rule that is meant to load on request loads every time.
    ///
    /// The fix needs review. Listed files become imports. Text for loading on request becomes a skill, whose
    /// description carries the keywords.
    ///
    /// ```diff
    /// -trigger_keywords: [rollout]
    /// +name: "deploy"
    /// +description: "Use when the task is about: rollout."
    /// ```
    "imaginary-feature", Fields, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let mut findings = cx.each_rule(|rule| {
        let request = Request::of(rule)?;
        let finding = Finding::warning(
            &rule.path,
            format!("the client has no loading on request: it ignores `{}`", &rule.text()[request.span.clone()]),
        );
        Some(finding.at(request.span.clone()).now(rule_fields::timing(cx, rule)).fix(to_skill(cx, rule, &request)))
    });
    findings.extend(listed_rules(cx));
    let is_mcp_rules = |name: &&str| {
        let last = path::name(name);
        last.len() > 11
            && path::is_markdown(last)
            && (last == "MCP_RULES.md" || last.starts_with("mcp_rules_"))
            && ["", ".claude"].contains(&path::parent(name))
    };
    for file in cx.project.landmarks().filter(is_mcp_rules).filter_map(|name| cx.file_at(name)) {
        if !cx.model.is_loaded(&file.path) && file.document.is_text() && file.document.size().characters > 0 {
            let file = File { base: String::new(), ..file };
            let import = || {
                import_fixes::add(cx, &import_fixes::holder_for(cx, ""), std::slice::from_ref(&file.name))
                    .review("it will load in every session")
            };
            let fix = Request::of(&file).map_or_else(|| Some(import()), |request| to_skill(cx, &file, &request));
            findings.push(
                Finding::error(&file.name, format!("the client does not look for `{}`", path::name(&file.name)))
                    .now("this file never loads")
                    .fix(fix),
            );
        }
    }
    findings
}

fn listed_rules(cx: &Context) -> Option<Finding> {
    const CONFIG: &str = ".claude/config.json";
    let config = cx.file_at(CONFIG)?;
    let json: serde_json::Value =
        jsonc_parser::parse_to_serde_value(config.text().trim_start_matches(text::BOM), &Default::default()).ok()?;
    let listed = json["rules"].as_array()?.iter().filter_map(|rule| rule.as_str().or(rule["path"].as_str()));
    let locate = |written: &str| {
        ["", ".claude"]
            .iter()
            .map(|folder| cx.project.join(folder, written))
            .filter_map(|name| cx.file_at(&name))
            .next()
    };
    let unloaded: Vec<_> = listed
        .filter_map(locate)
        .filter(|file| !cx.model.is_loaded(&file.path) && file.document.size().characters > 0)
        .map(|file| file.name)
        .collect();
    let at = config.text().find("\"rules\"").filter(|_| !unloaded.is_empty())?;
    let fix =
        import_fixes::add(cx, &import_fixes::holder_for(cx, ""), &unloaded).review("they will load in every session");
    let finding = Finding::error(CONFIG, "the client does not read a `rules` list").at(at..at + "\"rules\"".len());
    Some(finding.now(format!("Claude never gets {}", text::listed(&unloaded))).fix(fix))
}

const EXCEPTIONS: &[&str] = &["excludekeywords"];

/// A wish to load on request.
struct Request {
    span: Span,
    description: Option<String>,
    keywords: Vec<String>,
    exceptions: Vec<String>,
    /// What else the frontmatter says.
    notes: Vec<String>,
}

impl Request {
    fn of(file: &File) -> Option<Self> {
        let wishes = Wishes::of(file);
        let words = |keys: &[&str]| wishes.as_ref().map(|wishes| wishes.words(keys)).unwrap_or_default();
        let (mut keywords, mut exceptions) = (words(KEYWORDS), words(EXCEPTIONS));
        let mut span = wishes.as_ref().and_then(Wishes::on_request).map(|field| field.key_span.clone());
        let has_comments = file.text().contains("TRIGGER") && file.document.scope().is_none();
        for comment in has_comments.then(|| &file.document.markdown().comments).into_iter().flatten() {
            let words = file.text()[comment.clone()].trim_start_matches("<!--").trim_end_matches("-->");
            let Some((label, list)) = words.split_once(':') else { continue };
            let list = list.split([',', '，']).map(|word| word.trim().to_string()).filter(|word| !word.is_empty());
            match label.trim() {
                "TRIGGER" | "TRIGGERS" | "TRIGGER ON" => {
                    keywords.extend(list);
                    span.get_or_insert(text::span_of(file.text(), label.trim()));
                }
                "DO NOT TRIGGER" | "DO NOT TRIGGER ON" => exceptions.extend(list),
                _ => {}
            }
        }
        let span = span?;
        let used = [KEYWORDS, EXCEPTIONS, SWITCHES, &["description"]].concat();
        let notes = wishes.iter().flat_map(|wishes| wishes.notes(&used)).collect();
        Some(Self { span, description: wishes.and_then(|wishes| wishes.description()), keywords, exceptions, notes })
    }
}

/// `None` if another tool reads the file where it is.
fn to_skill(cx: &Context, file: &File, request: &Request) -> Option<Fix> {
    if file.name != file.path || path::is_absolute(&file.path) || (file.is_rule && cx.is_shared(&file.path)) {
        return None;
    }
    let sentence =
        |start: &str, words: &[String]| (!words.is_empty()).then(|| format!("{start}: {}.", words.join(", ")));
    let parts = [
        request.description.clone(),
        sentence("Use when the task is about", &request.keywords),
        sentence("Not for", &request.exceptions),
    ];
    let description = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let name = path::stem(&file.name).trim_start_matches("mcp_rules_");
    let place = skill::place(cx.project, &file.base, name, |_| false);
    let body = Rebase::new(cx.project, &file.document, &file.path, &place).text(file.document.body());
    let notes: String = request.notes.iter().map(|note| append::comment(note) + "\n\n").collect();
    let body = text::with_line_ends_of(file.text(), &notes) + &body;
    let text =
        skill::text(&place, if description.is_empty() { name } else { &description }, description.is_empty(), &body);
    let visibility = gitignore::classify(cx.project, std::slice::from_ref(&place), cx.project.is_private(&file.path));
    let change = Change::default().delete(&file.path).create(&place, text).and(visibility);
    let is_imported = cx.model.edges().any(|edge| edge.target == file.path);
    (!is_imported).then(|| {
        Fix::new(format!("make it the skill `{place}`"), change)
            .expecting([Expect::Stops(file.path.clone())])
            .review("Claude will load it only when it sees the need")
    })
}
