//! Triton's decisions: the kinds `coalesce`, `pipeline` and `layout`.
//!
//! Triton's debug lines give numbers and reasons, but no place in the source. The dumps of
//! `MLIR_ENABLE_DUMP` give the places and the outcomes. So a kernel's decisions are made when it has
//! been lowered, from both.

mod cues;
mod dump;
mod layouts;
mod module;
mod pipelines;
mod widths;

use super::progress::Found;
use crate::analysis::AnalysedLine;
use crate::analysis::rows::named;
use crate::analysis::wording::Captures;
use cues::{CUES, Cue, Pass};
use dump::{Draft, Dump};
use layouts::Layouts;
use pipelines::Pipelines;
use std::mem::take;
use std::sync::Arc;
use widths::{Answer, Widths};

const STAGES_OPTION: &str = "num-stages=";

#[derive(Default)]
pub struct Triton {
    kernel: Option<Arc<str>>,
    /// The pass that the last heading named, and its options.
    pass: Option<(Pass, String)>,
    has_headings: bool,
    reading: Option<(Use, Dump)>,
    widths: Widths,
    pipelines: Pipelines,
    layouts: Layouts,
    pub found: Vec<Found>,
}

/// What a dump is read for.
#[derive(Clone, Copy)]
enum Use {
    Before(Pass),
    AfterPipelining,
    AfterRemovingConversions,
}

/// The name of the Triton kernel whose first line this is.
#[cfg(feature = "cli")]
pub fn kernel_named_by(line: &[u8]) -> Option<String> {
    let line = Some(line.trim_ascii_start()).filter(|line| line.starts_with(b"tt.func"))?;
    let (_, holes) = CUES.matches(line).find(|((cue, _), _)| *cue == Cue::Kernel)?;
    Some(holes.get("text")?.into_owned())
}

impl Triton {
    #[inline]
    pub fn line(&mut self, line: &AnalysedLine<'_>) {
        let cue = CUES.matches(line.body()).next();
        if let Some((_, dump)) = &mut self.reading {
            // The verifier may print in the middle of a dump.
            let is_aside = line.stated_length > 0 && !dump.module.is_whole();
            let is_heading = matches!(cue, Some(((Cue::Heading, _), _)));
            if is_heading || !(is_aside || dump.push(line)) {
                self.end_dump();
            }
        }
        if let Some((&(cue, value), holes)) = cue {
            self.cue(cue, value, &holes, line);
        }
    }

    pub fn end_run(&mut self) {
        self.end_dump();
        self.end_kernel();
        *self = Triton { found: take(&mut self.found), ..Triton::default() };
    }

    fn cue(
        &mut self,
        cue: Cue,
        value: Option<&str>,
        holes: &Captures<'_, '_>,
        line: &AnalysedLine<'_>,
    ) {
        let hole = |name| holes.get(name).map(String::from);
        let text = || hole("text").unwrap_or_default();
        let number = |name| holes.get(name).and_then(|it| it.parse::<u64>().ok());
        let draft = || Draft::at(line, self.kernel.as_ref());
        match cue {
            Cue::Heading => self.heading(&text(), hole("options").unwrap_or_default()),
            Cue::Kernel => self.kernel = Some(text().into()),
            Cue::Coalesces if !self.has_headings => self.end_kernel(),
            Cue::Lowers => self.widths.lowered = value.and_then(named),
            Cue::Alignment => self.widths.begin_answer(Answer {
                draft: draft(),
                bits: number("bits").unwrap_or(0),
                contiguity: number("contiguity").unwrap_or(1),
                divisibility: number("number").unwrap_or(1),
                ..Answer::default()
            }),
            Cue::Axes => self.widths.add_to_answer(line, |it| {
                it.take_axes(&hole("contiguity").unwrap_or_default(), &text())
            }),
            Cue::PerThread => {
                self.widths.add_to_answer(line, |it| it.per_thread = number("number"))
            }
            Cue::VectorSize => self.widths.add_to_answer(line, |it| it.is_lowered = true),
            Cue::Mask => self.widths.add_to_answer(line, |it| it.mask = number("number")),
            Cue::LoadWidth => self.pipelines.weighed = Some(draft()),
            Cue::Scheduled => {
                self.pipelines.weighed = None;
                self.pipelines.add_verdict(draft(), &text(), None)
            }
            Cue::RefusesLoad => {
                self.pipelines.add_verdict(draft(), &text(), Some(cues::reason(value)))
            }
            Cue::Propagates => self.layouts.begin_pass(),
            Cue::Cleaned if !self.has_headings => {
                self.reading = Some((Use::AfterRemovingConversions, Dump::default()))
            }
            Cue::Checks => self.layouts.begin_check(draft(), &text(), hole("encoding")),
            Cue::CheckEnds => self.layouts.end_check(hole("encoding")),
            Cue::Keeps => self.layouts.refuse(line, cues::reason(value)),
            Cue::Coalesces | Cue::Cleaned => {}
        }
    }

    fn heading(&mut self, name: &str, options: String) {
        let next = Pass::named(name.trim_end_matches(':'));
        let last = self.pass.take().map(|(pass, _)| pass);
        if last == Some(Pass::Lowering) || next == Some(Pass::Coalescing) {
            self.end_kernel();
        }
        let after = (last == Some(Pass::Pipelining)).then_some(Use::AfterPipelining);
        let before = next.filter(|&pass| pass != Pass::Pipelining).map(Use::Before);
        self.reading = after.or(before).map(|purpose| (purpose, Dump::default()));
        (self.pass, self.has_headings) = (next.map(|pass| (pass, options)), true);
    }

    fn end_dump(&mut self) {
        let Some((purpose, dump)) = self.reading.take().filter(|(_, it)| it.module.is_whole())
        else {
            return;
        };
        match purpose {
            Use::Before(Pass::Coalescing) => {
                self.widths.pointer_arguments = dump.pointer_arguments()
            }
            Use::Before(Pass::Latencies) => {
                let option = self.pass.as_ref().and_then(|(_, it)| it.split_once(STAGES_OPTION));
                let stages = option.and_then(|(_, it)| it.split([' ', '}']).next()?.parse().ok());
                self.pipelines.before = Some((dump, stages));
            }
            Use::Before(Pass::Pipelining) => {}
            Use::AfterPipelining => self.pipelines.after = Some(dump),
            Use::AfterRemovingConversions => self.layouts.last = Some(dump),
            Use::Before(Pass::Branching) => {
                (self.layouts.last, self.layouts.is_final) = (Some(dump), true)
            }
            Use::Before(Pass::Lowering) => self.widths.begin_lowering(dump),
        }
    }

    fn end_kernel(&mut self) {
        let widths = take(&mut self.widths).finish();
        let pipelines = take(&mut self.pipelines).finish(&widths);
        let drafts = pipelines.into_iter().chain(take(&mut self.layouts).finish()).chain(widths);
        self.found.extend(drafts.map(|draft| (draft.decision, draft.is_selected)));
    }
}
