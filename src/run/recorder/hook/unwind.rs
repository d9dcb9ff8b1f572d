//! Takes the calling thread's stack with the system's unwinder, and describes each stack once.

use crate::libc::{self, Module};
use crate::send;
use crate::wire::{self, Header};
use core::ffi::{CStr, c_char, c_int, c_void};
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Release};

/// The outer frames of a deeper stack are left out.
const MAX_FRAMES: usize = 256;
const PATH_MAX: usize = 4096;
const GO_ON: c_int = 0;
const STOP: c_int = 5;
/// The code that a signal handler returns to: it begins by loading the number of `rt_sigreturn`.
const SIGNAL_RETURN: &[u8] =
    if cfg!(target_arch = "x86_64") { b"\x48\xc7\xc0\x0f\0\0\0" } else { b"\x68\x11\x80\xd2" };

/// The hashes of stacks that were sent. One that is pushed out is only sent again.
static SENT: [AtomicU64; 1 << 16] = [const { AtomicU64::new(0) }; 1 << 16];
/// `Module::loads` when the modules were last sent.
static SENT_LOADS: AtomicU64 = AtomicU64::new(0);

#[repr(C)]
struct Frames {
    addresses: [u64; MAX_FRAMES],
    count: usize,
}

#[link(name = "gcc_s")]
unsafe extern "C" {
    safe fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, &mut Frames) -> c_int,
        frames: &mut Frames,
    ) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> u64;
}

unsafe extern "C" {
    safe fn __errno_location() -> *mut c_int;
    fn realpath(path: *const c_char, resolved: *mut c_char) -> *const c_char;
}

/// The bytes of `numbers`.
pub fn bytes_of(numbers: &[u64]) -> &[u8] {
    // SAFETY: integers have no padding.
    unsafe { core::slice::from_raw_parts(numbers.as_ptr().cast(), size_of_val(numbers)) }
}

/// The hash of the current stack, which passtrace has then been told of; 0 if that failed.
pub fn current_stack(header: Header) -> u64 {
    // SAFETY: the location is this thread's own.
    let errno = unsafe { __errno_location().read() };
    let mut frames = Frames { addresses: [0; MAX_FRAMES], count: 0 };
    _Unwind_Backtrace(add_frame, &mut frames);
    let hash = describe(header, frames.addresses.get(..frames.count).unwrap_or_default());
    // SAFETY: as above.
    unsafe { __errno_location().write(errno) };
    hash
}

extern "C" fn add_frame(context: *mut c_void, frames: &mut Frames) -> c_int {
    // SAFETY: the unwinder gave the context.
    let address = unsafe { _Unwind_GetIP(context) };
    let Some(slot) = frames.addresses.get_mut(frames.count) else { return STOP };
    // Beyond a signal handler the stack may be broken, and a second fault would cut the
    // compiler's report of the first.
    if address == 0 || is_signal_return(address) {
        return STOP;
    }
    *slot = address;
    frames.count += 1;
    GO_ON
}

fn is_signal_return(address: u64) -> bool {
    // SAFETY: it is an address of code, and a byte is read only if an instruction goes on there.
    let byte = |index| unsafe { (address as *const u8).add(index).read_volatile() };
    SIGNAL_RETURN.iter().enumerate().all(|(index, &expected)| byte(index) == expected)
}

fn describe(header: Header, addresses: &[u64]) -> u64 {
    let mix = |hash: u64, address: &u64| {
        (hash ^ address).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    let stack = addresses.iter().fold(header.program, mix).max(1);
    let slot = &SENT[stack as usize % SENT.len()];
    if slot.load(Acquire) != stack {
        send_modules(header);
        if !send::packet(Header { kind: wire::STACK, stack, ..header }, &[bytes_of(addresses)]) {
            return 0;
        }
        slot.store(stack, Release);
    }
    stack
}

/// Sends all modules, if one was loaded since the last time.
fn send_modules(header: Header) {
    // `stack` brings back the count of loads.
    let mut header = Header { kind: wire::MODULE, ..header };
    libc::each_module(send_module, &mut header);
    SENT_LOADS.store(header.stack, Release);
}

extern "C" fn send_module(module: &Module, _size: usize, header: &mut Header) -> c_int {
    header.stack = module.loads;
    if module.loads == SENT_LOADS.load(Acquire) {
        return STOP;
    }
    // passtrace leaves out the frames of a module that it has not been told of.
    if module.holds(&raw const SENT as u64) {
        return GO_ON;
    }
    let mut path = [0; PATH_MAX];
    // SAFETY: the loader describes a loaded module, and `path` has the room that `realpath` needs.
    let path = unsafe {
        let name = if *module.name == 0 { c"/proc/self/exe".as_ptr() } else { module.name };
        if realpath(name, path.as_mut_ptr()).is_null() {
            return GO_ON;
        }
        CStr::from_ptr(path.as_ptr())
    };
    let loaded = || module.loaded_segments();
    let start = loaded().map(|segment| segment.address).min().unwrap_or(0);
    let end = loaded().map(|segment| segment.address + segment.bytes).max().unwrap_or(0);
    let place = [module.bias, module.bias.wrapping_add(start), module.bias.wrapping_add(end)];
    send::packet(*header, &[bytes_of(&place), path.to_bytes()]);
    GO_ON
}
