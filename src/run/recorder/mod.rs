//! The libraries that are preloaded into a compiler, and the reading of what they send: LLVM's text
//! and, if they are asked, its call stacks.

mod channel;
mod names;
mod packets;
mod recording;
mod stop;
mod symbols;
mod threads;
mod wire;

pub use channel::{Channel, Hook, check_support};
pub use packets::{Author, Piece};
pub use recording::Recording;
pub use stop::{Search, Stop};
