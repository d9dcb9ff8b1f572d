//! What differs by operating system. `unix.rs` and `windows.rs` have the same functions.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod preload;
mod signals;

pub use os::{
    changed_at, exit_code, file_size, fix_addresses, holds_descriptors, keyboard, path_of_stdin,
    suspend,
};
pub use preload::{Preload, path_for_others};
pub use signals::{Interrupt, before_fatal_signal, ignoring_keyboard_signals, removed_on_signal};
