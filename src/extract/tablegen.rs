//! Sites that TableGen writes, found in the strings of its emitters.

use super::expand::Expander;
use super::facts::{FoundSite, PassSource};
use super::print::Print;
use super::statement::Parser;
use super::token::{Token, TokenKind, group, lex};
use crate::catalog::file_name;

/// Stands for what the emitter fills in.
const VALUE: &str = " EmittedValue ";

/// The sites in the C++ that a function of the emitter at `path` prints.
pub fn emitted_sites(path: &str, print: &Print) -> Vec<FoundSite> {
    let Some(backend) =
        file_name(path).strip_suffix("Emitter.cpp").filter(|_| path.contains("TableGen"))
    else {
        return Vec::new();
    };
    let mut code = String::new();
    print.any(&mut |leaf| {
        code += if let Print::Text(text) = leaf { text } else { VALUE };
        false
    });
    let output = match backend {
        "Subtarget" => "SubtargetInfo",
        "Decoder" | "FixedLenDecoder" => "DisassemblerTables",
        named_after_it => named_after_it,
    };
    let suffix = format!("{output}.inc");
    let generated = format!("generated/Gen{suffix}");
    let expanded = group(lex(&code))
        .ok()
        .and_then(|grouped| Expander::new(&generated, None).expand(grouped.tokens).ok());
    let mut sites = Vec::new();
    collect(&expanded.unwrap_or_default(), &suffix, &mut sites);
    sites
}

/// Makes a hole of each value that the emitter puts inside a string.
fn with_holes(print: Print) -> Print {
    match print {
        Print::Text(text) => {
            let parts =
                text.split(VALUE).flat_map(|part| [Print::Value, Print::Text(part.to_owned())]);
            Print::sequence(parts.skip(1))
        }
        Print::Sequence(parts) => Print::sequence(parts.into_iter().map(with_holes)),
        other => other,
    }
}

fn collect(tokens: &[Token], suffix: &str, sites: &mut Vec<FoundSite>) {
    for token in tokens {
        if let (TokenKind::Site, [pass, body]) = (token.kind, &token.inner[..]) {
            let pass = match PassSource::of(&pass.inner, &Default::default()) {
                PassSource::Includer => PassSource::IncluderOfGenerated(suffix.to_owned()),
                pass => pass,
            };
            let print = with_holes(Parser::default().block(&body.inner));
            sites.push(FoundSite {
                path: token.text.to_owned(),
                line: None,
                function: None,
                class: None,
                pass,
                print,
            });
        }
        collect(&token.inner, suffix, sites);
    }
}
