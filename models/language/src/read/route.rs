//! The way to a place that is several steps off.

use std::collections::{BTreeSet, VecDeque};

use aem_diagnostics::wording::series;
use aem_engine::{ActionId, State};
use aem_semantics::Name;

use super::Meaning;
use super::reading::{Reading, remark};
use crate::english::verbs::GO;
use crate::english::{DETERMINERS, DIRECTIONS};
use crate::frame::Role;

impl Reading<'_> {
    /// For "go to the chapel" and "go back". A way that is more than walking is only offered.
    pub(super) fn journey(&mut self, said: &[String]) -> Option<Meaning> {
        let place = self.destination(said)?;
        let narrator = &self.interpreter.narrator;
        let here = self.scene.here.as_ref()?;
        let noun = narrator.noun(&place);
        if place == *here {
            return Some(remark(format!("You are at {noun} already.")));
        } else if let Some(route) = self.route(&place, true) {
            return Some(Meaning::Moves(route));
        } else if let Some(route) = self.route(&place, false) {
            let deeds = route.iter().map(|&it| narrator.command(it));
            let text = format!("That is no plain walk. You would {}. Go on?", series(deeds, "and"));
            self.dialogue.offers = vec![route];
            return Some(remark(text));
        }
        // The way to a neighbour has an obstacle, which is worth more than this.
        let is_neighbour =
            self.geography().ways(self.state).any(|it| it.from == here && *it.to == place);
        (!is_neighbour).then(|| {
            remark(format!("You have not yet walked any open way to {noun}. Try a step at a time."))
        })
    }

    fn destination(&self, said: &[String]) -> Option<Name> {
        if ["back", "go back", "return"].contains(&said.join(" ").as_str()) {
            return self.dialogue.came_from.clone();
        }
        let direct = DIRECTIONS.trim(GO.strip(said)?);
        let name =
            DETERMINERS.trim(Role::Destination.prepositions().strip(direct).unwrap_or(direct));
        let mut places = self
            .geography()
            .places
            .iter()
            .filter(|it| self.interpreter.lexicon.is_name_of(name, it));
        places.next().filter(|_| places.next().is_none()).cloned()
    }

    /// The fewest steps, through places that the player has been in. On a plain walk, each step can be
    /// taken straight back, so it costs nothing and commits to nothing.
    fn route(&self, place: &Name, is_plain: bool) -> Option<Vec<ActionId>> {
        let narrator = &self.interpreter.narrator;
        let mut pending = VecDeque::from([(State::from(self.state), Vec::new())]);
        let mut seen = BTreeSet::from_iter(self.scene.here.clone());
        while let Some((state, route)) = pending.pop_front() {
            for (action, next) in narrator.players_moves(&state) {
                if self.geography().travels[self.task().actions()[action].schema].is_none() {
                    continue;
                }
                let frame = self.frame(action);
                let Some(reached) = frame.object(Role::Destination) else { continue };
                if seen.contains(reached) || is_plain && !narrator.can_return(&state, &next) {
                    continue;
                }
                let route = [&route[..], &[action]].concat();
                if reached == place {
                    return Some(route);
                }
                seen.insert(reached.clone());
                if self.dialogue.visited.contains(reached) {
                    pending.push_back((next, route));
                }
            }
        }
        None
    }
}
