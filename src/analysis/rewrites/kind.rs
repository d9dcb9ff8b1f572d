//! The drivers that apply rules.

use serde::{Deserialize, Serialize};

/// The loop that tried a rewrite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// MLIR's greedy driver.
    Greedy,
    /// MLIR's dialect conversion.
    Conversion,
    /// An MLIR pattern whose driver does not print.
    Applicator,
    #[serde(rename = "instcombine")]
    InstCombine,
    DagCombine,
    TypeLegalize,
    VectorLegalize,
    DagLegalize,
    DagSelect,
    GlobalCombine,
    GlobalLegalize,
    GlobalSelect,
}

/// How values are printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    Mlir,
    Ir,
    Dag,
    Machine,
}

impl Kind {
    /// That of the values which it rewrites.
    pub fn notation(self) -> Notation {
        use Kind::*;
        match self {
            Greedy | Conversion | Applicator => Notation::Mlir,
            InstCombine => Notation::Ir,
            DagCombine | TypeLegalize | VectorLegalize | DagLegalize | DagSelect => Notation::Dag,
            GlobalCombine | GlobalLegalize | GlobalSelect => Notation::Machine,
        }
    }
}
