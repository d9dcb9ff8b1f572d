//! The symbols that Numba gives to the functions that it compiles.

use regex::Regex;
use std::sync::LazyLock;

/// What follows the scopes of a name: the tags for a function's version and options or, for the
/// `next` of a generator, its type.
static ENDING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^B\d+v\d+B\d|^E.*_20generator_28").expect("it is valid"));

const RUNTIME_PREFIXES: [&str; 4] = ["NRT_", "nrt_atomic_", "numba_unpickle", ".dtor."];
const WRAPPER_PREFIXES: [&str; 2] = ["cfunc.", "__gufunc__."];
/// This wrapper has the loop of a `@vectorize` function, which is what its author asks about.
const UFUNC_PREFIX: &str = "__ufunc__.";
/// Numba writes a function for each of these, and names it by an address.
const GENERATED: [(&str, &str); 2] =
    [("__numba_parfor_gufunc_", "(parallel loop)"), ("__numba_array_expr_", "(array expression)")];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The user's own Python.
    Function,
    /// It converts the arguments of a call from Python or from C.
    Wrapper,
    /// Numba's reference counting, or its implementation of a function of Python or NumPy.
    Runtime,
}

/// What a symbol is to Numba, if it is Numba's, and its name for people.
pub fn symbol(symbol: &str) -> Option<(Role, String)> {
    if RUNTIME_PREFIXES.iter().any(|prefix| symbol.starts_with(prefix)) {
        return Some((Role::Runtime, symbol.to_owned()));
    }
    let (prefix, mut rest) = symbol.split_once("_ZN")?;
    let mut scopes = Vec::new();
    while let Some(digits) = rest.find(|it: char| !it.is_ascii_digit()).filter(|&it| it > 0) {
        let (scope, after) = rest[digits..].split_at_checked(rest[..digits].parse().ok()?)?;
        scopes.push(scope);
        rest = after;
    }
    if !ENDING.is_match(rest) {
        return None;
    }
    let own = match scopes[..] {
        [.., generator, "next"] if rest.starts_with('E') => generator,
        _ => scopes.last()?,
    };
    let name = GENERATED.iter().find(|(start, _)| own.starts_with(start)).map_or(own, |it| it.1);
    Some(match scopes[0] {
        _ if WRAPPER_PREFIXES.contains(&prefix) => (Role::Wrapper, format!("{name} (C wrapper)")),
        "cpython" => (Role::Wrapper, format!("{name} (Python wrapper)")),
        "numba" if name == own => (Role::Runtime, format!("{name} (in Numba)")),
        _ if prefix == UFUNC_PREFIX => (Role::Function, format!("{name} (ufunc loop)")),
        _ => (Role::Function, name.to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use super::{Role::*, symbol};

    #[test]
    fn a_symbol_gives_its_role_and_its_python_name() {
        for (mangled, role, name) in [
            ("_ZN8__main__3dotB2v1B8c8tJTIeFEd", Function, "dot"),
            ("_ZN3geo4mesh5outer12_3clocals_3e4areaB3v12B4c8tJEx", Function, "area"),
            ("_ZN7cpython8__main__3dotB2v1B8c8tJTIeFEd", Wrapper, "dot (Python wrapper)"),
            ("cfunc._ZN8__main__3dotB2v1B8c8tJTIeFEd", Wrapper, "dot (C wrapper)"),
            ("_ZN5numba2np3sumB2v7B4c8tJEx", Runtime, "sum (in Numba)"),
            ("_ZN8__main__3gen4nextE24int64_20generator_28func", Function, "gen"),
            ("_ZN1m26__numba_parfor_gufunc_0x7fB2v5B4c8tJEx", Function, "(parallel loop)"),
        ] {
            assert_eq!(symbol(mangled), Some((role, name.to_owned())));
        }
        for other in ["main", "_ZN2ns1fEiPc", "_ZN2ns1fB5cxx11Ev", "_ZN99x", "_ZN", "_ZNB2v1B1"] {
            assert_eq!(symbol(other), None, "{other}");
        }
    }
}
