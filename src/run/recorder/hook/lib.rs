//! The libraries that `run` preloads into a compiler. `build/hook.rs` compiles this twice. One
//! library stands in front of `write` alone, and gathers what LLVM prints. The other, with
//! `cfg(stacks)`, also records call stacks and stops for a debugger.
//!
//! The hook runs inside `write` and `malloc`, on any thread and in signal handlers. So it waits for
//! no lock that a handler could find held. It never allocates, which also keeps the addresses that
//! the compiler prints.

#![no_std]

mod caller;
mod kernel;
mod libc;
mod next;
#[cfg(stacks)]
mod record;
mod ring;
mod send;
#[cfg(stacks)]
mod stop;
#[cfg(stacks)]
mod unwind;
#[cfg_attr(not(stacks), allow(dead_code))]
#[path = "../wire.rs"]
mod wire;

use core::arch::naked_asm;
use core::ffi::{c_char, c_int};
#[cfg(stacks)]
use record::take;

#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = start;

extern "C" fn start() {
    next::start();
    #[cfg(stacks)]
    if !record::start() {
        return;
    }
    ring::start();
}

/// Hands its arguments and its return address to `write_for`.
///
/// # Safety
/// As for the C function.
#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn write(file: c_int, bytes: *const u8, count: usize) -> isize {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov rcx, [rsp]", "jmp {}", sym write_for);
    #[cfg(target_arch = "aarch64")]
    naked_asm!("mov x3, x30", "b {}", sym write_for);
}

unsafe extern "C" fn write_for(file: c_int, bytes: *const u8, count: usize, caller: u64) -> isize {
    if file == kernel::STDERR && count as isize > 0 && !bytes.is_null() && ring::is_wanted() {
        // SAFETY: the caller vouches for the bytes.
        let text = unsafe { core::slice::from_raw_parts(bytes, count) };
        if let Some(written) = take(text, caller) {
            return written;
        }
    }
    // SAFETY: the caller's own call.
    unsafe { next::write(file, bytes, count) }
}

/// Gives what `write` would, or `None` to leave the text to the system.
#[cfg(not(stacks))]
fn take(text: &[u8], caller: u64) -> Option<isize> {
    if !caller::is_llvm(caller) {
        return None;
    }
    match ring::add(&[text]) {
        ring::Route::Ring => Some(text.len() as isize),
        ring::Route::Pipe => send::text(send::header(wire::TEXT), text),
        ring::Route::Neither => None,
    }
}

/// GCC's AddressSanitizer otherwise refuses to come second among the libraries. It asks this
/// function too, so the setting holds where a script replaces `ASAN_OPTIONS`.
#[unsafe(no_mangle)]
pub extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    libc::abort()
}
