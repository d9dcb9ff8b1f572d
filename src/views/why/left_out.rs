//! The decisions that a table leaves out, since a Python programmer can do nothing about them.

use crate::analysis::decisions::{Decision, kernel_named_by};
use crate::ir::demangle::numba::{self, Role};
use crate::text::{counted, grouped};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// LLVM sees a GPU kernel as the code of one thread, so these say nothing of the kernel's speed.
const KINDS_OF_ONE_THREAD: [&str; 4] = ["vectorize", "slp", UNROLL, "licm"];
const UNROLL: &str = "unroll";
/// How debug lines and remarks turn down a loop that is marked as done. Numba marks no other.
const VECTORISED_BEFORE: [&str; 2] = ["already vectorized", "vectorised already"];

#[derive(Debug, Default)]
pub struct LeftOut {
    /// The Triton kernels of the log in hand.
    kernels: FxHashSet<String>,
    counts: BTreeMap<Ground, u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    Wrapper,
    Runtime,
    Temporary,
    EarlierRefusal,
    VectorisedBefore,
    KernelLoop,
}

impl LeftOut {
    #[inline]
    pub fn line(&mut self, text: &[u8]) {
        self.kernels.extend(kernel_named_by(text));
    }

    /// Takes them out of one log's decisions, which are in the log's order, and counts them.
    pub fn remove_from(&mut self, decisions: &mut Vec<Decision>) {
        let mut refused_later = FxHashSet::default();
        decisions.reverse();
        decisions.retain(|decision| {
            let function = decision.ir_function.as_deref().unwrap_or_default();
            let role = |name| numba::symbol(name).map(|(role, _)| role);
            let is_refused_later = decision.kind == UNROLL
                && decision.done == Some(false)
                && !refused_later.insert((function.to_owned(), decision.subject.clone()));
            let reason = decision.reason.as_deref().unwrap_or_default();
            let ground = match role(function) {
                Some(Role::Wrapper) => Ground::Wrapper,
                Some(Role::Runtime) => Ground::Runtime,
                Some(_) if role(&decision.subject) == Some(Role::Runtime) => Ground::Runtime,
                Some(_) if decision.subject.contains(" = alloca ") => Ground::Temporary,
                Some(_) if is_refused_later => Ground::EarlierRefusal,
                Some(_) if VECTORISED_BEFORE.iter().any(|it| reason.contains(it)) => {
                    Ground::VectorisedBefore
                }
                None if self.kernels.contains(function)
                    && KINDS_OF_ONE_THREAD.contains(&decision.kind.as_str()) =>
                {
                    Ground::KernelLoop
                }
                _ => return true,
            };
            *self.counts.entry(ground).or_default() += 1;
            false
        });
        decisions.reverse();
    }

    pub fn end_log(&mut self) {
        self.kernels.clear();
    }

    /// Says how many were left out, and why, if any were.
    pub fn sentence(&self) -> Option<String> {
        let parts = self.counts.iter().map(|(ground, &count)| match ground {
            Ground::Wrapper => format!("{} in wrappers", grouped(count)),
            Ground::Runtime => format!("{} about Numba's own functions", grouped(count)),
            Ground::Temporary => format!("{} about Numba's temporaries", grouped(count)),
            Ground::EarlierRefusal => format!("{} to unroll", counted(count, "earlier refusal")),
            Ground::VectorisedBefore => {
                format!("{} on loops that were vectorised before", grouped(count))
            }
            Ground::KernelLoop => {
                format!("{} of LLVM's on loops and bundles of GPU kernels", grouped(count))
            }
        });
        let parts = parts.collect::<Vec<_>>().join(", ");
        let all = counted(self.counts.values().sum(), "decision");
        (!parts.is_empty()).then(|| format!("{all} left out ({parts}); --all shows them"))
    }
}

/// Orders each function's spills by their cost, in the places that they have among its decisions.
/// The pieces of one register share a slot, and are listed once if they read the same.
pub fn put_costliest_spills_first(decisions: &mut Vec<Decision>) {
    let cost = |spill: &Decision| spill.values.get("cost").and_then(|it| it.parse().ok());
    let slot = |spill: &Decision| {
        spill.values.get("slot").filter(|_| spill.position.is_some())?.parse::<u32>().ok()
    };
    let is_same_allocation = |a: &Decision, b: &Decision| {
        a.kind == "spill" && b.kind == a.kind && a.ir_function == b.ir_function
    };
    for spills in decisions.chunk_by_mut(is_same_allocation) {
        spills.sort_by(|a, b| {
            let by_cost = f64::total_cmp(&cost(b).unwrap_or(-1.0), &cost(a).unwrap_or(-1.0));
            by_cost.then_with(|| slot(a).cmp(&slot(b)))
        });
    }
    decisions.dedup_by(|a, b| {
        is_same_allocation(a, b)
            && slot(a).is_some()
            && (slot(a), &a.reason) == (slot(b), &b.reason)
    });
}
