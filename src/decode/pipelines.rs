//! Follows the pipelines that an MLIR pass runs from inside itself, to tell when it runs again.

use super::functions::Function;
use crate::catalog::tables::rules::PipelineEvent;
use std::sync::Arc;

/// A log that lacks the lines which end its pipelines would otherwise nest them without end.
const MAX_DEPTH: usize = 16;

/// What the markers say is running.
#[derive(Clone, Default)]
pub struct Running {
    pub pass: Option<Arc<str>>,
    pub function: Function,
}

struct Nested {
    outer: Running,
    /// A dynamic pipeline prints nothing when it ends, so its passes are counted. `None` for a
    /// whole pass manager, which does say when it ends.
    passes_left: Option<u32>,
}

#[derive(Default)]
pub struct Pipelines {
    stack: Vec<Nested>,
    /// A pass list was prepared, or a pass manager started, since the last pipeline began.
    is_prepared: bool,
    is_starting: bool,
}

impl Pipelines {
    /// Takes a line of the pass manager, and returns what runs after it if that changes. `passes`
    /// is the length of a pipeline that begins.
    pub fn note(&mut self, event: PipelineEvent, passes: u32, now: &Running) -> Option<Running> {
        match event {
            PipelineEvent::ManagerStarts => {
                self.is_starting = true;
                self.push(now, None);
            }
            PipelineEvent::ListPrepared => self.is_prepared = true,
            PipelineEvent::Begins => {
                let is_dynamic = self.is_prepared && !self.is_starting;
                (self.is_prepared, self.is_starting) = (false, false);
                match self.stack.last_mut() {
                    _ if is_dynamic && passes > 0 => self.push(now, Some(passes)),
                    // An adaptor in a dynamic pipeline runs passes that were not counted in it.
                    Some(Nested { passes_left: Some(left), .. }) => {
                        *left = left.saturating_add(passes);
                    }
                    _ => {}
                }
            }
            PipelineEvent::Fails => drop(self.stack.pop_if(|last| last.passes_left.is_some())),
            PipelineEvent::AdaptorEnds => {
                return Some(self.stack.last().map(|last| last.outer.clone()).unwrap_or_default());
            }
            PipelineEvent::ManagerEnds => {
                let mut popped = std::iter::from_fn(|| self.stack.pop());
                let manager = popped.find(|nested| nested.passes_left.is_none());
                return Some(manager.map(|manager| manager.outer).unwrap_or_default());
            }
        }
        None
    }

    /// Counts a pass that begins. If it is a dynamic pipeline's last, returns what runs after it.
    pub fn begin_pass(&mut self) -> Option<Running> {
        let left = self.stack.last_mut()?.passes_left.as_mut()?;
        *left -= 1;
        self.stack.pop_if(|last| last.passes_left == Some(0)).map(|last| last.outer)
    }

    fn push(&mut self, outer: &Running, passes_left: Option<u32>) {
        if self.stack.len() == MAX_DEPTH {
            self.stack.clear();
        }
        self.stack.push(Nested { outer: outer.clone(), passes_left });
    }
}
