//! Counts the characters between two offsets without reading them all, since one long line may hold many findings.

use super::Span;

const STEP_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Width {
    pub characters: usize,
    pub utf16_units: usize,
}

impl Width {
    fn plus(self, utf8: &[u8]) -> Self {
        let starts = utf8.iter().filter(|byte| !(0x80..0xC0).contains(*byte)).count();
        let pairs = utf8.iter().filter(|byte| **byte >= 0xF0).count();
        Self { characters: self.characters + starts, utf16_units: self.utf16_units + starts + pairs }
    }
}

/// The width of a text up to each step.
#[derive(Debug)]
pub(super) struct Columns(Vec<Width>);

impl Columns {
    pub(super) fn new(text: &str) -> Self {
        let steps = text.as_bytes().chunks_exact(STEP_BYTES).scan(Width::default(), |width, step| {
            *width = width.plus(step);
            Some(*width)
        });
        Self([Width::default()].into_iter().chain(steps).collect())
    }

    pub(super) fn width(&self, text: &str, span: Span) -> Width {
        let up_to = |at: usize| self.0[at / STEP_BYTES].plus(&text.as_bytes()[at - at % STEP_BYTES..at]);
        let (start, end) = (up_to(span.start), up_to(span.end));
        Width { characters: end.characters - start.characters, utf16_units: end.utf16_units - start.utf16_units }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_lies_across_a_step_counts_once() {
        let text = "aé語🚀".repeat(128);
        let columns = Columns::new(&text);
        for end in (1..=text.len()).filter(|end| text.is_char_boundary(*end)) {
            let part = &text[1..end];
            let expected = Width { characters: part.chars().count(), utf16_units: part.encode_utf16().count() };
            assert_eq!(columns.width(&text, 1..end), expected);
        }
    }
}
