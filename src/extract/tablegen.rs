//! Sites that TableGen writes, found in the strings of its emitters.

use super::declarations::Types;
use super::expand::Expander;
use super::print::Print;
use super::scan::{FoundSite, PassSource, pass_source};
use super::statement::Parser;
use super::token::{Kind, Token, group, lex};
use crate::catalog::file_name;

/// The sites in the C++ that a function of the emitter at `path` prints.
pub fn emitted_sites(path: &str, print: &Print) -> Vec<FoundSite> {
    let Some(backend) =
        file_name(path).strip_suffix("Emitter.cpp").filter(|_| path.contains("TableGen"))
    else {
        return Vec::new();
    };
    let mut code = String::new();
    print.any(&mut |leaf| {
        code += if let Print::Text(text) = leaf { text } else { " value " };
        false
    });
    let output = match backend {
        "Subtarget" => "SubtargetInfo",
        "Decoder" | "FixedLenDecoder" => "DisassemblerTables",
        named_after_it => named_after_it,
    };
    let suffix = format!("Gen{output}.inc");
    let generated = format!("generated/{suffix}");
    let expanded = group(lex(&code))
        .ok()
        .and_then(|grouped| Expander::new(&generated, None).expand(grouped.tokens).ok());
    let mut sites = Vec::new();
    collect(&expanded.unwrap_or_default(), &suffix, &mut sites);
    sites
}

fn collect(tokens: &[Token], suffix: &str, sites: &mut Vec<FoundSite>) {
    for token in tokens {
        if let (Kind::Site, [pass, body]) = (token.kind, &token.inner[..]) {
            let pass = match pass_source(&pass.inner, &Default::default()) {
                PassSource::Includer => PassSource::IncluderOfGenerated(suffix.to_owned()),
                pass => pass,
            };
            let print = Parser { types: &Types::default() }.block(&body.inner);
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
