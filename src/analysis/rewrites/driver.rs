//! The drivers that apply rules.

use crate::ir::Notation;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Driver {
    Greedy,
    Conversion,
    /// An MLIR pattern whose driver does not print.
    Applicator,
    #[serde(rename = "instcombine")]
    InstCombine,
    EarlyCse,
    Gvn,
    Dse,
    Sccp,
    DagCombine,
    TypeLegalize,
    VectorLegalize,
    DagLegalize,
    DagSelect,
    GlobalCombine,
    GlobalLegalize,
    GlobalSelect,
}

impl Driver {
    pub fn notation(self) -> Notation {
        use Driver::*;
        match self {
            Greedy | Conversion | Applicator => Notation::Mlir,
            InstCombine | EarlyCse | Gvn | Dse | Sccp => Notation::Ir,
            DagCombine | TypeLegalize | VectorLegalize | DagLegalize | DagSelect => Notation::Dag,
            GlobalCombine | GlobalLegalize | GlobalSelect => Notation::Machine,
        }
    }
}
