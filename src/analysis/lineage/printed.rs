//! What a log prints of the things that link one stage to the next, so that advice asks only for the rest.

use super::graph::Graph;
use super::marks::Detail;
use crate::ir::Notation;

bitflags::bitflags! {
    #[derive(Debug, Default, Clone, Copy)]
    pub struct Printed: u16 {
        const MLIR = 1;
        const IR_LISTING = 1 << 1;
        /// IR that refers to its source positions, which are printed only in the back end.
        const DEBUG_INFO = 1 << 2;
        const DAG = 1 << 3;
        /// DAG nodes with the place of their IR instruction.
        const IR_ORDER = 1 << 4;
        const SCHEDULE = 1 << 5;
        const MACHINE_CODE = 1 << 6;
        const POSITIONS = 1 << 7;
    }
}

impl Printed {
    pub(super) fn in_graph(graph: &Graph) -> Printed {
        let mut printed = Printed::empty();
        printed.set(Printed::IR_LISTING, graph.has_ir_listing);
        printed.set(Printed::SCHEDULE, graph.has_schedule);
        for version in graph.ids().map(|id| &graph[id]) {
            let holds = |flag, detail: Detail| {
                let is_news = !printed.contains(flag) && detail.of::<u32>(&version.text).is_some();
                if is_news { flag } else { Printed::empty() }
            };
            printed |= match version.notation {
                Notation::Mlir => Printed::MLIR,
                Notation::Ir => holds(Printed::DEBUG_INFO, Detail::DebugLocation),
                Notation::Dag => Printed::DAG | holds(Printed::IR_ORDER, Detail::IrOrder),
                Notation::Machine => Printed::MACHINE_CODE,
            };
            if !version.position.is_empty() {
                printed |= Printed::POSITIONS;
            }
        }
        printed
    }
}
