//! A spectator's advice to a character: "Theo, be nice to Bea".

use aem_game::{Advice, TraitAdvice};
use aem_semantics::{Name, World};
use itertools::Itertools;

use crate::english::{FILLERS, List, MANNERS, NEGATIONS, OPENINGS, words};

/// Like a negation, they ask for the opposite.
const TURNS: List = List("less, stop, no, not, dont");

/// "Nice", "nicer" and "nicely" are one manner, and so are "nosy" and "nosey".
fn is_form_of(word: &str, manner: &str) -> bool {
    word.strip_prefix(manner).is_some_and(|ending| ["", "r", "er", "ly"].contains(&ending))
        || manner.strip_suffix('y').is_some_and(|stem| word.strip_suffix("ey") == Some(stem))
}

/// Speech is written down by ear: "Bee" for Bea, and "Gosh" for Gus.
fn misheard<'n>(said: &[String], names: impl Iterator<Item = &'n Name>) -> Option<&'n Name> {
    let heard = OPENINGS.trim(said).first().filter(|it| !FILLERS.has(it) && !TURNS.has(it))?;
    let distance = |name: &&Name| strsim::levenshtein(heard, name);
    names.filter(|it| distance(it) <= 2).min_set_by_key(distance).into_iter().exactly_one().ok()
}

fn mentions(part: &[String], name: &Name) -> bool {
    let name = words(name);
    part.windows(name.len().max(1)).any(|it| it == name)
}

/// Whether the words ask for more of a trait, or for less.
fn direction(said: &[String], tag: &Name) -> Option<bool> {
    let is_said = |manner: &str| said.iter().any(|word| is_form_of(word, manner));
    if is_said(tag) || mentions(said, tag) {
        return Some(true);
    }
    let mut sides = MANNERS.iter().flat_map(|&[one, other]| [(one, other), (other, one)]);
    let (alike, opposite) = sides.find(|(own, _)| own.has(tag))?;
    if alike.phrases().any(is_said) {
        return Some(true);
    }
    opposite.phrases().any(is_said).then_some(false)
}

/// Where no character is named, it is for the one with the first role.
pub(super) fn read(world: &World, line: &[String]) -> Option<Advice> {
    let casting = &world.network.casting;
    let verb =
        line.iter().position(|it| ["be", "being", "act", "behave"].contains(&it.as_str()))?;
    let (before, after) = line.split_at(verb);
    let is_turned = line.iter().any(|it| TURNS.has(it) || NEGATIONS.has(it));
    let mut traits = Vec::new();
    for tag in casting.tags.values().flat_map(|it| it.keys()).unique() {
        if let Some(is_more) = direction(after, tag) {
            traits.push(TraitAdvice { name: tag.clone(), is_more: is_more != is_turned });
        }
    }
    if traits.is_empty() {
        return None;
    }
    let mut actors = casting.roles.iter().map(|role| &role.character);
    let others = world.cast.characters.iter().filter(|it| !world.cast.players.contains(*it));
    let addressed = actors.clone().chain(others).find(|it| mentions(before, it));
    let addressed = addressed.or_else(|| misheard(before, actors.clone()));
    let character = addressed.or(actors.next())?.clone();
    let mut names = world.objects.iter().map(|object| &object.name);
    let toward = names.find(|it| mentions(after, it) && **it != character).cloned();
    Some(Advice { character, traits, toward })
}
