//! Sends each write with its thread and, wherever a line begins, with its call stack.

use crate::libc::{self, Setting};
use crate::next::{FIRST_VERSION, Next};
use crate::wire::{self, Header};
use crate::{caller, kernel, ring, send, stop, unwind};
use core::ffi::{CStr, c_int, c_void};
use core::mem::transmute;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// How many allocations are reported after the watched words.
const WATCHED_ALLOCATIONS: u8 = 48;
/// No instruction is smaller.
const LEAST_WATCHED_BYTES: usize = 64;
/// On x86-64, the first version of the function is one of 2002, with another layout.
const COND_WAIT_VERSION: &CStr =
    if cfg!(target_arch = "x86_64") { c"GLIBC_2.3.2" } else { FIRST_VERSION };

static PROGRAM: AtomicU64 = AtomicU64::new(0);
static MAIN_THREAD: AtomicU64 = AtomicU64::new(0);
static THREAD_KEY: AtomicU32 = AtomicU32::new(0);
static WATCHED_WORDS: Setting = Setting::unset();
static MALLOC: Next = Next::new(c"malloc", FIRST_VERSION);
static COND_WAIT: Next = Next::new(c"pthread_cond_wait", COND_WAIT_VERSION);

unsafe extern "C" {
    pub safe fn getpid() -> c_int;
    safe fn pthread_getspecific(key: u32) -> usize;
    safe fn pthread_setspecific(key: u32, value: usize) -> c_int;
    safe fn pthread_key_create(key: &mut u32, destructor: extern "C" fn(usize)) -> c_int;
}

/// Says whether the recording can begin.
pub fn start() -> bool {
    // Nothing is left to be searched for once there are threads.
    let mut key = 0;
    if MALLOC.address().and(COND_WAIT.address()).is_none()
        || pthread_key_create(&mut key, end_thread) != 0
    {
        return false;
    }
    THREAD_KEY.store(key, Relaxed);
    WATCHED_WORDS.read(wire::WATCH_VARIABLE);
    stop::start();
    // The process's id would not do alone: `exec` keeps it.
    PROGRAM.store((getpid() as u64) << 40 ^ kernel::ticks(), Relaxed);
    MAIN_THREAD.store(libc::pthread_self(), Relaxed);
    true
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
        let bits = ring::is_wanted().then(|| pthread_getspecific(THREAD_KEY.load(Relaxed)))?;
        let allocations_to_watch = (bits >> 8) as u8;
        Some(Thread { is_mid_line: bits & 1 != 0, is_awake: bits & 2 != 0, allocations_to_watch })
    }

    fn store(self) {
        let flags = usize::from(self.is_mid_line) | usize::from(self.is_awake) << 1;
        let bits = flags | usize::from(self.allocations_to_watch) << 8;
        pthread_setspecific(THREAD_KEY.load(Relaxed), bits);
    }
}

fn header(kind: u32) -> Header {
    let thread = match libc::pthread_self() {
        thread if thread == MAIN_THREAD.load(Relaxed) => wire::MAIN_THREAD,
        thread => thread,
    };
    Header { program: PROGRAM.load(Relaxed), thread, ..send::header(kind) }
}

/// Gives what `write` would, or `None` to leave the text to the system.
pub fn take(text: &[u8], caller: u64) -> Option<isize> {
    let mut thread = Thread::current()?;
    let mut header = header(if caller::is_llvm(caller) { wire::TEXT } else { wire::OTHER_TEXT });
    if stop::is_wanted() {
        return stop::write(header, text);
    }
    let (&last, before_last) = text.split_last()?;
    if !thread.is_mid_line || before_last.contains(&b'\n') {
        if !ring::is_connected() {
            return None;
        }
        // The unwinder may allocate.
        Thread { allocations_to_watch: 0, ..thread }.store();
        header.stack = unwind::current_stack(header);
        if WATCHED_WORDS.get().is_some_and(|words| text.starts_with(words.to_bytes())) {
            thread.allocations_to_watch = WATCHED_ALLOCATIONS;
        }
    }
    Thread { is_mid_line: last != b'\n', is_awake: true, ..thread }.store();
    send::text(header, text)
}

/// Shows who creates an instruction, which many folds do without printing anything.
#[unsafe(no_mangle)]
pub extern "C" fn malloc(size: usize) -> *mut c_void {
    type Malloc = extern "C" fn(usize) -> *mut c_void;
    if size >= LEAST_WATCHED_BYTES
        && let Some(thread) = Thread::current()
        && thread.allocations_to_watch > 0
    {
        report_allocation(thread);
    }
    // The search for `malloc` can do without memory, should it ask for any.
    let Some(next) = MALLOC.address() else { return core::ptr::null_mut() };
    // SAFETY: any `malloc` has this signature.
    unsafe { transmute::<usize, Malloc>(next)(size) }
}

#[inline(never)]
fn report_allocation(thread: Thread) {
    Thread { allocations_to_watch: 0, ..thread }.store();
    let header = header(wire::ALLOCATION);
    send::packet(Header { stack: unwind::current_stack(header), ..header }, &[]);
    Thread { allocations_to_watch: thread.allocations_to_watch - 1, ..thread }.store();
}

/// A thread of a pool waits here for work, which may follow from what other threads have written.
///
/// # Safety
/// As for the C function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pthread_cond_wait(condition: *mut c_void, mutex: *mut c_void) -> c_int {
    type Wait = unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int;
    if let Some(thread) = Thread::current().filter(|thread| thread.is_awake) {
        Thread { is_awake: false, ..thread }.store();
        send::packet(header(wire::WAIT), &[]);
    }
    // A wait may end for no reason, so its caller tries again.
    let Some(next) = COND_WAIT.address() else { return 0 };
    // SAFETY: the caller's own call, to a function of this signature.
    unsafe { transmute::<usize, Wait>(next)(condition, mutex) }
}

extern "C" fn end_thread(_state: usize) {
    send::packet(header(wire::EXIT), &[]);
}
