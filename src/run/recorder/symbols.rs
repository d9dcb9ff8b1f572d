//! Turns the addresses of running programs into stacks of named frames.

use super::names::source_name;
use super::packets::addresses;
use crate::analysis::stacks::roles::FrameRole;
use crate::input::{Frame, Stack, StackId};
use bstr::ByteSlice;
use object::{Object, ObjectSymbol, SymbolIndex, SymbolKind};
use rustc_hash::FxHashMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Where a program has loaded a file.
struct Mapping {
    addresses: Range<u64>,
    bias: u64,
    path: Arc<Path>,
}

/// Knows the modules of each program, and makes each stack once.
#[derive(Default)]
pub struct Symbolizer {
    mappings: FxHashMap<u64, Vec<Mapping>>,
    modules: FxHashMap<Arc<Path>, Option<Module>>,
    /// Each stack that has been made, by its caller and its own frame.
    stacks: FxHashMap<(Option<StackId>, Frame), Arc<Stack>>,
}

impl Symbolizer {
    /// Takes the body of a `MODULE` packet.
    pub fn map(&mut self, program: u64, body: &[u8]) {
        let Some((place, path)) = body.split_at_checked(3 * size_of::<u64>()) else { return };
        let [bias, start, end] = addresses(place).collect::<Vec<_>>()[..] else { return };
        let mappings = self.mappings.entry(program).or_default();
        mappings.retain(|old| old.addresses.end <= start || end <= old.addresses.start);
        mappings.push(Mapping { addresses: start..end, bias, path: path.to_path_lossy().into() });
    }

    /// The file of the innermost frame, if it has only the symbols that it exports. Those would
    /// name a caller in place of each static function.
    pub fn stripped_writer(
        &self,
        program: u64,
        mut returns: impl Iterator<Item = u64>,
    ) -> Option<Arc<Path>> {
        let mappings = self.mappings.get(&program)?;
        let holder = |address| mappings.iter().find(|known| known.addresses.contains(&address));
        let path = &returns.find_map(holder)?.path;
        self.modules
            .get(path)?
            .as_ref()
            .is_none_or(|module| module.is_stripped)
            .then(|| path.clone())
    }

    /// Makes the stack of `returns`, which are return addresses with the innermost first.
    pub fn stack(
        &mut self,
        program: u64,
        returns: impl Iterator<Item = u64>,
    ) -> Option<Arc<Stack>> {
        let mappings = self.mappings.get(&program)?;
        let mut frames = Vec::new();
        for call in returns.map(|address| address.wrapping_sub(1)) {
            // The hook's own frames, which come first, are in no file.
            let Some(mapping) = mappings.iter().find(|known| known.addresses.contains(&call))
            else {
                continue;
            };
            let path = &mapping.path;
            let module = self.modules.entry(path.clone()).or_insert_with(|| Module::open(path));
            let frames_here = match module {
                Some(module) => module.frames(call.wrapping_sub(mapping.bias)),
                None => &[],
            };
            frames.extend_from_slice(frames_here);
            if frames_here.is_empty() {
                frames.push(Frame { function: Frame::UNNAMED.into(), place: None });
            }
        }
        let streams = frames.iter().take_while(|frame| FrameRole::Stream.is_of(frame)).count();
        frames.drain(streams..).rev().fold(None, |caller: Option<Arc<Stack>>, frame| {
            let key = (caller.as_ref().map(|caller| caller.id), frame.clone());
            Some(self.stacks.entry(key).or_insert_with(|| Stack::new(frame, caller)).clone())
        })
    }
}

/// An executable or a shared library.
struct Module {
    bytes: memmap2::Mmap,
    /// The file has only the symbols that it exports.
    is_stripped: bool,
    /// The functions of the symbol table, sorted by address.
    functions: Vec<(Range<u64>, SymbolIndex)>,
    debug_info: Option<addr2line::Loader>,
    frames: FxHashMap<u64, Vec<Frame>>,
}

impl Module {
    fn open(path: &Path) -> Option<Module> {
        // SAFETY: a linker replaces a file; one that is changed in place breaks its program too.
        let bytes = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
        let file = object::File::parse(&*bytes).ok()?;
        let is_stripped = file.symbols().next().is_none();
        let symbols = if is_stripped { file.dynamic_symbols() } else { file.symbols() };
        let mut functions: Vec<_> = symbols
            .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
            .map(|symbol| (symbol.address()..symbol.address() + symbol.size(), symbol.index()))
            .collect();
        functions.sort_unstable_by_key(|(addresses, index)| (addresses.start, index.0));
        let debug_info = file.has_debug_symbols().then(|| addr2line::Loader::new(path).ok());
        let (debug_info, frames) = (debug_info.flatten(), FxHashMap::default());
        Some(Module { bytes, is_stripped, functions, debug_info, frames })
    }

    /// The function at `address`, after those that are inlined there.
    fn frames(&mut self, address: u64) -> &[Frame] {
        if !self.frames.contains_key(&address) {
            let mut frames = self.debug_frames(address).unwrap_or_default();
            // With line tables only, debug info names a method without its class.
            if let Some(function) = self.function(address) {
                let place = frames.pop().and_then(|outermost| outermost.place);
                frames.push(Frame { function, place });
            }
            self.frames.insert(address, frames);
        }
        &self.frames[&address]
    }

    fn function(&self, address: u64) -> Option<Arc<str>> {
        let after = self.functions.partition_point(|(addresses, _)| addresses.start <= address);
        let (_, index) = self.functions[..after].last().filter(|last| last.0.contains(&address))?;
        let file = object::File::parse(&*self.bytes).ok()?;
        let table =
            if self.is_stripped { file.dynamic_symbol_table() } else { file.symbol_table() };
        let symbol = object::ObjectSymbolTable::symbol_by_index(&table?, *index).ok()?;
        Some(source_name(symbol.name().ok()?).into())
    }

    fn debug_frames(&self, address: u64) -> Option<Vec<Frame>> {
        let mut found = self.debug_info.as_ref()?.find_frames(address).ok()?;
        let mut frames = Vec::new();
        while let Some(frame) = found.next().ok()? {
            let symbol = frame.function.as_ref().and_then(|name| name.raw_name().ok());
            frames.push(Frame {
                function: symbol.map_or(Frame::UNNAMED.into(), |name| source_name(&name).into()),
                place: frame.location.and_then(|at| Some((at.file?.into(), at.line?))),
            });
        }
        Some(frames)
    }
}
