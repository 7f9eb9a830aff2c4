//! Changes as a patch that `git apply` takes.

use similar::{Algorithm, DiffTag};

use super::style::{BOLD, CYAN, GREEN, RED, paint};
use crate::project::{Content, FileChange};
use crate::syntax::path;

const CONTEXT_LINES: usize = 3;

/// `prefix` is the way from where the patch applies to the project. Bytes, because a file need not be UTF-8.
pub(crate) fn render(changes: &[FileChange], prefix: &str) -> Vec<u8> {
    let mut patch = Vec::new();
    for change in changes {
        let place = |file: &Option<String>| {
            file.as_ref().map(|file| {
                if path::is_absolute(file) { file.trim_start_matches('/').into() } else { path::join(prefix, file) }
            })
        };
        let (from, to) = (place(&change.from), place(&change.to));
        let (before, after) = (change.before.as_ref(), change.after.as_ref());
        let is_retyped = before.zip(after).is_some_and(|(before, after)| before.is_link() != after.is_link());
        // Git cannot change a file into a link in one step.
        if is_retyped {
            file(&mut patch, (from.as_deref(), None), before, None);
            file(&mut patch, (None, to.as_deref()), None, after);
        } else {
            file(&mut patch, (from.as_deref(), to.as_deref()), before, after);
        }
    }
    patch
}

fn file(
    patch: &mut Vec<u8>,
    (from, to): (Option<&str>, Option<&str>),
    before: Option<&Content>,
    after: Option<&Content>,
) {
    let side = |side: &str, file: Option<&str>| file.map(|file| quoted(&format!("{side}/{file}")));
    let mode = if after.or(before).is_some_and(Content::is_link) { "120000" } else { "100644" };
    let mut header = format!(
        "diff --git {} {}\n",
        side("a", from.or(to)).unwrap_or_default(),
        side("b", to.or(from)).unwrap_or_default()
    );
    header += &match (from, to) {
        (None, _) => format!("new file mode {mode}\n"),
        (_, None) => format!("deleted file mode {mode}\n"),
        (Some(from), Some(to)) if from != to => format!("rename from {}\nrename to {}\n", quoted(from), quoted(to)),
        _ => String::new(),
    };
    let (old, new) = (before.map_or(&[][..], Content::bytes), after.map_or(&[][..], Content::bytes));
    if old != new {
        let name = |name: Option<String>| {
            name.map_or("/dev/null".into(), |name| if name.contains(' ') { name + "\t" } else { name })
        };
        header += &format!("--- {}\n+++ {}\n", name(side("a", from)), name(side("b", to)));
    }
    patch.extend(header.bytes());
    hunks(patch, old, new);
}

fn hunks(patch: &mut Vec<u8>, old: &[u8], new: &[u8]) {
    // Git ends a line only at LF.
    let [old, new] = [old, new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        patch.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).bytes());
        for (tag, old_range, new_range) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            let (sign, added) = if tag == DiffTag::Equal { (b' ', &[][..]) } else { (b'-', &new[new_range]) };
            for (sign, line) in
                old[old_range].iter().map(|line| (sign, line)).chain(added.iter().map(|line| (b'+', line)))
            {
                patch.push(sign);
                patch.extend(*line);
                patch.extend(if line.ends_with(b"\n") { &b""[..] } else { b"\n\\ No newline at end of file\n" });
            }
        }
    }
}

/// A name in git's quoting, if it needs it.
fn quoted(name: &str) -> String {
    if !name.contains(|c: char| c == '"' || c == '\\' || c.is_control()) {
        return name.into();
    }

    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
        _ => c.to_string(),
    };
    format!("\"{}\"", String::from_iter(name.chars().map(escape)))
}

/// A patch for a person's eyes.
pub(crate) fn coloured(patch: &[u8]) -> String {
    let mut in_header = false;
    let line = |line: &str| {
        in_header = line.starts_with("diff --git ") || (in_header && !line.starts_with("@@"));
        let style = match line.bytes().next() {
            _ if in_header => BOLD,
            Some(b'@') => CYAN,
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            _ => anstyle::Style::new(),
        };
        paint(style, line) + "\n"
    };
    String::from_utf8_lossy(patch).lines().map(line).collect()
}
