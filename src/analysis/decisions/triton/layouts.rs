//! The kind `layout`: the conversions from one layout to another that no pass removed.

use super::cues::Class;
use super::dump::{Draft, Dump};
use super::module::{Module, Operation};
use crate::analysis::AnalysedLine;

const KIND: &str = "layout";
const PASS: &str = "tritongpu-remove-layout-conversions";
/// The layout of a dot's operand, which the pass never tries to compute in place.
const DOT_OPERAND: &str = "dot_op";

#[derive(Default)]
pub struct Layouts {
    /// The attempts of the pass's last run.
    checks: Vec<Check>,
    /// The last dump with loops or, without dumps, the module as the pass left it.
    pub last: Option<Dump>,
    /// A later pass takes most conversions to a dot's operand out of the module as this pass left it.
    pub is_final: bool,
}

/// An attempt to compute a conversion's operand in the layout that is wanted.
struct Check {
    draft: Draft,
    opcode: String,
    encoding: Option<String>,
    refusal: Option<String>,
}

impl Layouts {
    pub fn begin_pass(&mut self) {
        self.checks.clear();
    }

    pub fn begin_check(&mut self, draft: Draft, source: &str, encoding: Option<String>) {
        let opcode = Operation::lone(source).opcode().to_owned();
        self.checks.pop_if(|check| check.refusal.is_none());
        self.checks.push(Check { draft, opcode, encoding, refusal: None });
    }

    pub fn end_check(&mut self, encoding: Option<String>) {
        if let Some(check) = self.checks.last_mut().filter(|check| check.encoding.is_none()) {
            check.encoding = encoding;
        }
    }

    pub fn refuse(&mut self, line: &AnalysedLine<'_>, refusal: String) {
        if let Some(check) = self.checks.last_mut().filter(|check| check.refusal.is_none()) {
            check.draft.add_line(line);
            check.refusal = Some(refusal);
        }
    }

    pub fn finish(self) -> Vec<Draft> {
        let Some(dump) = &self.last else { return Vec::new() };
        let conversions = dump.module.with_opcode(|it| Class::Conversion.has(it));
        conversions.filter_map(|index| self.of_conversion(dump, index)).collect()
    }

    fn of_conversion(&self, dump: &Dump, index: usize) -> Option<Draft> {
        let module = &dump.module;
        let (from, to) = module[index].body().split_once(" -> ")?;
        let (from, to) = (encoding(module, from)?, encoding(module, to)?);
        let is_for_dot = short_name(&to) == DOT_OPERAND;
        if is_for_dot && !self.is_final {
            return None;
        }
        let opcode = |index: usize| module[index].opcode();
        let source = module.definition(index, module[index].operands().next()?).map(opcode);
        let mut draft = dump.draft(index);
        draft.set_kind(KIND, PASS, "conversion");
        draft.decision.subject = format!("{} → {}", short_name(&from), short_name(&to));

        // Conversions of like values to one layout cannot be told apart, so they must agree.
        let mut checks = self.checks.iter().filter(|check| {
            let is_source = source.map_or(!check.opcode.contains('.'), |it| it == check.opcode);
            is_source && check.encoding.as_ref() == Some(&to) && check.refusal.is_some()
        });
        let check = checks.next_back().filter(|last| checks.all(|it| it.refusal == last.refusal));
        check.into_iter().for_each(|check| draft.take_lines_of(&check.draft));
        let why = check.and_then(|check| check.refusal.as_deref());
        let why = why.or(is_for_dot.then_some("a dot needs its operands in a layout of its own"));

        let user = module.first_user(index).map(opcode);
        let mut reason = format!("from {}", source.unwrap_or("an argument of its block"));
        reason.extend(user.map(|user| format!(" to {user}")));
        reason.extend(why.map(|why| format!("; {why}")));
        draft.conclude(false, "stayed", Some(reason));
        draft.set("from", from);
        draft.set("to", to);
        Some(draft)
    }
}

/// The layout of the tensor type that `text` ends with, with its aliases spelled out.
fn encoding(module: &Module, text: &str) -> Option<String> {
    let (_, encoding) = text.split_once("tensor<")?.1.split_once(", ")?;
    Some(module.expanded(encoding.trim_end().strip_suffix('>')?))
}

/// `nvidia_mma`, or `blocked[1, 4]` with the elements that each thread has.
fn short_name(encoding: &str) -> String {
    let (name, fields) = encoding.split_once('<').unwrap_or((encoding, ""));
    let sizes =
        fields.strip_prefix("{sizePerThread = ").and_then(|it| it.split_inclusive(']').next());
    name.rsplit('.').next().unwrap_or(name).to_owned() + sizes.unwrap_or_default()
}
