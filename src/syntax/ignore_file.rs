//! A `.gitignore` with git's meaning, which is not that of a rule's `paths`: it heeds case and goes by bytes.

use std::hash::BuildHasher;
use std::iter::successors;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{path, text, wildcard};

#[derive(Default)]
pub(crate) struct IgnoreFile {
    lines: Vec<Line>,
    /// By the hash of a clue, the last line that has it.
    latest: FxHashMap<u64, usize>,
}

struct Line {
    negated: bool,
    folders_only: bool,
    segments: Vec<Segment>,
    /// The line before this one that has the same clue.
    earlier: Option<usize>,
}

#[derive(PartialEq)]
enum Segment {
    /// `**`: any number of folders.
    Deep,
    Name(Vec<Token>),
}

#[derive(PartialEq)]
enum Token {
    Byte(u8),
    One,
    Star,
    /// A bit for each byte.
    Class(Box<[u64; 4]>),
}

/// Something that holds of every path that a line matches, so that a path is tried on few lines.
#[derive(Hash)]
enum Clue<'a> {
    Path(&'a [u8]),
    Within(&'a [u8]),
    Name(&'a [u8]),
    NameEnd(u8),
    NameStart(u8),
    None,
}

impl Clue<'_> {
    fn key(self) -> u64 {
        FxBuildHasher.hash_one(self)
    }
}

impl IgnoreFile {
    pub(crate) fn new(source: &str) -> Self {
        let mut file = Self::default();
        for mut line in source.trim_start_matches(text::BOM).split('\n').filter_map(Line::new) {
            line.earlier = file.latest.insert(line.key(), file.lines.len());
            // Scripts append the same line again and again, and only the last can decide.
            if let Some(same) = line.earlier.map(|index| &file.lines[index]).filter(|other| other.names_as(&line)) {
                line.earlier = same.earlier;
            }
            file.lines.push(line);
        }
        file
    }

    /// Whether the last line that names `file` itself ignores it; `None` if no line does.
    pub(crate) fn verdict(&self, file: &str, is_folder: bool) -> Option<bool> {
        let name = path::name(file).as_bytes();
        let places =
            path::ancestors(file).map(|folder| Clue::Within(folder.as_bytes())).chain([Clue::Path(file.as_bytes())]);
        let clues = [Clue::Name(name), Clue::NameEnd(*name.last()?), Clue::NameStart(name[0]), Clue::None];
        let last_match = |clue: Clue| {
            successors(self.latest.get(&clue.key()).copied(), |index| self.lines[*index].earlier)
                .find(|index| self.lines[*index].matches(file, name, is_folder))
        };
        places.chain(clues).filter_map(last_match).max().map(|index| !self.lines[index].negated)
    }
}

impl Line {
    /// `None` for a line that can match nothing.
    fn new(line: &str) -> Option<Self> {
        let line = without_final_spaces(line.strip_suffix('\r').unwrap_or(line));
        let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (folders_only, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        if line.is_empty() || (!negated && line.starts_with('#')) {
            return None;
        }
        let mut segments = Vec::with_capacity(2);
        segments.extend((!line.contains('/')).then_some(Segment::Deep));
        let mut rest = Some(line.strip_prefix('/').unwrap_or(line).as_bytes());
        while let Some(part) = rest {
            let segment;
            (segment, rest) = Segment::read(part)?;
            segments.push(segment);
        }
        // A final `**` is for what is inside a folder, and not for the folder.
        if segments.last() == Some(&Segment::Deep) {
            segments.push(Segment::Name(vec![Token::Star]));
        }
        segments.dedup_by(|a, b| *a == Segment::Deep && *b == Segment::Deep);
        Some(Self { negated, folders_only, segments, earlier: None })
    }

    fn key(&self) -> u64 {
        let leading = Vec::from_iter(self.segments.iter().map_while(Segment::literal));
        let last = self.segments.last();
        match (last.and_then(Segment::literal), last.map_or(&[][..], Segment::tokens)) {
            _ if leading.len() == self.segments.len() => Clue::Path(&leading.join(&b'/')).key(),
            _ if !leading.is_empty() => Clue::Within(&leading.join(&b'/')).key(),
            (Some(name), _) => Clue::Name(&name).key(),
            (_, [.., Token::Byte(last)]) => Clue::NameEnd(*last).key(),
            (_, [Token::Byte(first), ..]) => Clue::NameStart(*first).key(),
            _ => Clue::None.key(),
        }
    }

    fn names_as(&self, other: &Self) -> bool {
        self.folders_only == other.folders_only && self.segments == other.segments
    }

    fn matches(&self, file: &str, name: &[u8], is_folder: bool) -> bool {
        let names = file.as_bytes().split(|byte| *byte == b'/');
        (is_folder || !self.folders_only)
            && self.segments.last().is_some_and(|last| last.fits(name))
            && wildcard::matches(&self.segments, names, |segment| *segment == Segment::Deep, Segment::fits)
    }
}

/// A space after a backslash stays.
fn without_final_spaces(line: &str) -> &str {
    let trimmed = line.trim_end_matches(' ');
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    &line[..line.len().min(trimmed.len() + backslashes % 2)]
}

impl Segment {
    /// The first segment of `pattern`, and what follows its slash if it has one.
    fn read(pattern: &[u8]) -> Option<(Self, Option<&[u8]>)> {
        let (mut tokens, mut rest) = (Vec::new(), pattern);
        let after_slash = loop {
            let token;
            (token, rest) = match rest {
                [] => break None,
                [b'/', after @ ..] | [b'\\', b'/', after @ ..] => break Some(after),
                [b'\\'] => return None,
                [b'*', after @ ..] => (Token::Star, after),
                [b'?', after @ ..] => (Token::One, after),
                [b'[', after @ ..] => class(after)?,
                [b'\\', byte, after @ ..] | [byte, after @ ..] => (Token::Byte(*byte), after),
            };
            tokens.push(token);
        };
        let is_deep = tokens.len() > 1 && tokens.iter().all(|token| *token == Token::Star);
        tokens.dedup_by(|a, b| *a == Token::Star && *b == Token::Star);
        Some((if is_deep { Self::Deep } else { Self::Name(tokens) }, after_slash))
    }

    fn tokens(&self) -> &[Token] {
        match self {
            Self::Deep => &[Token::Star],
            Self::Name(tokens) => tokens,
        }
    }

    fn literal(&self) -> Option<Vec<u8>> {
        self.tokens().iter().map(|token| if let Token::Byte(byte) = token { Some(*byte) } else { None }).collect()
    }

    fn fits(&self, name: &[u8]) -> bool {
        let accepts = |token: &Token, byte: &u8| match token {
            Token::Byte(wanted) => wanted == byte,
            Token::Class(members) => members[usize::from(byte / 64)] >> (byte % 64) & 1 == 1,
            Token::One | Token::Star => true,
        };
        wildcard::matches(self.tokens(), name.iter(), |token| *token == Token::Star, accepts)
    }
}

/// The class that starts after a `[`, and what follows its `]`.
fn class(pattern: &[u8]) -> Option<(Token, &[u8])> {
    let negated = matches!(pattern, [b'!' | b'^', ..]);
    let inside = &pattern[usize::from(negated)..];
    let (mut members, mut rest, mut low) = ([0u64; 4], inside, None);
    let mut add = |byte: u8| members[usize::from(byte / 64)] |= 1 << (byte % 64);
    let after = loop {
        if let Some((name, after)) = class_name(rest) {
            (0..=u8::MAX).filter(named_class(name)?).for_each(&mut add);
            (low, rest) = (None, after);
            continue;
        }
        let range;
        (range, low, rest) = match (low, rest) {
            (_, [] | [b'\\']) => return None,
            (_, [b']', after @ ..]) if rest.len() < inside.len() => break after,
            (Some(low), [b'-', b'\\', high, after @ ..]) => (low..=*high, None, after),
            (Some(low), [b'-', high, after @ ..]) if *high != b']' => (low..=*high, None, after),
            (_, [b'\\', byte, after @ ..] | [byte, after @ ..]) => (*byte..=*byte, Some(*byte), after),
        };
        range.for_each(&mut add);
    };
    Some((Token::Class(Box::new(members.map(|bits| if negated { !bits } else { bits }))), after))
}

/// The name in `[:name:]`, and what follows.
fn class_name(pattern: &[u8]) -> Option<(&[u8], &[u8])> {
    const LONGEST: usize = 32;
    let pattern = pattern.strip_prefix(b"[:")?;
    let close = pattern.iter().take(LONGEST).position(|byte| *byte == b']')?;
    Some((pattern[..close].strip_suffix(b":")?, &pattern[close + 1..]))
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| b" \t".contains(byte),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| (b' '..=b'~').contains(byte),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| b" \t\r\n".contains(byte),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}

// Where the file system folds case, `A` would be the folder `a`.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::syntax::regex;

    const NAMES: [&str; 16] =
        ["a", "b", "A", "ab", "ba", "a.b", "é", "aé", "1", "a b", "#a", "!a", "[a]", "-", "]", "{a,b}"];
    const PIECES: [&str; 36] = [
        "a", "b", "A", "é", ".", "*", "*", "*", "?", "??", "/", "/", "/**/", "/**", "\\", "\\/", "\\ ", " ", "\t", "#",
        "!", "[", "]", "-", "{a,b}", "[ab]", "[!a]", "[^a]", "[]a]", "[a-c]", "[c-a]", "[+-\\]]", "[a/]",
        "[[:upper:]1]", "[[:odd:]a]", "[[:a]",
    ];

    fn line() -> impl Strategy<Value = String> {
        let starts = select(&["", "", "", "!", "/", "**/", "!**/", "a/", "a/b/"][..]);
        let ends = select(&["", "", "", "/", "\r", "  "][..]);
        let spelt = (starts, vec(select(&PIECES[..]), 0..4), ends);
        // Versions of git differ on `a**/b`, and a `**` beside an escaped slash is left out too.
        let is_settled = |line: &String| !line.contains('/') || !regex!(r"[^/*]\*\*|\\/\*\*|\*\*\\/").is_match(line);
        spelt.prop_map(|(start, pieces, end)| [start, &pieces.concat(), end].concat()).prop_filter("`a**/`", is_settled)
    }

    /// Every name at the top, and in `a` and `a/b`, which are the only folders.
    fn paths() -> Vec<String> {
        ["", "a", "a/b"].iter().flat_map(|folder| NAMES.map(|name| path::join(folder, name))).collect()
    }

    /// What git ignores of `paths` under each of these `.gitignore` texts, as `INDEX/PATH`.
    fn ignored_by_git(sources: &[String]) -> Vec<String> {
        let top = tempfile::tempdir().unwrap();
        let mut questions = String::new();
        for (index, source) in sources.iter().enumerate() {
            std::fs::create_dir_all(top.path().join(format!("{index}/a/b"))).unwrap();
            std::fs::write(top.path().join(format!("{index}/.gitignore")), source).unwrap();
            questions.extend(paths().iter().map(|file| format!("{index}/{file}\0")));
        }
        std::fs::write(top.path().join("questions"), questions).unwrap();
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(["-c", "core.ignoreCase=false", "-c", "core.excludesFile="]).args(arguments).current_dir(&top);
            git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
            git.stdin(std::fs::File::open(top.path().join("questions")).unwrap()).output().unwrap().stdout
        };
        git(&["init", "--quiet", "--template="]);
        let listed = String::from_utf8(git(&["check-ignore", "--stdin", "-z"])).unwrap();
        listed.split_terminator('\0').map(String::from).collect()
    }

    fn config() -> Config {
        Config {
            cases: 4,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            max_shrink_iters: 0,
            ..Config::default()
        }
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn git_ignores_the_same(sources in vec(vec(line(), 1..5).prop_map(|lines| lines.join("\n")), 300)) {
            let by_git = ignored_by_git(&sources);
            prop_assert!(!by_git.is_empty());
            for (index, source) in sources.iter().enumerate() {
                let rules = IgnoreFile::new(source);
                let ignores = |place: &str| rules.verdict(place, place == "a" || place == "a/b") == Some(true);
                let own = paths().into_iter().filter(|file| ignores(file) || path::ancestors(file).any(ignores));
                let prefix = format!("{index}/");
                let expected = Vec::from_iter(by_git.iter().filter_map(|file| file.strip_prefix(&prefix)));
                assert_eq!(Vec::from_iter(own), expected, "{source:?}");
            }
        }
    }
}
