//! The one reader of what compilers print of a program: IR, DAG nodes, machine IR, MLIR and names.

#[cfg(feature = "cli")]
pub mod align;
#[cfg(feature = "cli")]
mod brief;
#[cfg(feature = "cli")]
pub mod demangle;
#[cfg(feature = "cli")]
pub mod listing;
mod notation;
mod position;
#[cfg(feature = "cli")]
pub mod short;

pub use notation::*;
pub use position::Position;
