use super::{Context, File, Finding, check};
use crate::change::{Edit, Expect, Fix};
use crate::syntax::imports::{self, Import};
use crate::syntax::{path, regex, secrets};

check! {
    /// A shared file imports something from outside the project.
    ///
    /// The client loads it only for a person who approves, and a path through someone's home exists on their
    /// machine alone. `@~/…` is the documented way to bring in personal text, so it is only a note.
    ///
    /// The fix needs review. A path into a checkout becomes relative, another path through a home starts with
    /// `~/`, and anything else becomes plain code text.
    ///
    /// ```diff
    /// -@/Users/dana/shop/docs/style.md
    /// +@docs/style.md
    /// ```
    "external-import", Imports, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let shared = cx
        .files_in_focus()
        .filter(|file| !path::is_absolute(&file.path) && path::name(&file.name) != "CLAUDE.local.md");
    let mut findings: Vec<_> = shared
        .flat_map(|file| file.document.imports().iter().filter_map(move |import| finding(cx, file, import)))
        .collect();
    findings.dedup_by(|a, b| a.path == b.path && a.offset() == b.offset());
    findings
}

fn finding(cx: &Context, file: &File, import: &Import) -> Option<Finding> {
    let written = &import.path;
    let is_candidate = path::is_absolute(written) || written.starts_with("~/") || written.contains("..");
    let is_reported = || cx.has_reference_at(&file.path, import.span.start);
    if !is_candidate
        || path::extension(written).is_none()
        || secrets::is_secret_file(written)
        || file.document.markdown().is_verbatim(import.span.start)
    {
        return None;
    }
    let approval = "the client loads it only for a person who approves it";
    let replace = |title: &str, text: String| Fix::editing(title, &file.path, [Edit::new(import.span.clone(), text)]);
    let home = regex!(r"^(?:[A-Za-z]:)?/(?:(?:home|Users)/[^/]+|root)/(.+)")
        .captures(written)
        .filter(|_| path::is_absolute(written));
    let finding = if written.starts_with("~/") {
        path::is_markdown(written)
            .then(|| Finding::note(&file.path, format!("`@{written}` is outside the project")).now(approval))?
    } else if let Some(target) = in_checkout(cx, written) {
        let fix =
            replace("make the path relative", imports::spell(&cx.project.relative(path::parent(&file.path), &target)));
        let fix = fix
            .expecting([Expect::Imports(file.path.clone(), target)])
            .review("only the end of the path shows which file is meant");
        Finding::warning(&file.path, format!("`@{written}` names one person's checkout"))
            .now("on any other machine it loads nothing")
            .fix(fix)
    } else if let Some(home) = home {
        let fix = replace("start the path with `~/`", imports::spell(&format!("~/{}", &home[1])))
            .review("each person's own file will load");
        Finding::warning(&file.path, format!("`@{written}` names one person's home"))
            .now("on any other machine it loads nothing")
            .fix(fix)
    } else {
        let target = cx.project.join(path::parent(&file.path), written);
        // `@/components/Button.tsx` is a source alias.
        if !path::is_absolute(&target) || (written.starts_with('/') && !path::is_markdown(written)) || is_reported() {
            return None;
        }
        let message = format!("`@{written}` is outside the project");
        match cx.project.git().top().is_some_and(|top| path::is_within(&target, top)) {
            true => Finding::note(&file.path, message).now(format!("from this start folder, {approval}")),
            false => {
                let fix = replace("make it plain code text", imports::code_span(written))
                    .review("it loads today for those who approved it");
                Finding::warning(&file.path, message).now(approval).fix(fix)
            }
        }
    };
    Some(finding.at(import.span.clone()))
}

/// The project's file that an absolute path ends in, after the checkout's own folder.
fn in_checkout(cx: &Context, written: &str) -> Option<String> {
    let is_home_folder =
        |before: &str| regex!(r"^(?:[A-Za-z]:)?(?:/(?:home|Users)(?:/[^/]+)?|/root)?$").is_match(before);
    let mut ends = written
        .match_indices('/')
        .filter(|(slash, _)| path::is_absolute(written) && !is_home_folder(&written[..*slash]));
    let fits = |(slash, _): (usize, &str)| {
        let (before, rest) = (&written[..slash], &written[slash + 1..]);
        let is_telling = before.matches('/').count() > 1
            && (rest.contains('/') || path::name(before) == path::name(cx.project.root()));
        cx.project.real_file(&cx.project.join("", rest)).filter(|real| is_telling && !path::is_absolute(real))
    };
    ends.find_map(fits)
}
