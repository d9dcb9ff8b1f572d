#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| passtrace::fuzzing::cpp(text));
