//! Turns the views' values into text for a terminal, or into Markdown, JSON or HTML.

pub mod diagnostics;
pub mod excerpt;
pub mod html;
pub mod json;
pub mod lines;
pub mod links;
pub mod markdown;
mod marks;
pub mod output;
pub mod page;
pub mod pages;
pub mod report;
mod screen;
pub mod table;

pub use screen::{Screen, pass_colour, pass_style};
