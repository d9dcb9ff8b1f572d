//! Looks at a compiler's call stack whenever it writes, with a library that is preloaded into it.

mod hooked;
mod names;
mod packets;
mod recording;
mod stop;
mod stream;
mod symbols;
mod threads;
mod wire;

pub use hooked::check_support;
pub use recording::Recording;
pub use stop::{Stop, debug};
