//! Exit statuses, and messages on stderr.

use crate::catalog::Error;
use crate::text::safe;
use std::io::{self, Write};
use std::process::ExitCode;

/// How a command ended. The numbers are those of grep and diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// 0: all went well.
    Success,
    /// 1: no line was selected, nothing was found, or the logs differ.
    Negative,
    /// 2: an error, which has been told.
    Failure,
    /// 130: Ctrl-C ended the log early.
    Interrupted,
    /// The status of a compiler that passtrace ran.
    Compiler(u8),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(match status {
            Status::Success => 0,
            Status::Negative => 1,
            Status::Failure => 2,
            Status::Interrupted => 130,
            Status::Compiler(code) => code,
        })
    }
}

/// Writes one line to stderr. If that fails, there is nowhere left to say so.
pub fn tell(message: impl AsRef<str>) {
    let message = safe(message.as_ref().as_bytes());
    let _ = writeln!(io::stderr(), "passtrace: {message}");
}

/// Whether the reader of our output has left, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let cause = match cause.downcast_ref() {
            Some(Error::Io(cause)) => Some(cause),
            _ => cause.downcast_ref::<io::Error>(),
        };
        cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    })
}
