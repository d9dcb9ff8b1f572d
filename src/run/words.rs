//! A command, parted into its wrappers, its tool and the tool's arguments.

use super::tools::{Tools, pattern};
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Linux reads this much of a `#!` line.
const SCRIPT_LINE_BYTES: u64 = 256;

/// A command, and the variables to run it with.
#[derive(Debug, Clone)]
pub struct Words {
    /// `env`, `timeout` and the like, with their own arguments.
    pub wrappers: Vec<OsString>,
    pub tool: PathBuf,
    pub arguments: Vec<OsString>,
    pub variables: Vec<(String, OsString)>,
    /// Where the arguments of the last `env` end, among the wrappers.
    env_end: Option<usize>,
}

impl Words {
    /// Splits `words`, which must not be empty.
    pub fn new(words: &[OsString], tools: &Tools) -> Words {
        let (mut start, mut env_end) = (0, None);
        loop {
            let (name, rest) = (name_of(words[start].as_ref()), &words[start + 1..]);
            let wrapper = tools.rows("wrapper").find(|row| pattern(&row.fields[0]).is_match(&name));
            let own = wrapper.and_then(|row| {
                let lines = as_lines(rest);
                let own = pattern(&format!(r"\A{}", row.fields[1])).find(&lines)?;
                Some(own.as_str().lines().count())
            });
            let Some(own) = own.filter(|&own| own < rest.len()) else {
                let (wrappers, tool) = (words[..start].to_vec(), PathBuf::from(&words[start]));
                let (arguments, variables) = (rest.to_vec(), Vec::new());
                return Words { wrappers, tool, arguments, variables, env_end };
            };
            start += 1 + own;
            if name == "env" {
                env_end = Some(start);
            }
        }
    }

    pub fn command(&self) -> Command {
        let (mut words, mut variables) = (self.wrappers.clone(), self.variables.clone());
        // `env` may clear the environment or set the same variable, so it is left to set ours.
        if let Some(end) = self.env_end {
            let assign =
                |(name, value): (String, OsString)| [name.into(), value].join(OsStr::new("="));
            words.splice(end..end, variables.drain(..).map(assign));
        }
        words.push(self.tool.clone().into());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(&self.arguments).envs(variables);
        command
    }

    /// The value that the tool would get from the user's command and environment.
    pub fn inherited(&self, name: &str) -> Option<OsString> {
        let mut value = env::var_os(name);
        for word in &self.wrappers[..self.env_end.unwrap_or(0)] {
            let word = word.to_string_lossy();
            let unset = word.strip_prefix("--unset=").or(word.strip_prefix("-u")).unwrap_or(&word);
            match word.split_once('=') {
                Some((assigned, new)) if assigned == name => value = Some(new.into()),
                _ if [name, "-i", "-", "--ignore-environment"].contains(&unset) => value = None,
                _ => {}
            }
        }
        value
    }

    /// The tool's file, if it can be found from here.
    pub fn tool_file(&self) -> Option<PathBuf> {
        let folders = match self.tool.components().count() {
            1 => env::split_paths(&self.inherited("PATH")?).collect(),
            _ => vec![PathBuf::new()],
        };
        let files = folders.into_iter().map(|folder| folder.join(&self.tool));
        let suffixed = |file: &Path| [file.as_os_str(), EXE_SUFFIX.as_ref()].join(OsStr::new(""));
        files.flat_map(|file| [suffixed(&file).into(), file]).find(|file| file.is_file())
    }

    /// The tool's `#!` line; nothing if it is a program; `None` if it cannot be read.
    pub fn script_line(&self) -> Option<String> {
        let mut head = Vec::new();
        File::open(self.tool_file()?).ok()?.take(SCRIPT_LINE_BYTES).read_to_end(&mut head).ok()?;
        // Every format of program has a NUL early on. A shell also runs text with no `#!`.
        let line = String::from_utf8_lossy(&head).lines().next().unwrap_or("").to_owned();
        Some(if head.contains(&0) && !head.starts_with(b"#!") { String::new() } else { line + " " })
    }
}

/// A program's name without its folder, `.exe`, or a version such as `-21`.
pub fn name_of(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".exe").unwrap_or(&name);
    let is_version = |end: &str| end.chars().all(|c| c.is_ascii_digit() || c == '.');
    name.rsplit_once('-')
        .filter(|(_, end)| is_version(end))
        .map_or(name, |(name, _)| name)
        .to_owned()
}

/// Joins `words` with line ends, as the patterns of `tools.txt` take them.
pub fn as_lines(words: &[OsString]) -> String {
    words.iter().map(|word| word.to_string_lossy().replace(['\n', '\r'], " ") + "\n").collect()
}
