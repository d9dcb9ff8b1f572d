//! The names that programmers gave their functions.

pub mod numba;

use cpp_demangle::{DemangleOptions, Symbol};
use msvc_demangler::DemangleFlags;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

/// Longer names stay mangled: substitutions can make a demangled name vastly longer still.
const MAX_MANGLED_BYTES: usize = 4096;

/// Such as `[abi:cxx11]`. Numba puts a function's options into a long one.
static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[abi:[^\]]*\]").expect("it is valid"));
const MAX_SHOWN_TAG_BYTES: usize = "[abi:ne190107]".len();

/// `ns::f(int)` for a C++ or Rust name, and any other name unchanged.
pub fn demangled(name: &str) -> Cow<'_, str> {
    demangle(name, false).map_or(Cow::Borrowed(name), Cow::Owned)
}

/// `ns::f`, without parameters or return type; `None` for a name that is not mangled.
pub fn bare_name(name: &str) -> Option<String> {
    demangle(name, true)
}

pub fn displayed(name: &str, demangle: bool) -> Cow<'_, str> {
    if demangle { demangled(name) } else { Cow::Borrowed(name) }
}

/// Like `displayed`, for a table, which has no room for long tags. A function of Numba's has its
/// Python name, unless the whole signature is asked for.
pub fn in_table(name: &str, demangle: bool) -> Cow<'_, str> {
    if demangle { shortened(&demangled(name)).into_owned().into() } else { shortened(name) }
}

/// The name that the source has, or the whole signature if that is asked for.
pub fn in_source(name: &str, demangle: bool) -> Cow<'_, str> {
    match bare_name(name).filter(|_| !demangle && numba::symbol(name).is_none()) {
        Some(bare) => without_tags(&bare).into_owned().into(),
        None => in_table(name, demangle),
    }
}

/// A name as `displayed` gives it, cut down for a table.
pub fn shortened(name: &str) -> Cow<'_, str> {
    if let Some((_, python_name)) = numba::symbol(name) {
        return python_name.into();
    }
    TAG.replace_all(name, |tag: &regex::Captures<'_>| match &tag[0] {
        short if short.len() <= MAX_SHOWN_TAG_BYTES => short.to_owned(),
        _ => "[abi:…]".to_owned(),
    })
}

pub fn without_tags(name: &str) -> Cow<'_, str> {
    TAG.replace_all(name, "")
}

fn demangle(name: &str, is_bare: bool) -> Option<String> {
    if name.starts_with('?') && name.len() <= MAX_MANGLED_BYTES {
        let flags = DemangleFlags::llvm()
            | DemangleFlags::NO_ACCESS_SPECIFIERS
            | DemangleFlags::NO_MEMBER_TYPE
            | DemangleFlags::NO_MS_KEYWORDS
            | DemangleFlags::NO_FUNCTION_RETURNS
            | if is_bare { DemangleFlags::NAME_ONLY } else { DemangleFlags::COMPLETE };
        return msvc_demangler::demangle(name, flags).ok();
    }
    let options = DemangleOptions::new();
    let options = &if is_bare { options.no_params().no_return_type() } else { options };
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
    fn reads_the_names_of_msvc() {
        assert_eq!(demangled("?area@Shape@geo@@QEBAHH@Z"), "geo::Shape::area(int) const");
        assert_eq!(bare_name("?area@Shape@geo@@QEBAHH@Z").unwrap(), "geo::Shape::area");
        assert_eq!(demangled("?"), "?");
    }

    #[test]
    fn only_a_table_cuts_long_tags() {
        let name = "_ZN8__main__3dotB2v1B20c8tJTIeFIjxB2IKSgI4CEd";
        assert_eq!(demangled(name), "__main__::dot[abi:v1][abi:c8tJTIeFIjxB2IKSgI4C](double)");
        assert_eq!(in_table(name, true), "__main__::dot[abi:v1][abi:…](double)");
    }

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
