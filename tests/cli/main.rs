//! Tests of the `passtrace` command, as one binary with a module a topic.

mod alarms;
mod decisions;
mod input;
mod live;
mod output;
mod properties;
mod show;
mod summary;
mod support;
