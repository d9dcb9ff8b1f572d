//! Compiles the library that `run --stacks` preloads, where the target can have one.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "src/run/recorder/hook";

/// Writes `hook.so` to `out`, and sets `cfg(has_hook)`.
pub fn compile(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(has_hook)");
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-changed={SOURCE}/../wire.rs");
    let target = env::var("TARGET")?;
    let is_supported = matches!(&*target, "x86_64-unknown-linux-gnu" | "aarch64-unknown-linux-gnu");
    if !is_supported || env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["--crate-name=hook", "--crate-type=cdylib", "--edition=2024", "--target", &target]);
    // Without LTO, `core` leaves a reference to Rust's unwinding, which nothing defines.
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Cstrip=symbols"]);
    rustc.arg("-Cforce-unwind-tables");
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let compiled =
        rustc.arg(format!("{SOURCE}/lib.rs")).arg("-o").arg(out.join("hook.so")).output()?;
    if !compiled.status.success() {
        return Err(String::from_utf8_lossy(&compiled.stderr).into());
    }
    println!("cargo::rustc-cfg=has_hook");
    Ok(())
}
