//! A shield, which lets another manager reply as it likes until that would endanger the player.
//!
//! To keep the story from ever ending is no way to guard it. So inside the safe region the shield looks for
//! a detour after which a move that it has held back is safe, and elsewhere it gives in after a while.
//!
//! `safe` is mediation behind one: it helps the story along, and guards it first.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use aem_engine::ActionId;
use aem_game::{Choice, Event, Game, Manager, Playthrough, Position, Random, Reason, Reply};
use aem_semantics::{Atom, Name};

use crate::methods::{Guard, detour};
use crate::{Options, Prepared, Veto, mediation};

/// Where no proof stands behind a shield, it holds back a move at most so many times running.
const PATIENCE: usize = 5;

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let helper = mediation::prepare(game, &Options { veto: Veto::Never, ..options.clone() })?;
    Some(behind(Guard::holding_out(game), game, helper))
}

pub(crate) fn shield(game: &Arc<Game>, inner: Prepared) -> Prepared {
    behind(Guard::as_a_shield(game), game, inner)
}

fn behind(guard: Guard, game: &Arc<Game>, inner: Prepared) -> Prepared {
    let game = game.clone();
    let make = move || Shield {
        game: game.clone(),
        guard: guard.clone(),
        inner: inner.make(),
        memory: Memory::default(),
    };
    Prepared { has_a_shield: true, ..Prepared::new(make) }
}

struct Shield {
    game: Arc<Game>,
    guard: Guard,
    inner: Box<dyn Manager>,
    memory: Memory,
}

#[derive(Clone, Default)]
struct Memory {
    /// How often it has held back each move, since that was last made.
    withheld: BTreeMap<ActionId, usize>,
    /// What is left of a way to make one of them safe.
    detour: VecDeque<ActionId>,
}

impl Shield {
    fn result(&self, position: &Position, reply: &Reply) -> Position {
        let mut result = position.clone();
        for choice in reply.moves() {
            if self.game.end(&result).is_none() {
                self.game.advance(&mut result, choice);
            }
        }
        result
    }

    /// Its next step, unless the player has made that impossible or unsafe.
    fn go_on_with_detour(&mut self, position: &Position) -> Option<Choice> {
        let choice = self.game.choice(position, self.memory.detour.pop_front()?);
        let is_safe = |&it: &Choice| {
            self.guard.better_than(position, &self.game.after(position, Some(it))).is_none()
        };
        let choice = choice.filter(is_safe);
        if choice.is_none() {
            self.memory.detour.clear();
        }
        choice
    }

    fn overrule(&mut self, option: Option<Choice>) -> Reply {
        if option.is_some() {
            self.inner.observe(Event::Overruled);
        }
        Reply::of(option, Reason::Guarding)
    }
}

impl Manager for Shield {
    fn observe(&mut self, event: Event<'_>) {
        if let Event::Began(_) | Event::Altered { .. } = event {
            self.memory = Memory::default();
        }
        self.inner.observe(event);
    }

    fn allows(&self, before: &Position, attempt: Choice) -> bool {
        self.inner.allows(before, attempt)
    }

    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let position = playthrough.position();
        if let Some(step) = self.go_on_with_detour(position) {
            return self.overrule(Some(step));
        }
        // A copy replies, so that the manager does not remember a reply that was never made.
        let mut copy = self.inner.fork();
        let reply = copy.reply(playthrough, random);
        let wanted = reply.moves().next().map(Choice::action);
        let times = wanted.and_then(|it| self.memory.withheld.remove(&it)).unwrap_or(0);
        let better = self.guard.better_than(position, &self.result(position, &reply));
        let Some(better) = better.filter(|it| !(it.are_a_respite && times >= PATIENCE)) else {
            self.inner = copy;
            return reply;
        };
        if let Some(wanted) = wanted {
            // A search that fails is costly, so each is made after twice as long.
            if !better.are_a_respite
                && (times + 1).is_power_of_two()
                && let Some(steps) = detour(&self.game, position, wanted)
            {
                self.memory.detour = steps.into();
            } else {
                self.memory.withheld.insert(wanted, times + 1);
            }
        }
        let step = self.go_on_with_detour(position);
        let option = step.or_else(|| self.inner.prefer(position, &better.options, random));
        self.overrule(option)
    }

    fn pursuits(&self, character: &Name) -> Vec<Atom> {
        self.inner.pursuits(character)
    }

    fn fork(&self) -> Box<dyn Manager> {
        let (game, guard) = (self.game.clone(), self.guard.clone());
        Box::new(Self { game, guard, inner: self.inner.fork(), memory: self.memory.clone() })
    }

    fn memory(&self) -> Vec<usize> {
        let Memory { withheld, detour } = &self.memory;
        let mut numbers = vec![withheld.len(), detour.len()];
        numbers.extend(withheld.iter().flat_map(|(action, &times)| [action.index(), times]));
        numbers.extend(detour.iter().map(|action| action.index()));
        [numbers, self.inner.memory()].concat()
    }
}
