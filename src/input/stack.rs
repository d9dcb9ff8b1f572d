//! The call stacks that can come with a log.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Without parameters, template arguments or `llvm::`. `Frame::UNNAMED` if it has no symbol.
    pub function: Arc<str>,
    pub place: Option<(Arc<str>, u32)>,
}

impl Frame {
    pub const UNNAMED: &str = "??";

    pub fn position(&self) -> Option<String> {
        self.place.as_ref().map(|(file, line)| format!("{file}:{line}"))
    }
}

/// A frame and its callers. Stacks share their outer frames.
#[derive(Debug)]
pub struct Stack {
    pub id: StackId,
    pub frame: Frame,
    pub caller: Option<Arc<Stack>>,
    pub depth: usize,
}

/// A key for caches. No two stacks of one process have the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StackId(usize);

impl Stack {
    pub fn new(frame: Frame, caller: Option<Arc<Stack>>) -> Arc<Stack> {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        let id = StackId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let depth = caller.as_ref().map_or(1, |caller| caller.depth + 1);
        Arc::new(Stack { id, frame, caller, depth })
    }

    pub fn outwards(&self) -> impl Iterator<Item = &Stack> {
        std::iter::successors(Some(self), |stack| stack.caller.as_deref())
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.outwards().map(|stack| &stack.frame)
    }
}

#[derive(Debug, Clone, Default)]
pub struct LineStacks {
    /// The stack of the write that began the line.
    pub printed: Option<Arc<Stack>>,
    /// The stack that last created an instruction since the thread's previous line.
    pub created: Option<Arc<Stack>>,
}

/// An item for each line of a log, in order. It may end before the log does.
pub type LogStacks = Box<dyn Iterator<Item = LineStacks>>;

/// The stacks of a log that is still being written, which come from another thread.
#[cfg(feature = "cli")]
pub type LiveStacks = Box<dyn Iterator<Item = LineStacks> + Send>;
