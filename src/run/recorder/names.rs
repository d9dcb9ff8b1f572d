//! Symbols as the names that LLVM's source gives its functions.

use crate::ir::demangle::bare_name;

const ANONYMOUS: &str = "(anonymous namespace)::";
const OPERATOR: &str = "operator";

/// The name of a symbol without its parameters, template arguments or `llvm::`. A lambda gets the name of its function.
pub fn source_name(symbol: &str) -> String {
    // `.part.0`, `.cold` and `.llvm.123` mark a compiler's copies of a function.
    let original = symbol.split('.').next().unwrap_or(symbol);
    let name = bare_name(symbol).filter(|name| !name.contains(" [clone"));
    let name = name.or_else(|| bare_name(original)).unwrap_or_else(|| original.to_owned());
    // Rust's `<T as Trait>::method` would be left with no type.
    if name.starts_with('<') {
        return name;
    }
    let name = without_brackets(&name.replace(ANONYMOUS, ""));
    let function = ["::{", "::$_", " const", "[abi:"].iter().filter_map(|end| name.find(end)).min();
    let name = &name[..function.unwrap_or(name.len())];
    // The function around a lambda comes with its return type.
    let before_operator = &name[..name.find(OPERATOR).unwrap_or(name.len())];
    let name = &name[before_operator.rfind(' ').map_or(0, |space| space + 1)..];
    name.strip_prefix("llvm::").unwrap_or(name).trim_end().to_owned()
}

fn without_brackets(name: &str) -> String {
    let (mut kept, mut depth, mut rest) = (String::new(), 0_usize, name);
    while let Some(next) = rest.chars().next() {
        let operator = rest.strip_prefix(OPERATOR).map(|signs| match signs.starts_with("()") {
            true => 2,
            false => signs.bytes().take_while(|sign| b"<>=-".contains(sign)).take(2).count(),
        });
        let (token, after) =
            rest.split_at(operator.map_or(next.len_utf8(), |n| OPERATOR.len() + n));
        match token {
            "<" | "(" => depth += 1,
            ">" | ")" => depth = depth.saturating_sub(1),
            _ if depth == 0 => kept.push_str(token),
            _ => {}
        }
        rest = after;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_become_the_names_of_the_source() {
        for (symbol, name) in [
            (
                "_ZN12_GLOBAL__N_111DAGCombiner8visitMULEPN4llvm6SDNodeE.part.0",
                "DAGCombiner::visitMUL",
            ),
            ("_ZN4llvm11PassManagerINS_8FunctionEE3runERS1_", "PassManager::run"),
            ("_ZN4llvm11raw_ostreamlsEm", "raw_ostream::operator<<"),
            ("_ZN4llvmlsIiEERNS_11raw_ostreamES2_T_", "operator<<"),
            ("_ZN4llvm4UsernwEmj", "User::operator new"),
            ("_ZZNK4llvm4Loop4dumpEvENKUlvE_clEv", "Loop::dump"),
            ("_ZZN4llvm3Foo3barIiEEbT_ENK3$_0clEv", "Foo::bar"),
            ("_ZNK4llvm3Foo4nameB5cxx11Ev", "Foo::name"),
            ("_ZN4mlir9Operation4foldEv", "mlir::Operation::fold"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("main", "main"),
        ] {
            assert_eq!(source_name(symbol), name);
        }
    }
}
