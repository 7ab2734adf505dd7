//! A spectator's advice to a character: "Theo, be nice to Bea".

use aem_semantics::{Name, World};
use itertools::Itertools;

use crate::english::{MANNERS, NEGATIONS};
use crate::lexicon::{phrases, words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// By default, the one with the first role.
    pub character: Name,
    /// Tags of the story file, each with whether to have more of it.
    pub traits: Vec<(Name, bool)>,
    pub toward: Option<Name>,
}

/// "Nice", "nicer" and "nicely" are one manner.
fn is_form_of(word: &str, manner: &str) -> bool {
    word.strip_prefix(manner).is_some_and(|ending| ["", "r", "er", "ly"].contains(&ending))
}

pub(crate) fn read(world: &World, line: &[String]) -> Option<Advice> {
    let casting = &world.network.casting;
    let (before, after) = line.split_at(
        line.iter().position(|it| ["be", "being", "act", "behave"].contains(&it.as_str()))?,
    );
    let is_turned = line.iter().any(|it| it == "less" || phrases(NEGATIONS).contains(&it.as_str()));
    let is_said = |manner: &str| after.iter().any(|word| is_form_of(word, manner));
    let named = |part: &[String], name: &Name| {
        part.windows(words(name).len().max(1)).any(|it| it == words(name))
    };
    let direction = |tag: &Name| {
        let mut sides = MANNERS.iter().flat_map(|&[one, other]| [(one, other), (other, one)]);
        let related = sides.find(|(own, _)| phrases(own).contains(&tag.as_str())).and_then(
            |(own, opposite)| {
                phrases(own)
                    .any(is_said)
                    .then_some(true)
                    .or(phrases(opposite).any(is_said).then_some(false))
            },
        );
        (is_said(tag) || named(after, tag)).then_some(true).or(related)
    };
    let tags = casting.tags.values().flat_map(|it| it.keys()).unique();
    let traits =
        tags.filter_map(|tag| Some((tag.clone(), direction(tag)? != is_turned))).collect_vec();
    let addressed = world
        .cast
        .characters
        .iter()
        .find(|it| named(before, it) && !world.cast.players.contains(*it));
    let mut actors = casting.roles.iter().map(|it| &it.character);
    let character =
        actors.clone().find(|it| named(before, it)).or(addressed).or(actors.next())?.clone();
    let toward = world
        .objects
        .iter()
        .map(|it| &it.name)
        .find(|it| named(after, it) && **it != character)
        .cloned();
    (!traits.is_empty()).then_some(Advice { character, traits, toward })
}
