//! The library's public surface. What is here stays, so it hands out nothing of the machinery.

use crate::catalog::Catalog;
use crate::catalog::Error;
use crate::decode::{Decoder, Line};
use crate::input::unpack;
use crate::model::{CatalogChoice, Model, Origin};
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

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
        let mut sink = |line: &Line<'_>| each_line(AttributedLine { model, line });
        let (mut log, mut decoder) = (BufReader::new(unpack(log)?), Decoder::new(model, None));
        let ending = loop {
            let bytes = match log.fill_buf() {
                Ok([]) => break Ok(()),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => break Err(error.into()),
            };
            let length = bytes.len();
            match decoder.feed(bytes, &mut sink) {
                Ok(()) => log.consume(length),
                Err(Error::Io(of_sink)) => return Err(of_sink.into()),
                Err(refusal) => break Err(refusal),
            }
        };
        decoder.finish(&mut sink).and(ending)
    }
}

impl fmt::Debug for LogDecoder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("LogDecoder").finish_non_exhaustive()
    }
}

/// One line of a log, and who printed it. `None` is unknown.
#[derive(Clone, Copy)]
pub struct AttributedLine<'a> {
    model: &'a Model,
    line: &'a Line<'a>,
}

impl<'a> AttributedLine<'a> {
    /// Its number in the log, from 1.
    pub fn number(&self) -> u64 {
        self.line.number
    }

    /// The line as the compiler wrote it: with no line end, colour codes or prefix added later.
    pub fn text(&self) -> &'a [u8] {
        self.line.text
    }

    /// The name that `-debug-only=` takes. `None` if no debug macro printed the line.
    pub fn pass(&self) -> Option<&'a str> {
        self.line.pass().map(|pass| self.model.pass_name(pass))
    }

    /// Whether [`pass`](Self::pass) can be relied on.
    pub fn is_certain(&self) -> bool {
        self.line.certain
    }

    /// The site's file, from the root of the source tree.
    pub fn source_file(&self) -> Option<&'a str> {
        Some(self.origin()?.file)
    }

    /// The site's line. Sites in TableGen's output have none.
    pub fn source_line(&self) -> Option<u32> {
        self.origin()?.line
    }

    /// The C++ function that holds the site, with its class.
    pub fn source_function(&self) -> Option<&'a str> {
        self.origin()?.function
    }

    /// The function that was being compiled, mangled as in the IR.
    pub fn ir_function(&self) -> Option<&'a str> {
        self.line.ir_function.map(AsRef::as_ref)
    }

    /// What the pass manager was running, if the log has markers.
    pub fn running_pass(&self) -> Option<&'a str> {
        self.line.running_pass.map(AsRef::as_ref)
    }

    fn origin(&self) -> Option<Origin<'a>> {
        self.line.origin().map(|origin| self.model.origin(origin))
    }
}

impl fmt::Debug for AttributedLine<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("AttributedLine")
            .field("number", &self.number())
            .field("text", &bstr::BStr::new(self.text()))
            .field("pass", &self.pass())
            .finish_non_exhaustive()
    }
}
