//! Finds the text that a CI page, a test runner or a paste put before every line.
//!
//! No spelling is known in advance. A prefix is what most lines begin with, if the lines match
//! the catalog better without it, which is not so for a pass's own `LV: `.

use crate::catalog::tables::constants::{evidence::STRONG, prefix::*};
use crate::catalog::tables::{PatternId, is_space, rules::Form};
use crate::model::{Model, Observation, Prefixes};
use regex::bytes::Regex;

const MAX_PARTS: usize = 64;
const MAX_JUDGED_LINES: usize = 96;

#[derive(Clone)]
pub enum Prefix {
    Given(Regex),
    Found { parts: Vec<Part>, indent: usize },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Byte(u8),
    Digits,
    Spaces,
}

impl Prefix {
    pub const NONE: Prefix = Prefix::Found { parts: Vec::new(), indent: 0 };

    pub fn find(model: &Model, stated: &Prefixes, lines: &[&[u8]]) -> Option<Prefix> {
        let lines: Vec<&[u8]> =
            lines.iter().copied().filter(|line| !line.trim_ascii().is_empty()).collect();
        let judged = || lines.iter().step_by(lines.len().div_ceil(MAX_JUDGED_LINES).max(1));
        let mut candidates = candidates(&lines).into_iter().peekable();
        candidates.peek()?;
        let whole: Vec<Observation> = judged().map(|line| model.observe(line)).collect();
        let opens_message = |&(pattern, evidence): &(PatternId, f32)| {
            evidence >= OWN_OPENING && model.begins_with_text(pattern)
        };
        let is_stated = |line: &[u8]| stated.is_beyond_doubt(line);
        let evidence_of = |line: &[u8]| match stated.form_of(line) {
            _ if is_stated(line) => STATED,
            Some(Form::FirstLine) => STRONG,
            _ => model.observe(line).evidence(),
        };
        let evidence = |prefix: &Prefix| {
            let of_line = |(line, whole): (&&[u8], &Observation)| {
                let (stripped, rest) = line.split_at(prefix.length(model, line));
                let has_words = leading_spaces(stripped) < stripped.len();
                let loses_its_opening = has_words && whole.matches.iter().any(opens_message);
                if loses_its_opening || (has_words && is_stated(line)) {
                    0.0
                } else {
                    evidence_of(rest)
                }
            };
            judged().zip(&whole).map(of_line).sum::<f32>()
        };
        let as_it_is = |(line, whole): (&&[u8], &Observation)| {
            if is_stated(line) { STATED } else { whole.evidence() }
        };
        let needed =
            judged().zip(&whole).map(as_it_is).sum::<f32>() * (1.0 + MIN_GAIN_SHARE) + MIN_GAIN;
        let scored =
            candidates.map(|prefix| (evidence(&prefix), prefix)).filter(|(evidence, prefix)| {
                *evidence >= needed
                    && prefix.is_added_text(model, &lines)
                    && !prefix.is_one_pass_name(model, stated, &lines)
            });
        scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, prefix)| prefix)
    }

    /// Whether the prefix is on every line after its first, or the messages stand behind it. Most
    /// lines of a dump may begin with `%12`, but the others, and the messages, do not.
    fn is_added_text(&self, model: &Model, lines: &[&[u8]]) -> bool {
        let Prefix::Found { parts, .. } = self else { return true };
        let begun = lines.iter().skip_while(|line| self.length(model, line) == 0);
        let (with, without): (Vec<&[u8]>, _) = begun.partition(|line| self.length(model, line) > 0);
        let messages = |lines: &[&[u8]]| {
            let is_message = |line: &&&[u8]| {
                model.observe(&line[self.length(model, line)..]).evidence() >= STRONG
            };
            lines.iter().filter(is_message).count()
        };
        if !without.is_empty() {
            return messages(&with) > messages(&without) + 1;
        }
        // The rows of a table all begin with a number too. A timestamp has several.
        let numbers = parts.iter().filter(|&&part| part == Part::Digits).count();
        numbers != 1 || messages(&with) > 0
    }

    /// Whether the prefix includes a stated pass, and only one pass's messages stand behind it.
    fn is_one_pass_name(&self, model: &Model, stated: &Prefixes, lines: &[&[u8]]) -> bool {
        let cut = lines.iter().map(|line| (*line, self.length(model, line)));
        let cut: Vec<_> = cut.filter(|&(_, length)| length > 0).collect();
        let states = |text| matches!(stated.form_of(text), Some(Form::EveryLine | Form::FirstLine));
        let is_named =
            cut.iter().take(1).any(|&(line, length)| (0..length).any(|at| states(&line[at..])));
        let rests = || cut.iter().map(|&(line, length)| &line[length..]);
        is_named && !rests().any(states) && !model.are_of_several_passes(rests())
    }

    /// How many bytes of `line` are prefix.
    #[inline]
    pub fn length(&self, model: &Model, line: &[u8]) -> usize {
        let length = match self {
            Prefix::Found { parts, indent: 0 } if parts.is_empty() => 0,
            Prefix::Given(regex) => {
                regex.find(line).filter(|found| found.start() == 0).map_or(0, |found| found.end())
            }
            Prefix::Found { parts, indent } => {
                let stem = parts.iter().try_fold(0, |at, &part| {
                    first_part(&line[at..])
                        .filter(|found| found.0 == part)
                        .map(|found| at + found.1)
                });
                stem.map_or(0, |stem| stem + leading_spaces(&line[stem..]).min(*indent))
            }
        };
        let runner = model.runner_prefix();
        match line[length..].strip_prefix(runner) {
            Some([]) => length + runner.len(),
            Some([b' ', ..]) => length + runner.len() + 1,
            _ => length,
        }
    }
}

/// The beginnings that many lines share, shortest first, each with the indent that all of them have.
fn candidates(lines: &[&[u8]]) -> Vec<Prefix> {
    let (mut rests, mut parts, mut found) = (lines.to_vec(), Vec::new(), Vec::new());
    while parts.len() < MAX_PARTS {
        let visible = rests.iter().filter(|rest| !rest.trim_ascii().is_empty());
        let indent = visible.map(|rest| leading_spaces(rest)).min().unwrap_or(0);
        let ends_a_word =
            matches!(parts.last(), Some(Part::Byte(byte)) if !byte.is_ascii_alphanumeric());
        if indent > 0 || ends_a_word {
            found.push(Prefix::Found { parts: parts.clone(), indent });
        }
        let mut next: Vec<Part> =
            rests.iter().filter_map(|rest| Some(first_part(rest)?.0)).collect();
        next.sort_unstable();
        match next.chunk_by(|a, b| a == b).max_by_key(|same| same.len()) {
            Some(same) if same.len() * 2 > lines.len() => parts.push(same[0]),
            _ => break,
        }
        rests.retain_mut(|rest| {
            let shared = first_part(rest).filter(|(part, _)| Some(part) == parts.last());
            shared.inspect(|&(_, length)| *rest = &rest[length..]).is_some()
        });
    }
    found
}

/// The part with which `text` begins, and its length.
fn first_part(text: &[u8]) -> Option<(Part, usize)> {
    Some(match *text.first()? {
        b'0'..=b'9' => (Part::Digits, text.iter().take_while(|byte| byte.is_ascii_digit()).count()),
        _ if leading_spaces(text) > 0 => (Part::Spaces, leading_spaces(text)),
        byte => (Part::Byte(byte), 1),
    })
}

fn leading_spaces(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_space(byte)).count()
}
