//! Takes the hook's packets out of a compiler's stderr.

use super::wire::{HEADER_BYTES, Header, MAX_BODY_BYTES};
use memchr::memmem;
use std::io::{self, Read};

const READ_BYTES: usize = 64 << 10;

/// A piece of what came down the pipe.
#[derive(Debug)]
pub enum Piece<'a> {
    Packet(Header, &'a [u8]),
    /// What the hook did not see: a program without it, or C's `stdio`.
    Plain(&'a [u8]),
}

/// A pipe that a hooked compiler writes to.
pub struct Packets<R> {
    pipe: R,
    mark: u64,
    buffer: Vec<u8>,
    /// How much of `buffer` is the start of a piece.
    kept: usize,
}

impl<R: Read> Packets<R> {
    pub fn new(pipe: R, mark: u64) -> Packets<R> {
        Packets { pipe, mark, buffer: vec![0; READ_BYTES], kept: 0 }
    }

    /// Reads once, and hands on the pieces that are whole. Gives the bytes read; 0 at the end.
    pub fn read(&mut self, mut take: impl FnMut(Piece<'_>)) -> io::Result<usize> {
        let length = self.pipe.read(&mut self.buffer[self.kept..])?;
        let (mut start, end) = (0, self.kept + length);
        while let Some((piece, size)) = first_piece(&self.buffer[start..end], self.mark) {
            take(piece);
            start += size;
        }
        if length == 0 && start < end {
            take(Piece::Plain(&self.buffer[start..end]));
            start = end;
        }
        self.buffer.copy_within(start..end, 0);
        self.kept = end - start;
        Ok(length)
    }
}

/// The first piece of `bytes` and its length, or `None` if more bytes are needed to tell.
fn first_piece(bytes: &[u8], mark: u64) -> Option<(Piece<'_>, usize)> {
    let mark_bytes = mark.to_ne_bytes();
    if !bytes.starts_with(&mark_bytes) {
        let mut tails = bytes.len().saturating_sub(mark_bytes.len())..bytes.len();
        let begun = || tails.find(|&at| mark_bytes.starts_with(&bytes[at..]));
        let end = memmem::find(bytes, &mark_bytes).or_else(begun).unwrap_or(bytes.len());
        return (end > 0).then(|| (Piece::Plain(&bytes[..end]), end));
    }
    let (fields, rest) = bytes.split_at_checked(HEADER_BYTES)?;
    let wide = |at: usize| u64::from_ne_bytes(std::array::from_fn(|index| fields[at + index]));
    let narrow = |at: usize| u32::from_ne_bytes(std::array::from_fn(|index| fields[at + index]));
    let header = Header {
        mark,
        program: wide(8),
        thread: wide(16),
        stack: wide(24),
        kind: narrow(32),
        body_bytes: narrow(36),
    };
    let body = rest.get(..MAX_BODY_BYTES.min(header.body_bytes as usize))?;
    Some((Piece::Packet(header, body), HEADER_BYTES + body.len()))
}

/// The addresses in a packet's body.
pub fn addresses(body: &[u8]) -> impl DoubleEndedIterator<Item = u64> {
    body.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::recorder::wire;

    #[test]
    fn the_pieces_do_not_depend_on_how_the_pipe_is_read() {
        let mark = wire::mark(7);
        let numbers = [mark, 1, 2, 3].map(u64::to_ne_bytes).concat();
        let sizes = [wire::TEXT, 4].map(u32::to_ne_bytes).concat();
        let pipe = [b"one\xff ".as_slice(), &numbers, &sizes, b"two ", b"three\xff"].concat();
        for cut in 1..pipe.len() {
            let mut packets = Packets::new(pipe[..cut].chain(&pipe[cut..]), mark);
            let (mut plain, mut sent) = (Vec::new(), Vec::new());
            let mut take = |piece: Piece<'_>| match piece {
                Piece::Plain(text) => plain.extend_from_slice(text),
                Piece::Packet(header, body) => sent.push((header.stack, body.to_vec())),
            };
            while packets.read(&mut take).unwrap() > 0 {}
            assert_eq!(plain, b"one\xff three\xff");
            assert_eq!(sent, [(3, b"two ".to_vec())]);
        }
    }
}
