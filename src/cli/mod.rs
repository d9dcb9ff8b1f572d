//! The command line.

/// Runs the `passtrace` command. Not part of the library's stable surface.
pub fn run_command_line() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
