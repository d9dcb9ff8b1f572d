//! Reading logs into a view, and telling the user how that went.

use super::reader::{Ending, LogReader};
use super::status::{Status, tell};
use super::{
    advice::Advice,
    options::{CatalogArgs, ReadingArgs},
};
use crate::analysis::alarm::AlarmKind;
use crate::analysis::filter::Filter;
use crate::analysis::stage::RewriteFindings;
use crate::analysis::{Event, View};
use crate::decode::ReleaseFit;
use crate::input::Input;
use crate::model::{Model, Release};
use crate::render::output::Output;
use crate::sys::Interrupt;

pub struct Job<'a> {
    pub args: &'a ReadingArgs,
    /// Catches Ctrl-C, so that the results so far are still printed.
    pub reader: LogReader<'a>,
}

impl<'a> Job<'a> {
    /// Fails on a bad filter, so call it before anything slow is started.
    pub fn new(args: &'a ReadingArgs, model: &'a Model) -> anyhow::Result<Self> {
        let mut reader = args.reader(model)?;
        reader.interrupt = Some(Interrupt::catch()?);
        Ok(Job { args, reader })
    }
}

#[derive(Default)]
pub struct Outcome {
    /// The release of each run that has one, without repeats.
    pub releases: Vec<Release>,
    fits: Vec<ReleaseFit>,
    pub interrupted: bool,
    pub rewrites: RewriteFindings,
    faults: Vec<anyhow::Error>,
    hints: Vec<String>,
}

impl Outcome {
    /// Reads the logs in turn, and goes on after a damaged one. Fails if `view` does, and on a
    /// filter's name that turns out to be in neither a catalog nor a log.
    pub fn of_reading(
        reader: &mut LogReader<'_>,
        inputs: Vec<Input>,
        view: &mut dyn View,
    ) -> anyhow::Result<Outcome> {
        let mut outcome = Outcome::default();
        let several = inputs.len() > 1;
        for input in inputs {
            let name = input.name().to_owned();
            let (mut advice, shown) = (Advice::new(&input), input.shown.clone());
            view.take(Event::LogBegins(several.then_some(&name)))?;
            let (findings, rewrites, ending) =
                reader.read(input, view.wants(), &mut |mut event| {
                    match (&mut event, &shown) {
                        (Event::Line(line), _) => advice.observe(line),
                        (Event::Alarm(alarm), Some(shown)) => {
                            if let AlarmKind::Crash { error, .. } | AlarmKind::Error { error, .. } =
                                &mut alarm.kind
                            {
                                shown.shorten(error);
                            }
                        }
                        _ => {}
                    }
                    view.take(event)
                })?;
            view.take(Event::LogEnds)?;
            outcome.rewrites.has_any |= rewrites.has_any;
            outcome.rewrites.has_overlaps |= rewrites.has_overlaps;

            let label = if several { format!("{name}: ") } else { String::new() };
            let hints = advice.hints(&findings, &ending);
            outcome.hints.extend(hints.iter().map(|hint| format!("{label}{hint}")));
            for &fit in findings.fits.iter().filter(|_| advice.has_seen_a_pass()) {
                if !outcome.releases.contains(&fit.assumed) {
                    outcome.releases.push(fit.assumed);
                    outcome.fits.push(fit);
                }
            }
            match ending {
                Ending::Whole => {}
                Ending::Fault(fault) => outcome.faults.push(fault),
                Ending::Interrupted => {
                    outcome.interrupted = true;
                    break;
                }
            }
        }
        if !outcome.interrupted && outcome.faults.is_empty() {
            reader.filter.check_names()?;
        }
        Ok(outcome)
    }

    pub fn hint(&mut self, hint: String) {
        self.hints.push(hint);
    }

    pub fn headline(&self) -> Option<String> {
        self.faults.first().map(|fault| format!("{fault:#}")).or(self.hints.first().cloned())
    }

    /// Says whose line numbers are given, unless that is the release that the user chose.
    pub fn release_note(&self, catalogs: &CatalogArgs) -> Option<String> {
        if let Some(root) = catalogs.checkout_of_llvm() {
            return Some(format!("Line numbers are those of the checkout {}.", root.display()));
        }
        let releases: Vec<_> = self.releases.iter().map(Release::to_string).collect();
        let releases = releases.join(" and ");
        match catalogs.llvm {
            _ if self.releases.is_empty() => None,
            None => Some(self.told_from_the_log(&releases)),
            Some(chosen) if self.releases == [chosen] => None,
            Some(chosen) => Some(format!(
                "Line numbers are those of LLVM {releases}; {chosen} is not built in."
            )),
        }
    }

    fn told_from_the_log(&self, releases: &str) -> String {
        match self.fits[..] {
            [ReleaseFit { newest, assumed, is_between_releases: true, is_up_to_date, .. }] => {
                let age = if is_up_to_date && assumed == newest {
                    "newer than"
                } else {
                    "from a build near"
                };
                format!(
                    "The log is {age} LLVM {assumed}, whose line numbers are given where the log states none; --checkout reads your own."
                )
            }
            [ReleaseFit { assumed, newest, oldest, .. }] if oldest < newest => format!(
                "Line numbers assume LLVM {assumed}; the log fits {oldest} to {newest}, and --llvm sets it."
            ),
            [_] => {
                format!("Line numbers assume LLVM {releases}, told from the log; --llvm sets it.")
            }
            _ => {
                format!("Line numbers assume LLVM {releases}, told from each run; --llvm sets it.")
            }
        }
    }

    /// Says why no line was selected, unless a fault or another hint does.
    pub fn explain_no_selection(&mut self, filter: &Filter<'_>) {
        if self.hints.is_empty() && self.faults.is_empty() {
            self.hints.push(filter.why_nothing_matched());
        }
    }

    /// Ends the output, and then tells the hints and faults, so that they are the last on screen.
    /// A file is replaced only by a result that is `whole` and comes from undamaged logs.
    pub fn conclude(self, output: Output, whole: bool, selected: bool) -> anyhow::Result<Status> {
        let untouched = if whole && self.faults.is_empty() {
            output.commit().map(|()| None)
        } else {
            output.abandon()
        };
        self.hints.iter().for_each(tell);
        for fault in &self.faults {
            tell(format!("{fault:#}"));
        }
        match untouched {
            Ok(None) => {}
            Ok(Some(name)) => {
                tell(format!("{name} was not written; without -o, the results so far are printed"))
            }
            Err(error) => return Err(error.into()),
        }
        Ok(if !self.faults.is_empty() {
            Status::Failure
        } else if self.interrupted {
            Status::Interrupted
        } else if selected {
            Status::Success
        } else {
            Status::Negative
        })
    }
}
