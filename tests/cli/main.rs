//! Tests of the `passtrace` command, as one binary with a module a topic.

mod support;
