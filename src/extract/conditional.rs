//! Resolves `#if` and its kin without knowing the build's configuration.

use super::token::{Token, TokenKind, bracket_step, lex, lex_directive};
use std::ops::Range;

/// A file as a build with assertions sees it.
pub struct Active<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The lines under `#ifndef NDEBUG`.
    pub assertions_only: Vec<Range<u32>>,
}

/// Where a condition is unknown all branches are kept, but only the first may leave brackets open,
/// so that they still match.
pub fn active(source: &str) -> Active<'_> {
    let (mut tokens, mut assertions_only) = (Vec::new(), Vec::new());
    let mut conditionals: Vec<Conditional> = Vec::new();
    for token in lex(source) {
        let words =
            if token.kind == TokenKind::Directive { lex_directive(token.text) } else { Vec::new() };
        let keyword = words.first().map_or("", |word| word.text);
        if let ("elif" | "else" | "endif", Some(conditional)) = (keyword, conditionals.last_mut()) {
            assertions_only.extend(conditional.assertions_from.take().map(|line| line..token.line));
        }
        match keyword {
            "if" | "ifdef" | "ifndef" => {
                let settled = conditionals.last().is_some_and(|outer| !outer.active);
                let assertions_from = needs_assertions(&words).then_some(token.line);
                let mut conditional =
                    Conditional { settled, assertions_from, ..Conditional::default() };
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
    Active { tokens, assertions_only }
}

#[derive(Default)]
struct Conditional {
    active: bool,
    /// No later branch can be taken.
    settled: bool,
    branches_kept: usize,
    branch_start: usize,
    /// The line at which this branch begins, if it is only for builds with assertions.
    assertions_from: Option<u32>,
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

fn without_brackets<'a>(directive: &[Token<'a>]) -> Vec<&'a str> {
    directive.iter().map(|word| word.text).filter(|word| !["(", ")"].contains(word)).collect()
}

fn needs_assertions(directive: &[Token]) -> bool {
    matches!(
        without_brackets(directive)[..],
        ["ifndef", "NDEBUG"] | ["if", "!", "defined", "NDEBUG"] | ["if", "!", "NDEBUG"]
    )
}

fn evaluate(directive: &[Token]) -> Option<bool> {
    match without_brackets(directive)[..] {
        ["if" | "elif", "0"] | ["ifdef", "NDEBUG"] | ["if" | "elif", "defined", "NDEBUG"] => {
            Some(false)
        }
        ["else"] | ["if" | "elif", "1"] | ["ifndef", "NDEBUG"] => Some(true),
        ["if" | "elif", "!", "defined", "NDEBUG"]
        | ["if" | "elif", "!", "defined", "NDEBUG", "||", ..] => Some(true),
        _ => None,
    }
}
