//! Attributes each line of LLVM's `-debug` output to its pass, site and IR function.

mod catalog;
mod cli;
mod decode;
mod error;
mod model;

#[doc(hidden)]
pub use cli::run_command_line;
