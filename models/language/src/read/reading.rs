//! One line in one state, tried as each sort of thing that it could be, the surest first.

use aem_diagnostics::wording::series;
use aem_engine::{ActionId, Task};
use aem_semantics::{Name, Side};
use itertools::Itertools;

use super::clauses::is_question;
use super::grammar::Referents;
use super::{Dialogue, Interpreter, Meaning, SpeechAct, advice};
use crate::english::{self, DETERMINERS, List, words};
use crate::frame::{Frame, Role};
use crate::geography::things_of;
use crate::{Geography, Whereabouts};

/// Anything longer is not a command.
const MAX_WORDS: usize = 60;
const MAX_OFFERED: usize = 8;

pub(super) struct Reading<'a> {
    pub(super) interpreter: &'a Interpreter,
    pub(super) state: &'a [u64],
    pub(super) scene: Whereabouts,
    pub(super) dialogue: &'a mut Dialogue,
}

pub(super) fn remark(text: impl Into<String>) -> Meaning {
    Meaning::Remark(SpeechAct::Command, text.into())
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        interpreter: &'a Interpreter,
        state: &'a [u64],
        dialogue: &'a mut Dialogue,
    ) -> Self {
        let scene = interpreter.narrator.geography.whereabouts(state);
        Self { interpreter, state, scene, dialogue }
    }

    pub(super) fn geography(&self) -> &'a Geography {
        &self.interpreter.narrator.geography
    }

    pub(super) fn task(&self) -> &'a Task {
        &self.geography().task
    }

    pub(super) fn frame(&self, action: ActionId) -> Frame {
        self.geography().frame(&self.task().name_move(action))
    }

    /// A character who is not the player.
    pub(super) fn is_other(&self, name: &Name) -> bool {
        self.geography().is_person(name) && !self.geography().is_hero(name)
    }

    /// Also those that change nothing: a player may look at a thing twice.
    pub(super) fn moves(&self, state: &[u64]) -> Vec<ActionId> {
        let mut moves = Vec::new();
        self.task().for_each_applicable(state, |it| moves.push(it));
        moves.retain(|&it| self.task().actions()[it].side == Side::Player);
        moves.sort_unstable();
        moves
    }

    pub(super) fn referents(&self) -> Referents<'_> {
        let it = self.dialogue.subject.as_ref();
        let is_person = |it: &&Name| self.geography().is_person(it);
        let present = self.scene.here.iter().flat_map(|here| things_of(&self.scene.located, here));
        let person = it.filter(is_person).or_else(|| present.filter(is_person).exactly_one().ok());
        Referents { it, person }
    }

    pub(super) fn understand(mut self, line: &str) -> Meaning {
        let said = words(line);
        let offers = std::mem::take(&mut self.dialogue.offers);
        if said.len() > MAX_WORDS {
            return remark("That is too much at once. Try one short command.");
        }
        // "Burn the key?" asks, and so does "burn the key, then?".
        let is_asked = line.contains('?');
        let meaning = self
            .answer(&said, offers, is_asked)
            .or_else(|| self.spelt_out(&said).filter(|_| !is_asked))
            .or_else(|| self.aside(&said))
            .or_else(|| if is_asked { None } else { self.command(line) })
            .unwrap_or_else(|| self.loosely(line));
        // "It" is what the player last moved or named, and never what was only offered.
        let mut named = self.interpreter.lexicon.mentioned(&said);
        named.retain(|it| !self.geography().places.contains(*it));
        if let Meaning::Moves(moves) = &meaning {
            let themes = moves.iter().filter_map(|&it| self.frame(it).object(Role::Theme).cloned());
            self.dialogue.subject = themes.unique().exactly_one().ok();
        } else if !named.is_empty() {
            let near =
                named.into_iter().max_set_by_key(|it| self.geography().is_in_view(it, &self.scene));
            self.dialogue.subject = near.into_iter().exactly_one().ok().cloned();
        }
        meaning
    }

    /// To an offer: yes, no, a number, or the name of what sets one apart.
    fn answer(
        &mut self,
        said: &[String],
        offers: Vec<Vec<ActionId>>,
        is_asked: bool,
    ) -> Option<Meaning> {
        let text = said.iter().filter(|it| *it != "please").join(" ");
        let is_yes = english::YES.has(&text) && !is_asked;
        if english::NO.has(&text) {
            return Some(remark("All right."));
        } else if offers.is_empty() {
            return is_yes.then(|| remark("Say what you would like to do."));
        }
        let is_named = |offer: &&Vec<ActionId>| {
            let frame = self.frame(offer[0]);
            let name = DETERMINERS.trim(english::PREPOSITIONS.trim(said));
            let mut objects =
                frame.parts.iter().filter(|it| it.is_said).filter_map(|it| it.object());
            objects.any(|it| self.interpreter.lexicon.is_name_of(name, it))
        };
        let number = text.trim_start_matches("number ");
        let spoken = || english::NUMBERS.phrases().position(|it| it == number);
        let chosen = match number.parse::<usize>().ok().map(|it| it.wrapping_sub(1)).or_else(spoken)
        {
            Some(place) => offers.get(place),
            None if is_yes => offers.iter().exactly_one().ok(),
            None if offers.len() > 1 && !is_asked => {
                offers.iter().filter(is_named).exactly_one().ok()
            }
            None => None,
        };
        match chosen {
            Some(moves) => Some(Meaning::Moves(moves.clone())),
            None if is_yes => Some(self.offer("Say which, by its number.", &offers.concat())),
            None => None,
        }
    }

    /// As a plan file has it, or just as it was suggested.
    fn spelt_out(&self, said: &[String]) -> Option<Meaning> {
        let changing =
            self.interpreter.narrator.players_moves(self.state).map(|(it, _)| it).collect_vec();
        let commands = self.interpreter.narrator.commands(&changing);
        let is_it = |(action, command): &(ActionId, String)| {
            words(command) == said || words(&self.task().name_move(*action).to_string()) == said
        };
        let (action, _) = changing.into_iter().zip(commands).filter(is_it).exactly_one().ok()?;
        Some(Meaning::Moves(vec![action]))
    }

    fn aside(&self, said: &[String]) -> Option<Meaning> {
        let text = said.iter().filter(|it| *it != "please").join(" ");
        if let Some((aside, _)) = english::ASIDES.iter().find(|(_, list)| list.has(&text)) {
            return Some(Meaning::Aside(*aside));
        }
        let is_other = |it: &&Name| self.is_other(it);
        let who = self.interpreter.lexicon.mentioned(said).into_iter().find(is_other);
        let asks_purpose = match said.first().map(String::as_str) {
            Some("why") => {
                english::REQUESTS.strip(said).is_none()
                    && (who.is_some()
                        || !List("i").has_any(said)
                        || List("stuck, dead").has_any(said))
            }
            Some("what") => who.is_some() && List("doing, want, up, after").has_any(said),
            _ => false,
        };
        if asks_purpose {
            return Some(Meaning::Why(who.cloned()));
        }
        advice::read(&self.task().source, said).filter(|_| !is_question(said)).map(Meaning::Advice)
    }

    /// `lead` is said first.
    pub(super) fn offer(&mut self, lead: &str, actions: &[ActionId]) -> Meaning {
        let shown = &actions[..actions.len().min(MAX_OFFERED)];
        self.dialogue.offers = shown.iter().map(|&it| vec![it]).collect();
        let mut options = self.interpreter.narrator.commands(shown);
        if options.len() > 1 {
            options =
                options.iter().zip(1..).map(|(it, number)| format!("{it} ({number})")).collect();
        }
        options.extend((actions.len() > MAX_OFFERED).then(|| "something else".to_owned()));
        remark(format!("{lead} Did you mean: {}?", series(options, "or")).trim_start())
    }
}
