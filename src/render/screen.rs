//! What the output can show, and the colours of the passes.

use anstyle::{Ansi256Color, Style};
use std::io::IsTerminal;

const DEFAULT_WIDTH: usize = 80;
/// Colours of the 256-colour cube that can be read on both black and white.
const PALETTE: [u8; 20] =
    [32, 166, 34, 133, 37, 136, 69, 168, 71, 172, 99, 30, 131, 64, 164, 67, 130, 35, 135, 100];

#[derive(Debug, Clone, Copy)]
pub struct Screen {
    pub width: usize,
    pub colour: bool,
    /// A person reads the output, and no program.
    pub is_terminal: bool,
}

impl Screen {
    pub fn plain() -> Screen {
        let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        Screen {
            width: columns.filter(|&columns| columns > 0).unwrap_or(DEFAULT_WIDTH),
            colour: false,
            is_terminal: false,
        }
    }

    /// A terminal's own width, and colour unless `NO_COLOR` and its kin say otherwise.
    pub fn of_stdout() -> Screen {
        let terminal_width = comfy_table::Table::new().width().filter(|&width| width > 0);
        Screen {
            width: terminal_width.map_or(Screen::plain().width, usize::from),
            colour: anstream::AutoStream::choice(&std::io::stdout())
                != anstream::ColorChoice::Never,
            is_terminal: std::io::stdout().is_terminal(),
        }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

/// The pass's place in the 256-colour cube. It depends on the name alone, so it is the same in every log.
pub fn pass_colour(name: &str) -> u8 {
    let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    PALETTE[name.bytes().fold(0x811c_9dc5, fnv) as usize % PALETTE.len()]
}

pub fn pass_style(name: &str) -> Style {
    Ansi256Color(pass_colour(name)).on_default()
}
