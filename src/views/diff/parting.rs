//! Finds where two logs part: in their text, and in the path that the compiler took.

use super::transcript::{Entry, SIDES, Transcript};

/// A point after which two sequences of lines differ.
pub struct Parting<'a> {
    pub before: Vec<&'a Entry>,
    /// The next lines of each side; none where it has ended.
    pub after: [Vec<&'a Entry>; 2],
    /// The side whose pass did something that the other's did not.
    pub side: usize,
    /// That side's first line with visible text.
    pub line: &'a Entry,
}

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 4;

pub fn in_text<'a>(logs: &[Transcript; 2], lines: &[Vec<&'a Entry>; 2]) -> Option<Parting<'a>> {
    let common = common_length(logs, lines);
    parting_at(logs, lines, [common; 2])
}

/// Where one side first goes to another site than the other, whatever values they print.
pub fn in_path<'a>(logs: &[Transcript; 2], lines: &[Vec<&'a Entry>; 2]) -> Option<Parting<'a>> {
    let mut next = [common_length(logs, lines); 2];
    loop {
        for side in SIDES {
            let rest = lines[side][next[side]..].iter();
            next[side] +=
                rest.take_while(|entry| !logs[side].attribution(entry).begins_message).count();
        }
        let [Some(a), Some(b)] = SIDES.map(|side| lines[side].get(next[side])) else {
            break;
        };
        // The decoder can give one text to two sites, when what follows it differs.
        if logs[0].fingerprint(a) != logs[1].fingerprint(b)
            && logs[0].attribution(a).site != logs[1].attribution(b).site
        {
            break;
        }
        next = next.map(|index| index + 1);
    }
    parting_at(logs, lines, next)
}

fn common_length(logs: &[Transcript; 2], lines: &[Vec<&Entry>; 2]) -> usize {
    let [a, b] = SIDES.map(|side| logs[side].fingerprints(lines[side].iter().copied()));
    a.zip(b).take_while(|(a, b)| a == b).count()
}

fn parting_at<'a>(
    logs: &[Transcript; 2],
    lines: &[Vec<&'a Entry>; 2],
    at: [usize; 2],
) -> Option<Parting<'a>> {
    let rest = SIDES.map(|side| &lines[side][at[side]..]);
    let first_visible = |side: usize| {
        let visible = rest[side].iter().find(|entry| !logs[side].is_blank(entry));
        Some((side, *visible.or(rest[side].first())?))
    };
    // Where a pass runs on one side only, the other side goes on with an innocent one. The pass
    // to name is that which has more to say about the function than it has in the other log.
    let surplus = |&(side, line): &(usize, &Entry)| {
        let named = logs[side].attribution(line);
        let count = |side: usize| {
            let rest = rest[side].iter().map(|entry| logs[side].attribution(entry));
            rest.filter(|other| other.pass == named.pass && other.ir_function == named.ir_function)
                .count() as i64
        };
        (named.pass.is_some(), count(side) - count(1 - side))
    };
    let (side, line) = SIDES.into_iter().filter_map(first_visible).max_by_key(surplus)?;
    Some(Parting {
        before: lines[0][at[0].saturating_sub(LINES_BEFORE)..at[0]].to_vec(),
        after: rest.map(|rest| rest[..rest.len().min(LINES_AFTER)].to_vec()),
        side,
        line,
    })
}
