//! The call stacks that can come with a log.

use std::sync::Arc;

/// One call in progress.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Without parameters, template arguments or `llvm::`. `Frame::UNNAMED` if it has no symbol.
    pub function: Arc<str>,
    /// From debug info.
    pub place: Option<(Arc<str>, u32)>,
}

impl Frame {
    pub const UNNAMED: &str = "??";

    /// `file:line`.
    pub fn position(&self) -> Option<String> {
        self.place.as_ref().map(|(file, line)| format!("{file}:{line}"))
    }
}

/// A frame and its callers. Stacks share their outer frames, and are never freed: a log has few,
/// and any view may keep them.
#[derive(Debug)]
pub struct Stack {
    pub frame: Frame,
    pub caller: Option<&'static Stack>,
    /// The number of frames.
    pub depth: usize,
}

impl Stack {
    pub fn new(frame: Frame, caller: Option<&'static Stack>) -> &'static Stack {
        let depth = caller.map_or(1, |caller| caller.depth + 1);
        Box::leak(Box::new(Stack { frame, caller, depth }))
    }

    /// No other stack has it: a key for caches.
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// This stack, its caller's, and so on.
    pub fn outwards(&self) -> impl Iterator<Item = &Stack> {
        std::iter::successors(Some(self), |stack| stack.caller)
    }

    /// Innermost first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.outwards().map(|stack| &stack.frame)
    }
}

/// What was recorded for one line.
#[derive(Debug, Clone, Copy, Default)]
pub struct LineStacks {
    /// At the write that began the line.
    pub printed: Option<&'static Stack>,
    /// At the last creation of an instruction since the thread's previous line.
    pub created: Option<&'static Stack>,
}

/// An item for each line of a log, in order. It may end before the log does.
pub type LogStacks = Box<dyn Iterator<Item = LineStacks>>;

/// The same for a log that is still being written.
pub type LiveStacks = Box<dyn Iterator<Item = LineStacks> + Send>;
