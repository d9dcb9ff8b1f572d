//! Reads a catalog's text.

use super::fields::{Cause, Fields, entries};
use super::{
    Catalog, FORMAT_NAME, FORMAT_VERSION, Helper, Output, Site, SitePass, SourceFile, Words,
};
use crate::catalog::Error;
use encoding_rs_io::DecodeReaderBytes;
use std::io::Read;

/// A terminal's colour code, as a regular expression. Logs and the output of `grep` may have them.
pub(crate) const COLOUR_CODE: &str = r"\x1b\[[0-9;:]*[mK]|\x1b\(B";
/// What a paste from a web page may have for any space.
pub(crate) const NO_BREAK_SPACE: &str = "\u{a0}";
/// A whole release of LLVM takes about a twentieth of this.
const MAX_CATALOG_MIB: u64 = 64;

impl Catalog {
    /// Reads a catalog file of up to 64 MiB.
    ///
    /// # Errors
    /// If it cannot be read, is damaged or cut short, or is of a later format version.
    pub fn read(reader: impl Read) -> Result<Catalog, Error> {
        let text = read_catalog_text(reader)?;
        let mut lines = entries(&text);
        check_header(lines.next().map_or("", |(line, _)| line)).map_err(Error::Invalid)?;
        let mut parser = Parser::default();
        for (line, number) in lines {
            let damaged =
                |cause| Error::Invalid(format!("line {number}: damaged catalog: {cause}"));
            parser.line(line).map_err(damaged)?;
        }
        if !parser.ended {
            return Err(Error::Invalid("the catalog is cut short: it has no `end` line".into()));
        }
        Ok(parser.catalog)
    }
}

pub(crate) fn read_catalog_text(reader: impl Read) -> Result<String, Error> {
    read_pasted(reader, "a catalog", MAX_CATALOG_MIB)
}

/// Reads all of a text file, whatever its byte-order mark says, and refuses one past the limit.
pub(crate) fn read_text(reader: impl Read, kind: &str, limit_mib: u64) -> Result<String, Error> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(reader).take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(Error::Invalid(format!("larger than {limit_mib} MiB, the limit for {kind}")));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// As `read_text`, and undoes what a paste does to line ends and spaces.
pub(crate) fn read_pasted(reader: impl Read, kind: &str, limit_mib: u64) -> Result<String, Error> {
    let text = read_text(reader, kind, limit_mib)?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(NO_BREAK_SPACE, " "))
}

fn check_header(line: &str) -> Result<(), String> {
    match line.strip_prefix(FORMAT_NAME).map(|version| version.trim().parse::<u32>()) {
        Some(Ok(1..=FORMAT_VERSION)) => Ok(()),
        Some(Ok(version)) if version > FORMAT_VERSION => Err(format!(
            "catalog format version {version} needs a later passtrace: this one reads up to version {FORMAT_VERSION}"
        )),
        _ => Err(format!(
            "not a catalog: it does not begin with `{FORMAT_NAME} {FORMAT_VERSION}` (`passtrace catalog import` makes one from a listing)"
        )),
    }
}

#[derive(Default)]
struct Parser {
    catalog: Catalog,
    passes: Option<Vec<SitePass>>,
    function: Option<String>,
    in_helper: bool,
    ended: bool,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<(), Cause> {
        if self.ended {
            return Err("text after `end`");
        }
        let mut fields = Fields(line);
        match fields.word() {
            "project" => self.catalog.project = Some(fields.string()?),
            "release" => self.catalog.release = Some(fields.number()?),
            "file" => {
                let path = fields.string()?;
                self.catalog.files.push(SourceFile { path, ..SourceFile::default() });
                (self.passes, self.function) = (None, None);
            }
            keyword @ ("pass" | "or-pass") => {
                let passes = self.passes.get_or_insert_default();
                if keyword == "pass" {
                    passes.clear();
                }
                passes.push(SitePass {
                    name: fields.string()?,
                    includer: fields.optional(Fields::string)?,
                });
            }
            "no-pass" => self.passes = Some(Vec::new()),
            "function" => self.function = fields.optional(Fields::string)?,
            "site" => {
                let passes = self.passes.clone().ok_or("a site before any `pass` line")?;
                let (line, function) = (fields.optional(Fields::number)?, self.function.clone());
                self.file()?.sites.push(Site { line, function, passes, output: Output::default() });
                self.in_helper = false;
            }
            "helper" => {
                self.file()?
                    .helpers
                    .push(Helper { name: fields.string()?, output: Output::default() });
                self.in_helper = true;
            }
            "say" => self.output()?.messages.push(fields.message()?),
            "call" => self.output()?.calls.push(fields.call()?),
            "words" => {
                let (line, text) = (fields.number()?, fields.string()?);
                self.file()?.words.push(Words {
                    line,
                    text,
                    function: fields.optional(Fields::string)?,
                });
            }
            "decision" => self.catalog.decisions.push(std::mem::take(&mut fields.0).to_owned()),
            "end" => self.ended = true,
            _ => return Err("unknown keyword"),
        }
        fields.end()
    }

    fn file(&mut self) -> Result<&mut SourceFile, Cause> {
        self.catalog.files.last_mut().ok_or("an entry before any `file` line")
    }

    fn output(&mut self) -> Result<&mut Output, Cause> {
        let output = if self.in_helper {
            self.file()?.helpers.last_mut().map(|helper| &mut helper.output)
        } else {
            self.file()?.sites.last_mut().map(|site| &mut site.output)
        };
        output.ok_or("a message or call outside any site or helper")
    }
}
