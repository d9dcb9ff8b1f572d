//! The check, before any command starts, that nothing written replaces an input or another output.
//!
//! The arguments do not name every input. So the outputs are also declared to `sys`, which refuses to
//! open one as an input later.

use crate::input::stacks_file::{find_beside, path_beside};
use crate::render::output::{folder, follow_links};
use crate::run::arguments;
use crate::sys;
use anyhow::bail;
use clap::ArgMatches;
use same_file::Handle;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The arguments that name a file to write. Every other path is read.
const OUTPUTS: [&str; 3] = ["output", "save", "report"];
/// In a folder that is an input, the files with these endings are read.
const SOURCE_ENDINGS: [&str; 9] = ["c", "cc", "cpp", "cxx", "def", "h", "hpp", "inc", "td"];

/// A regular file, whatever it is called.
#[derive(PartialEq)]
enum Identity {
    Existing(Handle),
    /// The path at which a file that is not there yet would be made.
    Future(PathBuf),
}

/// Fails if the command would write over something that it reads, or write two things to one file.
pub fn refuse(mut matches: &ArgMatches) -> anyhow::Result<()> {
    while let Some((_, subcommand)) = matches.subcommand() {
        matches = subcommand;
    }
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for id in matches.ids().map(clap::Id::as_str) {
        let paths = matches.try_get_many::<PathBuf>(id).into_iter().flatten().flatten();
        for path in paths.filter(|&path| path != Path::new("-")) {
            match OUTPUTS.contains(&id) {
                true => outputs.push((format!("--{id}"), path.clone())),
                false => inputs.push(path.clone()),
            }
        }
    }
    // Stacks are kept beside their log.
    let stdin = sys::file_size(io::stdin()).and_then(|_| sys::path_of_stdin());
    inputs.extend(inputs.clone().iter().chain(&stdin).filter_map(|log| find_beside(log)));
    if let (Ok(Some(log)), Ok(Some(true))) =
        (matches.try_get_one::<PathBuf>("save"), matches.try_get_one("stacks"))
    {
        outputs.push(("the stacks".to_owned(), path_beside(&follow_links(log)?)));
    }
    let command = matches.try_get_many::<OsString>("command").into_iter().flatten().flatten();
    let command: Vec<_> = command.collect();
    // The compiler opens these, and not passtrace.
    let words: Vec<_> = command.iter().map(|&word| word.clone()).collect();
    inputs.extend(words.iter().chain(&arguments::expanded(&words)).flat_map(files_in));

    let mut written = Vec::new();
    let uses_stdout = !command.is_empty() || outputs.is_empty();
    let names_stdout = outputs.iter().any(|(_, path)| is_descriptor(path));
    if uses_stdout && !names_stdout && sys::file_size(io::stdout()).is_some() {
        written.push(("standard output".to_owned(), Identity::Existing(Handle::stdout()?)));
    }
    for (flag, path) in &outputs {
        let name = format!("{flag} {}", path.display());
        let Some(identity) = identity(path) else { continue };
        if let Some((other, _)) = written.iter().find(|(_, other)| *other == identity) {
            bail!("{name} would overwrite {other}: they are the same file");
        }
        if compiler_outputs(&command).any(|made| self::identity(&made).as_ref() == Some(&identity))
        {
            bail!("{name} would overwrite what the compiler writes");
        }
        if inputs.iter().any(|input| is_source_in(input, path)) {
            bail!("{name} would overwrite a source file of a tree that is read");
        }
        written.push((name, identity));
    }
    if written.is_empty() {
        return Ok(());
    }
    let stdin = sys::file_size(io::stdin()).and_then(|_| Handle::stdin().ok());
    let stdin = stdin.map(|handle| ("standard input".to_owned(), Identity::Existing(handle)));
    let files = inputs.iter().filter(|path| path.is_file());
    let files = files.filter_map(|path| Some((path.display().to_string(), identity(path)?)));
    for (input, identity) in files.chain(stdin) {
        if let Some((name, _)) = written.iter().find(|(_, output)| *output == identity) {
            bail!("{name} would overwrite {input}: one file is both the input and the output");
        }
    }
    for (name, identity) in written {
        if let Identity::Existing(file) = identity {
            sys::declare_output(name, file);
        }
    }
    Ok(())
}

/// Gives `None` for a device or a pipe, which holds nothing to lose, and to open which may block.
fn identity(path: &Path) -> Option<Identity> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Handle::from_path(path).ok().map(Identity::Existing),
        Ok(_) => None,
        Err(_) => {
            let target = follow_links(path).ok()?;
            Some(Identity::Future(
                fs::canonicalize(folder(&target)).ok()?.join(target.file_name()?),
            ))
        }
    }
}

fn is_descriptor(path: &Path) -> bool {
    follow_links(path).is_ok_and(|target| sys::holds_descriptors(folder(&target)))
}

/// A compiler's argument may be a file, `@FILE` or `--option=FILE`.
fn files_in(word: &OsString) -> impl Iterator<Item = PathBuf> {
    let inner = word.to_str().and_then(|word| word.split_once(['@', '=']));
    inner.map(|(_, file)| file.into()).into_iter().chain([word.into()])
}

/// The files of `-o FILE`, `-o=FILE` and `-oFILE`, which need not exist yet.
fn compiler_outputs(command: &[&OsString]) -> impl Iterator<Item = PathBuf> {
    command.iter().enumerate().filter_map(|(index, word)| {
        match word.to_str()?.strip_prefix("-o")? {
            "" => command.get(index + 1).map(PathBuf::from),
            joined => Some(joined.trim_start_matches('=').into()),
        }
    })
}

fn is_source_in(tree: &Path, file: &Path) -> bool {
    let is_source =
        file.extension().is_some_and(|end| SOURCE_ENDINGS.iter().any(|known| end == *known));
    let real = |path| fs::canonicalize(path).ok();
    is_source
        && tree.is_dir()
        && real(file).zip(real(tree)).is_some_and(|(file, tree)| file.starts_with(tree))
}
