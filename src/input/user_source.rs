//! The user's source files, as far as they are still those that were compiled.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

const MAX_FILE_BYTES: u64 = 32 << 20;

/// What is known of the logs that name the files.
#[derive(Default)]
pub struct UserSource {
    /// A relative path is tried in these, after the current folder.
    folders: Vec<PathBuf>,
    /// When the oldest of the logs was written. A pipe has no such time.
    logged_at: Option<SystemTime>,
}

impl UserSource {
    pub fn of_logs(logs: impl Iterator<Item = PathBuf>) -> UserSource {
        let logs: Vec<_> = logs.collect();
        let times = logs.iter().filter_map(|log| fs::metadata(log).ok()?.modified().ok());
        let folders = logs.iter().filter_map(|log| Some(log.parent()?.to_owned()));
        UserSource { logged_at: times.min(), folders: folders.collect() }
    }

    /// The lines of `file`, or else what is wrong with it.
    pub fn lines(&self, file: &str) -> Result<Vec<Vec<u8>>, String> {
        let paths = [file.into()].into_iter().chain(self.folders.iter().map(|it| it.join(file)));
        let mut found = paths.filter_map(|path: PathBuf| Some((fs::metadata(&path).ok()?, path)));
        let (metadata, path) = found.find(|(it, _)| it.is_file()).ok_or("was not found")?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err("is too large to quote".to_owned());
        }
        if self.logged_at.zip(metadata.modified().ok()).is_some_and(|(log, edit)| edit > log) {
            return Err("has changed since the log was written".to_owned());
        }
        let bytes = fs::read(path).map_err(|error| format!("cannot be read ({error})"))?;
        Ok(bstr::ByteSlice::lines(&bytes[..]).map(<[u8]>::to_vec).collect())
    }
}
