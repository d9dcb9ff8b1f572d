//! Remarks in LLVM's YAML, one document at a time, wherever they stand in a log.

use super::remark::{Outcome, Remark};
use crate::ir::Position;
use saphyr_parser::{Event, Parser, ScanError};

const DOCUMENT_START: &[u8] = b"--- !";
const DOCUMENT_END: &[u8] = b"...";
/// A remark that lists a huge frame or block is cut here.
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Documents {
    open: Option<Remark>,
    text: String,
}

impl Documents {
    /// Whether the line is part of a remark's document.
    #[inline]
    pub fn takes(&self, text: &[u8]) -> bool {
        self.open.is_some() || outcome_at_start(text).is_some()
    }

    /// Takes such a line, and gives the remark that it ends.
    pub fn line(&mut self, number: u64, text: &[u8], is_selected: bool) -> Option<Remark> {
        if let outcome @ Some(_) = outcome_at_start(text) {
            let cut_short = self.finish();
            let (line, last_line) = (number, number);
            self.open = Some(Remark { outcome, line, last_line, is_selected, ..Remark::default() });
            return cut_short;
        }
        let remark = self.open.as_mut()?;
        remark.last_line = number;
        remark.is_selected |= is_selected;
        if text.trim_ascii() == DOCUMENT_END || self.text.len() > MAX_DOCUMENT_BYTES {
            return self.finish();
        }
        self.text.extend([&String::from_utf8_lossy(text), "\n"]);
        None
    }

    /// Ends the open document. One that is damaged becomes a remark that says so.
    pub fn finish(&mut self) -> Option<Remark> {
        let mut remark = self.open.take()?;
        let fault = match read_fields(&self.text, &mut remark) {
            Err(error) => Some(error.info().to_owned()),
            Ok(()) => remark.pass.is_none().then(|| "it names no pass".to_owned()),
        };
        if let Some(fault) = fault {
            remark.message = format!("this remark's YAML is damaged or cut short: {fault}");
            remark.outcome = remark.outcome.filter(|&outcome| outcome == Outcome::Missed);
        }
        self.text.clear();
        Some(remark)
    }
}

#[inline]
fn outcome_at_start(text: &[u8]) -> Option<Outcome> {
    Outcome::named(str::from_utf8(text.strip_prefix(DOCUMENT_START)?).ok()?.trim())
}

fn read_fields(document: &str, remark: &mut Remark) -> Result<(), ScanError> {
    // Each mapping that is open has the key whose value is being read, if any.
    let mut keys: Vec<Option<String>> = Vec::new();
    let (mut file, mut line, mut column) = (String::new(), 0, 0);
    let mut name = String::new();
    for event in Parser::new_from_str(document) {
        match event?.0 {
            Event::MappingStart(..) => keys.push(None),
            Event::Scalar(text, ..) if keys.last() == Some(&None) => {
                keys.pop();
                keys.push(Some(text.into_owned()));
            }
            Event::Scalar(text, ..) => {
                let key = keys.last_mut().and_then(Option::take).unwrap_or_default();
                let parent = keys.iter().rev().nth(1).and_then(Option::as_deref);
                match (parent, key.as_str()) {
                    (None, "Pass") => remark.pass = Some(text.into_owned()),
                    (None, "Name") => name = text.into_owned(),
                    (None, "Function") => remark.function = Some((*text).into()),
                    (Some("DebugLoc"), "File") => file = text.into_owned(),
                    (Some("DebugLoc"), "Line") => line = text.parse().unwrap_or(0),
                    (Some("DebugLoc"), "Column") => column = text.parse().unwrap_or(0),
                    (Some("Args"), _) => {
                        remark.message += &text;
                        remark.blamed = None;
                    }
                    _ => {}
                }
            }
            Event::MappingEnd => {
                keys.pop();
                let is_of_argument = keys.len() > 1;
                if keys.last_mut().and_then(|key| key.take_if(|key| key == "DebugLoc")).is_some() {
                    let place =
                        if is_of_argument { &mut remark.blamed } else { &mut remark.position };
                    *place = Position::new(&file, line, column);
                }
            }
            Event::SequenceEnd => drop(keys.last_mut().and_then(Option::take)),
            _ => {}
        }
    }
    if remark.message.is_empty() {
        remark.message = name;
    }
    Ok(())
}
