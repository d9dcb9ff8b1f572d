//! What the hook needs of glibc on x86-64 and AArch64. It is compiled without Cargo, so without crates.

use core::ffi::{CStr, c_char, c_int, c_long, c_void};
use core::mem::transmute;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub const STDERR: c_int = 2;
pub const PATH_MAX: usize = 4096;
pub const PT_LOAD: u32 = 1;

const RTLD_NEXT: *mut c_void = -1_isize as *mut c_void;
const CLOCK_MONOTONIC: c_int = 1;
/// Before 2.33 glibc has no function `fstat`.
const SYS_FSTAT: c_long = if cfg!(target_arch = "x86_64") { 5 } else { 80 };
/// On x86-64, the function of that name without a version is one of 2002, with another layout.
const COND_WAIT_VERSION: &CStr =
    if cfg!(target_arch = "x86_64") { c"GLIBC_2.3.2" } else { c"GLIBC_2.17" };

/// The start of `dl_phdr_info`.
#[repr(C)]
pub struct Module {
    pub bias: u64,
    pub name: *const c_char,
    pub segments: *const Segment,
    pub segment_count: u16,
    /// How many modules the process has ever loaded.
    pub loads: u64,
}

/// `Elf64_Phdr`.
#[repr(C)]
pub struct Segment {
    pub kind: u32,
    flags: u32,
    offset: u64,
    pub address: u64,
    physical_address: u64,
    file_bytes: u64,
    pub bytes: u64,
    alignment: u64,
}

#[link(name = "dl")]
#[link(name = "pthread")]
#[link(name = "c")]
unsafe extern "C" {
    pub safe fn abort() -> !;
    pub safe fn pthread_self() -> u64;
    pub safe fn pthread_getspecific(key: u32) -> usize;
    pub safe fn pthread_setspecific(key: u32, value: usize) -> c_int;
    pub safe fn dl_iterate_phdr(
        visit: extern "C" fn(&Module, usize, &mut crate::wire::Header) -> c_int,
        state: &mut crate::wire::Header,
    ) -> c_int;
    pub safe fn __errno_location() -> *mut c_int;
    pub fn realpath(path: *const c_char, resolved: *mut c_char) -> *const c_char;
    pub safe fn getpid() -> c_int;
    pub safe fn usleep(microseconds: u32) -> c_int;
    safe fn close(file: c_int) -> c_int;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn read(file: c_int, buffer: *mut u8, count: usize) -> isize;
    fn prctl(option: c_int, ...) -> c_int;
    safe fn clock_gettime(clock: c_int, time: &mut [u64; 2]) -> c_int;
    safe fn pthread_key_create(key: &mut u32, destructor: extern "C" fn(usize)) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlvsym(handle: *mut c_void, name: *const c_char, version: *const c_char) -> *mut c_void;
    fn syscall(number: c_long, ...) -> c_long;
}

pub fn variable(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: the strings of the first environment last as long as the process.
    unsafe { getenv(name.as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) }
}

pub fn new_thread_key(destructor: extern "C" fn(usize)) -> Option<u32> {
    let mut key = 0;
    (pthread_key_create(&mut key, destructor) == 0).then_some(key)
}

/// The process's id would not do alone: `exec` keeps it.
pub fn process_and_time() -> u64 {
    let mut time = [0; 2];
    clock_gettime(CLOCK_MONOTONIC, &mut time);
    (getpid() as u64) << 40 ^ time[0] << 30 ^ time[1]
}

/// The inode of stderr, if that is a pipe.
pub fn pipe_of_stderr() -> Option<u64> {
    const FILE_TYPE: u32 = 0o170_000;
    const PIPE: u32 = 0o010_000;
    let mut status = [0_u64; 18];
    // SAFETY: `struct stat` is no larger on either machine.
    let is_open = unsafe { syscall(SYS_FSTAT, STDERR, status.as_mut_ptr()) } == 0;
    let mode = status[if cfg!(target_arch = "x86_64") { 3 } else { 2 }] as u32;
    (is_open && mode & FILE_TYPE == PIPE).then_some(status[1])
}

/// What one `read` of the file gives; nothing if that fails.
pub fn read_once<'a>(path: &CStr, buffer: &'a mut [u8]) -> &'a [u8] {
    const INTERRUPTED: c_int = 4;
    const READ_AND_CLOSE_ON_EXEC: c_int = 0o2_000_000;
    // SAFETY: the buffer has the stated length, and errno is this thread's own.
    let length = unsafe {
        let file = open(path.as_ptr(), READ_AND_CLOSE_ON_EXEC);
        let mut length = read(file, buffer.as_mut_ptr(), buffer.len());
        while length < 0 && *__errno_location() == INTERRUPTED {
            length = read(file, buffer.as_mut_ptr(), buffer.len());
        }
        close(file);
        length
    };
    buffer.get(..length as usize).unwrap_or_default()
}

/// Where Yama lets only its ancestors debug a process, lets `process` and its children do so too.
pub fn allow_debugging_by(process: u64) {
    const PR_SET_PTRACER: c_int = 0x5961_6d61;
    // SAFETY: the option takes only numbers.
    unsafe { prctl(PR_SET_PTRACER, process, 0_u64, 0_u64, 0_u64) };
}

/// Defines a function that gives the one that the hook stands in front of.
macro_rules! next {
    ($name:ident: $signature:ty = $lookup:expr) => {
        pub fn $name() -> $signature {
            static FOUND: AtomicPtr<c_void> = AtomicPtr::new(core::ptr::null_mut());
            if FOUND.load(Relaxed).is_null() {
                // SAFETY: the names end in a zero byte.
                FOUND.store(unsafe { $lookup }, Relaxed);
            }
            // SAFETY: glibc has the function, with this signature.
            unsafe { transmute::<*mut c_void, $signature>(FOUND.load(Relaxed)) }
        }
    };
}

next!(next_write: unsafe extern "C" fn(c_int, *const u8, usize) -> isize
    = dlsym(RTLD_NEXT, c"write".as_ptr()));
next!(next_malloc: extern "C" fn(usize) -> *mut c_void = dlsym(RTLD_NEXT, c"malloc".as_ptr()));
next!(next_cond_wait: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int
    = dlvsym(RTLD_NEXT, c"pthread_cond_wait".as_ptr(), COND_WAIT_VERSION.as_ptr()));
