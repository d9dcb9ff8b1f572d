//! Hints for a log that is not what its user meant to get.

use super::reader::Ending;
use crate::analysis::{remarks, tags};
use crate::decode::{Findings, Line, PrintedBy};
use crate::input::Input;
use crate::model::TextKind;
use crate::text::grouped;
use bstr::ByteSlice;

/// A tool refuses its flags before it does anything else, but a build log has a preamble.
const OPENING_LINES: u64 = 1000;
/// Fewer unknown lines than this are a prompt or a comment, whatever their share.
const MANY_UNKNOWN_LINES: u64 = 20;
/// Much of a log is unknown if one line in this many is.
const MUCH_UNKNOWN: u64 = 10;
/// Any text has a line or two that read like a message, and what follows may pass for its dump.
const RECOGNISED_BY_CHANCE: u64 = 2;

const EMPTY: &str = "the input is empty: -debug writes to stderr, so a pipe needs `2>&1`, \
                     as in `llc -debug x.ll 2>&1 | passtrace`";
const NO_ASSERTIONS: &str = "this LLVM was built without assertions, so it has no -debug. `passtrace run --why`, \
     `run --changes` and `bisect` work with it, and so does `diff` on what `run --why --save` keeps. For the rest, \
     build one with `cmake -DLLVM_ENABLE_ASSERTIONS=ON` (a Release build will do)";
const BINARY: &str = "the input holds bitcode or an object file, which is of no pass: \
                      add `-disable-output` to opt, or `-o /dev/null`";
const LONE_CR: &str = "warning: most lines end in a lone CR, and were read as one: \
                       pipe the log through `tr '\\r' '\\n'`";
const NOT_LLVM: &str = "warning: this does not look like LLVM's -debug output \
                        (which goes to stderr, so a pipe needs `2>&1`)";
const INTERLEAVED: &str = "warning: the lines of several threads or processes are interleaved, so \
                           some have the wrong pass: use --mlir-disable-threading, or make -j1";
const SILENT_TOOL: &str = "the tool printed no -debug output and no remarks";
const RUNS_A_PASS: &str =
    "does this command run any LLVM pass? Remarks come from optimising, as at -O2";

#[derive(Debug, Default)]
pub struct Advice {
    lines: u64,
    uncertain_lines: u64,
    /// The CRs inside the first `OPENING_LINES` lines.
    carriage_returns: u64,
    mixed_lines: u64,
    has_pass: bool,
    has_remarks: bool,
    /// The name of the YAML file that is read with the log.
    remarks_file: Option<String>,
    has_dump: bool,
    binary: bool,
    refused_debug: bool,
    is_stderr: bool,
}

impl Advice {
    pub fn new(input: &Input) -> Advice {
        let remarks_file = input.remarks.as_ref().map(|path| path.display().to_string());
        Advice {
            has_remarks: remarks_file.is_some(),
            remarks_file,
            is_stderr: input.is_stderr(),
            ..Advice::default()
        }
    }

    pub fn observe(&mut self, line: &Line<'_>) {
        self.lines += 1;
        self.uncertain_lines += u64::from(!line.certain);
        self.has_pass |= line.pass().is_some();
        self.has_dump = self.has_dump
            || (line.printed_by == PrintedBy::NoPass(TextKind::Dump)
                && tags::IR_DUMP.is_on(line.text));
        if !self.has_remarks && (line.pass().is_none() || !line.certain) {
            self.has_remarks = remarks::begins_remark(line.text);
        }
        self.binary |= line.is_binary();
        // Only `run`, which waits for its compiler anyway, has the time to test every line.
        if self.is_stderr || !line.certain {
            self.mixed_lines += u64::from(tags::INTERLEAVED.is_on(line.text));
        }
        if self.lines <= OPENING_LINES {
            self.carriage_returns += line.text.find_iter("\r").count() as u64;
            self.refused_debug |= tags::REFUSES_DEBUG.is_on(line.body());
        }
    }

    /// If no line has a pass, the log's release is a mere default.
    pub fn has_seen_a_pass(&self) -> bool {
        self.has_pass
    }

    pub fn hints(&self, findings: &Findings, ending: &Ending) -> Vec<String> {
        let mut hints = Vec::new();
        let unknown = findings.unknown_lines;
        let recognised = findings.recognised_lines;
        let is_chance =
            recognised <= RECOGNISED_BY_CHANCE && (recognised + 1) * MUCH_UNKNOWN <= self.lines;
        // The text of a pass that no catalog has may also fit some message, badly.
        let doubted = unknown.max(self.uncertain_lines.saturating_sub(findings.renamed_lines));
        let is_much_unknown = doubted >= MANY_UNKNOWN_LINES && doubted * MUCH_UNKNOWN >= self.lines;
        if self.lines == 0 {
            if matches!(ending, Ending::Whole) && !self.has_remarks {
                hints.push(match self.is_stderr {
                    true => format!("{SILENT_TOOL}: {RUNS_A_PASS}"),
                    false => EMPTY.to_owned(),
                });
            }
        } else if self.carriage_returns > self.lines && !self.binary {
            return vec![LONE_CR.to_owned()];
        } else if self.refused_debug {
            hints.push(NO_ASSERTIONS.to_owned());
        } else if self.has_dump {
            // Dumps are a log by themselves, though they are of no pass.
        } else if self.is_stderr {
            if !self.has_pass && !self.has_remarks {
                hints.push(format!("{SILENT_TOOL}, only other text: {RUNS_A_PASS}"));
            }
        } else if !self.has_remarks
            && (!self.has_pass || is_chance || recognised * MUCH_UNKNOWN < unknown)
        {
            hints.push(NOT_LLVM.to_owned());
        }
        if self.mixed_lines > RECOGNISED_BY_CHANCE {
            hints.push(INTERLEAVED.to_owned());
        } else if is_much_unknown && self.has_pass && !self.has_remarks {
            hints.push(format!(
                "warning: {} of the {} lines fit no catalog well: they may be a program's own, or from a \
                 newer LLVM, a fork or an out-of-tree pass; `--checkout DIR` reads that source, and so does \
                 `passtrace catalog build`",
grouped(doubted),
                grouped(self.lines),
            ));
        }
        if let Some(name) = &self.remarks_file {
            hints
                .push(format!("the remarks in {name} were read too, since it lies beside the log"));
        }
        if self.binary {
            hints.push(BINARY.to_owned());
        }
        if matches!(ending, Ending::Interrupted) {
            hints.push(format!("interrupted after {} lines", grouped(self.lines)));
        }
        hints
    }
}
