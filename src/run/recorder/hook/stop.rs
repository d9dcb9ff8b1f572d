//! Holds a thread at the line that passtrace chooses, until a debugger has attached.

use crate::wire::{self, Header};
use crate::{libc, send, unwind};
use core::ffi::{CStr, c_char};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr};

const TURN_MICROSECONDS: u32 = 50;
const DEBUGGER_MICROSECONDS: u32 = 10_000;

static ANSWERS: AtomicPtr<c_char> = AtomicPtr::new(null_mut());
static HAS_STOPPED: AtomicBool = AtomicBool::new(false);
/// The id of the process while one of its threads waits for an answer. So a child that is forked
/// meanwhile finds it free.
static ASKER: AtomicI32 = AtomicI32::new(0);

pub fn start() {
    let path = libc::variable(wire::ANSWERS_VARIABLE);
    ANSWERS.store(path.map_or(null_mut(), |path| path.as_ptr().cast_mut()), Relaxed);
}

pub fn is_wanted() -> bool {
    !ANSWERS.load(Relaxed).is_null()
}

/// Gives what `write` would.
pub fn write(header: Header, text: &[u8]) -> isize {
    // The user has left the debugger, and the rest of the log would flood the terminal.
    if HAS_STOPPED.load(Relaxed) && !is_debugged() {
        return text.len() as isize;
    }
    if !text.contains(&b'\n') || HAS_STOPPED.load(Relaxed) {
        return send::text(header, text);
    }
    let process = libc::getpid();
    while ASKER.swap(process, Acquire) == process {
        libc::usleep(TURN_MICROSECONDS);
    }
    let written = send::text(header, text);
    if written > 0
        && send::packet(Header { kind: wire::QUESTION, ..header }, &[])
        && let Some(passtrace) = answer().filter(|&answer| answer != 0)
    {
        libc::allow_debugging_by(passtrace.into());
        let stopped =
            Header { kind: wire::STOPPED, stack: unwind::current_stack(header), ..header };
        send::packet(stopped, &[send::bytes_of(&[process as u64])]);
        // A packet that cannot be sent means that passtrace has gone.
        while !is_debugged() && send::packet(Header { kind: wire::WAIT, ..header }, &[]) {
            libc::usleep(DEBUGGER_MICROSECONDS);
        }
        HAS_STOPPED.store(true, Relaxed);
    }
    ASKER.store(0, Release);
    written
}

fn answer() -> Option<u32> {
    // SAFETY: the strings of the first environment last as long as the process.
    let path = unsafe { CStr::from_ptr(ANSWERS.load(Relaxed)) };
    libc::read_once(path, &mut [0; 4]).try_into().ok().map(u32::from_ne_bytes)
}

fn is_debugged() -> bool {
    const UNTRACED: &[u8] = b"TracerPid:\t0";
    let mut buffer = [0; 1024];
    let status = libc::read_once(c"/proc/thread-self/status", &mut buffer);
    !status.is_empty() && !status.windows(UNTRACED.len()).any(|window| window == UNTRACED)
}
