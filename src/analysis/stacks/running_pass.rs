//! The pass that the pass manager was running, read from a stack.

use super::roles::FrameRole;
use crate::input::Stack;
use std::sync::Arc;

pub fn class_in(stack: &Stack) -> Option<&str> {
    let manager = stack.frames().position(|frame| FrameRole::Manager.is_of(frame))?;
    let entry =
        stack.frames().take(manager).filter(|frame| FrameRole::Entry.is_of(frame)).last()?;
    entry.function.rsplit("::").nth(1)
}

/// Chooses between a marker's name for the pass, which users know, and the stack's.
#[derive(Default)]
pub struct RunningPass {
    /// The last marker, and the class that was first seen after it.
    marked: Option<(Arc<str>, Arc<str>)>,
}

impl RunningPass {
    /// A marker holds until a stack shows another pass.
    pub fn choose<'a>(
        &mut self,
        marker: Option<&'a Arc<str>>,
        class: Option<&'a Arc<str>>,
    ) -> Option<&'a Arc<str>> {
        let (Some(marker), Some(class)) = (marker, class) else { return marker.or(class) };
        match &self.marked {
            Some((last, first_class)) if last == marker => {
                Some(if first_class == class { marker } else { class })
            }
            _ => {
                self.marked = Some((marker.clone(), class.clone()));
                Some(marker)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::stacks::roles::stack_of;

    #[test]
    fn the_class_is_the_one_that_the_innermost_manager_called() {
        let class = |functions| class_in(&stack_of(functions)).map(str::to_owned);
        let legacy = "SelectionDAGISel::runOnMachineFunction < X86DAGToDAGISel::runOnMachineFunction \
                      < MachineFunctionPass::runOnFunction < FPPassManager::runOnFunction";
        assert_eq!(class(legacy).unwrap(), "X86DAGToDAGISel");
        let nested = "f < GVNPass::run < PassManager::run < ModuleInlinerWrapperPass::run \
                      < PassManager::run";
        assert_eq!(class(nested).unwrap(), "GVNPass");
        assert_eq!(
            class("f < PassManager::run < ModuleInlinerWrapperPass::run < PassManager::run"),
            None
        );
    }

    #[test]
    fn a_marker_holds_until_the_stack_shows_another_pass() {
        let [marker, first, second] = ["Greedy", "RAGreedy", "VirtRegRewriter"].map(Arc::from);
        let mut running = RunningPass::default();
        assert_eq!(running.choose(None, Some(&first)), Some(&first));
        assert_eq!(running.choose(Some(&marker), Some(&first)), Some(&marker));
        assert_eq!(running.choose(Some(&marker), None), Some(&marker));
        assert_eq!(running.choose(Some(&marker), Some(&second)), Some(&second));
    }
}
