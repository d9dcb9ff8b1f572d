//! The file `LOG.stacks`. `docs/stacks.md` gives its format.

#[cfg(feature = "cli")]
mod write;

#[cfg(feature = "cli")]
pub use write::{Writer, check_replaceable, retire_beside};

use crate::catalog::fields::{Cause, Fields};
use crate::input::{Frame, LineStacks, LogStacks, MAX_LINE_BYTES, Stack, unpack};
use anyhow::{Context, anyhow, bail, ensure};
use bstr::ByteSlice;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const SIGNATURE: &str = "passtrace-stacks";
const VERSION: u32 = 1;
const MAX_ROW_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 4096;
const PACKINGS: [&str; 4] = ["gz", "xz", "zst", "bz2"];

/// Where the stacks of `log` are kept.
pub fn path_beside(log: &Path) -> PathBuf {
    with_suffix(log, "stacks")
}

/// The stacks that lie beside `log`, if any. Reads both files through, to fail on another log's
/// before anything is printed.
pub fn open_beside(log: &Path) -> anyhow::Result<Option<LogStacks>> {
    let Some(path) = find_beside(log) else { return Ok(None) };
    let name = || path.display().to_string();
    let mut first = Reader::open(&path).with_context(name)?;
    let lines = lines_that_fit(&mut first, log).with_context(name)?;
    let again = Reader::open(&path).with_context(name)?;
    let mut reader = Reader { stacks: first.stacks, knows_stacks: true, ..again };
    let blocks = std::iter::from_fn(move || reader.block().ok().flatten());
    Ok(Some(Box::new(blocks.flat_map(|block| block.lines).take(lines))))
}

/// The file of the stacks of `log` or, if that is a symbolic link with none, of its target.
pub fn find_beside(log: &Path) -> Option<PathBuf> {
    find_by_name(log).or_else(|| find_by_name(&fs::canonicalize(log).ok()?))
}

/// Finds the stacks by the log's name. Either file may have been compressed since they were saved.
fn find_by_name(log: &Path) -> Option<PathBuf> {
    let mut paths = vec![path_beside(log)];
    if let Some(packing) = log.extension().and_then(|extension| extension.to_str())
        && PACKINGS.contains(&packing)
    {
        let plain = path_beside(&log.with_extension(""));
        paths.extend([with_suffix(&plain, packing), plain]);
    }
    paths.into_iter().find(|path| path.is_file())
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{suffix}"));
    name.into()
}

/// How many lines of `log` the stacks are known to belong to.
fn lines_that_fit(reader: &mut Reader, log: &Path) -> anyhow::Result<usize> {
    let mut text = BufReader::new(unpack(File::open(log)?)?);
    let (mut fitting, mut line) = (0, Vec::new());
    while let Some(block) = reader.block()? {
        let mut checksum = Checksum::default();
        for _ in &block.lines {
            line.clear();
            // The decoder reports a damaged archive, and a line that is too long.
            let mut limited = text.by_ref().take(MAX_LINE_BYTES as u64);
            limited.read_until(b'\n', &mut line).unwrap_or_default();
            checksum.add(&line);
        }
        if checksum.0.finalize() != block.checksum {
            let was_cut_short = fitting > 0 && !line.ends_with(b"\n");
            ensure!(
                was_cut_short,
                "belongs to another log: lines {}-{} of {} are not the ones that were recorded",
                fitting + 1,
                fitting + block.lines.len(),
                log.display()
            );
            break;
        }
        fitting += block.lines.len();
    }
    Ok(fitting)
}

/// The checksum of some lines, whatever white space an editor or another system has left at their ends.
#[derive(Default)]
struct Checksum(crc32fast::Hasher);

impl Checksum {
    fn add(&mut self, line: &[u8]) {
        self.0.update(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end());
        self.0.update(b"\n");
    }
}

struct Block {
    checksum: u32,
    lines: Vec<LineStacks>,
}

struct Reader {
    file: Box<dyn BufRead>,
    row_number: u64,
    frames: Vec<Frame>,
    stacks: Vec<Arc<Stack>>,
    /// The file is being read a second time.
    knows_stacks: bool,
}

impl Reader {
    fn open(path: &Path) -> anyhow::Result<Reader> {
        let file = Box::new(BufReader::new(unpack(File::open(path)?)?));
        let (frames, stacks) = Default::default();
        let mut reader = Reader { file, row_number: 0, frames, stacks, knows_stacks: false };
        let row = reader.row()?.unwrap_or_default();
        let mut fields = Fields(&row);
        match (fields.word(), fields.number()) {
            (SIGNATURE, Ok(VERSION)) => Ok(reader),
            (SIGNATURE, Ok(version)) => {
                bail!("has format {version}, which needs a newer passtrace")
            }
            _ => bail!("is not a file of stacks: it does not begin with `{SIGNATURE}`"),
        }
    }

    /// A last row without its line end is left out: the writer was stopped in it.
    fn row(&mut self) -> anyhow::Result<Option<String>> {
        let mut row = Vec::new();
        let length = self.file.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut row)?;
        self.row_number += 1;
        ensure!(length as u64 != MAX_ROW_BYTES, "line {}: is longer than 1 MiB", self.row_number);
        let text = || row.to_str_lossy().trim_start_matches('\u{feff}').trim().to_owned();
        Ok(row.ends_with(b"\n").then(text))
    }

    fn block(&mut self) -> anyhow::Result<Option<Block>> {
        while let Some(row) = self.row()? {
            let parsed = self.parse(Fields(&row));
            if let Some(block) =
                parsed.map_err(|cause| anyhow!("line {}: {cause}", self.row_number))?
            {
                return Ok(Some(block));
            }
        }
        Ok(None)
    }

    fn parse(&mut self, mut fields: Fields<'_>) -> Result<Option<Block>, Cause> {
        match fields.word() {
            "" => {}
            "frame" | "stack" if self.knows_stacks => return Ok(None),
            "frame" => {
                let function = fields.string()?.into();
                let place = fields.optional(|rest| Ok((rest.string()?.into(), rest.number()?)))?;
                self.frames.push(Frame { function, place });
            }
            "stack" => {
                let frame = self.frames.get((fields.number()? as usize).wrapping_sub(1));
                let frame = frame.ok_or("no such frame")?.clone();
                let stack = Stack::new(frame, self.stack(fields.word())?);
                if stack.depth > MAX_DEPTH {
                    return Err("a stack of more than 4096 frames");
                }
                self.stacks.push(stack);
            }
            "lines" => {
                let checksum = fields.number()?;
                let line = |word: &str| {
                    let (printed, created) = word.split_once('+').unwrap_or((word, "0"));
                    Ok(LineStacks { printed: self.stack(printed)?, created: self.stack(created)? })
                };
                let lines = fields.0.split_ascii_whitespace().map(line);
                return Ok(Some(Block { checksum, lines: lines.collect::<Result<_, Cause>>()? }));
            }
            _ => return Err("expected `frame`, `stack` or `lines`"),
        }
        fields.end().map(|()| None)
    }

    fn stack(&self, number: &str) -> Result<Option<Arc<Stack>>, Cause> {
        let number: usize = number.parse().map_err(|_| "expected a number")?;
        let known = |index: usize| self.stacks.get(index).cloned().ok_or("no such stack");
        number.checked_sub(1).map(known).transpose()
    }
}
