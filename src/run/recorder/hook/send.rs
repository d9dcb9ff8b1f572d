//! Writes packets.

use crate::libc;
use crate::wire::{HEADER_BYTES, Header, MAX_BODY_BYTES, MAX_PACKET_BYTES};
use core::mem::MaybeUninit;

/// Gives what `write` would.
pub fn text(header: Header, text: &[u8]) -> isize {
    let mut written = 0;
    for piece in text.chunks(MAX_BODY_BYTES) {
        if !packet(header, &[piece]) {
            return if written == 0 { -1 } else { written };
        }
        written += piece.len() as isize;
    }
    written
}

/// Sends `parts` as one body, whole or not at all.
pub fn packet(header: Header, parts: &[&[u8]]) -> bool {
    let body_bytes: usize = parts.iter().map(|part| part.len()).sum();
    if body_bytes > MAX_BODY_BYTES {
        return false;
    }
    let mut packet = MaybeUninit::<[u8; MAX_PACKET_BYTES]>::uninit();
    let start = packet.as_mut_ptr().cast::<u8>();
    let mut length = HEADER_BYTES;
    // SAFETY: the header and the parts fit, and only what they fill is read.
    unsafe {
        start.cast::<Header>().write_unaligned(Header { body_bytes: body_bytes as u32, ..header });
        for part in parts {
            start.add(length).copy_from_nonoverlapping(part.as_ptr(), part.len());
            length += part.len();
        }
        libc::next_write()(libc::STDERR, start, length) == length as isize
    }
}

/// The bytes of `numbers`.
pub fn bytes_of(numbers: &[u64]) -> &[u8] {
    // SAFETY: integers have no padding.
    unsafe { core::slice::from_raw_parts(numbers.as_ptr().cast(), size_of_val(numbers)) }
}
