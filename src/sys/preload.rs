//! What the hook needs of the system: a file to be loaded from, and memory to share.

use etcetera::BaseStrategy;
use memmap2::{MmapOptions, MmapRaw};
use rustix::fs::{MemfdFlags, fstat, memfd_create};
use rustix::process::{Resource, geteuid, getrlimit};
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, process};

/// A file that holds `library`, for `LD_PRELOAD`. It stays in the user's cache, since a process that
/// outlives passtrace still hands that variable to the programs that it starts.
pub fn library_file(library: &[u8]) -> io::Result<PathBuf> {
    let name = format!("hook-{:016x}.so", xxhash_rust::xxh3::xxh3_64(library));
    let cache = etcetera::choose_base_strategy().map_err(io::Error::other);
    cache.and_then(|base| install(&base.cache_dir().join("passtrace"), &name, library)).or_else(
        |_| {
            let own = format!("passtrace-hooks-{}", geteuid().as_raw());
            install(&env::temp_dir().join(own), &name, library)
        },
    )
}

fn install(folder: &Path, name: &str, library: &[u8]) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
    let folder = fs::canonicalize(folder)?;
    let refusal = |cause| Err(io::Error::other(format!("{} {cause}", folder.display())));
    if folder.as_os_str().as_encoded_bytes().iter().any(|byte| b" :$".contains(byte)) {
        return refusal("cannot be named in LD_PRELOAD");
    }
    let metadata = fs::metadata(&folder)?;
    if metadata.uid() != geteuid().as_raw() || metadata.mode() & 0o002 != 0 {
        return refusal("is open to other users");
    }
    let path = folder.join(name);
    if !fs::read(&path).is_ok_and(|held| held == library) {
        let mut draft = super::removed_on_signal(|| tempfile::NamedTempFile::new_in(&folder))?;
        draft.write_all(library)?;
        draft.as_file().set_permissions(Permissions::from_mode(0o644))?;
        draft.persist(&path)?;
    }
    // If the loader could not do this, it would say so in the log.
    // SAFETY: the file is only ever replaced whole, and the mapping is not used.
    unsafe { MmapOptions::new().map_exec(&File::open(&path)?) }?;
    Ok(path)
}

/// Memory that other processes can map for as long as this lives. It is all zeros at first.
pub struct SharedMemory {
    file: File,
    mapping: MmapRaw,
}

impl SharedMemory {
    pub fn new(bytes: usize) -> io::Result<SharedMemory> {
        // To pass this limit would end the process.
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < bytes as u64) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let file = File::from(memfd_create("passtrace-ring", MemfdFlags::CLOEXEC)?);
        file.set_len(bytes as u64)?;
        // Without /proc, no other process could find it.
        fs::metadata(path_for_others(&file))?;
        Ok(SharedMemory { mapping: MmapRaw::map_raw(&file)?, file })
    }

    /// The first byte, which begins a page.
    pub fn start(&self) -> *const u8 {
        self.mapping.as_ptr()
    }

    pub fn path(&self) -> String {
        path_for_others(&self.file)
    }
}

/// The path by which another process opens `file`.
pub fn path_for_others(file: &impl AsRawFd) -> String {
    format!("/proc/{}/fd/{}", process::id(), file.as_raw_fd())
}

/// The number by which any process can tell `pipe` from others.
pub fn pipe_id(pipe: &impl AsFd) -> io::Result<u64> {
    Ok(fstat(pipe)?.st_ino)
}
