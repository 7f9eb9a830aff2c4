//! The search that `*` in a name and `**` in a path have in common.

/// Matches a sequence with stars, going back only to the last star, so that time stays polynomial.
pub(super) fn matches<P, I: Iterator + Clone>(
    pattern: &[P],
    mut input: I,
    is_star: impl Fn(&P) -> bool,
    accepts: impl Fn(&P, I::Item) -> bool,
) -> bool {
    let (mut at, mut last_star) = (0, None);
    loop {
        if pattern.get(at).is_some_and(&is_star) {
            at += 1;
            last_star = Some((at, input.clone()));
            continue;
        }
        let Some(item) = input.next() else { return at == pattern.len() };
        if pattern.get(at).is_some_and(|expected| accepts(expected, item)) {
            at += 1;
        } else if let Some((after_star, resume)) = &mut last_star {
            resume.next();
            (at, input) = (*after_star, resume.clone());
        } else {
            return false;
        }
    }
}
