//! Tells LLVM's writes from those of the program around it, such as a Python script's.
//!
//! A stripped library has no names to go by, so the caller's module is searched, once, for a message
//! that lies beside LLVM's one call of `write`.

use crate::libc::{self, Module};
use crate::next;
use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// From the destructor of `raw_fd_ostream`. It is kept backwards, or else passtrace, which holds
/// this library, would pass for LLVM.
const MESSAGE_BACKWARDS: [u8; 27] = *b"maerts tuptuo no eruliaf OI";
/// Marks an entry of `KNOWN` as LLVM's. No address has this bit.
const IS_LLVM: u64 = 1 << 63;

/// The return addresses that were looked up. A program has few; any more share the last place.
static KNOWN: [AtomicU64; 16] = [const { AtomicU64::new(0) }; 16];

unsafe extern "C" {
    fn memmem(text: u64, text_bytes: u64, word: *const u8, word_bytes: usize) -> *const c_void;
}

/// Whether the call that returns to `caller` is known to come from LLVM.
#[inline]
pub fn is_llvm(caller: u64) -> bool {
    if !next::is_alone() {
        return false;
    }
    let is_its_place = |place: &&AtomicU64| [0, caller].contains(&(place.load(Relaxed) & !IS_LLVM));
    let place = KNOWN.iter().find(is_its_place).unwrap_or(&KNOWN[KNOWN.len() - 1]);
    let mut entry = place.load(Relaxed);
    if entry & !IS_LLVM != caller {
        entry = caller;
        libc::each_module(mark_if_llvm, &mut entry);
        place.store(entry, Relaxed);
    }
    entry & IS_LLVM != 0
}

extern "C" fn mark_if_llvm(module: &Module, _size: usize, entry: &mut u64) -> c_int {
    const READABLE: u32 = 4;
    const READABLE_CODE: u32 = 5;
    if !module.holds(*entry) {
        return 0;
    }
    let mut message = core::hint::black_box(MESSAGE_BACKWARDS);
    message.reverse();
    // Older linkers put the constants with the code.
    let is_found = [READABLE, READABLE_CODE].into_iter().any(|flags| {
        module.loaded_segments().filter(|segment| segment.flags == flags).any(|segment| {
            let start = module.bias.wrapping_add(segment.address);
            // SAFETY: the segment is loaded and readable.
            !unsafe { memmem(start, segment.bytes, message.as_ptr(), message.len()) }.is_null()
        })
    });
    if is_found {
        *entry |= IS_LLVM;
    }
    1
}
