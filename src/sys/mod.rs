//! What differs by operating system. `unix.rs` and `windows.rs` have the same functions.

mod child;
mod inputs;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
#[cfg_attr(not(has_hook), path = "no_preload.rs")]
mod preload;
mod signals;

pub use child::Supervised;
pub use inputs::{check_input, check_inputs_so_far, declare_output, open_input};
pub use os::{
    changed_at, enlarge_pipe, exit_code, file_size, fix_addresses, hand_over, holds_descriptors,
    keyboard, kill_tree, named_pipe, open_locked, path_of_stdin, suspend, unread_bytes,
};
pub use preload::{SharedMemory, library_file, path_for_others, pipe_id};
pub use signals::{Interrupt, before_fatal_signal, ignoring_keyboard_signals, removed_on_signal};
