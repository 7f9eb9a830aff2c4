use jsonc_parser::common::Ranged;

use super::{Context, File, Finding, check};
use crate::change::{Edit, Expect, Fix};
use crate::loader::{Load, MAX_EXCLUDES, SETTINGS_FILES, exclude_matcher};
use crate::syntax::{path, text};

check! {
    /// A `claudeMdExcludes` pattern excludes nothing.
    ///
    /// The client matches these patterns against absolute paths, so a relative one excludes nothing and the files
    /// go on loading. It also ignores a settings file that is not strict JSON, as with a comment or a trailing comma.
    ///
    /// The fix needs review, because those files stop loading. It puts `**/` in front, and leaves the rest of the
    /// JSON as it is.
    ///
    /// ```diff
    /// -"claudeMdExcludes": ["legacy/CLAUDE.md"]
    /// +"claudeMdExcludes": ["**/legacy/CLAUDE.md"]
    /// ```
    "dead-exclude", Files, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let files = SETTINGS_FILES
        .iter()
        .filter_map(|name| cx.file_at(name))
        .filter(|file| file.text().contains("claudeMdExcludes"));
    files.flat_map(|file| findings(cx, &file)).collect()
}

fn findings(cx: &Context, file: &File) -> Vec<Finding> {
    let json = &file.text()[text::start(file.text())..];
    if let Err(error) = serde_json::from_str::<serde_json::Value>(json) {
        let finding = Finding::warning(&file.path, format!("this file is not valid JSON: {error}"));
        return vec![finding.now("the client ignores all of it, so `claudeMdExcludes` excludes nothing")];
    }
    let settings = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default());
    let root = settings.ok().and_then(|parsed| parsed.value);
    let Some(list) = root.as_ref().and_then(|root| root.as_object()?.get_array("claudeMdExcludes")) else {
        return Vec::new();
    };
    if list.elements.len() > MAX_EXCLUDES {
        let message = format!("memfix reads only the first {} of these exclusions", text::thousands(MAX_EXCLUDES));
        return vec![Finding::warning(&file.path, message)];
    }
    let finding = |literal: &str| {
        let written: String = serde_json::from_str(literal).ok()?;
        if path::is_absolute(&written)
            || written.is_empty()
            || ["**/", "{", "!", "~"].iter().any(|start| written.starts_with(start))
            || written == "**"
        {
            return None;
        }
        let plain = written.replace('\\', "/");
        let plain = plain.trim_start_matches("./").trim_end_matches('/');
        let anchored =
            format!("**/{plain}{}", if cx.project.is_folder(&cx.project.join("", plain)) { "/**" } else { "" });
        let matcher = exclude_matcher(&anchored)?;
        let is_matched =
            |load: &&Load| [&load.name, &load.path].iter().any(|file| matcher.is_match(cx.project.absolute(file)));
        let matched: Vec<_> = cx.model.loads().filter(is_matched).map(|load| &load.path).collect();
        let span = text::span_of(file.text(), literal);
        let fix = Fix::editing(
            "start the pattern with `**/`",
            &file.path,
            [Edit::new(span.clone(), serde_json::to_string(&anchored).ok()?)],
        );
        let finding =
            Finding::warning(&file.path, format!("`{written}` excludes nothing: it is matched against absolute paths"))
                .at(span);
        let finding = if matched.is_empty() {
            finding
        } else {
            finding.now(format!("Claude still gets {}", text::listed(matched.iter().map(|file| cx.display(file)))))
        };
        Some(
            finding.fix(
                fix.expecting(matched.into_iter().cloned().map(Expect::Stops))
                    .review("it then excludes that path at any depth"),
            ),
        )
    };
    list.elements.iter().filter_map(|element| finding(element.text(json))).collect()
}
