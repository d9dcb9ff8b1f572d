//! Undoes compression, UTF-16, and line ends of CR alone.

use bzip2::bufread::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::{Action, XzStream};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy::UptoBlocks, FrameDecoder};
use std::io::{self, BufRead, BufReader, Cursor, Read};

const MAGIC_BYTES: u64 = 5;
/// Each format's first bytes, its name, and the command that unpacks it.
const UNREAD_FORMATS: [(&[u8], &str, &str); 6] = [
    (b"PK\x03\x04", "a zip archive", "unzip -p"),
    (b"\x5d\0\0", "an .lzma file", "xz -dc"),
    (b"7z\xbc\xaf\x27", "a 7z archive", "7z x -so"),
    (b"\x04\x22\x4d\x18", "an lz4 file", "lz4 -dc"),
    (b"LZIP\x01", "an lzip file", "lzip -dc"),
    (b"\x1f\x9d", "a .Z file", "gzip -dc"),
];
const BITSTREAM: &str = "these remarks are in LLVM's bitstream format: convert them with \
                         `llvm-remarkutil bitstream2yaml FILE -o x.opt.yaml`";
/// A log with a CR and no LF in this many bytes ends its lines in CR.
const MAX_FIRST_LINE_BYTES: u64 = 64 << 10;
/// That of `zstd --long=31`, the largest there is. Only as much as the log fills is allocated.
const MAX_ZSTD_WINDOW: u64 = 1 << 31;
/// An empty last block, and a checksum.
const END_OF_ZSTD_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

/// Reads every member of an archive. A plain log passes unchanged.
pub fn unpack<'r>(mut stored: impl Read + 'r) -> io::Result<impl Read + 'r> {
    let mut head = Vec::new();
    stored.by_ref().take(MAGIC_BYTES).read_to_end(&mut head)?;
    let all = BufReader::new(Cursor::new(head.clone()).chain(stored));
    let bytes: Box<dyn Read + 'r> = match head[..] {
        [0x1f, 0x8b, _, _, _] => Box::new(Archive(MultiGzDecoder::new(all))),
        [b'B', b'Z', b'h', b'1'..=b'9', _] => Box::new(Archive(MultiBzDecoder::new(all))),
        [0xfd, b'7', b'z', b'X', b'Z'] => {
            Box::new(Archive(Xz { stored: all, stream: XzStream::new(true), fault: None }))
        }
        // pzstd begins with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, _] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, _] => {
            let mut frame = FrameDecoder::new();
            frame.set_max_window_size(MAX_ZSTD_WINDOW);
            Box::new(Archive(Zstd { stored: all, frame, fault: None }))
        }
        [b'R', b'M', b'R', b'K', _] => return Err(io::Error::other(BITSTREAM)),
        _ => match UNREAD_FORMATS.iter().find(|(magic, ..)| head.starts_with(magic)) {
            Some((_, kind, cure)) => {
                return Err(io::Error::other(format!(
                    "this is {kind}: pipe it in through `{cure}`"
                )));
            }
            None => Box::new(all),
        },
    };
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes));
    let mut first = Vec::new();
    text.by_ref().take(MAX_FIRST_LINE_BYTES).read_until(b'\n', &mut first)?;
    let ends_in_cr = !first.ends_with(b"\n") && first.contains(&b'\r');
    Ok(LineEnds { text: Cursor::new(first).chain(text), ends_in_cr, is_after_cr: false })
}

/// Turns each CR into LF, if that is how lines end.
struct LineEnds<R> {
    text: R,
    ends_in_cr: bool,
    is_after_cr: bool,
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            if !self.ends_in_cr || length == 0 {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                if !(byte == b'\n' && self.is_after_cr) {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.is_after_cr = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

/// Gives a decompressor's terse errors their cause.
struct Archive<R>(R);

impl<R: Read> Read for Archive<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!("the archive is truncated or damaged ({error})")),
        })
    }
}

/// lzma-rust2's own reader gives nothing of a chunk that is cut short, which is most of a small log.
struct Xz<R> {
    stored: R,
    stream: XzStream,
    /// An error that is told once all that came before it has been read.
    fault: Option<io::Error>,
}

impl<R: BufRead> Read for Xz<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.fault.is_none() {
            let (input, before) = (self.stored.fill_buf()?, self.stream.total_out());
            let action = if input.is_empty() { Action::Finish } else { Action::Run };
            match self.stream.process(input, buffer, action) {
                Ok(step) => self.stored.consume(step.bytes_consumed),
                Err(fault) => self.fault = Some(fault),
            }
            let length = (self.stream.total_out() - before) as usize;
            if length > 0 || self.fault.is_none() && (action == Action::Finish || buffer.is_empty())
            {
                return Ok(length);
            }
        }
        self.fault.take().map_or(Ok(0), Err)
    }
}

/// ruzstd's own reader takes one frame, checks no sum, and loses its window at an error.
struct Zstd<R> {
    stored: R,
    frame: FrameDecoder,
    /// An error that is told once all that came before it has been read.
    fault: Option<FrameDecoderError>,
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Zstd { stored, frame, fault } = self;
        while frame.can_collect() == 0 {
            let sum = frame.get_checksum_from_data();
            if let Some(fault) = fault {
                return Err(io::Error::other(fault.to_string()));
            } else if !frame.is_finished() {
                *fault = frame.decode_blocks(&mut *stored, UptoBlocks(1)).err();
                if fault.is_some() {
                    let _ = frame.decode_blocks(END_OF_ZSTD_FRAME, UptoBlocks(1));
                }
            } else if sum.is_some() && sum != frame.get_calculated_checksum() {
                return Err(io::Error::other("wrong checksum"));
            } else if stored.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                match frame.reset(&mut *stored) {
                    Err(FrameDecoderError::ReadFrameHeaderError(
                        ReadFrameHeaderError::SkipFrame { length, .. },
                    )) => {
                        if io::copy(&mut stored.take(length.into()), &mut io::sink())?
                            < length.into()
                        {
                            return Err(io::ErrorKind::UnexpectedEof.into());
                        }
                    }
                    begun => *fault = begun.err(),
                }
            }
        }
        frame.read(buffer)
    }
}
