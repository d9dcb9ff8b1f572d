//! Turns results into text for a terminal, for Markdown or for JSON.

mod columns;
pub mod demangle;
pub mod html;
pub mod json;
pub mod links;
pub mod markdown;
pub mod output;
pub mod page;
mod screen;
mod source;
pub mod table;
mod text;

pub use screen::{Screen, pass_colour, pass_style};
pub use source::Source;
pub use text::{
    NO_FUNCTION, NO_PASS, UNKNOWN, counted, fit, grouped, place, push_number, push_safe, safe,
};
