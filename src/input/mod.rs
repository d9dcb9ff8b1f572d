//! Where a log comes from, and the compression and encoding that it comes in.

#[cfg(feature = "cli")]
mod source;
mod unpack;

#[cfg(feature = "cli")]
pub use source::Input;
pub use unpack::unpack;
