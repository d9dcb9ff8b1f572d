//! Attributes each line of LLVM's `-debug` output to its pass, site and IR function.
//!
//! This adds the catalog of an out-of-tree pass to the built-in ones, and decodes a log:
//!
//! ```
//! use passtrace::{Catalog, LogDecoder};
//!
//! let catalog = "passtrace-catalog 1
//!     file \"MyPass.cpp\"
//!     pass \"my-pass\"
//!     site 12
//!       say ^$ \"Looking at {}\"
//!     end";
//! let decoder = LogDecoder::builder().catalog(Catalog::read(catalog.as_bytes())?).build()?;
//!
//! let log = "Looking at %12\nInline spilling GR64:%12 [16r,48r:0) 0@16r\n";
//! let mut passes = Vec::new();
//! decoder.decode(log.as_bytes(), |line| {
//!     passes.extend(line.pass().map(str::to_owned));
//!     Ok(())
//! })?;
//! assert_eq!(passes, ["my-pass", "regalloc"]);
//! # Ok::<(), passtrace::Error>(())
//! ```
//!
//! [`LogDecoder::analyse`] gives a log's decisions, rewrites and alarms. `examples/` has a program
//! that uses it.
//!
//! The default feature, `cli`, is the command. `default-features = false` leaves it out.

#![warn(missing_docs)]

mod analysis;
mod api;
mod catalog;
mod decode;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod input;
mod ir;
mod model;

#[cfg(feature = "cli")]
mod browse;
#[cfg(feature = "cli")]
mod checkout;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod extract;
#[cfg(feature = "cli")]
mod match_tables;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod sys;
#[cfg(feature = "cli")]
mod text;
#[cfg(feature = "cli")]
mod views;

pub use api::{Alarm, AttributedLine, Decision, Finding, LogDecoder, LogDecoderBuilder, Rewrite};
pub use catalog::{Catalog, Error};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
