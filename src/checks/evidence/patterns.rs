//! The readings of a faulty pattern: respellings are combined, and those that match files are kept.

use crate::change::Edit;
use crate::checks::{Context, File};
use crate::loader::is_importable;
use crate::syntax::fields::Item;
use crate::syntax::pattern::{self, Scope};
use crate::syntax::{path, regex, yaml};

/// No more respellings than this are combined.
const MAX_STEPS: usize = 4;
/// A pattern is given up when its readings, with their braces expanded, come to more than this.
const MAX_GLOBS: usize = 4 * pattern::BRACE_BUDGET;

pub(crate) struct Repair {
    /// One pattern, or several with commas between them.
    pub pattern: String,
    pub reasons: Vec<&'static str>,
    /// Another reading that matches other files.
    pub rival: Option<String>,
}

type Respelling = (&'static str, fn(&Context, &File, &str) -> Option<String>);

const SEVERAL: &str = "it holds several patterns, and only commas separate them";
const QUOTED: &str = "it has quotes of its own";

const RESPELLINGS: &[Respelling] = &[
    (SEVERAL, |cx, rule, written| separate(cx, rule, written)),
    (QUOTED, |_, _, written| Some(written.trim_matches(['"', '\'', '`', '“', '”', '‘', '’']).into())),
    ("backslashes do not separate folders", |_, _, written| {
        written.contains(['\\', '／']).then(|| regex!(r"\\+([^\[\]()\\]|$)|／").replace_all(written, "/$1").into())
    }),
    ("`./` matches nothing", |cx, rule, written| drop_dot(cx, rule, written)),
    ("brackets are a set of letters unless they are escaped", |_, _, written| Some(escape_brackets(written))),
    ("choices are written `{a,b}`", |_, _, written| Some(as_braces(written))),
    ("an extension needs a `*` before it", |_, _, written| star_extension(written)),
    ("`**` crosses folders only as a name of its own", |_, _, written| Some(written.replace("/**.", "/**/*."))),
    ("its `{` is never closed", |_, _, written| {
        (written.matches('{').count() > written.matches('}').count()).then(|| format!("{written}}}"))
    }),
    ("it has an empty folder name", |_, _, written| Some(written.replace("//", "/"))),
    ("a leading `#` makes it a comment", |_, _, written| written.starts_with('#').then(|| format!("\\{written}"))),
    ("patterns start from the folder that holds `.claude`", |cx, rule, written| rebase(cx, rule, written)),
];

pub(crate) fn matches_any(cx: &Context, rule: &File, patterns: &str) -> bool {
    Scope::new(&[patterns]).is_some_and(|scope| cx.project.matches_any(&rule.base, &scope))
}

pub(crate) fn matching(cx: &Context, rule: &File, patterns: &str) -> Vec<String> {
    Scope::new(&[patterns])
        .map(|scope| cx.project.matching(&rule.base, &scope).into_iter().map(String::from).collect())
        .unwrap_or_default()
}

/// Whether the patterns can ever apply. A user's rule is written for other projects too, so it always can.
pub(crate) fn is_alive(cx: &Context, rule: &File, patterns: &str) -> bool {
    path::is_absolute(&rule.path) || Scope::new(&[patterns]).is_none_or(|scope| cx.project.is_alive(&rule.base, &scope))
}

/// The fewest respellings after which `written` matches files that it misses now.
pub(crate) fn repair(cx: &Context, rule: &File, written: &str) -> Option<Repair> {
    let (sign, written) = written.strip_prefix('!').map_or(("", written), |rest| ("!", rest));
    // A route folder such as `[id]` is a set of letters too, and may match a folder `i` by chance.
    let may_miss_some = written.contains('[') || written.contains("/**.");
    if !may_miss_some && (Scope::new(&[written]).is_none() || matches_any(cx, rule, written)) {
        return None;
    }
    let now = Scope::new(&[written]);
    let is_gain = |candidate: &str| {
        let is_missed = |file: &String| !now.as_ref().is_some_and(|now| now.matches_from(&rule.base, file));
        match may_miss_some {
            true => matching(cx, rule, candidate).iter().any(is_missed),
            false => {
                matches_any(cx, rule, candidate)
                    || (written.starts_with("./")
                        && Scope::new(&[candidate]).is_some()
                        && is_alive(cx, rule, candidate))
            }
        }
    };
    let mut seen = vec![written.to_string()];
    let mut frontier = vec![(written.to_string(), Vec::new())];
    for _ in 0..MAX_STEPS {
        let mut next = Vec::new();
        for ((pattern, reasons), (reason, respell)) in
            frontier.iter().flat_map(|reading| RESPELLINGS.iter().map(move |step| (reading, step)))
        {
            // Each of several patterns is repaired by itself, so trying that after every other step multiplies the work.
            if reasons.contains(reason) || *reason == SEVERAL && reasons.iter().any(|earlier| *earlier != QUOTED) {
                continue;
            }
            if let Some(respelt) =
                respell(cx, rule, pattern).filter(|respelt| !respelt.is_empty() && !seen.contains(respelt))
            {
                seen.push(respelt.clone());
                next.push((respelt, [&reasons[..], &[*reason]].concat()));
            }
        }
        if seen.len() * now.as_ref().map_or(1, |now| now.globs.len()) > MAX_GLOBS {
            return None;
        }
        let mut confirmed = next.iter().filter(|(pattern, _)| is_gain(pattern));
        if let Some((pattern, reasons)) = confirmed.next() {
            let rival = confirmed
                .find(|(other, _)| matching(cx, rule, other) != matching(cx, rule, pattern))
                .map(|(other, _)| other.clone());
            return Some(Repair { pattern: format!("{sign}{pattern}"), reasons: reasons.clone(), rival });
        }
        frontier = next;
    }
    None
}

/// `written`, repaired if it needs to be.
pub(crate) fn repaired(cx: &Context, rule: &File, written: &str) -> String {
    repair(cx, rule, written).map_or_else(|| written.into(), |repair| repair.pattern)
}

/// Rewrites the patterns in `item` for which `change` has something; `None` if it has nothing.
pub(crate) fn rewrite(item: &Item, mut change: impl FnMut(&str) -> Option<String>) -> Option<Edit> {
    let parts: Vec<_> = pattern::split_list(&item.text).map(|part| (part, change(part))).collect();
    let joined = || parts.iter().map(|(old, new)| new.as_deref().unwrap_or(old)).collect::<Vec<_>>().join(", ");
    parts.iter().any(|(_, new)| new.is_some()).then(|| Edit::new(item.span.clone(), yaml::quote(&joined())))
}

fn separate(cx: &Context, rule: &File, written: &str) -> Option<String> {
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from("{([".contains(c)) - i32::from("})]".contains(c));
        depth == 0 && (c.is_whitespace() || ";|，、；".contains(c))
    };
    let parts: Vec<_> = written.split(separates).filter(|part| !part.is_empty()).collect();
    let parts: Vec<_> = (parts.len() > 1).then(|| parts.iter().map(|part| repaired(cx, rule, part)).collect())?;
    // Else `docs/my notes/**` would come apart.
    parts.iter().all(|part| part.contains('*') || matches_any(cx, rule, part)).then(|| parts.join(", "))
}

/// `./src/**` means the top folder only, which needs a leading `/` if there is a deeper `src`.
fn drop_dot(cx: &Context, rule: &File, written: &str) -> Option<String> {
    let Some(rest) = written.strip_prefix("./") else {
        return Some(written.replace("/./", "/").replace("{./", "{").replace(",./", ","));
    };
    let anchored = format!("/{rest}");
    let is_same = rest.trim_end_matches("/**").trim_end_matches('/').contains('/')
        || (!rest.starts_with('*') && matching(cx, rule, rest) == matching(cx, rule, &anchored));
    Some(if rest == "**" {
        "**/*".into()
    } else if is_same {
        rest.into()
    } else {
        anchored
    })
}

/// Escapes the brackets of route folders and files, and any that is never closed; `*.[jt]s` stays a set.
fn escape_brackets(written: &str) -> String {
    let escape = |name: &str| {
        let is_literal =
            name.starts_with('[') || name.matches('[').count() != name.matches(']').count() || !name.contains('*');
        if is_literal && !name.contains('\\') { name.replace('[', "\\[").replace(']', "\\]") } else { name.into() }
    };
    written.split('/').map(escape).collect::<Vec<_>>().join("/")
}

fn as_braces(written: &str) -> String {
    if !written.contains(['(', '|']) && !written.contains("..") {
        return written.into();
    }
    let choices = |group: &regex_lite::Captures| {
        format!("{{{}{}}}", if &group[1] == "?" { "," } else { "" }, group[2].replace('|', ","))
    };
    let written = regex!(r"([@+?])\(([^()]*)\)").replace_all(written, choices);
    let written = regex!(r"()[({]([^(){}]*\|[^(){}]*)[)}]").replace_all(&written, choices);
    let range = |ends: &regex_lite::Captures| {
        let numbers = ends[1].parse().unwrap_or(0u8)..=ends[2].parse().unwrap_or(0);
        format!("{{{}}}", numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(","))
    };
    regex!(r"\{(\d\d?)\.\.(\d\d?)\}").replace_all(&written, range).into()
}

fn star_extension(written: &str) -> Option<String> {
    let (folder, name) = (path::parent(written), path::name(written));
    let extension = name.strip_prefix('.').filter(|rest| !rest.is_empty() && !rest.contains('*'))?;
    // `.env` and `.gitignore` are whole names.
    let is_extension = extension != "env"
        && (extension.len() <= 4 || extension.contains(['.', '{']) || is_importable(&format!("a{name}")));
    is_extension.then(|| format!("{}/*{name}", if written.contains('/') { folder } else { "**" }))
}

/// A pattern that is written from the project's root, or from the rule's own folder.
fn rebase(cx: &Context, rule: &File, written: &str) -> Option<String> {
    let from_root = match written.starts_with("../") {
        true => cx.project.join(path::parent(&rule.name), written),
        false if rule.base.is_empty() => return None,
        false => written.trim_start_matches('/').into(),
    };
    let rest = path::below(&from_root, &rule.base)?;
    drop_dot(cx, rule, &format!("./{rest}"))
}
