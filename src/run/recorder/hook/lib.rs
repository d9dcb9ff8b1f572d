//! The library that `run --stacks` preloads into a compiler. `build/hook.rs` compiles it.
//!
//! It runs inside `write` and `malloc`, on any thread and in signal handlers. So it takes no lock
//! of its own, and never allocates, which also keeps the addresses that the compiler prints.

#![no_std]

mod libc;
mod send;
mod stop;
mod unwind;
#[path = "../wire.rs"]
mod wire;

use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};
use wire::Header;

/// How many allocations are reported after the watched words.
const WATCHED_ALLOCATIONS: u8 = 48;
/// No instruction is smaller.
const LEAST_WATCHED_BYTES: usize = 64;

/// 0 until `start` has run.
static PIPE: AtomicU64 = AtomicU64::new(0);
static PROGRAM: AtomicU64 = AtomicU64::new(0);
static MAIN_THREAD: AtomicU64 = AtomicU64::new(0);
static THREAD_KEY: AtomicU32 = AtomicU32::new(0);
static WATCHED_WORDS: AtomicPtr<c_char> = AtomicPtr::new(null_mut());

#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = start;

extern "C" fn start() {
    let Some(pipe) = libc::variable(wire::PIPE_VARIABLE) else { return };
    let Some(pipe) = pipe.to_str().ok().and_then(|number| number.parse().ok()) else { return };
    let Some(key) = libc::new_thread_key(end_thread) else { return };
    let words = libc::variable(wire::WATCH_VARIABLE);
    WATCHED_WORDS.store(words.map_or(null_mut(), |words| words.as_ptr().cast_mut()), Relaxed);
    stop::start();
    THREAD_KEY.store(key, Relaxed);
    PROGRAM.store(libc::process_and_time(), Relaxed);
    MAIN_THREAD.store(libc::pthread_self(), Relaxed);
    PIPE.store(pipe, Release);
}

/// A thread's state. It is kept in the pointer of a thread key, because the first use of a
/// thread-local variable may allocate.
#[derive(Clone, Copy)]
struct Thread {
    is_mid_line: bool,
    /// It has written since it last waited.
    is_awake: bool,
    allocations_to_watch: u8,
}

impl Thread {
    fn current() -> Option<Thread> {
        if PIPE.load(Acquire) == 0 {
            return None;
        }
        let bits = libc::pthread_getspecific(THREAD_KEY.load(Relaxed));
        let allocations_to_watch = (bits >> 8) as u8;
        Some(Thread { is_mid_line: bits & 1 != 0, is_awake: bits & 2 != 0, allocations_to_watch })
    }

    fn store(self) {
        let flags = usize::from(self.is_mid_line) | usize::from(self.is_awake) << 1;
        let bits = flags | usize::from(self.allocations_to_watch) << 8;
        libc::pthread_setspecific(THREAD_KEY.load(Relaxed), bits);
    }
}

/// `None` if stderr is no longer passtrace's pipe.
fn header(kind: u32) -> Option<Header> {
    let (pipe, program) = (PIPE.load(Relaxed), PROGRAM.load(Relaxed));
    let thread = match libc::pthread_self() {
        thread if thread == MAIN_THREAD.load(Relaxed) => wire::MAIN_THREAD,
        thread => thread,
    };
    let header = Header { mark: wire::mark(pipe), program, thread, kind, ..Header::default() };
    (libc::pipe_of_stderr() == Some(pipe)).then_some(header)
}

/// # Safety
/// As for the C function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn write(file: c_int, bytes: *const u8, count: usize) -> isize {
    if file == libc::STDERR
        && count > 0
        && let Some(thread) = Thread::current()
        && let Some(header) = header(wire::TEXT)
    {
        // SAFETY: the caller vouches for the bytes.
        let text = unsafe { core::slice::from_raw_parts(bytes, count) };
        return if stop::is_wanted() {
            stop::write(header, text)
        } else {
            record(thread, header, text)
        };
    }
    // SAFETY: the caller's own call.
    unsafe { libc::next_write()(file, bytes, count) }
}

fn record(mut thread: Thread, mut header: Header, text: &[u8]) -> isize {
    let Some((&last, before_last)) = text.split_last() else { return 0 };
    if !thread.is_mid_line || before_last.contains(&b'\n') {
        // The unwinder may allocate.
        Thread { allocations_to_watch: 0, ..thread }.store();
        header.stack = unwind::current_stack(header);
        if begins_with_watched_words(text) {
            thread.allocations_to_watch = WATCHED_ALLOCATIONS;
        }
    }
    Thread { is_mid_line: last != b'\n', is_awake: true, ..thread }.store();
    send::text(header, text)
}

fn begins_with_watched_words(text: &[u8]) -> bool {
    let words = WATCHED_WORDS.load(Relaxed);
    // SAFETY: the strings of the first environment last as long as the process.
    !words.is_null() && text.starts_with(unsafe { CStr::from_ptr(words) }.to_bytes())
}

/// Shows who creates an instruction, which many folds do without printing anything.
#[unsafe(no_mangle)]
pub extern "C" fn malloc(size: usize) -> *mut c_void {
    if size >= LEAST_WATCHED_BYTES
        && let Some(thread) = Thread::current()
        && thread.allocations_to_watch > 0
    {
        report_allocation(thread);
    }
    libc::next_malloc()(size)
}

#[inline(never)]
fn report_allocation(thread: Thread) {
    Thread { allocations_to_watch: 0, ..thread }.store();
    if let Some(header) = header(wire::ALLOCATION) {
        send::packet(Header { stack: unwind::current_stack(header), ..header }, &[]);
    }
    Thread { allocations_to_watch: thread.allocations_to_watch - 1, ..thread }.store();
}

/// A thread of a pool waits here for work, which may follow from what other threads have written.
///
/// # Safety
/// As for the C function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pthread_cond_wait(condition: *mut c_void, mutex: *mut c_void) -> c_int {
    if let Some(thread) = Thread::current().filter(|thread| thread.is_awake) {
        Thread { is_awake: false, ..thread }.store();
        announce(wire::WAIT);
    }
    // SAFETY: the caller's own call.
    unsafe { libc::next_cond_wait()(condition, mutex) }
}

extern "C" fn end_thread(_state: usize) {
    announce(wire::EXIT);
}

fn announce(kind: u32) {
    if let Some(header) = header(kind) {
        send::packet(header, &[]);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    libc::abort()
}
