#![no_main]

use passtrace::LogDecoder;
use std::sync::LazyLock;

static DECODER: LazyLock<LogDecoder> = LazyLock::new(|| LogDecoder::builder().build().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The first line keeps the bytes from passing for an archive, whose lines cannot be counted here.
    let log = [b"Args: llc -debug\n", bytes].concat();
    let mut lines = 0;
    let count = |line: passtrace::AttributedLine<'_>| {
        lines += 1;
        assert_eq!(line.number(), lines);
        Ok(())
    };
    DECODER.decode(&log[..], count).unwrap();
    assert_eq!(lines as usize, log.split_inclusive(|&byte| byte == b'\n').count());
});
