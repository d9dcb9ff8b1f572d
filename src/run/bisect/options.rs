//! The options that limit a compilation, and that make it show one pass at work.

use super::knowledge::{self, Counter};
use super::marks::PassRun;
use crate::model::Release;
use crate::run::Tool;
use crate::views::bisect::Limit;

/// No counter counts this far.
const NEVER: u64 = 1 << 40;
/// The first release whose counters take ranges, and not a number to skip and a count.
const FIRST_WITH_RANGES: Release = 19;

/// How a tool is limited.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Llvm(Option<Release>),
    Mlir,
}

impl Framework {
    pub fn limiting(self, limit: &Limit) -> Vec<String> {
        let counter = limit.counter.as_deref().zip(limit.count);
        let Framework::Llvm(release) = self else {
            let counters = limit.passes.map(|count| ("pass-execution", count));
            let counters = counters.into_iter().chain(counter);
            let option = |(name, count)| format!("-mlir-debug-counter={name}-count={count}");
            return counters.map(option).collect();
        };
        let passes = limit.passes.map_or_else(|| "-1".into(), |count| count.to_string());
        let mut options = vec![format!("-opt-bisect-limit={passes}")];
        options.extend(counter.map(|(name, count)| first_steps(release, name, count)));
        options
    }

    /// These make a compilation say how far `counter` counts, and leave it unlimited.
    pub fn counting(self, counter: &Counter) -> Vec<String> {
        let Framework::Llvm(release) = self else { return Vec::new() };
        let shown = ["-print-debug-counter", "-print-debug-counter-queries"].map(Into::into);
        [first_steps(release, &counter.name, NEVER)].into_iter().chain(shown).collect()
    }

    /// These print the module before and after each run of `pass`, and as little else as they can.
    pub fn dumping(self, pass: &PassRun, tool: &Tool) -> Vec<String> {
        if self == Framework::Mlir {
            let what = ["before-all", "after-all", "module-scope"];
            return what.map(|what| format!("-mlir-print-ir-{what}")).into();
        }
        let mut options = vec!["-print-module-scope".to_owned()];
        // A reproducer for the code generator needs the last dump of IR, whichever pass that is of.
        match knowledge::pipelines(&pass.name).first().filter(|_| !pass.generates_code()) {
            Some(pipeline) => options.extend(
                ["before", "after"]
                    .map(|when| format!("-print-{when}={}", knowledge::argument_in(pipeline))),
            ),
            None => options.extend(["-print-before-all", "-print-after-all"].map(Into::into)),
        }
        // LLVM splits this option at commas, and rustc at spaces.
        let function =
            pass.function().filter(|name| !name.contains([',', ' ']) && tool.may_filter_dumps());
        options.extend(function.map(|name| format!("-filter-print-funcs={name}")));
        options
    }
}

/// These print the rewrites that `counter` counts, in a build with assertions.
pub fn printing_rewrites(counter: &Counter) -> Vec<String> {
    let Some(types) = &counter.debug_types else { return Vec::new() };
    // A driver splits a linker's options at commas, so each type is an option of its own.
    let printing = types.split(',').map(|name| format!("-debug-only={name}"));
    // Without this, a DAG node has no source position.
    printing.chain(["-dag-dump-verbose".into()]).collect()
}

fn first_steps(release: Option<Release>, name: &str, count: u64) -> String {
    match count {
        _ if release.is_some_and(|it| it < FIRST_WITH_RANGES) => {
            format!("-debug-counter={name}-count={count}")
        }
        0 => format!("-debug-counter={name}={NEVER}"),
        // A range must have two different ends.
        1 => format!("-debug-counter={name}=0"),
        _ => format!("-debug-counter={name}=0-{}", count - 1),
    }
}
