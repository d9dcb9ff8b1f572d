//! Tests of the `passtrace` command, as one binary with a module a topic.

mod alarms;
mod browse;
mod catalog;
mod checkout;
#[cfg(unix)]
mod chromium;
mod completions;
mod cycles;
mod decisions;
mod diff;
mod docs;
mod explain;
mod follow;
mod hints;
mod input;
mod live;
mod match_tables;
mod output;
mod overwrite;
mod properties;
mod remarks;
mod report;
mod rewrites;
mod run;
mod run_flags;
mod run_hook;
mod run_script;
mod shells;
mod show;
mod source_formats;
mod stacks;
mod stage;
mod summary;
mod support;
mod wheels;
mod why;
