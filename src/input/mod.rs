//! Where a log comes from, and the compression and encoding that it comes in.

#[cfg(feature = "cli")]
mod source;
mod stack;
#[cfg(feature = "cli")]
pub mod stacks_file;
mod unpack;

#[cfg(feature = "cli")]
pub use source::Input;
pub use stack::{Frame, LineStacks, LiveStacks, LogStacks, Stack};
pub use unpack::unpack;
