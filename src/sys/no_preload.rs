//! Stands for `preload.rs` where passtrace has no hook.

use std::io;
use std::path::PathBuf;

pub fn library_file(_library: &[u8]) -> io::Result<PathBuf> {
    Err(io::ErrorKind::Unsupported.into())
}

pub enum SharedMemory {}

impl SharedMemory {
    pub fn new(_bytes: usize) -> io::Result<SharedMemory> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn start(&self) -> *const u8 {
        match *self {}
    }

    pub fn path(&self) -> String {
        match *self {}
    }
}

pub fn path_for_others<F>(_file: &F) -> String {
    String::new()
}

pub fn pipe_id<F>(_pipe: &F) -> io::Result<u64> {
    Err(io::ErrorKind::Unsupported.into())
}
