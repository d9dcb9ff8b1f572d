//! What the hook and passtrace agree on. Both compile this file, each for one direction.
//!
//! The compiler's stderr is a pipe, and beside it lies a `Ring` in shared memory. The hook adds to
//! the ring only while the pipe is empty, and otherwise sends a packet down the pipe. passtrace
//! counts the bytes in the pipe, empties the ring, and only then reads those bytes. So the two keep
//! one order, the hook never waits for passtrace, and nothing is left behind in a process that dies.

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, AtomicU64};

/// Holds the inode of the pipe that passtrace reads. Any other stderr is left alone.
pub const PIPE_VARIABLE: &core::ffi::CStr = c"PASSTRACE_PIPE";
/// Holds the path of the file in which the `Ring` lies.
pub const RING_VARIABLE: &core::ffi::CStr = c"PASSTRACE_RING";
/// Holds the words after which a thread's allocations are reported.
pub const WATCH_VARIABLE: &core::ffi::CStr = c"PASSTRACE_WATCH";
/// Holds the path of the pipe that brings an answer to each `QUESTION`. If it is set, the hook
/// looks for a line to stop at and takes no stacks until then.
pub const ANSWERS_VARIABLE: &core::ffi::CStr = c"PASSTRACE_ANSWERS";

/// Linux's `PIPE_BUF`: a write of this size is never split.
pub const MAX_PACKET_BYTES: usize = 4096;
pub const HEADER_BYTES: usize = size_of::<Header>();
pub const MAX_BODY_BYTES: usize = MAX_PACKET_BYTES - HEADER_BYTES;

/// The body is what a thread wrote with LLVM's streams. `stack` is set if a line begins in it.
pub const TEXT: u32 = 1;
/// The body is the addresses of `stack`, innermost first.
pub const STACK: u32 = 2;
/// The body is a load bias, the first address and the one past the last, and then a path.
pub const MODULE: u32 = 3;
/// A thread allocated memory from `stack`.
pub const ALLOCATION: u32 = 4;
/// A thread that has written now waits for a condition.
pub const WAIT: u32 = 5;
/// A thread that has written ends.
pub const EXIT: u32 = 6;
/// A thread has finished a line, and waits for a `u32`: 0 to go on, or passtrace's process id
/// to stop for a debugger that it starts.
pub const QUESTION: u32 = 7;
/// A thread waits at `stack` for a debugger. The body is its process's id.
pub const STOPPED: u32 = 8;
/// The same as `TEXT`, for a write that is not known to be LLVM's.
pub const OTHER_TEXT: u32 = 9;

/// Several times what a compiler prints between two of passtrace's looks.
pub const RING_BYTES: usize = 2 << 20;

/// Holds packets and, outside them, text from LLVM's streams. It is all zeros at first.
#[repr(C)]
pub struct Ring {
    /// The inode of the pipe that it belongs to.
    pub pipe: AtomicU64,
    /// How many bytes were ever added. A writer that dies before it counts its bytes adds none.
    pub written: AtomicU64,
    /// How many bytes passtrace has taken.
    pub taken: AtomicU64,
    /// A writer holds this while it adds its bytes.
    pub is_locked: AtomicBool,
    /// passtrace has left, and whoever reads the pipe now knows no packets.
    pub is_closed: AtomicBool,
    pub bytes: UnsafeCell<[u8; RING_BYTES]>,
}

/// Where `count` bytes lie in `Ring::bytes`, from `position` in the stream: the offset, and how many
/// of them fit there. The rest lie at the start.
pub fn place_in_ring(position: u64, count: usize) -> (usize, usize) {
    let offset = position as usize % RING_BYTES;
    (offset, count.min(RING_BYTES - offset))
}

/// `thread` of a process's first thread.
pub const MAIN_THREAD: u64 = 0;

/// Opens a packet. It has no padding, and the machine's byte order.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct Header {
    pub mark: u64,
    /// Tells apart the programs that share the pipe, since their addresses overlap.
    pub program: u64,
    pub thread: u64,
    /// A hash of the addresses; 0 for none.
    pub stack: u64,
    pub kind: u32,
    pub body_bytes: u32,
}

/// What tells a packet from other bytes. It differs from run to run, so no input can hold it.
pub fn mark(pipe: u64) -> u64 {
    // The first byte is in no UTF-8 text.
    u64::from_le((pipe ^ 0x5354_4143_4b53).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 0xff)
}
