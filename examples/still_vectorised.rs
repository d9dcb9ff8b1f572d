//! Fails a build when a loop is no longer vectorised.
//!
//!     opt -O2 -debug-only=loop-vectorize -disable-output x.ll 2>x.log
//!     cargo run --example still_vectorised -- x.log FUNCTION LOOP
//!
//! The loop is named by its header's label, or by its `file:line`.

use passtrace::{Finding, LogDecoder};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [log, function, name] = &arguments[..] else {
        return Err("usage: still_vectorised LOG FUNCTION LOOP".into());
    };
    let mut decisions = Vec::new();
    LogDecoder::builder().build()?.analyse_file(log, |finding| {
        if let Finding::Decision(decision) = finding
            && decision.kind() == "vectorize"
            && decision.ir_function() == Some(function)
            && (decision.subject() == name || decision.position() == Some(name))
        {
            decisions.push(decision);
        }
        Ok(())
    })?;
    if decisions.iter().any(|decision| decision.is_done() == Some(true)) {
        return Ok(());
    }
    let last = decisions.last().ok_or(format!("{function} has no loop {name} in the log"))?;
    Err(format!("{name} is {}: {}", last.verdict(), last.reason().unwrap_or("no reason given"))
        .into())
}
