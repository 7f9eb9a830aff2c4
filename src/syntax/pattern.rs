//! `paths` patterns with the client's meaning: gitignore rules, ignoring case, after braces are expanded.

use super::wildcard;

/// How many patterns one rule's braces may expand to.
pub(crate) const BRACE_BUDGET: usize = 1000;
/// Longer patterns match nothing.
const MAX_PATTERN_BYTES: usize = 16 * 1024;

/// The files for which a rule loads.
#[derive(Debug)]
pub(crate) struct Scope {
    /// The patterns as written, one each.
    pub patterns: Vec<String>,
    /// Those that the client gives up on, because the brace budget is spent.
    pub over_budget: Vec<String>,
    pub globs: Vec<Glob>,
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl Eq for Scope {}

impl std::hash::Hash for Scope {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.patterns.hash(state);
    }
}

impl Scope {
    /// The scope that these `paths` values give; `None` if they leave the rule always on.
    pub(crate) fn new<T: AsRef<str>>(values: &[T]) -> Option<Self> {
        let patterns: Vec<String> =
            values.iter().flat_map(|value| split_list(value.as_ref())).map(String::from).collect();
        let (mut globs, mut over_budget, mut budget, mut narrows) = (Vec::new(), Vec::new(), BRACE_BUDGET, false);
        for pattern in &patterns {
            let Some(expanded) = expand(pattern, budget) else {
                over_budget.push(pattern.clone());
                narrows = true;
                continue;
            };
            if pattern.contains('{') {
                budget = budget.saturating_sub(expanded.len());
            }
            for one in &expanded {
                let one = one.strip_suffix("/**").unwrap_or(one);
                narrows |= !one.is_empty() && one != "**";
                globs.extend(Glob::new(one));
            }
        }
        narrows.then_some(Self { patterns, over_budget, globs })
    }

    /// Whether the rule loads for the file at `path`, which is relative to the rule's base.
    pub(crate) fn matches(&self, path: &str) -> bool {
        self.decides(path, false)
            || memchr::memchr_iter(b'/', path.as_bytes()).any(|slash| self.names_folder(&path[..slash]))
    }

    /// As `matches`, for a `file` and a `base` that are relative to the same place.
    pub(crate) fn matches_from(&self, base: &str, file: &str) -> bool {
        super::path::below(file, base).is_some_and(|rest| self.matches(rest))
    }

    /// Whether the scope takes in all of this folder by its own name.
    pub(crate) fn names_folder(&self, folder: &str) -> bool {
        self.decides(folder, true)
    }

    fn decides(&self, path: &str, is_folder: bool) -> bool {
        self.globs.iter().rfind(|glob| glob.matches(path, is_folder)).is_some_and(|glob| !glob.negated)
    }
}

/// Splits a `paths` value at the commas outside braces.
pub(crate) fn split_list(value: &str) -> impl Iterator<Item = &str> {
    split_outside_braces(value).filter(|pattern| !pattern.is_empty())
}

fn split_outside_braces(value: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    value.split(separates).map(str::trim)
}

/// Every pattern that the braces stand for; `None` if that is more than `budget`.
pub(crate) fn expand(pattern: &str, budget: usize) -> Option<Vec<String>> {
    if pattern.len() > MAX_PATTERN_BYTES || fewest_expansions(pattern) > budget.max(1) {
        return None;
    }
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_string()]);
    while let Some(next) = pending.pop() {
        let Some(choices) = open_braces(&next) else {
            done.push(next);
            continue;
        };
        if done.len() + pending.len() + choices.len() > budget.max(1) {
            return None;
        }
        pending.extend(choices.into_iter().rev());
    }
    Some(done)
}

/// Counts the choices of the outer braces only, which costs far less than writing them out.
fn fewest_expansions(mut pattern: &str) -> usize {
    let mut count = 1usize;
    while let Some((open, close)) = first_group(pattern) {
        count = count.saturating_mul(split_outside_braces(&pattern[open + 1..close]).count());
        pattern = &pattern[close + 1..];
    }
    count
}

/// One pattern for each choice in the first braces, if there are any.
pub(crate) fn open_braces(pattern: &str) -> Option<Vec<String>> {
    let (open, close) = first_group(pattern)?;
    let choices = split_outside_braces(&pattern[open + 1..close]);
    Some(choices.map(|choice| [&pattern[..open], choice, &pattern[close + 1..]].concat()).collect())
}

fn first_group(pattern: &str) -> Option<(usize, usize)> {
    let open = pattern.find('{')?;
    let mut depth = 0;
    let length = pattern[open..].find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    (length > 1).then_some((open, open + length))
}

/// A pattern that matches `path` literally. Braces and commas cannot be escaped, so `?` stands for them.
pub(crate) fn escape(path: &str) -> String {
    let escaped = |(at, c): (usize, char)| match c {
        '[' | ']' | '*' | '?' | '\\' => format!("\\{c}"),
        '#' | '!' if at == 0 => format!("\\{c}"),
        '{' | '}' | ',' => "?".into(),
        _ => c.to_string(),
    };
    path.char_indices().map(escaped).collect()
}

/// One gitignore line.
#[derive(Clone, Debug)]
pub(crate) struct Glob {
    pub negated: bool,
    folders_only: bool,
    /// Starts with `Segment::Deep` unless the pattern is tied to its base.
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
pub(crate) enum Segment {
    /// `**`: any number of folders.
    Deep,
    Name(Vec<Token>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    /// In lower case.
    Char(char),
    One,
    Star,
    /// Ranges; `!` and `^` do not negate.
    Class(Vec<(char, char)>),
}

impl Glob {
    /// `None` for a line that can match nothing.
    fn new(line: &str) -> Option<Self> {
        let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        if line.is_empty() || (!negated && line.starts_with('#')) {
            return None;
        }
        let (folders_only, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let mut segments = if line.contains('/') { Vec::new() } else { vec![Segment::Deep] };
        for part in line.strip_prefix('/').unwrap_or(line).split('/') {
            segments.push(if part == "**" { Segment::Deep } else { Segment::Name(tokens(part)?) });
        }
        if let Some(Segment::Deep) = segments.last() {
            segments.pop();
            if !folders_only || matches!(segments.last(), None | Some(Segment::Deep)) {
                segments.extend([Segment::Deep, Segment::Name(vec![Token::Star])]);
            }
        }
        Some(Self { negated, folders_only, segments })
    }

    /// Whether the glob names `path` itself, as opposed to a folder above it.
    pub(crate) fn matches(&self, path: &str, is_folder: bool) -> bool {
        let fits = |segment: &Segment, name: &str| segment.fits(name);
        (is_folder || !self.folders_only)
            && self.segments.last().is_some_and(|last| last.fits(super::path::name(path)))
            && wildcard::matches(&self.segments, path.split('/'), |segment| matches!(segment, Segment::Deep), fits)
    }

    /// A name, in lower case, that is in every path that the glob takes in.
    pub(crate) fn required_name(&self) -> Option<String> {
        self.segments.iter().rev().find_map(Segment::literal)
    }

    /// A path that the glob would match, to ask git about.
    pub(crate) fn example(&self) -> String {
        let letter = |token: &Token| match token {
            Token::Char(c) => *c,
            Token::Class(ranges) => ranges[0].0,
            Token::One | Token::Star => 'x',
        };
        let names = self.segments.iter().filter_map(Segment::tokens);
        names.map(|tokens| tokens.iter().map(letter).collect::<String>()).collect::<Vec<_>>().join("/")
    }
}

impl Segment {
    fn tokens(&self) -> Option<&[Token]> {
        match self {
            Self::Name(tokens) => Some(tokens),
            Self::Deep => None,
        }
    }

    fn fits(&self, name: &str) -> bool {
        let accepts = |token: &Token, c: char| match token {
            Token::Char(wanted) => *wanted == fold(c),
            Token::Class(ranges) => ranges
                .iter()
                .any(|&(low, high)| [c, fold(c), c.to_ascii_uppercase()].iter().any(|c| (low..=high).contains(c))),
            Token::One | Token::Star => true,
        };
        // Most names fail on their last letter, which the wildcard would come to last.
        let ends_alike =
            |tokens: &[Token]| tokens.last().zip(name.chars().next_back()).is_none_or(|(token, c)| accepts(token, c));
        self.tokens().is_none_or(|tokens| {
            ends_alike(tokens) && wildcard::matches(tokens, name.chars(), |token| *token == Token::Star, accepts)
        })
    }

    /// The literal text that a matching name starts with, and ends with; in lower case.
    pub(crate) fn affixes(&self) -> (String, String) {
        let literal = |token: &Token| if let Token::Char(c) = token { Some(*c) } else { None };
        let tokens = self.tokens().unwrap_or_default();
        let tail = tokens.len() - tokens.iter().rev().map_while(literal).count();
        (tokens.iter().map_while(literal).collect(), tokens[tail..].iter().map_while(literal).collect())
    }

    /// The one name that this segment matches, in lower case.
    pub(crate) fn literal(&self) -> Option<String> {
        self.tokens()?.iter().all(|token| matches!(token, Token::Char(_))).then(|| self.affixes().0)
    }
}

/// Lower case, one character for one.
pub(crate) fn fold(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}

fn tokens(part: &str) -> Option<Vec<Token>> {
    let (mut found, mut chars) = (Vec::new(), part.chars());
    while let Some(c) = chars.next() {
        found.push(match c {
            '\\' => Token::Char(fold(chars.next()?)),
            '*' => Token::Star,
            '?' => Token::One,
            '[' => {
                let (inside, rest) = chars.as_str().split_once(']')?;
                chars = rest.chars();
                Token::Class(class(inside)?)
            }
            _ => Token::Char(fold(c)),
        });
    }
    (!found.is_empty()).then_some(found)
}

fn class(inside: &str) -> Option<Vec<(char, char)>> {
    let members: Vec<char> = inside.chars().collect();
    let (mut ranges, mut rest) = (Vec::new(), members.as_slice());
    while let [low, '-', high, after @ ..] | [low @ high, after @ ..] = rest {
        ranges.extend((low <= high).then_some((*low, *high)));
        rest = after;
    }
    (!ranges.is_empty()).then_some(ranges)
}
