//! The kind `pipeline`: whether a loop's loads are issued ahead of the iteration that uses them.
//!
//! The dumps before and after the pipeliner give the outcome. Its debug lines say why it turned a load
//! down, but it passes over most loops in silence, for reasons that the first dump shows.

use super::cues::Class;
use super::dump::{Draft, Dump, Origin, tensor_type, users_place};
use super::module::{Module, Operation};
use crate::analysis::decisions::Cause;
use crate::analysis::decisions::phrase::counted;
use crate::ir::Position;
use rustc_hash::{FxHashMap, FxHashSet};

const KIND: &str = "pipeline";
const PASS: &str = "triton-loop-pipeline";
const STAGES_ATTRIBUTE: &str = "tt.num_stages";
/// The pipeliner does not look behind this operand of a dot.
const ACCUMULATOR: usize = 2;

#[derive(Default)]
pub struct Pipelines {
    /// The dump before the pipeliner, and the kernel's `num_stages`.
    pub before: Option<(Dump, Option<u64>)>,
    pub after: Option<Dump>,
    /// The line that gave the width of the load in hand.
    pub weighed: Option<Draft>,
    verdicts: Vec<LoadVerdict>,
}

/// What the debug lines say of one load.
struct LoadVerdict {
    draft: Draft,
    load: Operation,
    /// A load without a refusal was scheduled.
    refusal: Option<String>,
}

/// A load of a loop, in the dump before the pipeliner.
struct Load {
    index: usize,
    origin: Origin,
    is_pipelined: bool,
}

impl Pipelines {
    pub fn add_verdict(&mut self, mut draft: Draft, load: &str, refusal: Option<String>) {
        if let Some(weighed) = self.weighed.take() {
            draft.decision.line = weighed.decision.line;
        }
        self.verdicts.push(LoadVerdict { draft, load: Operation::lone(load), refusal });
    }

    /// A decision for each loop that loads or, without dumps, for each load that the lines name.
    pub fn finish(self, widths: &[Draft]) -> Vec<Draft> {
        let dumps = self.before.as_ref().zip(self.after.as_ref());
        let Some(((before, stages), after)) = dumps.filter(|(it, _)| has_places(&it.0.module))
        else {
            return self.verdicts.into_iter().map(LoadVerdict::concluded).collect();
        };
        let module = &before.module;
        let (count_before, count_after) = (copies(module), copies(&after.module));
        let mut loops = indexmap::IndexMap::<_, Vec<_>>::new();
        for index in module.with_opcode(|it| Class::Fetch.has(it)) {
            let around = module.ancestors(index).find(|&it| Class::Loop.has(module[it].opcode()));
            if let Some(around) = around.filter(|_| tensor_type(module[index].body()).is_some()) {
                let origin = module.places(index);
                let is_pipelined = count_after.get(&origin) > count_before.get(&origin);
                loops.entry(around).or_default().push(Load { index, origin, is_pipelined });
            }
        }
        let mut refusals = self.verdicts;
        refusals.retain(|verdict| verdict.refusal.is_some());
        let mut judge = Judge { dump: before, stages: *stages, refusals, widths };
        loops.into_iter().map(|(index, loads)| judge.of_loop(index, &loads)).collect()
    }
}

impl LoadVerdict {
    fn concluded(self) -> Draft {
        let LoadVerdict { mut draft, load, refusal } = self;
        draft.set_kind(KIND, PASS, "load");
        draft.decision.subject = load.results().next().unwrap_or_default().to_owned();
        match refusal {
            Some(refusal) => draft.conclude(false, "not pipelined", Some(format!("it {refusal}"))),
            None => draft.conclude(true, "pipelined", None),
        }
        draft
    }
}

struct Judge<'a> {
    dump: &'a Dump,
    stages: Option<u64>,
    /// The refusals that no load has claimed yet.
    refusals: Vec<LoadVerdict>,
    widths: &'a [Draft],
}

impl Judge<'_> {
    fn of_loop(&mut self, index: usize, loads: &[Load]) -> Draft {
        let module = &self.dump.module;
        let mut draft = self.dump.draft(index);
        draft.set_kind(KIND, PASS, "loop");
        draft.decision.subject = loop_name(&module[index]);
        let own_stages = module[index].number(STAGES_ATTRIBUTE);
        let stages = own_stages.or(self.stages);
        let pipelined = loads.iter().filter(|load| load.is_pipelined).count() as u64;
        stages.into_iter().for_each(|stages| draft.set("stages", stages));
        draft.set("loads", loads.len());
        draft.set("pipelined", pipelined);

        let feeding = feeding_dots(module, index);
        let is_wanted = |load: &&Load| own_stages.is_some() || feeding.contains(&load.index);
        let is_loop = |it: &str| Class::Loop.has(it);
        let is_inside = |it| module.ancestors(it).any(|around| around == index);
        let passed_over = match () {
            _ if pipelined > 0 => None,
            _ if !Class::CountedLoop.has(module[index].opcode()) => {
                Some(("while", "only `for` loops are pipelined"))
            }
            _ if module.with_opcode(is_loop).any(is_inside) => {
                Some(("outer", "it holds another loop, and only innermost loops are pipelined"))
            }
            _ if !loads.iter().any(|load| is_wanted(&load)) => Some((
                "unused",
                "no load feeds a tl.dot, and the loop has no num_stages of its own",
            )),
            _ if stages.is_some_and(|it| it <= 1) => Some(("stages", "num_stages is less than 2")),
            _ => None,
        };
        if let Some((limit, reason)) = passed_over {
            draft.set("limit", limit);
            draft.conclude(false, "not pipelined", Some(reason.to_owned()));
            return draft;
        }

        let left: Vec<_> = loads.iter().filter(is_wanted).filter(|it| !it.is_pipelined).collect();
        let share = match loads.len() as u64 {
            all if all == pipelined => counted(all, "load"),
            all => format!("{pipelined} of {all} loads"),
        };
        let in_stages = stages.map_or(String::new(), |stages| format!(", in {stages} stages"));
        let mut reasons = indexmap::IndexSet::new();
        reasons.extend((pipelined > 0).then(|| share + &in_stages));
        reasons.extend(left.iter().filter_map(|load| self.refusal_of(load, index, &mut draft)));
        let reason = Vec::from_iter(reasons).join("; ");
        let verdict = match (pipelined, left.len()) {
            (0, _) => "not pipelined",
            (_, 0) => "pipelined",
            _ => "pipelined in part",
        };
        draft.conclude(left.is_empty(), verdict, Some(reason).filter(|it| !it.is_empty()));
        draft
    }

    /// Why a load of the loop `around` stayed. The lines that say so become those of `draft`.
    fn refusal_of(&mut self, load: &Load, around: usize, draft: &mut Draft) -> Option<String> {
        let module = &self.dump.module;
        let place = users_place(&load.origin)?;
        let at = place.seen_from(&users_place(&draft.origin)?.file);
        if module.ancestors(load.index).next() != Some(around) {
            return Some(format!("the load at {at} is inside a branch"));
        }
        // A debug line numbers the values anew. Without a location, a load is known only by its form.
        let operation = &module[load.index];
        let found = self.refusals.iter().position(|it| {
            let origin = Position::all_of_mlir(&it.load.text);
            (origin.is_empty() || origin == load.origin)
                && tensor_type(&it.load.text) == tensor_type(&operation.text)
                && it.load.operands().count() == operation.operands().count()
        })?;
        let verdict = self.refusals.remove(found);
        draft.take_lines_of(&verdict.draft);
        let width = self.widths.iter().find(|width| width.origin == load.origin);
        if let Some(width) = width.map(|it| &it.decision).filter(|it| it.done == Some(false)) {
            let reason = width.reason.as_ref().map_or(String::new(), |it| format!(": {it}"));
            draft.decision.cause.get_or_insert(Cause {
                text: format!("the load {} is {}{reason}", width.subject, width.verdict),
                position: width.position.clone(),
                column: width.column,
            });
        }
        Some(format!("the load at {at} {}", verdict.refusal?))
    }
}

/// `TRITON_DISABLE_LINE_INFO` leaves a dump without places.
fn has_places(module: &Module) -> bool {
    module.with_opcode(|it| Class::Fetch.has(it)).all(|index| !module.places(index).is_empty())
}

/// How often each load stands in a module. The pipeliner repeats a load before its loop, or else
/// makes it asynchronous, which counts for more than any number of repeats.
fn copies(module: &Module) -> FxHashMap<Origin, (usize, usize)> {
    let mut counts = FxHashMap::<_, (usize, usize)>::default();
    for index in module.with_opcode(|it| Class::Fetch.has(it) || Class::Asynchronous.has(it)) {
        let (asynchronous, plain) = counts.entry(module.places(index)).or_default();
        *if Class::Fetch.has(module[index].opcode()) { plain } else { asynchronous } += 1;
    }
    counts
}

/// The operations of a loop's body from which the factors of a dot are computed.
fn feeding_dots(module: &Module, around: usize) -> FxHashSet<usize> {
    let (mut needed, mut feeding) = (FxHashSet::default(), FxHashSet::default());
    for &index in module.children(around).iter().rev() {
        let operation = &module[index];
        if Class::Dot.has(operation.opcode()) {
            let factors = operation.operands().enumerate().filter(|(at, _)| *at != ACCUMULATOR);
            needed.extend(factors.map(|(_, name)| name));
        } else if operation.results().any(|result| needed.contains(result)) {
            needed.extend(operation.operands());
            feeding.insert(index);
            feeding.extend(module.children(index));
        }
    }
    feeding
}

/// `for step`, or `while`. MLIR adds `_7` to a name that is taken.
fn loop_name(operation: &Operation) -> String {
    let keyword = operation.opcode().rsplit('.').next().unwrap_or_default();
    let counter =
        operation.operands().next().filter(|_| Class::CountedLoop.has(operation.opcode()));
    let name = counter.unwrap_or_default().trim_start_matches('%');
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let name = name.rsplit_once('_').filter(|(_, it)| is_number(it)).map_or(name, |it| it.0);
    let is_unnamed = name.is_empty() || name.strip_prefix("arg").is_some_and(is_number);
    if is_unnamed { keyword.to_owned() } else { format!("{keyword} {name}") }
}
