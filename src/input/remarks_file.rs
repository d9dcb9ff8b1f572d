//! The YAML remarks that lie beside a log.

use super::unpack;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

/// How clang's `-fsave-optimization-record` ends a file's name.
const ENDING: &str = "opt.yaml";

/// For `x.log.xz`, the first that exists of `x.log.xz.opt.yaml`, `x.log.opt.yaml` and `x.opt.yaml`.
pub fn find_beside(log: &Path) -> Option<PathBuf> {
    let shorten = |path: &PathBuf| path.extension().map(|_| path.with_extension(""));
    let stems = std::iter::successors(Some(log.to_owned()), shorten).take(3);
    let mut paths = stems.map(|stem| {
        let mut name = stem.into_os_string();
        name.push(format!(".{ENDING}"));
        PathBuf::from(name)
    });
    let is_yaml_itself = log.to_string_lossy().contains(ENDING);
    paths.find(|path| !is_yaml_itself && path.is_file())
}

pub fn open(path: &Path) -> io::Result<impl BufRead> {
    Ok(BufReader::new(unpack(File::open(path)?)?))
}
