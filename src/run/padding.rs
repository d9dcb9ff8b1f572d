//! Gives a compiler's environment the same size with the hook's variables as without them.
//!
//! The environment lies at the top of the stack, so its size moves every stack address in the log.

use std::collections::BTreeMap;
use std::env;
use std::process::Command;

const VARIABLES: [&str; 2] = ["PASSTRACE_PADDING", "PASSTRACE_PADDING_2"];
/// More than the hook's variables take.
const ROOM_BYTES: usize = 512;

/// Lets `change` set variables, and fills the rest of the room.
pub fn padded<T>(command: &mut Command, change: impl FnOnce(&mut Command) -> T) -> T {
    let (count_before, bytes_before) = size(command);
    let result = change(command);
    if cfg!(has_hook) {
        command.env(VARIABLES[0], "");
        // Linux aligns the strings and the pointers to them apart, each to two pointers.
        if size(command).0.abs_diff(count_before) % 2 == 0 {
            command.env(VARIABLES[1], "");
        }
        let missing = (bytes_before + ROOM_BYTES).saturating_sub(size(command).1);
        command.env(VARIABLES[0], "-".repeat(missing));
    }
    result
}

/// The number of variables, and the bytes that they take on the stack.
fn size(command: &Command) -> (usize, usize) {
    let mut lengths: BTreeMap<_, _> =
        env::vars_os().map(|(name, value)| (name, Some(value.len()))).collect();
    lengths.extend(
        command.get_envs().map(|(name, value)| (name.into(), value.map(|value| value.len()))),
    );
    let bytes = lengths.iter().filter_map(|(name, value)| {
        Some(name.len() + (*value)? + "=\0".len() + size_of::<usize>())
    });
    bytes.fold((0, 0), |(count, sum), bytes| (count + 1, sum + bytes))
}
