//! The YAML remarks that a compiler writes to files, which `run` appends to its log.

use crate::sys;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

/// How `tools.txt` names the folder that takes the records.
pub const FOLDER: &str = "{scratch}/remarks";
/// The file in that folder that `tools.txt` gives to a tool which writes only one.
const SHARED_FILE: &str = "all.opt.yaml";
/// Tells the thread that the compiler has ended. YAML never has this byte.
const END: u8 = 0;

pub struct Records {
    folder: PathBuf,
    /// clang empties its one file for each input. Where that file can be a named pipe, a thread gathers
    /// all that is written to it.
    pipe: Option<(File, JoinHandle<io::Result<File>>)>,
}

impl Records {
    pub fn prepare(folder: &Path) -> io::Result<Records> {
        let folder = folder.to_owned();
        let Some(pipe) = sys::named_pipe(&folder.join(SHARED_FILE)) else {
            return Ok(Records { folder, pipe: None });
        };
        let (reader, gathered) = (BufReader::new(pipe.try_clone()?), tempfile::tempfile()?);
        let thread = thread::Builder::new().spawn(move || gather(reader, gathered))?;
        Ok(Records { folder, pipe: Some((pipe, thread)) })
    }

    /// Hands on all that the compiler, which has ended, has recorded.
    pub fn read(self, mut take: impl FnMut(Vec<u8>)) -> io::Result<()> {
        let mut copy = |mut file: File| loop {
            let mut piece = Vec::new();
            match (&mut file).take(64 << 10).read_to_end(&mut piece)? {
                0 => return io::Result::Ok(()),
                _ => take(piece),
            }
        };
        if let Some((mut pipe, thread)) = self.pipe {
            pipe.write_all(&[END])?;
            copy(thread.join().expect("the thread only copies")?)?;
        }
        let paths = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        // rustc's `.opt.` stage ran before its `.codegen.`.
        paths.sort_by_cached_key(|path| {
            (path.to_string_lossy().contains(".codegen."), path.clone())
        });
        paths.iter().filter(|path| path.is_file()).try_for_each(|path| copy(File::open(path)?))
    }
}

/// Reads on after a failure to write, since the compiler would otherwise wait for ever.
fn gather(mut pipe: impl BufRead, mut file: File) -> io::Result<File> {
    let mut written = Ok(());
    loop {
        let arrived = pipe.fill_buf()?;
        let (length, end) = (arrived.len(), memchr::memchr(END, arrived));
        written = written.and_then(|()| file.write_all(&arrived[..end.unwrap_or(length)]));
        if end.is_some() || length == 0 {
            return written.and_then(|()| file.rewind()).map(|()| file);
        }
        pipe.consume(length);
    }
}
