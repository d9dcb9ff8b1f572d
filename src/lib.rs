//! Attributes each line of LLVM's `-debug` output to its pass, site and IR function.

mod alarm;
mod catalog;
mod cli;
mod decode;
mod demangle;
mod diff;
mod error;
mod extract;
mod filter;
mod input;
mod learn;
mod model;
mod output;
mod render;
mod run;
mod show;
mod summary;
mod tables;

#[doc(hidden)]
pub use cli::run_command_line;
