//! The one way in which earlier lines are kept: their text in one buffer, each with a note.

use std::ops::Deref;

/// A line of a `History`. It reads as its note.
#[derive(Debug, Clone, Copy)]
pub struct Kept<T> {
    note: T,
    /// The offset of the text among all the bytes that the history ever had.
    start: usize,
    length: usize,
}

/// Lines in order. The oldest can be forgotten, at a constant cost for each.
#[derive(Clone)]
pub struct History<T> {
    lines: Vec<Kept<T>>,
    text: Vec<u8>,
    /// How many of `lines` are forgotten, but not yet dropped.
    forgotten: usize,
    dropped_bytes: usize,
}

impl<T> History<T> {
    #[inline]
    pub fn push(&mut self, note: T, parts: &[&[u8]]) {
        let start = self.end();
        parts.iter().for_each(|part| self.text.extend_from_slice(part));
        self.lines.push(Kept { note, start, length: self.end() - start });
    }

    /// The lines, oldest first.
    pub fn lines(&self) -> &[Kept<T>] {
        &self.lines[self.forgotten..]
    }

    pub fn text(&self, line: &Kept<T>) -> &[u8] {
        &self.text[line.start - self.dropped_bytes..][..line.length]
    }

    /// The bytes that `lines` and their text take.
    pub fn size(&self) -> usize {
        self.end() - self.start() + size_of_val(self.lines())
    }

    pub fn forget(&mut self, count: usize) {
        self.forgotten += count;
        if 2 * self.size() <= self.text.len() + size_of_val(&self.lines[..]) {
            let start = self.start();
            self.text.drain(..start - self.dropped_bytes);
            self.lines.drain(..self.forgotten);
            (self.forgotten, self.dropped_bytes) = (0, start);
        }
    }

    #[cfg(feature = "cli")]
    pub fn revise(&mut self, mut change: impl FnMut(&mut T, &[u8])) {
        for line in &mut self.lines[self.forgotten..] {
            change(&mut line.note, &self.text[line.start - self.dropped_bytes..][..line.length]);
        }
    }

    fn start(&self) -> usize {
        self.lines().first().map_or(self.end(), |line| line.start)
    }

    fn end(&self) -> usize {
        self.dropped_bytes + self.text.len()
    }
}

impl<T> Default for History<T> {
    fn default() -> Self {
        History { lines: Vec::new(), text: Vec::new(), forgotten: 0, dropped_bytes: 0 }
    }
}

impl<T> Deref for Kept<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.note
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_keeps_its_text_and_frees_the_rest() {
        let mut history = History::default();
        for number in 0..1000 {
            history.push(number, &[b"line ", number.to_string().as_bytes()]);
            history.forget(usize::from(history.lines().len() > 3));
        }
        let kept = history.lines().iter().map(|line| (**line, history.text(line)));
        let expected: [(_, &[u8]); 3] =
            [(997, b"line 997"), (998, b"line 998"), (999, b"line 999")];
        assert_eq!(kept.collect::<Vec<_>>(), expected);
        assert!(history.lines.len() <= 6 && history.text.len() <= 6 * 8);
    }
}
