//! What the output can show, and the colours of the passes.

use anstyle::{Ansi256Color, Style};

const DEFAULT_WIDTH: usize = 80;
/// Colours of the 256-colour cube that can be read on both black and white.
const PALETTE: [u8; 20] =
    [32, 166, 34, 133, 37, 136, 69, 168, 71, 172, 99, 30, 131, 64, 164, 67, 130, 35, 135, 100];

/// What the output can show.
#[derive(Debug, Clone, Copy)]
pub struct Screen {
    /// In columns.
    pub width: usize,
    /// Escape sequences for colour are welcome.
    pub colour: bool,
}

impl Screen {
    /// No colour, and as wide as `COLUMNS` says, or 80.
    pub fn plain() -> Screen {
        let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        Screen {
            width: columns.filter(|&columns| columns > 0).unwrap_or(DEFAULT_WIDTH),
            colour: false,
        }
    }

    /// A terminal's own width, and colour unless `NO_COLOR` and its kin say otherwise.
    pub fn of_stdout() -> Screen {
        let terminal_width = comfy_table::Table::new().width().filter(|&width| width > 0);
        Screen {
            width: terminal_width.map_or(Screen::plain().width, usize::from),
            colour: anstream::AutoStream::choice(&std::io::stdout())
                != anstream::ColorChoice::Never,
        }
    }

    /// `text` in `style`, if there is colour.
    pub fn paint(self, style: Style, text: &str) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

/// The pass's place in the 256-colour cube. It depends on the name alone, so it is the same in every log.
pub fn pass_colour(name: &str) -> u8 {
    let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    PALETTE[name.bytes().fold(0x811c_9dc5, fnv) as usize % PALETTE.len()]
}

/// `pass_colour` as a style.
pub fn pass_style(name: &str) -> Style {
    Ansi256Color(pass_colour(name)).on_default()
}
