//! The HTML report: a fixed page, and the data that its scripts draw.
//!
//! The data is in gzip and base64, so no byte of a log stands in the HTML.

use super::page::Block;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use std::io::{self, BufWriter, Write};

const PAGE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
/// They share one scope, and `main.js` starts them.
const SCRIPTS: &[&str] = &[
    include_str!("dom.js"),
    include_str!("data.js"),
    include_str!("address.js"),
    include_str!("colours.js"),
    include_str!("names.js"),
    include_str!("tables.js"),
    include_str!("blocks.js"),
    include_str!("overview.js"),
    include_str!("source.js"),
    include_str!("changes.js"),
    include_str!("selection.js"),
    include_str!("counterpart.js"),
    include_str!("line.js"),
    include_str!("rows.js"),
    include_str!("excerpt.js"),
    include_str!("copy.js"),
    include_str!("detail.js"),
    include_str!("log.js"),
    include_str!("gestures.js"),
    include_str!("sections.js"),
    include_str!("lone.js"),
    include_str!("main.js"),
];

pub struct Packer(BufWriter<GzEncoder<Vec<u8>>>);

impl Packer {
    /// The bytes that it takes in the page so far, less what is still buffered.
    pub fn size(&self) -> usize {
        self.0.get_ref().get_ref().len() / 3 * 4
    }
}

impl Default for Packer {
    fn default() -> Packer {
        Packer(BufWriter::new(GzEncoder::new(Vec::new(), Compression::default())))
    }
}

impl Write for Packer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A file that shows these blocks, and has no log.
pub fn lone_page(title: &str, blocks: &[Block]) -> io::Result<String> {
    let mut part = Packer::default();
    serde_json::to_writer(&mut part, &serde_json::json!({ "title": title, "blocks": blocks }))?;
    page([("page", part)])
}

/// The whole file. `data.js` says what each of the named parts holds.
pub fn page<const PARTS: usize>(parts: [(&str, Packer); PARTS]) -> io::Result<String> {
    let mut data = String::new();
    for (name, Packer(part)) in parts {
        data += &format!("<script type=\"text/plain\" id=\"data-{name}\">");
        BASE64_STANDARD.encode_string(part.into_inner()?.finish()?, &mut data);
        data += "</script>\n";
    }
    // The scripts stand before the data, so that they can tell when the file was cut short.
    let page = PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", &SCRIPTS.join("\n"));
    Ok(page.replace("<!--DATA-->", &data))
}
