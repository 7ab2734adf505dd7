//! The autonomous characters of Cavazza, Charles and Mead. Each follows its own role, and the plot is
//! what comes of their meeting. Nobody steers.

mod actor;
mod agenda;
mod script;
mod turn;

use std::sync::Arc;

use aem_engine::State;
use aem_game::{Event, Game, Manager, Playthrough, Random, Reason, Reply, RoleId};
use aem_semantics::{Atom, Name};
use rand::seq::IndexedRandom;

use self::actor::Actor;
use self::script::Script;
use self::turn::Turn;
use crate::{Options, Prepared};

pub(crate) fn prepare(game: &Arc<Game>, _: &Options) -> Option<Prepared> {
    let script = Arc::new(Script::new(&game.task)?);
    let cast = Cast { game: game.clone(), actors: actors(&script), script, are_in_place: false };
    Some(Prepared::new(move || cast.clone()))
}

fn actors(script: &Script) -> Vec<Actor> {
    script.characters.iter().map(Actor::new).collect()
}

#[derive(Clone)]
struct Cast {
    game: Arc<Game>,
    script: Arc<Script>,
    /// By role.
    actors: Vec<Actor>,
    are_in_place: bool,
}

/// The character walks to one of its starting places, so that every story is still a plan from `:init`.
fn take_place(turn: &mut Turn<'_>) {
    let character = turn.character();
    let Some(&place) = character.starts.choose(turn.random) else { return };
    let way = character.way_to(&turn.game.task, &turn.position.state, place);
    for action in way.unwrap_or_default() {
        if turn.has_ended {
            break;
        }
        turn.perform(action, Reason::TakingPlace);
    }
}

impl Cast {
    fn reconsider(&mut self, change: [&State; 2]) {
        for actor in &mut self.actors {
            actor.reconsider(&self.game.task, &self.script.network, change);
        }
    }
}

impl Manager for Cast {
    fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Began(start) => {
                self.actors = actors(&self.script);
                self.are_in_place = start.state != self.game.task.initial_state();
            }
            Event::Advised(advice) => {
                if let Some(role) = self.script.role_of(&advice.character) {
                    self.actors[role].advice.push(advice.clone());
                }
            }
            Event::PlayerMoves { before, choice } => {
                self.reconsider([
                    &before.state,
                    &self.game.task.apply(&before.state, choice.action()),
                ]);
            }
            Event::Altered { before, after } => self.reconsider([&before.state, &after.state]),
            _ => {}
        }
    }

    /// The first reply only takes the characters to their starting places.
    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let mut turn = Turn::new(&self.game, &self.script, playthrough.position().clone(), random);
        for role in 0..self.actors.len() {
            turn.role = RoleId(role);
            if self.are_in_place {
                let mut actor = std::mem::take(&mut self.actors[role]);
                actor.take_turn(&mut turn, &self.actors);
                self.actors[role] = actor;
            } else {
                take_place(&mut turn);
            }
            if turn.has_ended {
                break;
            }
        }
        self.are_in_place = true;
        turn.reply
    }

    fn pursuits(&self, character: &Name) -> Vec<Atom> {
        let Some(role) = self.script.role_of(character) else { return Vec::new() };
        let open = self.actors[role].open_tasks();
        open.filter_map(|it| self.script.as_written(&self.game.task.source, it)).collect()
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(self.clone())
    }

    fn memory(&self) -> Vec<usize> {
        self.actors.iter().flat_map(Actor::memory).chain([self.are_in_place.into()]).collect()
    }
}
