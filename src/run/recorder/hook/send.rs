//! Sends packets, by the ring or down the pipe.

use crate::ring::{self, Route};
use crate::wire::{self, HEADER_BYTES, Header, MAX_BODY_BYTES, MAX_PACKET_BYTES};
use crate::{kernel, next};
use core::mem::MaybeUninit;

/// A header that names no thread and no stack.
pub fn header(kind: u32) -> Header {
    Header { mark: wire::mark(ring::pipe()), kind, ..Header::default() }
}

/// Gives what `write` would, or `None` if nothing could be sent. The system then says why.
pub fn text(header: Header, text: &[u8]) -> Option<isize> {
    let sent = text.chunks(MAX_BODY_BYTES).take_while(|piece| packet(header, &[piece]));
    Some(sent.map(|piece| piece.len() as isize).sum()).filter(|&written| written > 0)
}

/// Sends `parts` as one body, whole or not at all.
#[inline(never)]
pub fn packet(header: Header, parts: &[&[u8]]) -> bool {
    let body_bytes: usize = parts.iter().map(|part| part.len()).sum();
    if body_bytes > MAX_BODY_BYTES {
        return false;
    }
    let mut room = MaybeUninit::<[u8; MAX_PACKET_BYTES]>::uninit();
    let start = room.as_mut_ptr().cast::<u8>();
    let mut length = HEADER_BYTES;
    // SAFETY: the header and the parts fit, and only what they fill is read.
    let packet = unsafe {
        start.cast::<Header>().write_unaligned(Header { body_bytes: body_bytes as u32, ..header });
        for part in parts {
            start.add(length).copy_from_nonoverlapping(part.as_ptr(), part.len());
            length += part.len();
        }
        core::slice::from_raw_parts(start, length)
    };
    // Only the pipe wakes passtrace.
    let route = match header.kind {
        wire::QUESTION | wire::STOPPED if ring::is_connected() => Route::Pipe,
        _ => ring::add(&[packet]),
    };
    match route {
        Route::Ring => true,
        // SAFETY: the bytes are those of a slice.
        Route::Pipe => length as isize == unsafe { next::write(kernel::STDERR, start, length) },
        Route::Neither => false,
    }
}
