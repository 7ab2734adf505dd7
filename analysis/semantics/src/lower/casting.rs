//! A story file's roles, tags and durations.

use aem_diagnostics::{Rule, wording};
use aem_syntax::{List, Sexp, TextRange};
use itertools::Itertools;

use super::{Lowerer, listed};
use crate::network::{Casting, Part, Traits};
use crate::{Name, Role, SymbolKind, Weight};

const ROLE_FIELDS: &[&str] = &[":personality", ":reacts", ":starts-in"];
/// Beyond this, one method is always or never chosen anyway.
const MAX_WEIGHT: f64 = 100.0;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CastingSource {
    pub casting: Casting,
    /// Where each role's task is.
    pub roles: Vec<TextRange>,
    /// The actions that have a duration.
    pub(crate) timed: Vec<(Name, TextRange)>,
}

impl Lowerer<'_> {
    pub(super) fn casting(&mut self, sections: &[(Name, List)]) -> CastingSource {
        let each = |keyword| sections.iter().filter(move |it| it.0 == keyword).map(|it| &it.1);
        let mut source = CastingSource::default();
        for section in each(":tags") {
            self.tags(section, &mut source.casting);
        }
        for section in each(":duration") {
            self.duration(section, &mut source);
        }
        for section in each(":role") {
            self.role(section, &mut source);
        }
        source
    }

    /// Each is a name, which weighs 1, or `(NAME NUMBER)`.
    fn traits(&mut self, items: &[Sexp]) -> Vec<(Name, Weight, TextRange)> {
        let read = |item: &Sexp| match &listed(Some(item))[..] {
            [name, weight @ ..] if weight.len() < 2 && name.as_name().is_some() => {
                let weight = weight.first().map_or(Some(1.0), |it| self.number(it))?;
                Some((
                    name.as_name()?.name(),
                    Weight(weight.clamp(-MAX_WEIGHT, MAX_WEIGHT)),
                    name.range(),
                ))
            }
            _ => {
                self.expected("a trait such as `shy` or `(shy 2)`", item);
                None
            }
        };
        items.iter().filter_map(read).collect()
    }

    fn tags(&mut self, section: &List, casting: &mut Casting) {
        let items = section.tail();
        let word = match items.first().and_then(Sexp::as_name) {
            Some(word) if items.len() > 1 => word,
            _ => return self.malformed(section.focus(), "expected `(:tags METHOD TRAIT...)`"),
        };
        let method = self.occurs(SymbolKind::Method, Role::Read, word);
        let traits = self.traits(&items[1..]).into_iter().map(|(name, weight, _)| (name, weight));
        casting.tags.entry(method).or_default().extend(traits);
    }

    fn duration(&mut self, section: &List, source: &mut CastingSource) -> Option<()> {
        let items = section.tail();
        let rounds = |item: &Sexp| item.as_word()?.name().parse::<u8>().ok().filter(|&it| it > 0);
        let bounds = items.get(1).and_then(rounds).zip(items.last().and_then(rounds));
        let bounds = bounds.filter(|(least, most)| least <= most && items.len() <= 3);
        let Some((word, (least, most))) = items.first().and_then(Sexp::as_name).zip(bounds) else {
            self.malformed(
                section.focus(),
                "expected `(:duration ACTION LEAST MOST)`, in rounds from 1 to 255",
            );
            return None;
        };
        let action = self.occurs(SymbolKind::Action, Role::Read, word);
        source.timed.push((action.clone(), word.range()));
        source.casting.durations.insert(action, least..=most);
        Some(())
    }

    fn role(&mut self, section: &List, source: &mut CastingSource) -> Option<()> {
        let items = section.tail();
        let [who @ Sexp::Word(_), written @ Sexp::List(_), rest @ ..] = &items[..] else {
            self.malformed(section.focus(), "expected `(:role CHARACTER (TASK OBJECT...))`");
            return None;
        };
        let character = self.term(who, None).name().clone();
        let fields = self.fields(rest, ROLE_FIELDS);
        if source.casting.roles.iter().any(|it| it.character == character) {
            self.report(self.diagnostic(
                Rule::Conflict,
                who.range(),
                format!("`{character}` has a role already"),
            ));
        }
        // One reaction needs no list around it.
        let reactions = match listed(fields.get(":reacts")) {
            several if several.iter().all(|it| it.as_list().is_some()) => several,
            _ => fields.get(":reacts").cloned().into_iter().collect(),
        };
        let part = Part {
            character,
            personality: self.personality(fields.get(":personality"), &source.casting),
            reactions: reactions.iter().filter_map(|it| self.call(it, Role::Read)).collect(),
            starting_places: listed(fields.get(":starts-in"))
                .iter()
                .map(|it| self.term(it, None).name().clone())
                .collect(),
            task: self.call(written, Role::Read)?,
        };
        source.casting.roles.push(part);
        source.roles.push(written.focus());
        Some(())
    }

    fn personality(&mut self, written: Option<&Sexp>, casting: &Casting) -> Traits {
        let items = match listed(written) {
            one if one.len() == 2
                && one[1].as_word().is_some_and(|it| it.name().parse::<f64>().is_ok()) =>
            {
                written.cloned().into_iter().collect()
            }
            several => several,
        };
        let traits = self.traits(&items);
        let tags = casting.tags.values().flat_map(Traits::keys).collect_vec();
        for (name, _, range) in traits.iter().filter(|it| !tags.contains(&&it.0)) {
            let diagnostic = self.diagnostic(
                Rule::UnusedTrait,
                *range,
                format!("no method has the tag `{name}`"),
            );
            self.report(
                diagnostic.did_you_mean(wording::nearest(name, tags.iter().map(|it| it.as_str()))),
            );
        }
        traits.into_iter().map(|(name, weight, _)| (name, weight)).collect()
    }
}
