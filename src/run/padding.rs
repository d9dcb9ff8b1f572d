//! Gives a compiler's environment the same size with either hook's variables, and with none.
//!
//! The environment lies at the top of the stack, so its size moves every stack address in the log.

use super::words::Words;
use std::ffi::OsString;

const VARIABLES: [&str; 2] = ["PASSTRACE_PADDING", "PASSTRACE_PADDING_2"];
/// More than the hook's variables take.
const ROOM_BYTES: usize = 1024;

/// Sets the `added` variables, and fills the rest of the room.
pub fn set_padded(words: &mut Words, mut added: Vec<(String, OsString)>) {
    if cfg!(has_hook) {
        // Linux aligns the strings and the pointers to them apart, each to two pointers.
        if growth(words, &added).0 % 2 == 1 {
            added.push((VARIABLES[1].to_owned(), OsString::new()));
        }
        added.push((VARIABLES[0].to_owned(), OsString::new()));
        let missing = ROOM_BYTES.saturating_sub(growth(words, &added).1);
        added.last_mut().expect("it was just added").1 = "-".repeat(missing).into();
    }
    words.variables.extend(added);
}

/// By how many variables the environment grows, and by how many bytes of the stack.
fn growth(words: &Words, added: &[(String, OsString)]) -> (usize, usize) {
    added.iter().fold((0, 0), |(count, bytes), (name, value)| match words.inherited(name) {
        Some(old) => (count, bytes + value.len().saturating_sub(old.len())),
        None => (count + 1, bytes + name.len() + value.len() + "=\0".len() + size_of::<usize>()),
    })
}
