//! Corrects what the decoder inferred about a line by the function that really printed it.
//!
//! Inlining and tail calls hide frames, so a site is not wrong merely because its function is
//! missing from the stack. It stands if it prints the line's words, or if nothing speaks against it.

use super::roles::FrameRole;
use super::running_pass::{RunningPass, class_in};
use crate::decode::{Line, PrintedBy};
use crate::input::{Frame, Stack, StackId};
use crate::model::{Model, OriginId, PassId, Release, SiteId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use std::sync::Arc;

pub struct Overruler<'m> {
    model: &'m Model,
    /// The sites of each C++ function, by its name `without_namespaces`.
    sites: FxHashMap<&'m str, Vec<SiteId>>,
    printers: FxHashMap<StackId, Rc<PrintingFunction>>,
    /// Sites that have printed their own words from inside a function of another name.
    inlined: FxHashSet<(SiteId, Arc<str>)>,
    release: Option<Release>,
    /// The last line's printing function, its attribution, and whether that was certain.
    last: Option<(StackId, PrintedBy, bool)>,
    running_pass: RunningPass,
}

/// The innermost function of a stack that does not print for its caller.
struct PrintingFunction {
    stack: Option<StackId>,
    sites: Vec<SiteId>,
    /// The pass and the file of all those sites, where they agree.
    pass: Option<PassId>,
    file: Option<String>,
    running_pass: Option<Arc<str>>,
}

#[derive(PartialEq)]
enum Presence {
    /// It is the printing function, or prints for that.
    Prints,
    Calls,
    Absent,
}

impl<'m> Overruler<'m> {
    pub fn new(model: &'m Model) -> Overruler<'m> {
        let mut sites: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (function, site) in model.functions_of_sites() {
            let known = sites.entry(without_namespaces(function)).or_default();
            if !known.contains(&site) {
                known.push(site);
            }
        }
        let (printers, inlined, running_pass) = Default::default();
        Overruler { model, sites, printers, inlined, release: None, last: None, running_pass }
    }

    pub fn corrected<'a>(&'a mut self, line: &Line<'a>, stack: &Stack) -> Line<'a> {
        if let PrintedBy::Site { origin, .. } = line.printed_by
            && line.certain
            && (line.opens_block || self.release.is_none())
        {
            self.release = self.model.release_of(origin).or(self.release);
        }
        let printer = self.printer(stack);
        let mut corrected = *line;
        if let Some(printing) = stack.outwards().find(|call| Some(call.id) == printer.stack) {
            self.correct(&mut corrected, stack, printing, &printer);
            self.last = Some((printing.id, corrected.printed_by, corrected.certain));
        }
        let class = self.printers[&stack.id].running_pass.as_ref();
        Line { running_pass: self.running_pass.choose(line.running_pass, class), ..corrected }
    }

    fn correct(
        &mut self,
        line: &mut Line<'_>,
        stack: &Stack,
        printing: &Stack,
        printer: &PrintingFunction,
    ) {
        let presence = match line.printed_by {
            PrintedBy::Site { origin, .. } => self.presence(origin, stack, printing),
            PrintedBy::NoPass(_) | PrintedBy::Unknown => Presence::Absent,
            PrintedBy::Stated { ref mut origin, .. } => {
                origin.get_or_insert_with(|| self.origin_of(printing, printer));
                return;
            }
        };
        if presence == Presence::Prints {
            line.certain |= printer.pass.is_some() && printer.pass == line.pass();
            return;
        }
        // On a tie the printer's own sites win.
        let rivals = line.site().into_iter().chain(printer.sites.iter().copied());
        let inlining = line.site().map(|site| (site, printing.frame.function.clone()));
        match self.model.site_that_prints(line.body(), rivals) {
            Some((site, _)) if Some(site) == line.site() => self.inlined.extend(inlining),
            Some((site, message)) => {
                let placement = self.model.placement(site, self.release);
                let Some(origin) = placement.origin else { return };
                let pass = placement.only_pass;
                let pass =
                    pass.or(line.pass().filter(|&pass| self.model.may_print_for(origin, pass)));
                line.printed_by = PrintedBy::Site { site, origin, message: Some(message), pass };
                line.certain = placement.only_pass.is_some();
                (line.begins_message, line.opens_block) = (true, placement.opens_block);
            }
            None if presence == Presence::Calls => {}
            None if inlining.is_some_and(|known| self.inlined.contains(&known)) => {}
            None if self.has_no_witness_against(line, printer) => {}
            None => self.give_to_speaker(line, printing, printer),
        }
    }

    fn has_no_witness_against(&self, line: &Line<'_>, printer: &PrintingFunction) -> bool {
        let file = line.origin().map(|origin| self.model.origin(origin).file);
        match line.printed_by {
            PrintedBy::NoPass(_) => line.certain || printer.sites.is_empty(),
            PrintedBy::Unknown => false,
            _ => line.certain && (printer.sites.is_empty() || file == printer.file.as_deref()),
        }
    }

    /// No site of the printer is known to print the line, which may be part of a dump.
    fn give_to_speaker(&self, line: &mut Line<'_>, printing: &Stack, printer: &PrintingFunction) {
        line.opens_block = false;
        if let Some((last, printed_by @ PrintedBy::Site { .. }, certain)) = self.last
            && last == printing.id
            && line.printed_by != PrintedBy::Unknown
        {
            (line.printed_by, line.certain, line.begins_message) = (printed_by, certain, false);
            return;
        }
        let origin = self.origin_of(printing, printer);
        // A tail call may have hidden the function that the decoder was sure of.
        line.certain = printer.pass.is_some() && (!line.certain || line.pass() == printer.pass);
        line.printed_by = PrintedBy::Stated {
            pass: printer.pass,
            origin: Some(origin),
            site: None,
            message: None,
        };
        line.begins_message = !line.body().trim_ascii().is_empty();
    }

    fn origin_of(&self, printing: &Stack, printer: &PrintingFunction) -> OriginId {
        let Frame { function, place } = &printing.frame;
        let file = place.as_ref().map(|place| &*place.0).or(printer.file.as_deref());
        let number = place.as_ref().map(|place| place.1);
        self.model.log_origin(file.unwrap_or_default(), number, Some(function))
    }

    fn presence(&self, origin: OriginId, stack: &Stack, printing: &Stack) -> Presence {
        let function = self.model.origin(origin).function.map(without_namespaces);
        let is_it = |call: &&Stack| Some(without_namespaces(&call.frame.function)) == function;
        match stack.outwards().find(is_it) {
            Some(call) if call.depth >= printing.depth => Presence::Prints,
            Some(_) => Presence::Calls,
            None => Presence::Absent,
        }
    }

    fn printer(&mut self, stack: &Stack) -> Rc<PrintingFunction> {
        let printer = self.printers.entry(stack.id).or_insert_with(|| {
            let printing = stack.outwards().find(|call| !FrameRole::Printer.is_of(&call.frame));
            let printing = printing.filter(|call| &*call.frame.function != Frame::UNNAMED);
            let name = printing.map(|call| without_namespaces(&call.frame.function));
            let sites = name.and_then(|name| self.sites.get(name)).cloned().unwrap_or_default();
            let places = || sites.iter().map(|&site| self.model.placement(site, self.release));
            let files = places().map(|place| Some(self.model.origin(place.origin?).file));
            Rc::new(PrintingFunction {
                stack: printing.map(|call| call.id),
                pass: common(places().map(|place| place.only_pass)),
                file: common(files).map(str::to_owned),
                running_pass: class_in(stack).map(Arc::from),
                sites,
            })
        });
        Rc::clone(printer)
    }
}

fn common<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)?
}

/// A symbol has all its namespaces, and a definition only some. LLVM writes them in lower case.
fn without_namespaces(mut function: &str) -> &str {
    while let Some((_, rest)) = function.split_once("::")
        && function.starts_with(|first: char| first.is_ascii_lowercase())
    {
        function = rest;
    }
    function
}
