//! Tests of the `passtrace` command, as one binary with a module a topic.

mod alarms;
mod browse;
mod catalog;
mod checkout;
mod completions;
mod decisions;
mod diff;
mod docs;
mod explain;
mod input;
mod live;
mod output;
mod overwrite;
mod properties;
mod run;
mod shells;
mod show;
mod stacks;
mod summary;
mod support;
mod wheels;
mod why;
