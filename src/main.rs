//! The `passtrace` command.

fn main() -> std::process::ExitCode {
    passtrace::run_command_line()
}
