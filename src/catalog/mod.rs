//! A catalog as plain data, and its file format.

use crate::error::Error;

/// The sites of one source tree or listing.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Catalog {}

impl Catalog {
    /// Reads a catalog file. Errors give the line, not the file's name.
    pub fn read(_reader: impl std::io::Read) -> Result<Catalog, Error> {
        unimplemented!()
    }
}
