//! Lets every character play its own role. Nobody steers.

use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::{Manager, Reply};
use crate::cast::{Actor, Advice, Scene, Script};
use crate::{Choice, Game, Position, Random};

#[derive(Clone)]
pub(super) struct Cast<'g> {
    game: &'g Game,
    script: Arc<Script>,
    actors: Vec<Actor>,
    are_in_place: bool,
}

impl<'g> Cast<'g> {
    pub(super) fn new(game: &'g Game, script: Arc<Script>) -> Self {
        Self {
            game,
            actors: script.parts.iter().map(Actor::new).collect(),
            script,
            are_in_place: false,
        }
    }
}

impl<'g> Manager<'g> for Cast<'g> {
    fn begin(&mut self, start: &Position) {
        let are_in_place = start.state != self.game.task.initial_state();
        *self = Self { are_in_place, ..Self::new(self.game, self.script.clone()) };
    }

    fn advise(&mut self, advice: Advice) -> bool {
        let part = self.script.parts.iter().position(|it| it.character == advice.character);
        part.map(|it| self.actors[it].advice.push(advice)).is_some()
    }

    /// The first reply only takes the characters to their starting places.
    fn reply(&mut self, position: &Position, _: Option<Choice>, random: &mut Random) -> Reply {
        let (game, script) = (self.game, &*self.script);
        let mut scene = Scene {
            game,
            script,
            position: position.clone(),
            random,
            reply: Reply::default(),
            part: 0,
        };
        for (index, part) in script.parts.iter().enumerate() {
            scene.part = index;
            let moves = scene.reply.moves.len();
            if self.are_in_place {
                let mut actor = std::mem::take(&mut self.actors[index]);
                actor.take_turn(&mut scene, &self.actors);
                self.actors[index] = actor;
            } else if let Some(&place) = part.starts.choose(scene.random) {
                for action in
                    part.way_to(&game.task, &scene.position.state, place).unwrap_or_default()
                {
                    game.end(&scene.position).is_none().then(|| scene.perform(action));
                }
            }
            if scene.reply.moves.len() > moves && game.end(&scene.position).is_some() {
                break;
            }
        }
        self.are_in_place = true;
        scene.reply
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(self.clone())
    }

    fn memory(&self) -> Vec<usize> {
        self.actors.iter().flat_map(Actor::memory).chain([self.are_in_place.into()]).collect()
    }
}
