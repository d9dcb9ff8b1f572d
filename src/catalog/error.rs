//! What can go wrong in reading a catalog, a listing or a log.

use std::io;

/// An error of the library. Its text is one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading the input failed, or the sink did.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input is damaged, of a later format, or past a stated limit.
    #[error("{0}")]
    Invalid(String),
}
