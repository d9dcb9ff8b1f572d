//! Compiles the two libraries that `run` preloads, where the target can have them.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "src/run/recorder/hook";
/// Each library's file, and the flags that tell it from the other.
const LIBRARIES: [(&str, &[&str]); 2] = [("gather.so", &[]), ("stacks.so", &["--cfg=stacks"])];

/// Writes the libraries to `out`, and sets `cfg(has_hook)`. Where they cannot be built, as without
/// a linker for the target, it warns, and passtrace is built without them.
pub fn compile(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(has_hook)");
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-changed={SOURCE}/../wire.rs");
    let target = env::var("TARGET")?;
    let is_supported = matches!(&*target, "x86_64-unknown-linux-gnu" | "aarch64-unknown-linux-gnu");
    if !is_supported || env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    for (file, flags) in LIBRARIES {
        let compiled = rustc(&target)?.args(flags).arg("-o").arg(out.join(file)).output()?;
        if !compiled.status.success() || !out.join(file).is_file() {
            let errors = String::from_utf8_lossy(&compiled.stderr);
            let cause = errors.lines().find(|line| line.starts_with("error")).unwrap_or_default();
            println!("cargo::warning=`run` is built without its hook, and has no stacks: {cause}");
            eprintln!("{errors}");
            return Ok(());
        }
    }
    println!("cargo::rustc-cfg=has_hook");
    Ok(())
}

fn rustc(target: &str) -> Result<Command, env::VarError> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["--crate-name=hook", "--crate-type=cdylib", "--edition=2024", "--target", target]);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    // Cargo gathers these from RUSTFLAGS and its configuration. Ours come later, and so win.
    let users = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    // The hook is a shared library even for a static passtrace, and a later flag cannot undo this one.
    let users = users.replace("+crt-static", "-crt-static");
    rustc.args(users.split('\x1f').filter(|flag| !flag.is_empty()));
    // Without LTO, `core` leaves a reference to Rust's unwinding, which nothing defines.
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Cembed-bitcode", "-Cstrip=symbols"]);
    // A preloaded library must be relocatable, and has no runtime for coverage.
    rustc.arg("-Crelocation-model=pic");
    rustc.args(["-Cinstrument-coverage=no", "-Cforce-unwind-tables", "--cap-lints=warn"]);
    rustc.arg(format!("{SOURCE}/lib.rs"));
    Ok(rustc)
}
