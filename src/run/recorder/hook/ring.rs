//! Adds bytes to the ring in shared memory, where that keeps their order. `wire.rs` has the rule.
//!
//! To see that stderr is still passtrace's pipe, and empty, takes two system calls. But to change
//! either takes one too. So where a thread's last write was less than a system call ago, as between
//! most of the `<<` of one line, the answer still holds.

use crate::libc::{self, Setting};
use crate::wire::{self, RING_BYTES, Ring};
use crate::{kernel, next};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU64, AtomicUsize};

/// `ADDRESS` before the ring was looked for, and after it was not found.
const NOT_YET: usize = 0;
const MISSING: usize = 1;
/// The holder of the lock may be dead, or be the thread that this signal handler has interrupted.
const LOCK_TRIES: u32 = 64;
/// The first system calls of a process are slower than the rest.
const TIMED_CALLS: u32 = 32;

/// The inode of passtrace's pipe; 0 if the hook is to do nothing.
static PIPE: AtomicU64 = AtomicU64::new(0);
static PATH: Setting = Setting::unset();
static ADDRESS: AtomicUsize = AtomicUsize::new(NOT_YET);
/// No system call is done in fewer ticks.
static CALL_TICKS: AtomicU64 = AtomicU64::new(0);
/// The thread of this process that last added to the ring, and when.
static LAST_THREAD: AtomicU64 = AtomicU64::new(0);
static LAST_TICKS: AtomicU64 = AtomicU64::new(0);

/// Which way some bytes take to passtrace.
pub enum Route {
    /// They are in the ring.
    Ring,
    /// They must go down the pipe, as a packet.
    Pipe,
    /// Stderr does not lead to passtrace.
    Neither,
}

pub fn start() {
    let pipe = libc::variable(wire::PIPE_VARIABLE).and_then(|pipe| pipe.to_str().ok());
    PATH.read(wire::RING_VARIABLE);
    PIPE.store(pipe.and_then(|number| number.parse().ok()).unwrap_or(0), Release);
}

#[inline]
pub fn is_wanted() -> bool {
    PIPE.load(Acquire) != 0
}

pub fn pipe() -> u64 {
    PIPE.load(Relaxed)
}

/// Whether stderr leads to passtrace.
pub fn is_connected() -> bool {
    open_ring().is_some() && is_stderr_the_pipe()
}

/// Adds all of `parts`, or none.
#[inline]
pub fn add(parts: &[&[u8]]) -> Route {
    let Some(ring) = open_ring() else { return Route::Neither };
    let (thread, mut now) = (libc::pthread_self(), kernel::ticks());
    let is_known = now.wrapping_sub(LAST_TICKS.load(Acquire)) < CALL_TICKS.load(Relaxed)
        && LAST_THREAD.load(Relaxed) == thread;
    if !is_known {
        if !is_stderr_the_pipe() {
            return Route::Neither;
        }
        if !next::is_alone() || !kernel::is_stderr_drained() {
            return Route::Pipe;
        }
        now = kernel::ticks();
    }
    if !(0..LOCK_TRIES).any(|_| !ring.is_locked.swap(true, Acquire)) {
        return Route::Pipe;
    }
    let fits = copy_in(ring, parts);
    if fits {
        LAST_THREAD.store(thread, Relaxed);
        LAST_TICKS.store(now, Release);
    }
    ring.is_locked.store(false, Release);
    if fits { Route::Ring } else { Route::Pipe }
}

/// The caller holds the lock.
#[inline]
fn copy_in(ring: &Ring, parts: &[&[u8]]) -> bool {
    let mut position = ring.written.load(Relaxed);
    let used = position.wrapping_sub(ring.taken.load(Acquire)) as usize;
    if parts.iter().map(|part| part.len()).sum::<usize>() > RING_BYTES.saturating_sub(used) {
        return false;
    }
    let start = ring.bytes.get().cast::<u8>();
    for part in parts {
        let (offset, fitting) = wire::place_in_ring(position, part.len());
        // SAFETY: both stretches lie in the ring, in the room that passtrace has given back.
        unsafe {
            start.add(offset).copy_from_nonoverlapping(part.as_ptr(), fitting);
            if fitting < part.len() {
                start.copy_from_nonoverlapping(part.as_ptr().add(fitting), part.len() - fitting);
            }
        }
        position += part.len() as u64;
    }
    ring.written.store(position, Release);
    true
}

fn is_stderr_the_pipe() -> bool {
    kernel::pipe_of_stderr() == Some(pipe())
}

#[inline]
fn open_ring() -> Option<&'static Ring> {
    if ADDRESS.load(Acquire) == NOT_YET && is_stderr_the_pipe() {
        map();
    }
    let address = Some(ADDRESS.load(Acquire)).filter(|&address| address > MISSING)?;
    // SAFETY: the mapping has the ring's size, is never undone, and any bytes are a valid ring.
    let ring = unsafe { &*(address as *const Ring) };
    // After passtrace has gone, its path may lead to another process's file.
    (ring.pipe.load(Relaxed) == pipe() && !ring.is_closed.load(Relaxed)).then_some(ring)
}

/// Two threads may both do this, and then one mapping is left unused.
#[cold]
fn map() {
    let time_a_call = |_| {
        let before = kernel::ticks();
        kernel::is_stderr_drained();
        kernel::ticks().wrapping_sub(before)
    };
    // The calls that matter do more work than this one. The rest is a margin.
    CALL_TICKS.store((0..TIMED_CALLS).map(time_a_call).min().unwrap_or(0) / 8 * 7, Relaxed);
    let address = PATH.get().and_then(|path| kernel::map_shared(path, size_of::<Ring>()));
    ADDRESS.store(address.unwrap_or(MISSING), Release);
}
