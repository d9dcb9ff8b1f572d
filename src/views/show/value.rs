//! `--value`.

use super::widener::{Backlog, Next, Visibility, Widener};
use crate::analysis::AnalysedLine as Line;
use crate::analysis::allocator::{AllocatorAction, AllocatorStep};
use crate::analysis::tags;
use crate::model::SiteId;
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::{io, sync::Arc};

/// A longer message is a dump, whatever its heading.
const MAX_MESSAGE_LINES: usize = 24;
/// No function splits one register so often; this only keeps memory bounded.
const MAX_FOLLOWED_REGISTERS: usize = 1 << 16;
const MAX_REGISTER_BYTES: usize = 32;

/// Keeps the messages that name one of some values, or a piece that was split off one.
pub struct Values<'a> {
    names: &'a [String],
    pieces: Pieces,
    scope: (u32, Option<Arc<str>>),
    site: Option<SiteId>,
    message: Backlog,
    names_value: bool,
    is_dump: bool,
}

impl<'a> Values<'a> {
    pub fn new(names: &'a [String]) -> Self {
        Values {
            names,
            pieces: Pieces::default(),
            scope: (0, None),
            site: None,
            message: Backlog::default(),
            names_value: false,
            is_dump: false,
        }
    }

    fn end_message(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        let names_value = std::mem::take(&mut self.names_value);
        self.is_dump = false;
        self.message.release_if(names_value, next)
    }
}

impl Widener for Values<'_> {
    fn push(&mut self, line: &Line<'_>, shown: Visibility, next: &mut Next<'_>) -> io::Result<()> {
        if line.begins_message || line.site() != self.site {
            self.end_message(next)?;
            self.site = line.site();
        }
        let is_elsewhere = line.ir_function.is_some() && line.ir_function != self.scope.1.as_ref();
        if line.run != self.scope.0 || is_elsewhere {
            self.scope = (line.run, line.ir_function.cloned());
            self.pieces = Pieces::default();
        }
        if let Some(step) = &line.annotations.allocator {
            self.pieces.follow(step, self.names);
        }
        self.is_dump |= line.pass().is_none()
            || self.message.len() == MAX_MESSAGE_LINES
            || tags::FUNCTION_DUMP.is_on(line.body())
            || tags::BLOCK_DUMP.is_on(line.body());
        if self.is_dump {
            self.message.release_if(false, next)?;
            return next(line, Visibility::Hidden);
        }
        self.names_value = self.names_value
            || self.names.iter().any(|name| names(line.text, name.as_bytes()))
            || self.pieces.are_named_in(line.text);
        self.message.hold(line, shown, &mut |line, _| next(line, Visibility::Hidden))
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.pieces = Pieces::default();
        self.end_message(next)
    }

    fn hurry(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        if self.names_value { self.message.release(next) } else { Ok(()) }
    }
}

/// The virtual registers that descend from the named ones.
#[derive(Default)]
struct Pieces {
    followed: FxHashSet<Vec<u8>>,
}

impl Pieces {
    fn follow(&mut self, step: &AllocatorStep, names: &[String]) {
        let (whole, piece) = match step.action {
            AllocatorAction::Queues => (&step.text, &step.register),
            AllocatorAction::Original => (&step.register, &step.text),
            _ => return,
        };
        let has_room =
            self.followed.len() < MAX_FOLLOWED_REGISTERS && piece.len() <= MAX_REGISTER_BYTES;
        if has_room && (names.contains(whole) || self.followed.contains(whole.as_bytes())) {
            self.followed.insert(piece.clone().into_bytes());
        }
    }

    fn are_named_in(&self, text: &[u8]) -> bool {
        !self.followed.is_empty()
            && memchr::memchr_iter(b'%', text).any(|at| {
                let length = text[at + 1..].iter().take_while(|&&byte| is_word(byte)).count();
                self.followed.contains(&text[at..=at + length])
            })
    }
}

fn names(text: &[u8], name: &[u8]) -> bool {
    text.find_iter(name).any(|at| {
        let starts_inside = match (name, &text[..at]) {
            ([first, ..], [.., before]) => {
                is_word(*first) && (is_word(*before) || b"%$@.".contains(before))
            }
            _ => false,
        };
        let goes_on = match &text[at + name.len()..] {
            [after, ..] if is_word(*after) => true,
            // `%12.sub_32bit` is a part of `%12`, but `%x.addr` is not `%x`.
            [b'.', after, ..] => is_word(*after) && !name[1..].iter().all(u8::is_ascii_digit),
            _ => false,
        };
        !starts_inside && !goes_on
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_is_named_whole() {
        let cases = [
            ("%12", "GR64:%12 [16r", true),
            ("%12", "%120 = COPY %12.sub_32bit:gr64", true),
            ("%12", "%120 = COPY %112", false),
            ("%12", "load from %ir.12", false),
            ("t4", "t5: i32 = add t4:1, t2", true),
            ("t4", "t42 %t4 @t4 bit4 %x.t4", false),
            ("%x", "store i32 %x.addr", false),
            ("%x", "could not hoist %x.", true),
            ("$ax", "$rax $ax_hi", false),
        ];
        for (name, text, expected) in cases {
            assert_eq!(
                super::names(text.as_bytes(), name.as_bytes()),
                expected,
                "{name} in {text}"
            );
        }
    }
}
