use super::evidence::{patterns, rule_fields};
use super::{Context, File, Finding, Severity, check};
use crate::change::{Edit, Expect, Fix};
use crate::syntax::fields::Field;
use crate::syntax::frontmatter::{self, Block};
use crate::syntax::pattern::Scope;
use crate::syntax::{Span, text, yaml};

check! {
    /// The client cannot read the frontmatter, or finds it in the wrong place.
    ///
    /// Frontmatter must open on the first line, and it ends at the next `---` anywhere, even inside a value. If
    /// the closing line is forgotten, all text up to the next `---` is dropped. YAML that does not parse makes a
    /// rule load always, or never: an unclosed bracket or quote, a ragged list, missing dashes or commas,
    /// full-width punctuation.
    ///
    /// The fix is safe. It repairs the block in place and keeps every comment.
    ///
    /// ```diff
    /// -paths: [src/**/*.py
    /// +paths:
    /// +  - "src/**/*.py"
    /// ```
    "broken-frontmatter", Yaml, run
}

/// What is wrong, where, and the edits that mend it; none if there is no one way.
struct Fault {
    message: String,
    span: Span,
    edits: Vec<Edit>,
}

fn fault(message: impl Into<String>, span: Span, edits: Vec<Edit>) -> Option<Fault> {
    Some(Fault { message: message.into(), span, edits })
}

fn run(cx: &Context) -> Vec<Finding> {
    let mut findings = cx.each_rule(|rule| finding(cx, rule));
    findings.extend(
        cx.files_in_focus()
            .filter(|file| !file.is_rule && file.document.frontmatter.is_some())
            .filter_map(|file| finding(cx, file)),
    );
    findings
}

fn finding(cx: &Context, file: &File) -> Option<Finding> {
    let (text, meant) = (file.text(), file.document.intended().map(|(block, _)| block));
    let fault = match meant {
        Some(meant) => fences(cx, file, meant)
            .or_else(|| file.is_rule.then(|| second_block(cx, file, meant).or_else(|| contents(cx, file, meant)))?)?,
        None => swallowed_prose(file)?,
    };
    let meant_end = meant.as_ref().map_or(0, |block| block.close.end);
    let dropped =
        file.document.frontmatter.as_ref().and_then(|block| text.get(meant_end.max(block.yaml.start)..block.yaml.end));
    let dropped = dropped.map_or(0, |dropped| dropped.lines().filter(|line| !line.trim().is_empty()).count());
    let paths = meant.iter().flat_map(|block| block.fields(text)).rfind(|field| field.key == "paths");
    let works = paths.is_some_and(|paths| {
        file.document.scope().is_some_and(|scope| Some(&**scope) == Scope::new(&paths.patterns(text)).as_ref())
    });
    let now = [
        file.is_rule.then(|| rule_fields::timing(cx, file)),
        (dropped > 0).then(|| format!("Claude never sees {} of text", text::count(dropped, "line"))),
    ];
    let now: Vec<_> = now.into_iter().flatten().collect();
    let severity = if dropped == 0 && (works || !file.is_rule) { Severity::Warning } else { Severity::Error };
    let finding = Finding::new(severity, &file.path, fault.message).at(fault.span);
    let finding = if now.is_empty() { finding } else { finding.now(now.join(", and ")) };
    Some(match fault.edits.is_empty() {
        true => finding.help("write `paths` as a list of quoted patterns; a leading `!` takes files back"),
        false => finding.fix(
            Fix::editing("repair the frontmatter", &file.path, fault.edits)
                .expecting([Expect::Changes(file.path.clone())]),
        ),
    })
}

/// Faults in where the block is and how it is fenced.
fn fences(cx: &Context, file: &File, meant: &Block) -> Option<Fault> {
    let text = file.text();
    let (fence, above) = (format!("---{}", text::line_end(text)), text::start(text)..meant.open.start);
    let is_fence = |span: &Span| text[span.clone()].trim_end() == "---";
    let mut edits = Vec::new();
    let mut message = None;
    let inner = text::lines(text, meant.yaml.clone()).find(|line| line.text.contains("---"));
    if let Some(line) = &inner {
        message = Some(("a `---` inside the frontmatter ends it early", line.content()));
        edits.extend(defuse(text, meant));
    }
    let is_read_as_meant = file.document.frontmatter.as_ref().is_some_and(|block| {
        block.yaml.start == meant.yaml.start
            && text.get(meant.yaml.end..block.yaml.end).is_some_and(|gap| gap.trim().is_empty())
    });
    if is_read_as_meant {
        return None;
    }
    let closing_line_end = if text[..meant.yaml.end].ends_with('\n') { "" } else { text::line_end(text) };
    let mut closing = if is_fence(&meant.close) && text[meant.close.clone()].ends_with('\n') {
        text[meant.close.clone()].to_string()
    } else {
        format!("{closing_line_end}{fence}")
    };
    if !is_fence(&meant.close) {
        message = Some((
            "the frontmatter is not closed with `---`",
            if meant.open.is_empty() {
                meant.yaml.start..meant.yaml.start
            } else {
                meant.open.start..meant.open.start + text[meant.open.clone()].trim_end().len()
            },
        ));
    }
    if !is_fence(&meant.open) {
        message = Some(("the frontmatter does not open with `---`", text::lines(text, meant.span()).next()?.content()));
        edits.push(Edit::new(meant.open.clone(), fence));
    }
    if !above.is_empty() {
        message = Some(("the frontmatter is not on the first line", text::lines(text, meant.span()).next()?.content()));
        let moved = text[above.clone()].trim();
        closing += &if moved.is_empty() { String::new() } else { format!("{moved}{}", text::line_end(text)) };
        edits.push(Edit::delete(above));
    }
    edits.push(Edit::new(meant.close.clone(), closing));
    edits.extend(patterns_as_meant(cx, file, meant));
    let (message, span) = message?;
    fault(message, span, edits)
}

/// Mends `paths` along with its block, since a rule that loads today must not pass through never loading.
fn patterns_as_meant(cx: &Context, file: &File, block: &Block) -> Vec<Edit> {
    let text = file.text();
    let mended = |field: &Field| {
        let written = field.patterns(text);
        let meant: Vec<_> = written.iter().map(|pattern| patterns::repaired(cx, file, pattern)).collect();
        match rule_fields::reads_as_meant(text, field) {
            true => field
                .items(text)
                .items
                .iter()
                .filter_map(|item| {
                    patterns::rewrite(item, |pattern| Some(patterns::repair(cx, file, pattern)?.pattern))
                })
                .collect(),
            false => vec![rule_fields::replace(
                text,
                field,
                field,
                &(rule_fields::comments(text, field) + &yaml::paths_field(&meant)),
            )],
        }
    };
    let is_plain = |field: &&Field| {
        field.key == "paths" && !text[field.span.clone()].contains("---") && !field.items(text).has_keys()
    };
    block.fields(text).iter().filter(|_| file.is_rule).filter(is_plain).flat_map(mended).collect()
}

/// Rewrites each value and comment that holds `---`, so that it says the same without it.
fn defuse(text: &str, meant: &Block) -> Vec<Edit> {
    let fields = meant.fields(text);
    let values = fields.iter().filter(|field| text[field.span.clone()].contains("---")).map(|field| mend(text, field));
    let is_comment = |line: &text::Line| {
        line.text.contains("---") && !fields.iter().any(|field| field.span.contains(&line.span.start))
    };
    let comments = text::lines(text, meant.yaml.clone())
        .filter(is_comment)
        .map(|line| Edit::new(line.content(), line.text.replace("---", "===")));
    values.chain(comments).collect()
}

/// A file that starts with a rule line loses all text up to the next one.
fn swallowed_prose(file: &File) -> Option<Fault> {
    let block = file.document.frontmatter.as_ref()?;
    let inside = &file.text()[block.yaml.clone()];
    let is_prose = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
    if !inside.lines().any(is_prose) || matches!(yaml::parse_as_client(inside), Some(yaml::Node::Map(_))) {
        return None;
    }
    let (mark, has_fields) =
        (block.open.start..block.open.start + 3, block.fields(file.text()).iter().any(Field::names_a_scope));
    fault(
        "the `---` on the first line makes frontmatter of the text below it",
        mark.clone(),
        Vec::from_iter((!has_fields).then(|| Edit::new(mark, "***"))),
    )
}

/// The client reads one block, so a scope in a second one is plain text.
fn second_block(cx: &Context, file: &File, first: &Block) -> Option<Fault> {
    let text = file.text();
    text[first.close.end..].trim_start().strip_prefix("---")?;
    let second = frontmatter::intended_from(text, first.close.end)?;
    fault(
        "only the first block of frontmatter is read",
        text::lines(text, second.span()).next()?.content(),
        [Edit::delete(first.close.start..second.open.end)]
            .into_iter()
            .chain(patterns_as_meant(cx, file, &second))
            .collect(),
    )
}

/// Faults in the YAML itself.
fn contents(cx: &Context, file: &File, block: &Block) -> Option<Fault> {
    let (text, fields) = (file.text(), file.document.intended()?.1);
    let first_line = |field: &Field| {
        file.document.line_at(field.span.start).start
            ..field.span.start + text[field.span.clone()].lines().next().map_or(0, str::len)
    };
    let paths: Vec<_> = fields.iter().filter(|field| field.key == "paths").collect();
    if let Some(field) = paths.iter().find(|field| !rule_fields::reads_as_meant(text, field)) {
        if rule_fields::quoting(text, field).is_some() {
            return None;
        }
        let is_flat = !rule_fields::has_settings(text, field);
        let edits =
            is_flat.then(|| vec![mend(text, field)]).filter(|edits| rule_fields::is_mended_by(text, field, edits));
        return fault(
            "`paths` is not a list of patterns that YAML can read",
            first_line(field),
            edits.unwrap_or_default(),
        );
    }
    let parses = file.document.scope().is_some()
        || yaml::parse_as_client(&text[block.yaml.clone()]).is_some_and(|node| node.get("paths").is_some());
    if parses || paths.iter().all(|field| field.patterns(text).is_empty()) {
        return None;
    }
    // Each field is mended alone. Another tool's `globs: **/*.ts` stays as that tool needs it, since the client rescues it.
    let is_sound = |field: &&Field| {
        field.key == "paths"
            || yaml::parse_as_client(text[field.span.clone()].trim_start())
                .is_some_and(|node| node.get(&field.key).is_some())
    };
    let margin = |field: &Field| {
        field.span.start
            ..field.span.start + text[field.span.clone()].len() - text[field.span.clone()].trim_start().len()
    };
    let is_block_scalar =
        |field: &&Field| text[field.value.clone()].trim_start().starts_with(['|', '>']) && field.parsed(text).is_some();
    let mut broken: Vec<_> = fields.iter().filter(|field| !is_sound(field)).collect();
    // The client's rescue itself breaks a block scalar, or a list in brackets over several lines.
    if broken.is_empty() && !cx.is_shared(&file.path) {
        broken.extend(fields.iter().filter(|field| field.parsed(text).is_none() && field.key != "paths"));
    }
    broken.extend(fields.iter().filter(is_block_scalar).filter(|_| broken.is_empty()).collect::<Vec<_>>());
    if let Some(first) = broken.first() {
        return fault(
            format!("the value of `{}` is not valid YAML", first.key),
            first_line(first),
            broken.iter().map(|field| mend(text, field)).collect(),
        );
    }
    let ragged: Vec<_> = paths.iter().filter(|field| text[margin(field)] != text[margin(&fields[0])]).collect();
    let edits =
        paths.iter().map(|field| rule_fields::replace(text, field, &fields[0], &rule_fields::as_list(text, &[field])));
    fault(
        if ragged.is_empty() {
            "the frontmatter is not valid YAML"
        } else {
            "`paths` is not indented like the other fields"
        },
        first_line(paths[0]),
        edits.collect(),
    )
}

/// Rewrites a field as valid YAML: a list if it is a scope, else one quoted string.
fn mend(text: &str, field: &Field) -> Edit {
    let lines = match field.lists_a_scope(text) {
        true => rule_fields::as_list(text, &[field]),
        false => format!("{}: {}", field.key, yaml::quote(&field.in_full(text))),
    };
    // Values and comments are free of `---` by now, but a key may not be.
    rule_fields::replace(text, field, field, &lines.replace("---", "___"))
}
