//! What the hook and passtrace agree on. Both compile this file, each for one direction.
//!
//! The hook sends packets down the compiler's own stderr, so that they keep their order with the
//! bytes that it does not see, and nothing is left behind in a process that dies.

/// Holds the inode of the pipe that passtrace reads. Any other stderr is left alone.
pub const PIPE_VARIABLE: &core::ffi::CStr = c"PASSTRACE_PIPE";
/// Holds the words after which a thread's allocations are reported.
pub const WATCH_VARIABLE: &core::ffi::CStr = c"PASSTRACE_WATCH";
/// Holds the path of the pipe that brings an answer to each `QUESTION`. If it is set, the hook
/// looks for a line to stop at and takes no stacks until then.
pub const ANSWERS_VARIABLE: &core::ffi::CStr = c"PASSTRACE_ANSWERS";

/// Linux's `PIPE_BUF`: a write of this size is never split.
pub const MAX_PACKET_BYTES: usize = 4096;
pub const HEADER_BYTES: usize = size_of::<Header>();
pub const MAX_BODY_BYTES: usize = MAX_PACKET_BYTES - HEADER_BYTES;

/// The body is what a thread wrote. `stack` is set if a line begins in it.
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
