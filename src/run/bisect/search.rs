//! A binary search for the first place at which a test fails, where some places cannot tell.

use crate::views::bisect::Answer;
use std::collections::BTreeSet;

/// How often the search looks between two places that cannot tell, before it gives up.
const MAX_BLIND_TRIES: usize = 12;

#[derive(Debug)]
pub struct Search {
    /// The place after the last one that is known to be good.
    first_open: u64,
    first_bad: u64,
    undecided: BTreeSet<u64>,
    blind_tries: usize,
}

impl Search {
    pub fn new(first_open: u64, first_bad: u64) -> Search {
        Search { first_open, first_bad, undecided: BTreeSet::new(), blind_tries: 0 }
    }

    pub fn last_good(&self) -> Option<u64> {
        self.first_open.checked_sub(1)
    }

    pub fn first_bad(&self) -> u64 {
        self.first_bad
    }

    pub fn is_exact(&self) -> bool {
        self.first_open == self.first_bad
    }

    /// The place to try next: the middle of the longest stretch that is untried.
    pub fn choose(&mut self) -> Option<u64> {
        let (mut stretches, mut start) = (Vec::new(), self.first_open);
        for &end in self.undecided.range(start..self.first_bad).chain([&self.first_bad]) {
            stretches.push(start..end);
            start = end + 1;
        }
        let middle = |stretches: &[std::ops::Range<u64>]| {
            let untried = stretches.iter().filter(|it| !it.is_empty());
            untried.max_by_key(|it| it.end - it.start).map(|it| it.start.midpoint(it.end))
        };
        // The stretches at the ends come first, since any answer there narrows the range.
        middle(&[stretches[0].clone(), stretches[stretches.len() - 1].clone()]).or_else(|| {
            self.blind_tries += 1;
            middle(&stretches).filter(|_| self.blind_tries <= MAX_BLIND_TRIES)
        })
    }

    pub fn record(&mut self, place: u64, answer: Answer) {
        match answer {
            Answer::Good => self.first_open = place + 1,
            Answer::Bad => self.first_bad = place,
            Answer::CannotTell => _ = self.undecided.insert(place),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ops::Range;

    fn search(places: u64, first_bad: u64, undecided: Range<u64>) -> (Search, u32) {
        let (mut search, mut tries) = (Search::new(1, places), 0);
        while let Some(place) = search.choose() {
            let answer = match place >= first_bad {
                _ if undecided.contains(&place) => Answer::CannotTell,
                true => Answer::Bad,
                false => Answer::Good,
            };
            search.record(place, answer);
            tries += 1;
        }
        (search, tries)
    }

    #[test]
    fn a_decisive_test_takes_log2_tries() {
        for places in 1..70 {
            for first_bad in 1..=places {
                let (search, tries) = search(places, first_bad, 0..0);
                assert!(search.is_exact() && search.first_bad() == first_bad);
                assert!(tries <= places.next_power_of_two().ilog2());
            }
        }
    }

    #[test]
    fn places_that_cannot_tell_widen_the_range_only_where_they_touch_it() {
        for first_bad in 1..=300 {
            let (search, tries) = search(300, first_bad, 100..200);
            let range = match first_bad {
                100..=200 => (Some(99), 200),
                _ => (Some(first_bad - 1), first_bad),
            };
            assert_eq!((search.last_good(), search.first_bad()), range);
            assert!(tries < 32);
        }
    }
}
