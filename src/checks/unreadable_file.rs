use rustc_hash::FxHashSet;

use super::{Context, File, Finding, check};
use crate::change::{Change, Edit, Expect, FileOp, Fix};
use crate::loader::{Fate, Load, Miss, Role};
use crate::project::{Content, ReadError};
use crate::syntax::{path, text};

check! {
    /// The client cannot read a file as text.
    ///
    /// It reads UTF-8 only, so UTF-16 and legacy encodings reach Claude as garbage. It skips a file over 4 MiB,
    /// and one that it may not open. It sees no frontmatter where lines end in CR alone. A file that is past one of
    /// memfix's own limits gets a warning.
    ///
    /// The fix for UTF-16 is safe: it converts the file to UTF-8. Other encodings cannot be told apart with
    /// certainty, so they are named and never rewritten.
    ///
    /// ```diff
    /// -FF FE 23 00 20 00 41 00
    /// +23 20 41
    /// ```
    "unreadable-file", Files, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let loads = Vec::from_iter(cx.model.loads().filter(|load| cx.is_in_focus(&load.path) && cx.owns(load)));
    let garbled = loads.iter().copied().filter(|load| !load.document.is_text()).map(garbled);
    let by_name = cx.model.skips().map(|skip| (&skip.name, &skip.miss));
    let imported = cx
        .imports_where(|edge| {
            matches!(
                edge.fate,
                Fate::Missed(Miss::Unreadable(ReadError::TooLarge | ReadError::NotAFile | ReadError::Failed(_)))
            )
        })
        .filter_map(|(_, edge)| {
            if let Fate::Missed(miss @ Miss::Unreadable(_)) = &edge.fate { Some((&edge.target, miss)) } else { None }
        });
    let unopened = by_name.chain(imported).filter(|(file, _)| !path::is_absolute(file)).filter_map(|(file, miss)| {
        let reason = match miss {
            Miss::Unreadable(ReadError::Missing) => return None,
            Miss::Unreadable(error) => error.to_string(),
            Miss::Folder => "it is a folder".into(),
            _ => return None,
        };
        Some(Finding::error(file, format!("`{file}` cannot be read: {reason}")).now("the client skips it whole"))
    });
    let instructions = loads.iter().filter(|load| path::is_markdown(&load.name));
    let excessive = instructions.filter_map(|load| {
        let message = format!("memfix does not check this file: {}", load.document.excess()?);
        Some(Finding::warning(&load.path, message).help("divide it, or leave it out with `exclude`"))
    });
    let mut seen = FxHashSet::default();
    garbled
        .chain(unopened)
        .chain(excessive)
        .chain(cx.files_in_focus().filter_map(only_cr))
        .filter(|finding| seen.insert(finding.path.clone()))
        .collect()
}

fn only_cr(file: &File) -> Option<Finding> {
    let text = Some(file.text()).filter(|text| text::has_only_cr(text))?;
    let edit = Edit::new(0..text.len(), text.replace("\r\n", "\n").replace('\r', "\n"));
    let fix = Fix::editing("end the lines with LF", &file.path, [edit]).expecting([Expect::Changes(file.path.clone())]);
    let message = "the lines of this file end in CR alone";
    Some(match text[text::start(text)..].starts_with("---") {
        true => Finding::error(&file.path, message).now("the client takes its frontmatter for text").fix(fix),
        false => Finding::note(&file.path, message)
            .now("to git and to memfix it is one line")
            .fix(fix.review("it changes every line")),
    })
}

fn garbled(load: &Load) -> Finding {
    let bytes = load.document.bytes();
    let utf16 = encoding_rs::Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != encoding_rs::UTF_8);
    let decoded =
        utf16.and_then(|(encoding, mark)| encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]));
    let Some(text) = decoded.filter(|text| !text.contains('\0')) else {
        let message = match std::str::from_utf8(bytes) {
            Err(error) if !bytes.contains(&0) => format!(
                "this file is not UTF-8, from line {} on",
                1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count()
            ),
            _ => "this file is not UTF-8 text: it is binary, UTF-32, or UTF-16 with no byte-order mark".into(),
        };
        return Finding::error(&load.path, message)
            .now("Claude gets garbage for what is not UTF-8, and memfix checks nothing in it")
            .help("save it as UTF-8");
    };
    let change = Change::default().file(&load.path, FileOp::Replace(Content::file(text.into_owned())));
    let fix = Fix::new("convert it to UTF-8", change).expecting([Expect::Changes(load.path.clone())]);
    let is_instructions = load.role != Role::Import || path::is_markdown(&load.path);
    Finding::error(&load.path, "this file is UTF-16")
        .now("Claude gets garbage in place of its text")
        .fix(is_instructions.then_some(fix))
}
