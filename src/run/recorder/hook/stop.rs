//! Holds a thread at the line that passtrace chooses, until a debugger has attached.

use crate::libc::Setting;
use crate::wire::{self, Header};
use crate::{kernel, record, ring, send, unwind};
use core::ffi::{CStr, c_int};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicI32};

const TURN_MICROSECONDS: u32 = 50;
const DEBUGGER_MICROSECONDS: u32 = 10_000;

static ANSWERS: Setting = Setting::unset();
static HAS_STOPPED: AtomicBool = AtomicBool::new(false);
/// The id of the process while one of its threads waits for an answer. So a child that is forked
/// meanwhile finds it free.
static ASKER: AtomicI32 = AtomicI32::new(0);

unsafe extern "C" {
    safe fn usleep(microseconds: u32) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
}

pub fn start() {
    ANSWERS.read(wire::ANSWERS_VARIABLE);
}

pub fn is_wanted() -> bool {
    ANSWERS.get().is_some()
}

/// Gives what `write` would, or `None` to leave the text to the system.
pub fn write(header: Header, text: &[u8]) -> Option<isize> {
    // The user has left the debugger, and the rest of the log would flood the terminal.
    if HAS_STOPPED.load(Relaxed) && !is_debugged() {
        return Some(text.len() as isize);
    }
    if !text.contains(&b'\n') || HAS_STOPPED.load(Relaxed) {
        return send::text(header, text);
    }
    // A handler that wrote a line would wait for ever for the turn that its own thread holds.
    let signals = set_blocked_signals(u64::MAX);
    let process = record::getpid();
    while ASKER.swap(process, Acquire) == process {
        usleep(TURN_MICROSECONDS);
    }
    let written = send::text(header, text);
    if written.is_some()
        && send::packet(Header { kind: wire::QUESTION, ..header }, &[])
        && let Some(passtrace) = answer().filter(|&answer| answer != 0)
    {
        allow_debugging_by(passtrace.into());
        let stopped =
            Header { kind: wire::STOPPED, stack: unwind::current_stack(header), ..header };
        send::packet(stopped, &[unwind::bytes_of(&[process as u64])]);
        while !is_debugged() && is_passtrace_there() {
            usleep(DEBUGGER_MICROSECONDS);
        }
        HAS_STOPPED.store(true, Relaxed);
    }
    ASKER.store(0, Release);
    set_blocked_signals(signals);
    written
}

fn answer() -> Option<u32> {
    read_once(ANSWERS.get()?, &mut [0; 4]).try_into().ok().map(u32::from_ne_bytes)
}

fn is_passtrace_there() -> bool {
    ring::is_connected() && ANSWERS.get().and_then(|at| kernel::with_file(at, 0, drop)).is_some()
}

fn is_debugged() -> bool {
    const UNTRACED: &[u8] = b"TracerPid:\t0";
    let mut buffer = [0; 1024];
    let status = read_once(c"/proc/thread-self/status", &mut buffer);
    !status.is_empty() && !status.windows(UNTRACED.len()).any(|window| window == UNTRACED)
}

/// What one `read` of the file gives; nothing if that fails.
fn read_once<'a>(path: &CStr, buffer: &'a mut [u8]) -> &'a [u8] {
    const READ: usize = if cfg!(target_arch = "x86_64") { 0 } else { 63 };
    let (start, room) = (buffer.as_mut_ptr() as usize, buffer.len());
    // SAFETY: the buffer has the stated length.
    let read = |file| unsafe { kernel::call(READ, [file as usize, start, room]) };
    buffer.get(..kernel::with_file(path, 0, read).unwrap_or(0) as usize).unwrap_or_default()
}

/// Gives those that this thread had blocked before.
fn set_blocked_signals(signals: u64) -> u64 {
    const RT_SIGPROCMASK: usize = if cfg!(target_arch = "x86_64") { 14 } else { 135 };
    const SIG_SETMASK: usize = 2;
    let mut before = 0_u64;
    let (new, old) = (&raw const signals as usize, &raw mut before as usize);
    // SAFETY: both sets have the stated size.
    unsafe { kernel::call(RT_SIGPROCMASK, [SIG_SETMASK, new, old, size_of::<u64>()]) };
    before
}

/// Where Yama lets only its ancestors debug a process, lets `process` and its children do so too.
fn allow_debugging_by(process: u64) {
    const PR_SET_PTRACER: c_int = 0x5961_6d61;
    // SAFETY: the option takes only numbers.
    unsafe { prctl(PR_SET_PTRACER, process, 0_u64, 0_u64, 0_u64) };
}
