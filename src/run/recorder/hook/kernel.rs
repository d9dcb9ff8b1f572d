//! Linux's system calls on x86-64 and AArch64. Made directly, they leave `errno` alone, and no
//! sanitizer sees them.

use core::arch::asm;
use core::ffi::{CStr, c_int};

pub const STDERR: c_int = 2;

const IS_X86: bool = cfg!(target_arch = "x86_64");
const CLOSE: usize = if IS_X86 { 3 } else { 57 };
const FSTAT: usize = if IS_X86 { 5 } else { 80 };
const MMAP: usize = if IS_X86 { 9 } else { 222 };
const IOCTL: usize = if IS_X86 { 16 } else { 29 };
const OPENAT: usize = if IS_X86 { 257 } else { 56 };

/// Gives the result, or the negated error number.
///
/// # Safety
/// As for the system call.
#[inline]
pub unsafe fn call<const N: usize>(number: usize, given: [usize; N]) -> isize {
    let argument = |index: usize| given.get(index).copied().unwrap_or(0);
    let result;
    // SAFETY: the caller vouches for the call.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        asm!("syscall", inlateout("rax") number => result, in("rdi") argument(0),
            in("rsi") argument(1), in("rdx") argument(2), in("r10") argument(3),
            in("r8") argument(4), in("r9") argument(5), lateout("rcx") _, lateout("r11") _,
            options(nostack));
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!("svc 0", in("x8") number, inlateout("x0") argument(0) => result, in("x1") argument(1),
            in("x2") argument(2), in("x3") argument(3), in("x4") argument(4), in("x5") argument(5),
            options(nostack));
    }
    result
}

/// The processor's clock, which takes no system call to read.
#[inline]
pub fn ticks() -> u64 {
    // SAFETY: the instruction only reads a counter.
    #[cfg(target_arch = "x86_64")]
    let ticks = unsafe { core::arch::x86_64::_rdtsc() };
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    let ticks = unsafe {
        let ticks;
        asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack));
        ticks
    };
    ticks
}

/// A `struct stat`, which is no larger on either machine. It is all zeros for a closed file.
fn status(file: c_int) -> [u64; 18] {
    let mut status = [0; 18];
    // SAFETY: the call fills only the array.
    unsafe { call(FSTAT, [file as usize, status.as_mut_ptr() as usize]) };
    status
}

/// The inode of stderr, if that is a pipe.
pub fn pipe_of_stderr() -> Option<u64> {
    const FILE_TYPE: u32 = 0o170_000;
    const PIPE: u32 = 0o010_000;
    let status = status(STDERR);
    let mode = status[if IS_X86 { 3 } else { 2 }] as u32;
    (mode & FILE_TYPE == PIPE).then_some(status[1])
}

/// Whether all that was written to stderr, a pipe, has been read.
pub fn is_stderr_drained() -> bool {
    const FIONREAD: usize = 0x541b;
    let mut unread: c_int = -1;
    // SAFETY: the call fills only the number.
    unsafe { call(IOCTL, [STDERR as usize, FIONREAD, &raw mut unread as usize]) };
    unread == 0
}

/// Lends the file at `path`, opened with `flags`, to `borrower`.
pub fn with_file<T>(path: &CStr, flags: usize, borrower: impl FnOnce(c_int) -> T) -> Option<T> {
    const WORKING_FOLDER: usize = -100_isize as usize;
    const CLOSE_ON_EXEC: usize = 0o2_000_000;
    // SAFETY: the path ends in a zero byte, and the descriptor is closed by its only user.
    unsafe {
        let file = call(OPENAT, [WORKING_FOLDER, path.as_ptr() as usize, flags | CLOSE_ON_EXEC]);
        let result = (file >= 0).then(|| borrower(file as c_int))?;
        call(CLOSE, [file as usize]);
        Some(result)
    }
}

/// The address at which the file at `path` is now shared, if it has just `bytes` bytes.
pub fn map_shared(path: &CStr, bytes: usize) -> Option<usize> {
    const READ_AND_WRITE_AT_ONCE: usize = 0o4_002;
    const READABLE_AND_WRITABLE: usize = 3;
    const SHARED: usize = 1;
    let map = |file: c_int| {
        // SAFETY: a new mapping replaces nothing.
        let map =
            || unsafe { call(MMAP, [0, bytes, READABLE_AND_WRITABLE, SHARED, file as usize]) };
        (status(file)[6] == bytes as u64).then(map)
    };
    with_file(path, READ_AND_WRITE_AT_ONCE, map)??.try_into().ok()
}
