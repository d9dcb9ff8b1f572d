//! What both libraries need of glibc. They are compiled without Cargo, so without crates.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The start of `dl_phdr_info`.
#[repr(C)]
pub struct Module {
    pub bias: u64,
    pub name: *const c_char,
    segments: *const Segment,
    segment_count: u16,
    /// How many modules the process has ever loaded.
    pub loads: u64,
}

/// `Elf64_Phdr`.
#[repr(C)]
pub struct Segment {
    kind: u32,
    pub flags: u32,
    offset: u64,
    pub address: u64,
    physical_address: u64,
    file_bytes: u64,
    pub bytes: u64,
    alignment: u64,
}

impl Module {
    pub fn loaded_segments(&self) -> impl Iterator<Item = &Segment> {
        const PT_LOAD: u32 = 1;
        // SAFETY: the loader describes a loaded module.
        let all = unsafe { core::slice::from_raw_parts(self.segments, self.segment_count.into()) };
        all.iter().filter(|segment| segment.kind == PT_LOAD)
    }

    pub fn holds(&self, address: u64) -> bool {
        let inner = address.wrapping_sub(self.bias);
        self.loaded_segments().any(|segment| inner.wrapping_sub(segment.address) < segment.bytes)
    }
}

#[link(name = "dl")]
#[link(name = "pthread")]
#[link(name = "c")]
unsafe extern "C" {
    pub safe fn abort() -> !;
    pub safe fn pthread_self() -> u64;
    fn dl_iterate_phdr(visit: *const c_void, state: *mut c_void) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
}

/// Calls `visit` for each module in the loader's order, until it gives other than 0.
pub fn each_module<T>(visit: extern "C" fn(&Module, usize, &mut T) -> c_int, state: &mut T) {
    // SAFETY: the loader hands `state` back to `visit`, which takes that type.
    unsafe { dl_iterate_phdr(visit as *const c_void, core::ptr::from_mut(state).cast()) };
}

pub fn variable(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: the strings of the first environment last as long as the process.
    unsafe { getenv(name.as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) }
}

/// A variable as it was when the program started. `getenv` is not safe once there are threads.
pub struct Setting(AtomicPtr<c_char>);

impl Setting {
    pub const fn unset() -> Setting {
        Setting(AtomicPtr::new(core::ptr::null_mut()))
    }

    pub fn read(&self, name: &CStr) {
        if let Some(value) = variable(name) {
            self.0.store(value.as_ptr().cast_mut(), Relaxed);
        }
    }

    pub fn get(&self) -> Option<&'static CStr> {
        let value = self.0.load(Relaxed);
        // SAFETY: it came from `variable`.
        (!value.is_null()).then(|| unsafe { CStr::from_ptr(value) })
    }
}
