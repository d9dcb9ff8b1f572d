//! A value that holds from one line until it is set again.

use std::collections::VecDeque;

pub struct Spans<T> {
    current: T,
    /// Each later value with its first line, in order.
    coming: VecDeque<(u64, T)>,
}

impl<T: PartialEq> Spans<T> {
    pub fn new(first: T) -> Self {
        Spans { current: first, coming: VecDeque::new() }
    }

    pub fn set(&mut self, from_line: u64, value: T) {
        if *self.latest() != value {
            self.coming.push_back((from_line, value));
        }
    }

    pub fn latest(&self) -> &T {
        self.coming.back().map_or(&self.current, |(_, value)| value)
    }

    /// The value at `line`. Earlier lines cannot be asked for again.
    pub fn advance_to(&mut self, line: u64) -> &T {
        while self.coming.front().is_some_and(|(from, _)| *from <= line) {
            self.current = self.coming.pop_front().expect("just seen").1;
        }
        &self.current
    }
}
