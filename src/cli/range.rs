//! A range of line numbers, as `--range` takes it.

use std::ops::RangeInclusive;

pub fn parse(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let number = |text: &str| {
        let number = text.trim().parse().ok().filter(|&number| number > 0);
        number.ok_or("expected line numbers from 1 on, as in 120-180, 120- or 120")
    };
    let (first, last) = match text.split_once('-') {
        Some((first, "")) => (number(first)?, u64::MAX),
        Some((first, last)) => (number(first)?, number(last)?),
        None => (number(text)?, number(text)?),
    };
    if first <= last { Ok(first..=last) } else { Err("the first line comes after the last") }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_range_has_both_its_ends() {
        assert_eq!(["3-5", "3-", "3"].map(parse), [Ok(3..=5), Ok(3..=u64::MAX), Ok(3..=3)]);
        for bad in ["", "-", "5-3", "0-3", "a-b", "1-2-3"] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }
}
