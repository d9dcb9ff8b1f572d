//! Exit statuses.

use std::process::ExitCode;

/// How a command ended. The numbers are those of grep and diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// 0.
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
