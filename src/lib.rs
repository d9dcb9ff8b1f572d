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

#![warn(missing_docs)]

mod api;
mod browse;
mod catalog;
mod cli;
mod decode;
mod events;
mod extract;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod input;
mod model;
mod render;
mod run;
mod views;

pub use api::{AttributedLine, LogDecoder, LogDecoderBuilder};
pub use catalog::{Catalog, Error};
#[doc(hidden)]
pub use cli::run_command_line;
