//! The result of `bisect` for people, and as the text of a bug report.

use super::changes::hunk_line;
use crate::analysis::changes::{HunkLine, Sign};
use crate::analysis::rewrites::Rewrite;
use crate::ir::{Notation, demangle, short};
use crate::render::page::{Block, Report};
use crate::text::{counted, grouped};
use crate::views::bisect::{Bisection, Outcome, Reproduction};
use anstyle::Style;
use serde::Serialize;

/// The page shows no more of a change. JSON and a bug report have all of it.
const MAX_CHANGED_LINES: usize = 80;
const MAX_SUSPECTS: usize = 20;
/// With `-g`, lines like these say where variables are, and would crowd out the code.
const DEBUG_RECORDS: [&str; 3] = ["#dbg_", "@llvm.dbg.", "DBG_"];

/// The text of `--reproducer` and `--report`.
#[derive(Serialize)]
pub struct BugReport<'a> {
    pub found: &'a Bisection,
    /// The user's command and test, as a shell takes them.
    pub command: &'a str,
    pub test: Option<&'a str>,
}

impl Report for Bisection {
    fn page(&self) -> Vec<Block> {
        let mut page = finding(self, MAX_CHANGED_LINES);
        page.extend(self.reproducer.iter().flat_map(reproduction));
        page
    }
}

impl Report for BugReport<'_> {
    fn page(&self) -> Vec<Block> {
        let mut page = finding(self.found, usize::MAX);
        page.extend(self.found.reproducer.iter().flat_map(reproduction));
        let given = [
            ("The command:", Some(self.command)),
            ("The test:", self.test),
            ("The compiler:", self.found.version.as_deref()),
        ];
        for (caption, text) in given {
            page.extend(text.map(|_| Block::Caption(caption.into())));
            page.extend(text.into_iter().flat_map(str::lines).map(code));
        }
        page
    }
}

fn finding(found: &Bisection, max_lines: usize) -> Vec<Block> {
    let passes = grouped(found.passes);
    let mut page = match (found.outcome, found.index) {
        (Outcome::NeverFails, _) => {
            let text =
                format!("The test passes with all {passes} passes: there is nothing to bisect");
            return vec![heading(text)];
        }
        (Outcome::AlwaysFails, _) => return always_failing(found),
        (Outcome::Undecided, _) | (_, None) => return range(found),
        (_, Some(0)) => vec![heading(format!(
            "The test fails with no optional pass too, through the DAG combiner{}",
            on_function(found)
        ))],
        (_, Some(index)) => vec![heading(format!(
            "The test first fails after pass {} of {passes}: {}{}",
            grouped(index),
            found.running_pass.as_deref().unwrap_or("a pass that has no name"),
            on_function(found)
        ))],
    };
    page.extend(step(found).map(Block::Sentence));
    page.push(Block::Blank);
    match found.rewrite.as_ref().filter(|it| it.driver.notation() != Notation::Mlir) {
        Some(rewrite) => page.extend(before_and_after(rewrite)),
        None => page.extend(hunks(found, max_lines)),
    }
    page.push(Block::Blank);
    page.extend(
        found.failure.iter().map(|failure| Block::Sentence(format!("With this, {failure}."))),
    );
    if found.outcome == Outcome::Interrupted {
        page.push(Block::Note("The search was interrupted before it had confirmed this.".into()));
    }
    page.extend(found.idle_counter.iter().map(|counter| {
        Block::Note(format!(
            "One step of the pass could be singled out with LLVM 22 or later, or with assertions: \
             this build ignores the counter {counter}."
        ))
    }));
    if found.tests_program {
        page.extend(caution(found));
    }
    page
}

fn on_function(found: &Bisection) -> String {
    let name = found.ir_function.as_deref().map(demangle::shortened);
    name.map(|name| format!(" on {name}")).unwrap_or_default()
}

/// `rewrite 3 of 5, by visitICmpInst, at sum.c:15:25`
fn step(found: &Bisection) -> Option<String> {
    let number = match (found.rewrite_number.zip(found.rewrites), &found.counter) {
        (Some((number, all)), _) => {
            Some(format!("rewrite {} of {}", grouped(number), grouped(all)))
        }
        (None, Some(it)) => {
            Some(format!("step {} of {} of {}", grouped(it.number), grouped(it.of), it.name))
        }
        (None, None) => None,
    };
    let rule = found.rewrite.as_ref().and_then(|it| {
        let place = it.rule_at.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
        Some(format!("by {}{place}", short::rule(it.rule.as_deref()?)))
    });
    let lead = if number.is_some() { "at" } else { "first change at" };
    let position = found.position.as_ref().map(|position| format!("{lead} {position}"));
    let parts: Vec<_> = [number, rule, position].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("  {}", parts.join(", ")))
}

fn before_and_after(rewrite: &Rewrite) -> impl Iterator<Item = Block> {
    // InstCombine prints a new instruction before it has taken over the old one's name.
    let name = rewrite.driver.notation().parts(&rewrite.before).name;
    super::rewrites::blocks(rewrite).into_iter().filter_map(move |block| match block {
        Block::Compared(side, text) => Some(Block::Compared(side, text.replace("<badref>", name))),
        _ => None,
    })
}

fn hunks(found: &Bisection, max_lines: usize) -> Vec<Block> {
    let mut lines = Vec::new();
    let notation = found.notation.unwrap_or(Notation::Ir);
    for hunk in &found.hunks {
        let is_code = |line: &&HunkLine| !DEBUG_RECORDS.iter().any(|it| line.text.contains(it));
        let code = || hunk.lines.iter().filter(is_code);
        if code().all(|line| line.sign == Sign::Kept) {
            continue;
        }
        if !lines.is_empty() {
            lines.push(Block::Compared(None, "…".into()));
        }
        lines.extend(code().map(|line| hunk_line(line, notation)));
    }
    if lines.is_empty() {
        lines.push(Block::Note(
            "The dumps show no change to a function's code by this pass.".into(),
        ));
    } else if lines.len() > max_lines {
        let left_out = counted((lines.len() - max_lines) as u64, "line");
        lines.truncate(max_lines);
        lines.push(Block::Note(format!("Left out: {left_out}; --format json has them.")));
    }
    lines
}

/// The first pass to fail may only have made use of a fault of the program, or of an earlier pass.
fn caution(found: &Bisection) -> Vec<Block> {
    let lead = "Undefined behaviour in the program may be the cause";
    if found.notation == Some(Notation::Mlir) {
        return vec![Block::Sentence(format!("{lead}, or an earlier pass."))];
    }
    if found.assumptions.is_empty() {
        let tools = if found.is_rust {
            "Miri"
        } else {
            "A sanitizer, as with -fsanitize=undefined,address,"
        };
        return vec![Block::Sentence(format!("{lead}. {tools} may tell."))];
    }
    let mut page = vec![Block::Sentence(format!("{lead}. The change may rest on this:"))];
    for it in &found.assumptions {
        let check = if found.is_rust { "Miri".into() } else { format!("in C, {}", it.check) };
        page.push(Block::Sentence(format!("  • {}; {check} would tell", it.what)));
    }
    page
}

fn always_failing(found: &Bisection) -> Vec<Block> {
    let mut page = vec![heading("The test fails with no optional pass too".into())];
    page.extend(found.failure.iter().map(|it| Block::Sentence(format!("Even then, {it}."))));
    let causes = "The cause lies in the program, the test, the front end or a pass that must run.";
    page.push(Block::Sentence(causes.into()));
    page.extend(found.idle_counter.iter().map(|_| {
        Block::Note("The DAG combiner was not ruled out: its counter counted nothing here.".into())
    }));
    if !found.last_lines.is_empty() {
        page.push(Block::Caption("Its last lines were:".into()));
        page.extend(found.last_lines.iter().map(|line| code(line)));
    }
    page
}

fn range(found: &Bisection) -> Vec<Block> {
    let Some(first_bad) = found.first_bad else {
        return vec![heading("Interrupted before the test had failed".into())];
    };
    let (first, last) = (found.last_good.map_or(0, |it| it + 1), grouped(first_bad));
    let lead = if found.outcome == Outcome::Interrupted { "Interrupted: the" } else { "The" };
    let passes = grouped(found.passes);
    let mut page = vec![heading(match first {
        0 => format!("{lead} test first fails after pass {last} of {passes}, or sooner"),
        _ => format!(
            "{lead} test first fails after one of passes {} to {last} of {passes}",
            grouped(first)
        ),
    })];
    if found.outcome == Outcome::Undecided {
        page.push(Block::Caption(
            "The test cannot tell these apart, or the command fails between them:".into(),
        ));
        page.extend(found.suspects.iter().take(MAX_SUSPECTS).map(|suspect| code(suspect)));
        if found.suspects.len() > MAX_SUSPECTS {
            page.push(code("…"));
        }
    }
    page
}

fn reproduction(it: &Reproduction) -> [Block; 2] {
    let caption = match it.repeats {
        Some(true) => "This command was tried on the IR before the pass, and does the same:",
        Some(false) => {
            "This command runs the pass on the IR before it, but did not do the same when it was tried:"
        }
        None => {
            "This command runs the pass on the IR before it. It was not tried, since no such tool of this release was found:"
        }
    };
    [Block::Caption(caption.into()), code(&it.command)]
}

fn heading(text: String) -> Block {
    Block::Heading(text, String::new())
}

fn code(text: &str) -> Block {
    Block::Code(text.to_owned(), Style::new())
}
