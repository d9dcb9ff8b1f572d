//! Optimisation remarks as evidence of decisions, joined with the debug lines that tell the same.
//!
//! A remark's YAML may follow the whole log, and a cause may be told after its effect. So from the
//! first remark on, decisions wait for the log's end. A log without remarks is hardly held up.

mod causes;
mod hints;
mod join;
mod remark;
mod rules;
#[cfg(test)]
mod tests;
mod text;
mod verdicts;
mod yaml;

use super::AnalysedLine;
use super::decisions::reader::Ended;
use crate::decode::{Line, PrintedBy};
use crate::model::TextKind;
use remark::Remark;
use rules::RULES;
use std::io::{self, BufRead};
use std::sync::Arc;
use verdicts::Verdicts;
use yaml::Documents;

/// Reads the remarks of one log, and holds the decisions that they may bear on.
#[derive(Default)]
pub struct Remarks {
    documents: Documents,
    /// A remark whose second line is the next.
    unfinished: Option<Remark>,
    of_text: Verdicts,
    of_yaml: Verdicts,
    has_any: bool,
    /// The function of the last pass that `-opt-bisect-limit` has numbered.
    bisected_function: Option<Arc<str>>,
    /// Each decision of debug lines, with the last line at which its remark may still come.
    held: Vec<(Ended, u64)>,
    line: u64,
}

impl Remarks {
    pub fn new(lists_kinds_on_request: bool) -> Remarks {
        let mut remarks = Remarks::default();
        remarks.of_text.lists_kinds_on_request = lists_kinds_on_request;
        remarks.of_yaml.lists_kinds_on_request = lists_kinds_on_request;
        remarks
    }

    /// Reads the YAML file that lies beside the log. It must come before the log's first line.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub fn read_file(
        &mut self,
        name: &str,
        file: impl BufRead,
        mut selects: impl FnMut(&Line<'_>) -> bool,
    ) -> io::Result<()> {
        self.has_any = true;
        for (text, number) in file.split(b'\n').zip(1..) {
            let raw = &text?;
            let line = Line {
                number,
                raw,
                text: raw.trim_ascii_end(),
                stated_length: 0,
                printed_by: PrintedBy::NoPass(TextKind::Diagnostic),
                begins_message: false,
                opens_block: false,
                ir_function: None,
                running_pass: None,
                run: 0,
                certain: true,
            };
            let remark = self.documents.line(number, line.text, selects(&line));
            remark.iter().for_each(|remark| self.of_yaml.add(remark));
        }
        self.end_yaml();
        let name = Arc::<str>::from(name);
        self.of_yaml.told.iter_mut().for_each(|it| it.decision.remarks_file = Some(name.clone()));
        Ok(())
    }

    /// Takes the next line, and says whether it is YAML, which no other reader should take.
    #[inline]
    pub fn line(&mut self, line: &AnalysedLine<'_>) -> bool {
        self.line = line.number;
        let is_selected = line.annotations.filters.select_decision();
        let is_yaml = self.documents.takes(line.text);
        if is_yaml {
            self.has_any = true;
            let remark = self.documents.line(line.number, line.text, is_selected);
            remark.iter().for_each(|remark| self.of_yaml.add(remark));
        } else if self.unfinished.is_some() || text::may_be_remark(line.text) {
            self.read_text(line, is_selected);
        } else if let Some(function) = text::function_of_numbered_pass(line.text) {
            self.bisected_function = function;
        }
        is_yaml
    }

    /// Takes the decisions of debug lines that have ended, and gives those that no remark can join.
    pub fn pass_on(&mut self, ended: Vec<Ended>) -> Vec<Ended> {
        for ended in ended {
            let reach = RULES.kind_named(&ended.decision.kind).and_then(|kind| kind.reach);
            let deadline = reach.map_or(0, |reach| ended.decision.last_line + reach);
            self.held.push((ended, deadline));
        }
        if self.has_any {
            return Vec::new();
        }
        let due = self.held.extract_if(.., |(_, deadline)| *deadline < self.line);
        let mut due: Vec<_> = due.map(|(ended, _)| ended).collect();
        due.iter_mut().for_each(|it| causes::place_blamed_instruction(&mut it.decision));
        due.into_iter().map(with_hint).collect()
    }

    /// Ends the log, and gives all the decisions that are left.
    pub fn finish(mut self) -> Vec<Ended> {
        self.unfinished.take().iter().for_each(|remark| self.of_text.add(remark));
        self.of_text.flush();
        self.end_yaml();
        let held = self.held.into_iter().map(|(ended, _)| ended).collect();
        let mut decisions = join::join(held, self.of_text.told, self.of_yaml.told);
        decisions.iter_mut().for_each(|it| causes::place_blamed_instruction(&mut it.decision));
        causes::link(&mut decisions);
        decisions.into_iter().map(with_hint).collect()
    }

    fn end_yaml(&mut self) {
        self.documents.finish().iter().for_each(|remark| self.of_yaml.add(remark));
        self.of_yaml.flush();
    }

    fn read_text(&mut self, line: &AnalysedLine<'_>, is_selected: bool) {
        // A line that was copied from a web page has no-break spaces.
        let text = String::from_utf8_lossy(line.text).replace('\u{a0}', " ");
        let next = text::parse(&text);
        if let Some(mut remark) = self.unfinished.take() {
            if next.is_none() && text::append(&mut remark, &text) {
                remark.last_line = line.number;
            }
            self.of_text.add(&remark);
        }
        let Some(mut remark) = next else { return };
        self.has_any = true;
        (remark.line, remark.last_line, remark.is_selected) =
            (line.number, line.number, is_selected);
        remark.function = remark
            .function
            .or_else(|| line.ir_function.or(self.bisected_function.as_ref()).cloned());
        remark.position = remark.position.or_else(|| text::position_in_prefix(line.raw));
        remark.running_pass = line.running_pass.cloned();
        let rule = RULES.find(remark.pass.as_deref(), &remark.message);
        // clang's flag ends the last line.
        let is_ended = text.ends_with(']');
        match rule.is_some_and(|(_, rule, _)| rule.continues) && !is_ended {
            true => self.unfinished = Some(remark),
            false => self.of_text.add(&remark),
        }
    }
}

/// Whether the line is a remark, or begins one in YAML.
#[cfg(feature = "cli")]
#[inline]
pub fn begins_remark(text: &[u8]) -> bool {
    Documents::default().takes(text)
        || (text::may_be_remark(text) && text::parse(&String::from_utf8_lossy(text)).is_some())
}

/// The kinds that remarks are known to have, each with whether it is listed only on request.
#[cfg(feature = "cli")]
pub fn kinds() -> impl Iterator<Item = (&'static str, bool)> {
    let known = RULES.kinds.iter().map(|kind| (kind.name.as_str(), kind.is_on_request));
    known.chain([(verdicts::PLAIN_REMARK, false)])
}

fn with_hint(mut ended: Ended) -> Ended {
    ended.decision.hint = ended.decision.hint.take().or_else(|| hints::cure(&ended.decision));
    ended
}
