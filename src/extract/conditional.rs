//! Resolves `#if` and its kin without knowing the build's configuration.

use super::token::{Kind, Token, bracket_step, lex, lex_directive};

/// The tokens of `source` as a build with assertions sees them. Where a condition is unknown all
/// branches are kept, but only the first may leave brackets open, so that they still match.
pub fn active_tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut conditionals: Vec<Conditional> = Vec::new();
    for token in lex(source) {
        let words =
            if token.kind == Kind::Directive { lex_directive(token.text) } else { Vec::new() };
        match words.first().map_or("", |word| word.text) {
            "if" | "ifdef" | "ifndef" => {
                let settled = conditionals.last().is_some_and(|outer| !outer.active);
                let mut conditional = Conditional { settled, ..Conditional::default() };
                conditional.begin_branch(evaluate(&words), tokens.len());
                conditionals.push(conditional);
            }
            "elif" | "else" => {
                if let Some(conditional) = conditionals.last_mut() {
                    conditional.end_branch(&mut tokens);
                    conditional.begin_branch(evaluate(&words), tokens.len());
                }
            }
            "endif" => {
                if let Some(mut conditional) = conditionals.pop() {
                    conditional.end_branch(&mut tokens);
                }
            }
            _ if conditionals.last().is_none_or(|conditional| conditional.active) => {
                tokens.push(token)
            }
            _ => {}
        }
    }
    tokens
}

#[derive(Default)]
struct Conditional {
    active: bool,
    /// No later branch can be taken.
    settled: bool,
    branches_kept: usize,
    branch_start: usize,
}

impl Conditional {
    fn begin_branch(&mut self, condition: Option<bool>, start: usize) {
        self.active = !self.settled && condition != Some(false);
        self.settled |= condition == Some(true);
        self.branch_start = start;
    }

    fn end_branch(&mut self, tokens: &mut Vec<Token>) {
        self.branches_kept += usize::from(self.active);
        if !self.active || self.branches_kept == 1 {
            return;
        }
        let branch = tokens.split_off(self.branch_start);
        let mut keep = vec![true; branch.len()];
        let mut open = Vec::new();
        for (index, token) in branch.iter().enumerate() {
            match bracket_step(token) {
                1 => open.push(index),
                -1 => keep[index] = open.pop().is_some(),
                _ => {}
            }
        }
        open.into_iter().for_each(|index| keep[index] = false);
        tokens
            .extend(branch.into_iter().zip(keep).filter_map(|(token, keep)| keep.then_some(token)));
    }
}

fn evaluate(directive: &[Token]) -> Option<bool> {
    let words = directive.iter().map(|word| word.text).filter(|word| !["(", ")"].contains(word));
    match words.collect::<Vec<_>>()[..] {
        ["if" | "elif", "0"] | ["ifdef", "NDEBUG"] | ["if" | "elif", "defined", "NDEBUG"] => {
            Some(false)
        }
        ["else"] | ["if" | "elif", "1"] | ["ifndef", "NDEBUG"] => Some(true),
        ["if" | "elif", "!", "defined", "NDEBUG"]
        | ["if" | "elif", "!", "defined", "NDEBUG", "||", ..] => Some(true),
        _ => None,
    }
}
