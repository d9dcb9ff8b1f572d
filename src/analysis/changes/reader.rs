//! Follows the dumps of a log, and hands each function in them to its own record.

use super::dump::{Dump, Printed};
use super::function::{ChangeSink, Context, Function, Run};
use super::header::{Header, Kind, Pass, Unit};
use super::{Difference, DumpSeen};
use crate::analysis::selection::FilterResults;
use crate::analysis::{AnalysedLine, Wants};
use crate::ir::Notation;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;

/// A dump is held whole while it is compared.
const MAX_DUMP_MIB: usize = 256;

/// A function's notation and name, and how many of that name come before it in nested modules.
type Key = (Notation, Option<Arc<str>>, usize);

/// What the reader has found.
pub enum Found<'a> {
    Change(Difference<'a>),
    Dump(DumpSeen),
}

#[derive(Default)]
pub struct ChangeReader {
    compares: bool,
    reads_dags: bool,
    reports_all: bool,
    dump: Option<Dump>,
    /// The run that the header of the last dump names.
    run: Option<Rc<Run>>,
    /// The pass that the last dump came before.
    begun: Option<Pass>,
    /// The first line after the last header and its dump. A DAG's dumps lie within one pass's run.
    since_dump: u64,
    since_dag: u64,
    last_chosen_line: u64,
    process: u32,
    has_only_changes: bool,
    compilation: Compilation,
    dag: Option<(Unit, Function)>,
}

/// All that is forgotten when another compilation begins.
#[derive(Default)]
struct Compilation {
    functions: IndexMap<Key, Function, FxBuildHasher>,
    /// The legacy pass manager does not say in which function a loop is.
    current: Option<Arc<str>>,
    first_pass: Option<Pass>,
    /// The headers of the passes that come once in a pipeline.
    passed: Vec<(Kind, Pass)>,
    /// The module that was last dumped whole.
    module: Option<String>,
    /// The last run that began on all of it.
    module_run: Option<Rc<Run>>,
    /// Since then, passes on the call graph have run. They make and delete functions out of sight.
    has_walked_calls: bool,
}

impl ChangeReader {
    /// There is no reader if nothing of dumps is wanted.
    pub fn for_wants(wants: Wants) -> Option<ChangeReader> {
        let compares = wants.intersects(Wants::CHANGES | Wants::EVERY_DUMP);
        (compares || wants.contains(Wants::DUMP_BOUNDS)).then(|| ChangeReader {
            compares,
            reads_dags: wants.contains(Wants::DAG_CHANGES),
            reports_all: wants.contains(Wants::EVERY_DUMP),
            ..ChangeReader::default()
        })
    }

    /// The header of the dump that the last line is part of.
    pub fn open_dump(&self) -> Option<u64> {
        self.dump.as_ref().map(|dump| dump.header.line)
    }

    #[inline]
    pub fn line(
        &mut self,
        line: &AnalysedLine<'_>,
        sink: &mut dyn FnMut(Found<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let header = Header::parse(line.text, line.number);
        let header = header.filter(|it| self.reads_dags || it.kind != Kind::Dag);
        if let Some(dump) = &mut self.dump {
            if header.is_none() && dump.take(line.number, &String::from_utf8_lossy(line.text)) {
                return check_size(dump);
            }
            self.end_dump(header.is_some(), sink)?;
        }
        if std::mem::replace(&mut self.process, line.run) != line.run {
            (self.compilation, self.has_only_changes) = Default::default();
        }
        let unchosen = FilterResults::OTHER_ORIGIN | FilterResults::OTHER_RULE;
        match header {
            Some(header) => self.begin(header),
            None if line.annotations.filters.intersects(unchosen) => {}
            None => self.last_chosen_line = line.number,
        }
        Ok(())
    }

    pub fn finish(&mut self, sink: &mut dyn FnMut(Found<'_>) -> io::Result<()>) -> io::Result<()> {
        self.end_dump(false, sink)
    }

    fn begin(&mut self, header: Header) {
        let is_dag = header.kind == Kind::Dag;
        if let Some(open) =
            self.run.as_ref().filter(|run| !is_dag && run.end_line.get() == u64::MAX)
        {
            open.end_line.set(header.line);
            open.has_chosen_line.set(self.last_chosen_line >= open.first_line);
        }
        if !is_dag {
            self.run = self.run_of(&header, self.since_dump);
            self.since_dump = header.line + 1;
        }
        let compilation = &mut self.compilation;
        match header.kind {
            Kind::Start => (*compilation, self.has_only_changes) = (Compilation::default(), true),
            Kind::Unchanged => {
                self.has_only_changes = true;
                compilation.for_named(header.unit.functions(), |function| function.runs += 1);
            }
            Kind::Withheld => compilation.withhold(&header),
            _ => {}
        }
        if let Unit::Function(name) | Unit::Part(_, name) = &header.unit
            && compilation.functions.contains_key(&(Notation::Ir, Some(name.clone()), 0))
        {
            compilation.current = Some(name.clone());
        }
        compilation.has_walked_calls |= matches!(header.unit, Unit::Component(_));
        self.dump = header.has_dump().then(|| Dump::new(header));
    }

    fn run_of(&self, header: &Header, since: u64) -> Option<Rc<Run>> {
        let lines =
            if header.kind == Kind::Before { header.line..u64::MAX } else { since..header.line };
        Some(Rc::new(Run {
            pass: header.pass.clone()?,
            first_line: lines.start,
            end_line: Cell::new(lines.end),
            has_chosen_line: Cell::new(self.last_chosen_line >= lines.start),
        }))
    }

    fn end_dump(
        &mut self,
        is_followed: bool,
        sink: &mut dyn FnMut(Found<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(mut dump) = self.dump.take() else { return Ok(()) };
        let is_module = dump.module.is_some();
        dump.close(is_followed);
        let (header, lines) = (&dump.header, dump.header.line..dump.last_line + 1);
        let has_function = !dump.functions.is_empty();
        let begun = std::mem::replace(
            &mut self.begun,
            header.pass.clone().filter(|_| header.kind == Kind::Before),
        );
        let isolates_pass = self.has_only_changes
            || header.kind == Kind::Dag
            || (header.kind == Kind::After && begun == header.pass);
        sink(Found::Dump(DumpSeen {
            lines,
            pass: header.pass.clone(),
            is_after: header.kind == Kind::After,
            is_module,
            has_function,
            isolates_pass,
            is_dag: header.kind == Kind::Dag,
            functions: dump.functions.iter().map(|it| it.name.clone()).collect(),
        }))?;
        if !self.compares {
            return Ok(());
        }
        let sink = &mut |difference: Difference<'_>| sink(Found::Change(difference));

        if dump.notation == Notation::Dag {
            let run = self.run_of(header, self.since_dag);
            self.since_dag = dump.last_line;
            return self.compare_dag(&dump, run.as_ref(), sink);
        }
        if self.compilation.is_ended_by(&dump) {
            self.compilation = Compilation::default();
        }
        let is_nested =
            dump.notation == Notation::Mlir && (header.unit != Unit::Any || dump.module.is_none());
        let enclosing = self.compilation.module_run.clone();
        let context = Context {
            dump: &dump,
            locations: OnceCell::new(),
            run: self.run.as_ref(),
            enclosing: enclosing.as_ref().filter(|run| is_nested && run.pass.nests()),
            has_only_changes: self.has_only_changes,
            reports_all: self.reports_all,
        };
        self.compilation.compare(&context, sink)
    }

    fn compare_dag(
        &mut self,
        dump: &Dump,
        run: Option<&Rc<Run>>,
        sink: &mut ChangeSink<'_>,
    ) -> io::Result<()> {
        let Some(printed) = dump.functions.first() else { return Ok(()) };
        let locations = OnceCell::new();
        let context = Context {
            dump,
            locations,
            run,
            enclosing: None,
            has_only_changes: false,
            reports_all: false,
        };
        match &mut self.dag {
            Some((unit, dag)) if *unit == dump.header.unit && run.is_some() => {
                dag.update(Some(printed), &context, sink)
            }
            slot => {
                let fresh = (dump.header.unit.clone(), Function::new(printed.name.clone()));
                slot.insert(fresh).1.start(printed, &context, sink)
            }
        }
    }
}

impl Compilation {
    /// Whether the dump is of another compilation, whose functions may have the same names.
    fn is_ended_by(&self, dump: &Dump) -> bool {
        let (Some(module), Some(pass)) = (&dump.module, &dump.header.pass) else { return false };
        if dump.notation != Notation::Mlir {
            return self.module.as_ref().is_some_and(|known| known != module)
                || self.passed.contains(&(dump.header.kind, pass.clone()));
        }
        // The first pass has come again, and each function is new or is no longer lowered.
        let goes_on = |printed: &Printed| {
            let known = self.functions.get(&(Notation::Mlir, printed.name.clone(), 0));
            let operation = dump.first_line(printed).split_whitespace().next();
            known.is_some_and(|it| it.first_line().split_whitespace().next() == operation)
        };
        self.first_pass.as_ref() == Some(pass) && !dump.functions.iter().any(goes_on)
    }

    fn withhold(&mut self, header: &Header) {
        let Some(pass) = &header.pass else { return };
        let note = |function: &mut Function| {
            if !function.unseen.contains(pass) {
                function.unseen.push(pass.clone());
            }
        };
        let current = self.current.clone();
        // The line about a pass that has deleted its loop names no function.
        let names = match &header.unit {
            Unit::Any if pass.name.contains("Loop") && current.is_some() => current.as_slice(),
            Unit::Any => return self.functions.values_mut().for_each(note),
            unit => unit.functions(),
        };
        self.for_named(names, note);
    }

    fn for_named(&mut self, names: &[Arc<str>], change: impl Fn(&mut Function)) {
        for name in names {
            for notation in [Notation::Ir, Notation::Machine] {
                let function = self.functions.get_mut(&(notation, Some(name.clone()), 0));
                function.into_iter().for_each(&change);
            }
        }
    }

    fn compare(&mut self, context: &Context<'_>, sink: &mut ChangeSink<'_>) -> io::Result<()> {
        let (dump, header) = (context.dump, &context.dump.header);
        let is_named =
            |it: &Printed| it.name.as_ref().is_some_and(|it| header.unit.functions().contains(it));
        let is_on_all = !dump.functions.iter().any(is_named);
        // LLVM prints the whole module after a pass has deleted its loop, and with
        // `-print-module-scope`. What differs in the other functions then is not that pass's work.
        let is_local = dump.notation == Notation::Ir
            && !is_on_all
            && !matches!(header.unit, Unit::Component(_));
        let is_census = dump.module.is_some() && !is_local;
        let knows_module = is_census && dump.module == self.module && !self.has_walked_calls;
        let module_run = self.module_run.clone().filter(|_| header.kind == Kind::Before);
        let (mut namesakes, mut seen) = (FxHashMap::default(), FxHashSet::default());
        for printed in &dump.functions {
            let name = match printed.loop_bounds {
                Some(_) => self.function_of_loop(&header.unit),
                None => printed.name.clone(),
            };
            let earlier = namesakes.entry(name.clone()).and_modify(|it| *it += 1).or_insert(0);
            let entry = self.functions.entry((dump.notation, name.clone(), *earlier));
            let is_known = matches!(entry, indexmap::map::Entry::Occupied(_));
            if (!is_known && printed.loop_bounds.is_some())
                || (is_known && is_local && !is_named(printed))
            {
                continue;
            }
            seen.insert(entry.index());
            let function = entry.or_insert_with(|| Function::new(name));
            let is_selected = dump.notation == Notation::Machine
                && header.kind == Kind::After
                && header.pass.as_ref().is_some_and(Pass::selects_instructions);
            if is_selected || (!is_known && knows_module) {
                *function = Function::new(function.name.take());
                function.begun = module_run.clone();
            }
            match printed.loop_bounds {
                Some(bounds) => function.update_loop(printed, bounds, context, sink)?,
                None if is_known || is_selected || knows_module => {
                    function.update(Some(printed), context, sink)?
                }
                None => function.start(printed, context, sink)?,
            }
            if header.kind == Kind::Before && (is_on_all || is_named(printed)) {
                function.begun = context.run.cloned();
            }
            if dump.module.is_some() {
                function.module.clone_from(&dump.module);
            }
        }
        if let [Printed { name: Some(name), .. }] = &dump.functions[..] {
            self.current = Some(name.clone());
        }
        if is_census {
            self.delete_missing(&seen, module_run, context, sink)?;
            (self.module, self.has_walked_calls) = (dump.module.clone(), false);
        }
        if is_on_all && dump.module.is_some() {
            self.module_run = context.run.cloned().filter(|_| header.kind == Kind::Before);
        }
        if let Some(pass) = &header.pass {
            self.first_pass.get_or_insert_with(|| pass.clone());
            if let Some(link) = pass.link_after().filter(|_| header.kind == Kind::After) {
                for &index in &seen {
                    self.functions[index].unseen.push(link.clone());
                }
            }
            if dump.module.is_some() && pass.begins_pipeline() {
                self.passed.push((header.kind, pass.clone()));
            }
        }
        Ok(())
    }

    fn function_of_loop(&self, unit: &Unit) -> Option<Arc<str>> {
        match unit {
            Unit::Part(_, function) => Some(function.clone()),
            _ => self.current.clone(),
        }
    }

    /// Forgets the functions that a module's dump no longer has. `seen` holds the others' indexes.
    fn delete_missing(
        &mut self,
        seen: &FxHashSet<usize>,
        module_run: Option<Rc<Run>>,
        context: &Context<'_>,
        sink: &mut ChangeSink<'_>,
    ) -> io::Result<()> {
        let (dump, mut index, mut result) = (context.dump, 0, Ok(()));
        let is_told = !self.has_walked_calls;
        self.functions.retain(|(notation, ..), function| {
            index += 1;
            let is_gone = *notation == dump.notation
                && function.module == dump.module
                && !seen.contains(&(index - 1));
            if is_gone && is_told && result.is_ok() {
                function.begun = module_run.clone();
                result = function.update(None, context, sink);
            }
            !is_gone
        });
        result
    }
}

fn check_size(dump: &Dump) -> io::Result<()> {
    if dump.size() <= MAX_DUMP_MIB << 20 {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "the dump at line {} is larger than {MAX_DUMP_MIB} MiB; -filter-print-funcs=NAME narrows it",
        dump.header.line
    )))
}
