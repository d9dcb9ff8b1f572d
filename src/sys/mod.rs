//! What differs by operating system.

mod interrupt;
mod unix;

pub use interrupt::Interrupt;
pub use unix::*;
