//! The library's public surface. What is here stays, so it hands out nothing of the machinery.

mod findings;
mod line;

pub use findings::{Alarm, Decision, Finding, Rewrite};
pub use line::AttributedLine;

use crate::analysis::decisions::check_rules;
use crate::analysis::{Event, Wants, batcher::Batcher, stage::Stage};
use crate::catalog::{Catalog, Error};
use crate::decode::{Decoder, Line, Sink};
use crate::input::{LogStacks, stacks_file, unpack};
use crate::model::{CatalogChoice, Model};
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// Chooses the catalogs of a [`LogDecoder`]. The default is the built-in ones.
#[derive(Debug, Default)]
pub struct LogDecoderBuilder(CatalogChoice);

impl LogDecoderBuilder {
    /// Adds a catalog, which wins over the built-in ones.
    #[must_use]
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.0.catalogs.push(catalog);
        self
    }

    /// Leaves the built-in catalogs out.
    #[must_use]
    pub fn no_builtin(mut self) -> Self {
        self.0.no_builtin = true;
        self
    }

    /// Sets the LLVM release, such as 21, which is otherwise told from each log.
    #[must_use]
    pub fn release(mut self, release: u32) -> Self {
        self.0.release = Some(release);
        self
    }

    /// Compiles the catalogs.
    ///
    /// # Errors
    /// If they are too large for one matcher.
    pub fn build(self) -> Result<LogDecoder, Error> {
        Model::new(self.0).map(LogDecoder)
    }
}

/// Catalogs compiled for decoding. One serves any number of logs and threads.
pub struct LogDecoder(Model);

impl LogDecoder {
    /// Begins choosing the catalogs.
    pub fn builder() -> LogDecoderBuilder {
        LogDecoderBuilder::default()
    }

    /// Calls `each_line` with every line of `log`, in order and in constant memory. The log may be
    /// compressed, or in UTF-16.
    ///
    /// # Errors
    /// The first error of `each_line`. Also if the log cannot be read or has a line longer than
    /// 64 MiB; `each_line` has then had the lines before that.
    pub fn decode(
        &self,
        log: impl Read,
        mut each_line: impl FnMut(AttributedLine<'_>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let model = &self.0;
        self.read(log, &mut |line: &Line<'_>| each_line(AttributedLine { model, line }))
    }

    /// Calls `each_finding` with the decisions and rewrites of `log` as each ends, and then with its
    /// alarms.
    ///
    /// # Errors
    /// As for [`decode`](Self::decode). Also if a catalog has a damaged `decision` row.
    pub fn analyse(
        &self,
        log: impl Read,
        mut each_finding: impl FnMut(Finding) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.analyse_with(log, None, &mut each_finding)
    }

    /// Like [`analyse`](Self::analyse), with the stacks that `passtrace run --stacks` saved beside
    /// the log, if it has any. They name the rules of rewrites.
    ///
    /// # Errors
    /// As for `analyse`. Also if the stacks belong to another log.
    pub fn analyse_file(
        &self,
        log: impl AsRef<Path>,
        mut each_finding: impl FnMut(Finding) -> io::Result<()>,
    ) -> Result<(), Error> {
        let stacks = stacks_file::open_beside(log.as_ref());
        let stacks = stacks.map_err(|error| Error::Invalid(format!("{error:#}")))?;
        self.analyse_with(File::open(log)?, stacks, &mut each_finding)
    }

    fn analyse_with(
        &self,
        log: impl Read,
        stacks: Option<LogStacks>,
        each_finding: &mut dyn FnMut(Finding) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.0.decision_rows().iter().try_for_each(|rows| check_rules(rows))?;
        let mut sink = |event: Event<'_>| Finding::of(event).map_or(Ok(()), &mut *each_finding);
        let mut stage =
            Stage::new(&self.0, Wants::DECISIONS | Wants::REWRITES | Wants::ALARMS, None, None);
        Batcher::new(stacks)
            .gather(&mut |batch| stage.feed(batch, &mut sink), |lines| self.read(log, lines))?;
        Ok(stage.finish(&mut sink).map(drop)?)
    }

    fn read(&self, log: impl Read, sink: &mut dyn Sink) -> Result<(), Error> {
        let (mut log, mut decoder) = (BufReader::new(unpack(log)?), Decoder::new(&self.0, None));
        let ending = loop {
            let bytes = match log.fill_buf() {
                Ok([]) => break Ok(()),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => break Err(error.into()),
            };
            let length = bytes.len();
            match decoder.feed(bytes, sink) {
                Ok(()) => log.consume(length),
                Err(Error::Io(of_sink)) => return Err(of_sink.into()),
                Err(refusal) => break Err(refusal),
            }
        };
        decoder.finish(sink).and(ending)
    }
}

impl fmt::Debug for LogDecoder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("LogDecoder").finish_non_exhaustive()
    }
}
