//! Messages whose words come through a string parameter.

use super::facts::{Facts, FoundSite};
use super::helpers::{Helpers, Scope};
use super::print::{Callee, Print};
use crate::catalog::{Output, Piece};

/// Adds a message for each phrase that is handed to the site's function, as to `NewSDValueDbgMsg`,
/// and for the phrase that the site itself hands to a helper.
pub fn add_messages(
    output: &mut Output,
    site: &FoundSite,
    facts: &Facts,
    helpers: &Helpers,
    scope: Scope,
) {
    let first = output.messages.first().and_then(|message| message.template.pieces().first());
    if first != Some(&Piece::Hole) {
        return;
    }
    let function = site.function.as_deref().and_then(|name| name.rsplit("::").next());
    let to_site = facts.phrases.iter().filter(|(callee, _)| Some(*callee) == function);
    let mut handed: Vec<_> = to_site.map(|(_, words)| (&site.print, &words.text, scope)).collect();
    if let Print::Call(Callee { literal: Some(phrase), .. }) = &site.print {
        let targets = helpers.called_by(&site.print, scope);
        handed.extend(targets.iter().map(|target| (&target.printer.print, phrase, target.scope())));
    }
    for (print, phrase, scope) in handed {
        let (mut print, mut unused) = (print.clone(), Some(phrase.clone()));
        print.spell_out(&mut |leaf| unused.take_if(|_| leaf.is_string()));
        for message in helpers.output(&print, scope).messages {
            let is_new = output.messages.iter().all(|known| known.template != message.template);
            if is_new && message.template.for_people().contains(phrase.trim()) {
                output.messages.push(message);
            }
        }
    }
}
