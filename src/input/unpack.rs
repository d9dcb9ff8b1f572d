//! Undoes compression and UTF-16.

use bzip2::bufread::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy::UptoBlocks, FrameDecoder};
use std::io::{self, BufRead, BufReader, Cursor, Read};

const MAGIC_BYTES: u64 = 5;
/// That of `zstd --long=31`, the largest there is. Only as much as the log fills is allocated.
const MAX_ZSTD_WINDOW: u64 = 1 << 31;
/// An empty last block, and a checksum.
const END_OF_ZSTD_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

/// Reads every member of an archive. Bytes that are neither compressed nor UTF-16 pass unchanged.
pub fn unpack<'r>(mut stored: impl Read + 'r) -> io::Result<impl Read + 'r> {
    let mut head = Vec::new();
    stored.by_ref().take(MAGIC_BYTES).read_to_end(&mut head)?;
    let all = BufReader::new(Cursor::new(head.clone()).chain(stored));
    let bytes: Box<dyn Read + 'r> = match head[..] {
        [0x1f, 0x8b, _, _, _] => Box::new(Archive(MultiGzDecoder::new(all))),
        [b'B', b'Z', b'h', _, _] => Box::new(Archive(MultiBzDecoder::new(all))),
        [0xfd, b'7', b'z', b'X', b'Z'] => Box::new(Archive(XzReader::new(all, true))),
        // pzstd begins with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, _] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, _] => {
            let mut frame = FrameDecoder::new();
            frame.set_max_window_size(MAX_ZSTD_WINDOW);
            Box::new(Archive(Zstd { stored: all, frame, fault: None }))
        }
        _ => Box::new(all),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes))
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

/// ruzstd's own reader takes one frame, checks no sum, and loses its window at an error.
struct Zstd<R> {
    stored: R,
    frame: FrameDecoder,
    /// Told once all that came before it has been read.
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
                    )) => _ = io::copy(&mut stored.take(length.into()), &mut io::sink())?,
                    begun => *fault = begun.err(),
                }
            }
        }
        frame.read(buffer)
    }
}
