//! The kind `coalesce`: how many elements one instruction of a load or store moves.
//!
//! The coalescer only chooses a layout. The width is settled when the access is lowered, as the least
//! of four limits that the axis analysis prints. Those lines name no operation, but they come in the
//! order in which the conversion visits the operations of the dump before it.

use super::cues::Class;
use super::dump::{Draft, Dump, Origin, tensor_type};
use crate::analysis::AnalysedLine;
use crate::analysis::decisions::phrase::counted;
use rustc_hash::{FxHashMap, FxHashSet};

const KIND: &str = "coalesce";
const PASS: &str = "tritongpu-coalesce";
/// No instruction moves more.
const MAX_BITS: u64 = 128;

#[derive(Default)]
pub struct Widths {
    /// The class of the operation that is being lowered, if a line has said so.
    pub lowered: Option<Class>,
    answers: Vec<Answer>,
    dump: Option<Dump>,
    pub pointer_arguments: FxHashMap<Origin, String>,
}

/// What the axis analysis said of one access. Each limit is a number of elements.
#[derive(Default)]
pub struct Answer {
    pub draft: Draft,
    pub bits: u64,
    pub contiguity: u64,
    pub divisibility: u64,
    /// The consecutive elements that the layout gives to one thread.
    pub per_thread: Option<u64>,
    pub mask: Option<u64>,
    /// The question came from the lowering, and not from a pass before it.
    pub is_lowered: bool,
    pub class: Option<Class>,
    /// The whole block's elements, divided among the threads.
    pub share: Option<u64>,
    /// The pipeliner notes a width on its copies, which holds whatever the analysis finds later.
    pub promised: Option<u64>,
    /// The axis of the pointers that has the longest runs of consecutive addresses.
    pub best_axis: Option<Axis>,
}

/// The limits along one axis of a block, in elements.
#[derive(Clone, Copy)]
pub struct Axis {
    contiguity: u64,
    divisibility: u64,
}

impl Widths {
    pub fn begin_answer(&mut self, answer: Answer) {
        let class = self.lowered.take();
        self.answers.pop_if(|last| !last.is_lowered);
        let is_lowered = class.is_some() || self.dump.is_some();
        self.answers.push(Answer { class, is_lowered, ..answer });
    }

    pub fn add_to_answer(&mut self, line: &AnalysedLine<'_>, add: impl FnOnce(&mut Answer)) {
        if let Some(answer) = self.answers.last_mut() {
            answer.draft.add_line(line);
            add(answer);
        }
    }

    pub fn begin_lowering(&mut self, dump: Dump) {
        self.answers.clear();
        self.dump = Some(dump);
    }

    /// The decisions of the kernel that has been lowered.
    pub fn finish(mut self) -> Vec<Draft> {
        self.answers.retain(|answer| answer.is_lowered && answer.bits > 0);
        if let Some(dump) = &self.dump {
            place(&mut self.answers, dump);
        }
        let (mut drafts, mut listed, mut counts) =
            (Vec::new(), FxHashSet::default(), FxHashMap::default());
        for answer in self.answers {
            let noun = match answer.class {
                Some(Class::Load) => "load",
                Some(Class::Store) => "store",
                Some(_) => continue,
                None => "store or atomic",
            };
            // A pipelined load is lowered once for each stage, and an unrolled one for each copy.
            let origin = &answer.draft.origin;
            if !origin.is_empty() && !listed.insert((origin.clone(), noun, answer.width())) {
                continue;
            }
            let count = counts.entry(noun).and_modify(|count| *count += 1).or_insert(1);
            let argument = self.pointer_arguments.get(origin).cloned();
            let mut draft = answer.concluded();
            draft.set_kind(KIND, PASS, noun);
            draft.decision.subject = argument.unwrap_or_else(|| format!("#{count}"));
            drafts.push(draft);
        }
        drafts
    }
}

/// Gives each answer its operation, unless the dump and the answers disagree.
fn place(answers: &mut [Answer], dump: &Dump) {
    let module = &dump.module;
    let classes = [Class::Load, Class::Store, Class::Atomic, Class::RareAtomic];
    let accesses = module.conversion_order().into_iter().filter_map(|index| {
        let class = classes.into_iter().find(|class| class.has(module[index].opcode()))?;
        let pointers = tensor_type(module[index].body()).filter(|it| it.contains("ptr<"))?;
        Some((index, class, pointers))
    });
    let mut accesses: Vec<_> = accesses.collect();
    if accesses.len() != answers.len() {
        accesses.retain(|&(_, class, _)| class != Class::RareAtomic);
    }
    let agrees = |(answer, &(_, class, _)): (&Answer, &(_, Class, _))| {
        answer.class.is_none_or(|stated| stated == class || class == Class::RareAtomic)
    };
    if accesses.len() != answers.len() || !answers.iter().zip(&accesses).all(agrees) {
        return;
    }
    let threads = ["ttg.num-warps", "ttg.threads-per-warp", "ttg.num-ctas"]
        .into_iter()
        .try_fold(1_u64, |threads, name| threads.checked_mul(module[0].number(name)?));
    for (answer, (index, class, pointers)) in answers.iter_mut().zip(accesses) {
        let mut draft = dump.draft(index);
        draft.take_lines_of(&answer.draft);
        let sizes = pointers.split('x').map_while(|size| size.parse().ok());
        let elements = sizes.fold(1_u64, u64::saturating_mul);
        answer.share = threads.and_then(|threads| elements.checked_div(threads));
        answer.promised = module[index].number("contiguity");
        (answer.draft, answer.class) = (draft, Some(class));
    }
}

impl Answer {
    /// Takes the lists that have a number for each axis. Those of the pointers come before the mask's.
    pub fn take_axes(&mut self, contiguities: &str, byte_divisibilities: &str) {
        let numbers = |list| str::split(list, ',').map_while(|it| it.trim().parse::<u64>().ok());
        let best = numbers(contiguities).zip(numbers(byte_divisibilities)).max();
        let element_bytes = (self.bits / 8).max(1);
        self.best_axis = self.best_axis.or(best.map(|(contiguity, bytes)| Axis {
            contiguity,
            divisibility: (bytes / element_bytes).max(1),
        }));
    }

    /// The axis whose limits explain the width, and the mask's limit along it if that is known. The
    /// coalescer goes by the best axis. If that leaves a thread one element, the lowering may ask of another.
    fn deciding_axis(&self) -> (Axis, Option<u64>) {
        let Answer { contiguity, divisibility, mask, .. } = *self;
        match self.best_axis.filter(|best| best.contiguity > contiguity) {
            Some(best) => (best, None),
            None => (Axis { contiguity, divisibility }, mask),
        }
    }

    fn widest(&self) -> u64 {
        (MAX_BITS / self.bits).max(1)
    }

    fn width(&self) -> u64 {
        let limits = [self.contiguity, self.divisibility].into_iter();
        let least = limits.chain(self.per_thread).chain(self.mask).min();
        least.max(self.promised).unwrap_or(1).min(self.widest())
    }

    /// The name and the words of each limit that holds the width down.
    fn limits(&self, width: u64) -> Vec<(&'static str, String)> {
        let bytes = counted(width.saturating_mul(self.bits) / 8, "byte");
        let elements = counted(width, "element");
        if width == self.widest() {
            return vec![("instruction", format!("{bytes}, the most that one instruction moves"))];
        }
        if self.share.is_some_and(|share| share <= width) {
            return vec![("block", format!("the block gives each thread only {elements}"))];
        }
        let ((axis, mask), mut limits) = (self.deciding_axis(), Vec::new());
        // Addresses that are not consecutive have no alignment worth telling.
        if axis.contiguity == width {
            let words = match width {
                1 => "the addresses are not known to be consecutive".to_owned(),
                _ => format!("the addresses are known to be consecutive only in runs of {width}"),
            };
            limits.push(("contiguity", format!("contiguity: {words}")));
        } else if axis.divisibility == width {
            let words = format!("the address is only known to be a multiple of {bytes}");
            limits.push(("divisibility", format!("divisibility: {words}")));
        }
        if mask == Some(width) {
            let words = match width {
                1 => "the mask may change from one element to the next".to_owned(),
                _ => format!("the mask is known to be constant only in runs of {width}"),
            };
            limits.push(("mask", words));
        }
        // The coalescer fits the layout to the limits above, so it is a cause only without them.
        if limits.is_empty() && self.per_thread == Some(width) {
            limits.push(("layout", format!("its layout gives each thread runs of {elements}")));
        }
        limits
    }

    fn concluded(self) -> Draft {
        let width = self.width();
        let (names, words): (Vec<_>, Vec<_>) = self.limits(width).into_iter().unzip();
        let ((axis, mask), mut draft) = (self.deciding_axis(), self.draft);
        let reason = (!words.is_empty()).then(|| words.join("; "));
        draft.conclude(width > 1, &format!("{} wide", counted(width, "element")), reason);
        draft.set("width", width);
        draft.set("bits", width.saturating_mul(self.bits));
        draft.set("contiguity", axis.contiguity);
        draft.set("divisibility", axis.divisibility.saturating_mul(self.bits) / 8);
        mask.into_iter().for_each(|mask| draft.set("mask", mask));
        if !names.is_empty() {
            draft.set("limit", names.join(","));
        }
        draft
    }
}
