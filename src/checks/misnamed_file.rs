use super::evidence::rule_fields::Wishes;
use super::{Context, File, Finding, Severity, check};
use crate::change::{Change, Expect, FileOp, Fix};
use crate::loader::{Miss, Role, base_of, is_importable};
use crate::project::{Content, Kind};
use crate::refactor::gitignore;
use crate::refactor::mv::Move;
use crate::syntax::{path, regex};

check! {
    /// A file looks like memory, but the client does not find it by that name.
    ///
    /// Names are exact. These never load: `claude.md`, `.claude/CLAUDE.local.md`, `.mdc` files under
    /// `.claude/rules/`, a `.claude/rule/` folder, a symlink that leads nowhere, and a rule that links to an `.mdc`.
    ///
    /// The fix renames the file or retargets the link, never over an existing file, and updates what refers to it.
    /// It is safe unless it switches `AGENTS.md` off or another tool reads the file.
    ///
    /// ```diff
    /// -.claude/rules/api.mdc
    /// +.claude/rules/api.md
    /// ```
    "misnamed-file", Files, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let misnamed =
        cx.project.landmarks().filter(|name| cx.is_in_focus(name)).filter_map(|name| Some((name, proper_name(name)?)));
    let mut findings: Vec<_> = misnamed.filter_map(|(name, proper)| misnamed_file(cx, name, &proper)).collect();
    for skip in cx.model.skips().filter(|skip| !path::is_absolute(&skip.name)) {
        findings.extend(match skip.miss {
            Miss::BrokenLink => broken_link(cx, &skip.name),
            Miss::UnknownType => link_to_other_type(cx, &skip.name),
            _ => None,
        });
    }
    findings
}

/// The name under which the client would find `name`, if it is a near miss.
pub(crate) fn proper_name(name: &str) -> Option<String> {
    if name.eq_ignore_ascii_case("AGENTS.md") {
        return (name != "AGENTS.md").then(|| "AGENTS.md".into());
    }
    let holds = |word: &[u8]| name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word));
    let is_exact = name.ends_with(".md") && name.contains(".claude/rules/");
    if is_exact || !holds(b"claude") {
        return None;
    }
    let (folder, last) = (path::parent(name), path::name(name).to_lowercase());
    let in_dot_claude = path::name(folder).eq_ignore_ascii_case(".claude");
    let proper = match last.trim_start_matches('.').trim_end_matches(".txt").replace(['-', '_'], ".").as_str() {
        "claude.md" | "claude.md.md" | "claude.markdown" if in_dot_claude => {
            path::join(path::parent(folder), ".claude/CLAUDE.md")
        }
        "claude.md" | "claude.md.md" | "claude.markdown" => path::join(folder, "CLAUDE.md"),
        "claude.local.md" | "claude.md.local" => {
            path::join(if in_dot_claude { path::parent(folder) } else { folder }, "CLAUDE.local.md")
        }
        // Spares the many skills and commands the slow expression.
        _ if !holds(b"rule") => return None,
        _ => {
            let found = regex!(r"(?i)^(.*/)?\.claude/\.?rules?/(.+)\.(?:md|mdc|markdown)$").captures(name)?;
            format!("{}.claude/rules/{}.md", found.get(1).map_or("", |base| base.as_str()), &found[2])
        }
    };
    (proper != name).then_some(proper)
}

/// How sure it is that a `claude.md` in `folder` is memory and not a page about Claude.
fn memory_severity(cx: &Context, folder: &str) -> Option<Severity> {
    const MANIFESTS: &[&str] = &[
        "package.json", "Cargo.toml", "pyproject.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile", "composer.json",
    ];
    const FOR_PAGES: &[&str] = &[
        "doc", "docs", "documentation", "content", "website", "site", "blog", "posts", "wiki", "prompts", "agents",
        "commands", "skills", "providers",
    ];
    let siblings = cx.project.children(folder);
    if folder.is_empty()
        || path::name(folder) == ".claude"
        || siblings.iter().any(|name| MANIFESTS.contains(&name.as_str()))
    {
        return Some(Severity::Error);
    }
    let is_for_pages =
        folder.split('/').any(|name| FOR_PAGES.contains(&name.to_lowercase().as_str()) || name.starts_with('.'));
    let pages = siblings
        .iter()
        .filter(|name| path::has_extension(name, &["md", "mdx"]) && !name.eq_ignore_ascii_case("readme.md"))
        .count();
    let has_namesake =
        siblings.iter().any(|name| name.to_lowercase().starts_with("claude") && !path::is_markdown(name));
    (!is_for_pages && !has_namesake && pages == 1 && siblings.len() > 2).then_some(Severity::Warning)
}

fn misnamed_file(cx: &Context, name: &str, proper: &str) -> Option<Finding> {
    let file =
        cx.file_at(name).filter(|file| !cx.model.is_loaded(&file.path) && file.document.size().characters > 0)?;
    let is_rule = proper.contains(".claude/rules/");
    if proper == "AGENTS.md" {
        let finding = Finding::warning(name, format!("the client looks for `{proper}`, not `{name}`"))
            .now("this file never loads");
        let is_wanted = cx.model.agents_switch.is_none() && cx.project.kind(proper).is_none();
        return is_wanted.then(|| finding.fix(rename(cx, &file, proper).review("it may be a page about agents")));
    }
    let severity = if is_rule || proper.ends_with("local.md") {
        Severity::Error
    } else {
        memory_severity(cx, path::parent(name))?
    };
    let finding = Finding::new(severity, name, format!("the client looks for `{proper}`, not `{name}`"))
        .now("this file never loads");
    if cx.project.kind(proper).is_some() {
        // A rule's twin in another format is deliberate, and so is an exact copy.
        let is_twin =
            is_rule || cx.project.read(proper).is_ok_and(|other| other.loaded_text() == file.document.loaded_text());
        return (!is_twin).then(|| {
            Finding { severity: Severity::Warning, ..finding }.help(format!("`{proper}` exists too, so merge the two"))
        });
    }
    if is_rule && !is_importable(&file.path) && cx.project.kind(name) == Some(Kind::Link) {
        return Some(
            finding.help(format!(
                "the client also skips the target, `{}`: give both a name that ends in `.md`",
                file.path
            )),
        );
    }
    let file = File { base: base_of(proper)?.into(), is_rule, ..file };
    let doubt = (severity == Severity::Warning).then_some("it may be a page about Claude");
    Some(finding.fix(rename(cx, &file, proper).review_if(doubt)))
}

fn rename(cx: &Context, file: &File, proper: &str) -> Fix {
    let is_link = file.name != file.path;
    let mut change = Move { from: &file.name, to: proper }.one_file(cx.project, cx.documents());
    let mut doubt = (file.is_rule && cx.is_shared(&file.path))
        .then(|| "another tool reads this file by its present name".to_string());
    // Else the rule would load every time, until its fields are converted.
    if let Some(wishes) = Wishes::of(file).filter(|_| file.is_rule && !is_link) {
        let conversion = wishes.convert(cx, cx.is_shared(&file.path));
        match wishes.on_request() {
            Some(_) => doubt = Some("the file asks to load on request, and as a rule it loads every time".into()),
            None => (change, doubt) = (change.edits(&file.path, conversion.edits), doubt.or(conversion.doubt)),
        }
    }
    let is_local = proper.ends_with("CLAUDE.local.md");
    if is_local && cx.project.git().tracks(&file.name) {
        doubt = Some("git tracks this file, and would ignore it under its new name".into());
    }
    change = change.and(match is_local {
        true if !cx.project.is_ignored(proper) => {
            gitignore::append(cx.project, gitignore::deciding_folder(cx.project, proper), &["CLAUDE.local.md".into()])
        }
        true => Change::default(),
        false => gitignore::classify(cx.project, &[proper.into()], cx.project.is_private(&file.name)),
    });
    let switched_off = cx
        .model
        .loads()
        .filter(|load| load.role == Role::Agents && !file.is_rule)
        .map(|load| Expect::Changes(load.path.clone()));
    let loads = Expect::Loads(if is_link { file.path.clone() } else { cx.project.real_place(proper) });
    Fix::new(format!("rename it to `{proper}`"), change).expecting(switched_off.chain([loads])).review_if(doubt)
}

fn broken_link(cx: &Context, name: &str) -> Option<Finding> {
    let link = cx.project.real_place(name);
    let written = cx.project.link_target(&link)?;
    let wanted = cx.project.join(path::parent(&link), &written);
    let is_elsewhere = path::is_absolute(&wanted)
        || cx.project.is_in_submodule(&wanted)
        || (cx.project.is_ignored(&wanted) && !cx.project.is_ignored(&link));
    let readings = [wanted, cx.project.join(base_of(name)?, &written), cx.project.join("", &written)];
    let inside = readings.iter().filter(|reading| !path::is_absolute(reading));
    let mut targets: Vec<_> = inside
        .flat_map(|reading| cx.project.spellings(reading))
        .filter(|target| cx.project.resolve(target).is_some())
        .collect();
    targets.dedup();
    let finding = Finding::error(name, format!("this symlink leads nowhere: `{written}` is missing, or links back"))
        .now("nothing loads from it");
    let [target] = targets.as_slice() else {
        return (!is_elsewhere).then(|| finding.help("point the link at an existing file, or remove it"));
    };
    let change =
        Change::default().file(&link, FileOp::Replace(Content::Link(cx.project.relative(path::parent(&link), target))));
    let (real, kind) = cx.project.resolve(target)?;
    let files = cx
        .project
        .landmarks()
        .filter(|file| kind == Kind::Folder && path::is_within(file, &real))
        .chain([real.as_str()]);
    let agents = cx.model.loads().filter(|load| load.role == Role::Agents).map(|load| load.path.as_str());
    Some(
        finding.fix(
            Fix::new(format!("link to `{target}`"), change)
                .expecting(files.chain(agents).map(|file| Expect::Changes(file.into()))),
        ),
    )
}

/// The text moves to a `.md` beside the `.mdc`, which stays as a link for the tool that reads it.
fn link_to_other_type(cx: &Context, name: &str) -> Option<Finding> {
    let file = cx.file_at(name).filter(|file| !cx.model.is_loaded(&file.path))?;
    let finding =
        Finding::error(name, format!("this rule links to `{}`, a kind of file that the client skips", file.path))
            .now("the rule never loads");
    let renamed = path::join(path::parent(&file.path), &format!("{}.md", path::stem(&file.path)));
    let link = cx.project.real_place(name);
    let change = Change::default()
        .rename(&file.path, &renamed)
        .file(&file.path, FileOp::Create(Content::Link(path::name(&renamed).into())))
        .file(&link, FileOp::Replace(Content::Link(cx.project.relative(path::parent(&link), &renamed))));
    let fix = Fix::new(format!("keep the text in `{renamed}`, and link both names to it"), change)
        .expecting([Expect::Loads(renamed)]);
    Some(
        finding.fix(
            path::has_extension(&file.path, &["mdc", "mdx", "markdown"])
                .then(|| fix.review("another tool reads this file")),
        ),
    )
}
