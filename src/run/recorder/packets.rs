//! Takes the hook's packets out of a compiler's stderr.

use super::wire::{self, HEADER_BYTES, Header};
use memchr::memmem;

/// Who wrote some text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// The hook saw it come from LLVM's streams.
    Llvm,
    /// A script, C's `stdio`, or a compiler that has no hook.
    Other,
}

/// A piece of what came by the ring or down the pipe.
#[derive(Debug, Clone, Copy)]
pub enum Piece<'a> {
    Packet(Header, &'a [u8]),
    Text(Author, &'a [u8]),
}

impl<'a> Piece<'a> {
    /// What it adds to the log.
    pub fn text(self) -> Option<(Author, &'a [u8])> {
        match self {
            Piece::Text(author, text) => Some((author, text)),
            Piece::Packet(Header { kind: wire::TEXT, .. }, text) => Some((Author::Llvm, text)),
            Piece::Packet(Header { kind: wire::OTHER_TEXT, .. }, text) => {
                Some((Author::Other, text))
            }
            Piece::Packet(..) => None,
        }
    }
}

/// The packets in `bytes`, which open with `mark`, and the text of `author` between them.
pub fn pieces(
    mut bytes: &[u8],
    mark: Option<u64>,
    author: Author,
) -> impl Iterator<Item = Piece<'_>> {
    let mark = mark.map(u64::to_ne_bytes);
    std::iter::from_fn(move || {
        let opens = mark.is_some_and(|mark| bytes.starts_with(&mark));
        if let Some((header, body)) = first_packet(bytes).filter(|_| opens) {
            bytes = &bytes[HEADER_BYTES + body.len()..];
            return Some(Piece::Packet(header, body));
        }
        let next_mark = mark.and_then(|mark| memmem::find(bytes.get(1..)?, &mark));
        let text = bytes.split_off(..next_mark.map_or(bytes.len(), |at| at + 1))?;
        (!text.is_empty()).then_some(Piece::Text(author, text))
    })
}

fn first_packet(bytes: &[u8]) -> Option<(Header, &[u8])> {
    let (fields, rest) = bytes.split_at_checked(HEADER_BYTES)?;
    let wide = |at: usize| u64::from_ne_bytes(std::array::from_fn(|index| fields[at + index]));
    let narrow = |at: usize| u32::from_ne_bytes(std::array::from_fn(|index| fields[at + index]));
    let header = Header {
        mark: wide(0),
        program: wide(8),
        thread: wide(16),
        stack: wide(24),
        kind: narrow(32),
        body_bytes: narrow(36),
    };
    let body = rest.get(..wire::MAX_BODY_BYTES.min(header.body_bytes as usize))?;
    Some((header, body))
}

/// The addresses in a packet's body.
pub fn addresses(body: &[u8]) -> impl DoubleEndedIterator<Item = u64> {
    body.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_is_told_from_the_text_around_it() {
        let mark = wire::mark(7);
        let numbers = [mark, 1, 2, 3].map(u64::to_ne_bytes).concat();
        let sizes = [wire::TEXT, 4].map(u32::to_ne_bytes).concat();
        let pipe = [b"one\xff ".as_slice(), &numbers, &sizes, b"two ", b"three\xff"].concat();
        let texts: Vec<_> =
            pieces(&pipe, Some(mark), Author::Other).flat_map(Piece::text).collect();
        let expected: [(_, &[u8]); 3] =
            [(Author::Other, b"one\xff "), (Author::Llvm, b"two "), (Author::Other, b"three\xff")];
        assert_eq!(texts, expected);
    }
}
