//! Where a log comes from, the compression and encoding that it comes in, and what lies beside it.

#[cfg(feature = "cli")]
pub mod remarks_file;
#[cfg(feature = "cli")]
mod shown;
#[cfg(feature = "cli")]
mod source;
#[cfg(feature = "cli")]
pub mod source_tree;
mod stack;
pub mod stacks_file;
mod unpack;
#[cfg(feature = "cli")]
pub mod user_source;

pub use stack::{Frame, LineStacks, LogStacks, Stack, StackId};
pub use unpack::unpack;
#[cfg(feature = "cli")]
pub use {shown::ShownLines, source::Input, stack::LiveStacks};

pub const MAX_LINE_BYTES: usize = 64 << 20;
