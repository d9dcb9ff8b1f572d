//! A view's result laid out for people, and written for a terminal or as Markdown.

use super::markdown::markdown_text;
use super::output::Output;
use super::screen::Screen;
use super::table::{LogLines, Table, TableFormat};
use crate::text::{fit, safe};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use std::io::{self, Write};
use std::ops::Range;

/// The colours of what only the first of two logs has, and only the second.
pub const SIDE_STYLES: [Style; 2] = [AnsiColor::Red.on_default(), AnsiColor::Green.on_default()];
pub const SIGNS: [char; 2] = ['-', '+'];
const LABEL_WIDTH: usize = "source function".len();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// What a view has found. Serialised, it is the view's JSON.
pub trait Report: Serialize {
    fn page(&self) -> Vec<Block>;
}

/// A part of a page. Its text may be any: each format makes it safe. Serialised, it is for
/// `html/blocks.js` to draw.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub enum Block {
    Blank,
    /// A heading, and an aside after it.
    Heading(String, String),
    Warning(String),
    /// Says what the block after it is.
    Caption(String),
    Sentence(String),
    /// A sentence of less weight.
    Note(String),
    Fact(&'static str, String),
    /// The same under a heading. The value is there to be copied, so it is never cut.
    Field(&'static str, String, #[serde(skip)] Style),
    Code(String, #[serde(skip)] Style),
    /// A line of the log with this index, or of both logs.
    Compared(Option<usize>, String),
    /// A compared line of IR, with the bytes in which it differs from its other version.
    Edited(Option<usize>, String, Vec<Range<usize>>),
    Table(Table),
    /// A block in which the HTML report makes these words a link to those lines.
    Linked(Box<Block>, String, LogLines),
    /// A block that names a command, and the one that the HTML report shows in its place.
    Reworded(#[serde(skip)] Box<Block>, Box<Block>),
}

pub fn write(out: &mut Output, format: TableFormat, report: &impl Report) -> io::Result<()> {
    if format == TableFormat::Json {
        return super::json::write_line(out, report);
    }
    let screen = out.screen();
    let mut follows_table = false;
    for block in report.page() {
        if format == TableFormat::Table {
            block.write_fitted(out, screen)?;
            continue;
        }
        // Text right under a table would be one of its rows.
        if follows_table && !matches!(block, Block::Blank) {
            writeln!(out)?;
        }
        follows_table = matches!(block, Block::Table(_));
        block.write_markdown(out)?;
    }
    Ok(())
}

/// The lines of a page without colour, for a screen of this width.
pub fn plain_lines(page: &[Block], width: usize) -> Vec<String> {
    let (mut text, screen) = (Vec::new(), Screen { width, colour: false, is_terminal: false });
    for block in page {
        block.write_fitted(&mut text, screen).expect("a Vec takes any bytes");
    }
    String::from_utf8_lossy(&text).lines().map(str::to_owned).collect()
}

impl Block {
    pub fn linking(self, words: impl ToString, lines: LogLines) -> Block {
        Block::Linked(Box::new(self), words.to_string(), lines)
    }

    /// The reader of an HTML report has only the page, and can run no command on the log.
    pub fn or_in_report(self, other: Block) -> Block {
        Block::Reworded(Box::new(self), Box::new(other))
    }

    fn write_fitted(&self, out: &mut impl Write, screen: Screen) -> io::Result<()> {
        let paint = |style, text: &str| screen.paint(style, &safe(text.as_bytes()));
        let text = match self {
            Block::Blank => String::new(),
            Block::Heading(text, aside) => paint(BOLD, text) + &paint(DIM, aside),
            Block::Warning(text) => paint(AnsiColor::Red.on_default().bold(), text) + "\n",
            Block::Caption(text) => format!("\n{}", paint(Style::new(), text)),
            Block::Sentence(text) => paint(Style::new(), text),
            Block::Note(text) => paint(DIM, text),
            Block::Fact(label, value) => paint(Style::new(), &format!("{label:12} {value}")),
            Block::Field(label, value, style) => {
                let label = paint(DIM, &format!("{label:LABEL_WIDTH$}"));
                format!("  {label}  {}", paint(*style, value))
            }
            Block::Code(text, style) => paint(*style, &format!("    {text}")),
            // The lines that differ stay whole, since they may differ only at the end.
            Block::Compared(Some(side), text) => {
                paint(SIDE_STYLES[*side], &signed(Some(*side), text))
            }
            Block::Compared(None, text) => fit(&signed(None, text), screen.width).into_owned(),
            Block::Edited(None, text, _) => fit(&signed(None, text), screen.width).into_owned(),
            Block::Edited(Some(side), text, marks) => {
                super::marks::marked(*side, text, marks, screen)
            }
            Block::Table(table) => return table.write_fitted(out, screen),
            Block::Linked(block, ..) | Block::Reworded(block, _) => {
                return block.write_fitted(out, screen);
            }
        };
        writeln!(out, "{text}")
    }

    /// Lines are set in indented blocks, which no text can end as it could end a fence.
    fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Block::Blank => writeln!(out),
            Block::Heading(text, aside) => {
                writeln!(out, "### {}{}\n", markdown_text(text), markdown_text(aside))
            }
            Block::Warning(text) => writeln!(out, "**{}**\n", markdown_text(text)),
            Block::Caption(text) => writeln!(out, "\n{}\n", markdown_text(text)),
            Block::Sentence(text) | Block::Note(text) => writeln!(out, "{}", markdown_text(text)),
            Block::Fact(label, value) => writeln!(out, "- {label} {}", markdown_text(value)),
            Block::Field(label, value, _) => {
                let (indent, name) = label.split_at(label.len() - label.trim_start().len());
                writeln!(out, "{indent}- {name}: {}", markdown_text(value))
            }
            Block::Code(text, _) => writeln!(out, "    {}", safe(text.as_bytes())),
            Block::Compared(side, text) | Block::Edited(side, text, _) => {
                writeln!(out, "    {}", signed(*side, text))
            }
            Block::Table(table) => table.write_markdown(out),
            Block::Linked(block, ..) | Block::Reworded(block, _) => block.write_markdown(out),
        }
    }
}

fn signed(side: Option<usize>, text: &str) -> String {
    let text = safe(text.as_bytes()).replace('\t', "  ");
    format!("{} {text}", side.map_or(' ', |side| SIGNS[side])).trim_end().to_owned()
}
