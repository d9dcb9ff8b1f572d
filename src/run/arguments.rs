//! Looks into the files that a command's arguments name.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// A response file may name others, and even itself.
const MAX_RESPONSE_FILES: usize = 64;
/// Bitcode begins with the first or, in the wrapper for Apple's targets, the second.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
/// An archive is searched this far for a member that is bitcode.
const ARCHIVE_BYTES: u64 = 16 << 20;

/// `arguments`, with the words of each `@FILE` in its place.
pub fn expanded(arguments: &[OsString]) -> Vec<OsString> {
    let (mut words, mut place, mut files) = (arguments.to_vec(), 0, 0);
    while let Some(word) = words.get(place) {
        match words_in_file(word).filter(|_| files < MAX_RESPONSE_FILES) {
            Some(inner) => {
                words.splice(place..=place, inner.into_iter().map(OsString::from));
                files += 1;
            }
            None => place += 1,
        }
    }
    words
}

fn words_in_file(word: &OsString) -> Option<Vec<String>> {
    // What we read of a pipe would be lost to the compiler.
    let path = Some(Path::new(word.to_str()?.strip_prefix('@')?)).filter(|path| path.is_file())?;
    let text = String::from_utf8_lossy(&fs::read(path).ok()?).replace('\r', "");
    shlex::split(&text).or_else(|| Some(text.split_whitespace().map(str::to_owned).collect()))
}

/// The arguments that name an object file of bitcode, or an archive with one. A driver compiles a
/// `.bc` file itself, so that is none.
pub fn bitcode_objects(arguments: &[OsString]) -> Vec<OsString> {
    let is_object = |path: &Path| path.is_file() && path.extension().is_none_or(|end| end != "bc");
    let inputs = arguments.iter().enumerate().filter(|&(place, word)| {
        let is_output = place > 0 && arguments[place - 1] == "-o";
        !is_output && is_object(word.as_ref()) && has_bitcode(word.as_ref()).unwrap_or(false)
    });
    inputs.map(|(_, word)| word.clone()).collect()
}

/// Whether the arguments name a file of C, or one of IR that has a function of this name.
pub fn has_unmangled_source(arguments: &[OsString], function: &str) -> bool {
    let symbol = format!("@{function}(");
    let has_symbol = |text: Vec<u8>| memchr::memmem::find(&text, symbol.as_bytes()).is_some();
    let sets_language = arguments.iter().any(|word| word.as_encoded_bytes().starts_with(b"-x"));
    let mut files = arguments.iter().map(Path::new).filter(|path| path.is_file());
    files.any(|path| match path.extension().and_then(|it| it.to_str()) {
        Some("c" | "i") => !sets_language,
        Some("ll") => fs::read(path).is_ok_and(has_symbol),
        _ => false,
    })
}

fn has_bitcode(path: &Path) -> std::io::Result<bool> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(8).read_to_end(&mut bytes)?;
    if bytes != b"!<arch>\n" {
        return Ok(BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic)));
    }
    file.take(ARCHIVE_BYTES).read_to_end(&mut bytes)?;
    // Each member's header ends in these two bytes.
    let member = |magic| [b"`\n".as_slice(), magic].concat();
    Ok(BITCODE_MAGICS.into_iter().any(|it| memchr::memmem::find(&bytes, &member(it)).is_some()))
}
