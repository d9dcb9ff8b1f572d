//! The names that programmers gave their functions.

use cpp_demangle::{DemangleOptions, Symbol};
use std::borrow::Cow;

/// Longer names stay mangled: substitutions can make a demangled name vastly longer still.
const MAX_MANGLED_BYTES: usize = 4096;

/// `ns::f(int)` for a C++ or Rust name, and any other name unchanged.
pub fn demangled(name: &str) -> Cow<'_, str> {
    demangle(name, &DemangleOptions::new()).map_or(Cow::Borrowed(name), Cow::Owned)
}

/// `ns::f`, without parameters or return type; `None` for a name that is not mangled.
pub fn bare_name(name: &str) -> Option<String> {
    demangle(name, &DemangleOptions::new().no_params().no_return_type())
}

/// An IR function as the user asked to see it.
pub fn displayed(name: &str, demangle: bool) -> Cow<'_, str> {
    if demangle { demangled(name) } else { Cow::Borrowed(name) }
}

fn demangle(name: &str, options: &DemangleOptions) -> Option<String> {
    // Both libraries would read a plain name too: `f` is the type `float`.
    let is_mangled = ["_Z", "__Z", "_R"].iter().any(|prefix| name.starts_with(prefix));
    if !is_mangled || name.len() > MAX_MANGLED_BYTES {
        return None;
    }
    match rustc_demangle::try_demangle(name) {
        Ok(rust) => Some(format!("{rust:#}")),
        Err(_) => Symbol::new(name).ok()?.demangle_with_options(options).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn demangles_cpp_and_rust_and_nothing_else() {
        assert_eq!(demangled("_ZN2ns1fEiPc"), "ns::f(int, char*)");
        assert_eq!(bare_name("_ZN2ns1fEiPc").unwrap(), "ns::f");
        assert_eq!(demangled("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        for plain in ["f", "main", "_Z9short", "ZN1aE"] {
            assert_eq!(demangled(plain), plain);
        }
    }
}
