//! Finds the functions that the hook stands in front of.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::transmute;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const RTLD_DEFAULT: *mut c_void = core::ptr::null_mut();
const RTLD_NEXT: *mut c_void = -1_isize as *mut c_void;
/// The version of all functions that the machine's first glibc had.
pub const FIRST_VERSION: &CStr =
    if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };

static WRITE: Next = Next::new(c"write", FIRST_VERSION);
static IS_ALONE: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> usize;
    fn dlvsym(handle: *mut c_void, name: *const c_char, version: *const c_char) -> usize;
    /// glibc's `write`, by another name.
    fn __write(file: c_int, bytes: *const u8, count: usize) -> isize;
}

/// The definition that the program would call without the hook.
pub struct Next {
    name: &'static CStr,
    version: &'static CStr,
    found: AtomicUsize,
    is_searching: AtomicBool,
}

impl Next {
    pub const fn new(name: &'static CStr, version: &'static CStr) -> Next {
        Next { name, version, found: AtomicUsize::new(0), is_searching: AtomicBool::new(false) }
    }

    /// `None` if there is none, and for a call that the search itself makes.
    #[inline]
    pub fn address(&self) -> Option<usize> {
        if self.found.load(Relaxed) == 0 && !self.is_searching.swap(true, Relaxed) {
            self.found.store(self.search(), Relaxed);
        }
        Some(self.found.load(Relaxed)).filter(|&address| address != 0)
    }

    /// The loader binds a call to the first definition that has its version or has none. `dlsym`
    /// misses one that has only an old version, as in `libc_malloc_debug.so`, and `dlvsym` one that
    /// has none, as in a sanitizer. So both are asked, and the earlier module wins.
    #[cold]
    fn search(&self) -> usize {
        let name = self.name.as_ptr();
        // SAFETY: the names end in a zero byte.
        let (exact, newest) =
            unsafe { (dlvsym(RTLD_NEXT, name, self.version.as_ptr()), dlsym(RTLD_NEXT, name)) };
        if rank_of_module(newest) < rank_of_module(exact) { newest } else { exact }
    }
}

/// Searches now, since a signal handler may not.
pub fn start() {
    // SAFETY: the name ends in a zero byte.
    let first = unsafe { dlsym(RTLD_DEFAULT, c"write".as_ptr()) };
    let is_first = rank_of_module(first) == rank_of_module(&raw const IS_ALONE as usize);
    let is_last = WRITE.address() == Some(__write as *const () as usize);
    IS_ALONE.store(is_first && is_last, Relaxed);
}

/// Whether nothing else stands in front of `write`. A sanitizer does, and would take the hook's
/// use of shared memory for a fault of the program's.
#[inline]
pub fn is_alone() -> bool {
    IS_ALONE.load(Relaxed)
}

/// # Safety
/// As for the C function.
#[inline]
pub unsafe fn write(file: c_int, bytes: *const u8, count: usize) -> isize {
    type Write = unsafe extern "C" fn(c_int, *const u8, usize) -> isize;
    // SAFETY: any `write` has this signature, and the caller vouches for the arguments.
    unsafe {
        let next = WRITE.address().map_or(__write as Write, |next| transmute::<usize, Write>(next));
        next(file, bytes, count)
    }
}

/// The place in the loader's list of the module that holds `address`; the last if none does. The list
/// is walked directly, since a sanitizer that is still starting may be the caller.
fn rank_of_module(address: usize) -> usize {
    /// `Dl_info`, and the start of `link_map`.
    type Words = [usize; 5];
    const RTLD_DL_LINKMAP: c_int = 2;
    const PREVIOUS: usize = 4;
    unsafe extern "C" {
        fn dladdr1(at: usize, info: &mut Words, module: &mut *const Words, flags: c_int) -> c_int;
    }
    let mut module = core::ptr::null();
    // SAFETY: the call fills only the two places, and the loader's list ends in a null pointer.
    unsafe {
        if dladdr1(address, &mut [0; 5], &mut module, RTLD_DL_LINKMAP) == 0 {
            return usize::MAX;
        }
        let previous = |module: &&Words| (module[PREVIOUS] as *const Words).as_ref();
        core::iter::successors(module.as_ref(), previous).count()
    }
}
