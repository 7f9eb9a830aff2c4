//! Paths as `/`-separated strings, the same on every system. The top folder is the empty string.

use std::cmp::Ordering;

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

pub(crate) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The folder that holds `path`. A root is its own parent.
pub(crate) fn parent(path: &str) -> &str {
    match last_slash(path) {
        Some(0) => "/",
        Some(2) if has_drive(path) => &path[..3],
        Some(slash) => &path[..slash],
        None => "",
    }
}

pub(crate) fn name(path: &str) -> &str {
    last_slash(path).map_or(path, |slash| &path[slash + 1..])
}

/// Names are short, so a plain loop beats the searchers that `rfind` sets up.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// What follows the name's last dot. A leading dot does not count, so `.env` has none.
pub(crate) fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = name(path).rsplit_once('.')?;
    (!stem.is_empty()).then_some(extension)
}

pub(crate) fn stem(path: &str) -> &str {
    let name = name(path);
    extension(name).map_or(name, |extension| &name[..name.len() - extension.len() - 1])
}

pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extension(path).is_some_and(|found| extensions.iter().any(|e| e.eq_ignore_ascii_case(found)))
}

pub(crate) fn is_markdown(path: &str) -> bool {
    has_extension(path, &["md"])
}

/// Plain concatenation; see `Project::join` for a reference that may hold `..`.
pub(crate) fn join(folder: &str, rest: &str) -> String {
    let separator = if folder.is_empty() || rest.is_empty() || folder.ends_with('/') { "" } else { "/" };
    String::with_capacity(folder.len() + 1 + rest.len()) + folder + separator + rest
}

/// The rest of `path` below `folder`; empty if they are the same.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return (!is_absolute(path)).then_some(path);
    }
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() || folder.ends_with('/') { Some(rest) } else { rest.strip_prefix('/') }
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// The folders above `path`, nearest first, up to the top folder or the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path)).filter(|above| above != path)).skip(1)
}

/// Resolves `.` and `..` in an absolute path by spelling alone.
pub(crate) fn normalize(absolute: &str) -> String {
    let is_share = cfg!(windows) && absolute.starts_with("//");
    let (root, rest) = absolute.split_at(absolute.find('/').map_or(0, |slash| slash + 1) + usize::from(is_share));
    let mut parts = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// The way from `folder` to `path`. Both are absolute, or both relative to the same place.
pub(crate) fn relative(folder: &str, path: &str) -> String {
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty());
    let shared = parts(folder).zip(parts(path)).take_while(|(a, b)| a == b).count();
    let steps: Vec<_> = parts(folder).skip(shared).map(|_| "..").chain(parts(path).skip(shared)).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

/// Byte order, except that `/` comes first, which keeps a folder's contents together.
pub(crate) fn depth_first_order(a: &str, b: &str) -> Ordering {
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        Some((a, b)) => (a != b'/', a).cmp(&(b != b'/', b)),
        None => a.len().cmp(&b.len()),
    }
}

/// Some files and folders, with all that is below them.
pub(crate) struct Places<'a>(Vec<&'a str>);

impl<'a> Places<'a> {
    pub(crate) fn new(paths: &'a [String]) -> Self {
        let mut outermost = Vec::from_iter(paths.iter().map(String::as_str));
        outermost.sort_by(|a, b| Self::order(a, b));
        outermost.dedup_by(|later, kept| is_within(later, kept));
        Self(outermost)
    }

    /// Absolute paths go last, since the top folder does not hold them.
    fn order(a: &str, b: &str) -> Ordering {
        is_absolute(a).cmp(&is_absolute(b)).then_with(|| depth_first_order(a, b))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn holds(&self, path: &str) -> bool {
        let before = &self.0[..self.0.partition_point(|place| Self::order(place, path).is_le())];
        before.last().is_some_and(|place| is_within(path, place))
    }
}

/// A path of the operating system, in this module's spelling.
pub(crate) fn from_os(path: &std::path::Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // Windows marks long paths and network shares, and the standard library puts the mark back where it is needed.
    match path.strip_prefix("//?/").filter(|_| cfg!(windows)) {
        Some(rest) => rest.strip_prefix("UNC/").map_or(rest.into(), |share| format!("//{share}")),
        None => path,
    }
}

/// `path` as the path of a URI.
pub(crate) fn percent_encoded(path: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_end_the_way_up() {
        assert_eq!(ancestors("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
        assert_eq!(ancestors("/a/b").collect::<Vec<_>>(), ["/a", "/"]);
        assert_eq!(ancestors("C:/a/b").collect::<Vec<_>>(), ["C:/a", "C:/"]);
        assert_eq!(normalize("C:/a/../../b/./c/"), "C:/b/c");
    }

    #[test]
    #[cfg(windows)]
    fn long_paths_and_network_shares_have_one_spelling() {
        assert_eq!(from_os(r"\\?\C:\a\b".as_ref()), "C:/a/b");
        assert_eq!(normalize(&from_os(r"\\?\UNC\host\share\a\..\b".as_ref())), "//host/share/b");
    }

    #[test]
    fn places_hold_what_any_of_them_holds() {
        let paths = ["", "a", "a-b", "a/b", "a/b/c", "a.md", "a/c", "b", "/a", "/a/b", "C:/a"];
        for chosen in 0..1 << paths.len() {
            let places = (0..paths.len()).filter(|index| chosen >> index & 1 == 1).map(|index| paths[index].into());
            let places: Vec<String> = places.collect();
            for path in paths {
                let expected = places.iter().any(|place| is_within(path, place));
                assert_eq!(Places::new(&places).holds(path), expected, "{path} in {places:?}");
            }
        }
    }

    #[test]
    fn a_shared_prefix_is_not_a_shared_folder() {
        assert_eq!(below("docs2/a.md", "docs"), None);
        assert_eq!(below("/docs/a.md", ""), None);
        assert_eq!(relative("docs2/x", "docs/a.md"), "../../docs/a.md");
    }
}
