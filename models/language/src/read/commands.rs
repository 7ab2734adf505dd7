//! Lines that the grammar accounts for: one move, several, a closer look, or a refusal.

use aem_engine::{ActionId, State};
use aem_semantics::Name;
use itertools::Itertools;

use super::clauses::{bare, clauses};
use super::grammar::{Grammar, Referents, after_verb};
use super::guess::{ENOUGH, LIKELY};
use super::reading::{Reading, remark};
use super::{Interpreter, Meaning, SpeechAct};
use crate::english::verbs::{DROP, EXAMINE, GO, SEARCH, Sense, TAKE, TALK};
use crate::english::{Aside, DETERMINERS, List, PREPOSITIONS};
use crate::frame::Role;

const ALL: List = List("all, everything");

impl Reading<'_> {
    pub(super) fn command(&mut self, line: &str) -> Option<Meaning> {
        let pieces = clauses(line, List("and, then"));
        let pieces = pieces.iter().map(|it| bare(it)).filter(|it| !it.is_empty()).collect_vec();
        // A comma changes the sense: "go, Theo" is not "go to Theo".
        let sentences = clauses(line, List("then"));
        let Ok(said) =
            sentences.iter().map(|it| bare(it)).filter(|it| !it.is_empty()).exactly_one()
        else {
            return self.chain(&pieces).map(Meaning::Moves);
        };
        let with_verb = [&["go".to_owned()], said].concat();
        let mut fitting = self.fitting(said, self.state, self.referents());
        if fitting.is_empty() {
            fitting = self.fitting(&with_verb, self.state, self.referents());
        }
        match fitting[..] {
            [] => {}
            [only] if self.is_sure(only, said, self.state) => {
                return Some(Meaning::Moves(vec![only]));
            }
            _ => return Some(self.offer("", &fitting)),
        }
        if let Some(moves) = self.chain(&pieces) {
            return Some(Meaning::Moves(moves));
        }
        self.everything(said)
            .or_else(|| self.journey(said).or_else(|| self.journey(&with_verb)))
            .or_else(|| self.close_look(said, line))
            .or_else(|| self.refuse(said, line))
    }

    /// The moves that fit best, and differ in what they do.
    fn fitting(&self, said: &[String], state: &[u64], referents: Referents<'_>) -> Vec<ActionId> {
        let fit = |action: ActionId| {
            let step = self.task().name_move(action);
            Some((Grammar::new(self.interpreter, referents, &step).fit(said)?, action))
        };
        let best = self.moves(state).into_iter().filter_map(fit).max_set_by_key(|(fit, _)| *fit);
        best.into_iter().map(|(_, it)| it).unique_by(|&it| self.task().apply(state, it)).collect()
    }

    /// Whether words that fit only this move can be meant no other way.
    fn is_sure(&self, action: ActionId, said: &[String], state: &[u64]) -> bool {
        let frame = self.frame(action);
        let Interpreter { narrator, lexicon } = self.interpreter;
        if frame.has(Role::Destination) {
            // "Go to the well" did not ask to slide down it for good.
            let next = self.task().apply(state, action);
            let leads_back = |(it, _): (ActionId, State)| {
                self.frame(it).object(Role::Destination) == frame.object(Role::Setting)
            };
            let is_asked_for = GO.has(&frame.verb)
                || frame.verb.split(' ').any(|it| said.iter().any(|word| word == it));
            return is_asked_for || narrator.players_moves(&next).any(leads_back);
        }
        // "Smash the potion" may mean the one that cannot be smashed.
        let Some(theme) = frame.object(Role::Theme) else { return true };
        let scene = self.geography().whereabouts(state);
        let is_rival = |other: &Name| {
            !frame.involves(other)
                && scene.holder_of(other).is_some()
                && self.geography().is_in_view(other, &scene)
        };
        let name = lexicon.longest_name(said, theme);
        let mut objects = self.task().world.objects.iter().map(|it| &it.name);
        matches!(frame.sense, Some(Sense::Take | Sense::Buy | Sense::Examine | Sense::Open))
            || DROP.has(&frame.verb)
            || !objects
                .any(|it| name.is_some_and(|name| lexicon.is_name_of(name, it)) && is_rival(it))
    }

    /// "Take the key and the lamp, then go north". Each must be sure, or none is made.
    fn chain(&self, pieces: &[&[String]]) -> Option<Vec<ActionId>> {
        let mut state = State::from(self.state);
        let mut subject = self.dialogue.subject.clone();
        let mut verb: &[String] = &[];
        let mut moves = Vec::new();
        for &piece in pieces {
            let referents = Referents { it: subject.as_ref(), person: None };
            let mut fitting = self.fitting(piece, &state, referents);
            if fitting.is_empty() {
                fitting = self.fitting(&[verb, piece].concat(), &state, referents);
            } else {
                let rest = TAKE.strip(piece).or_else(|| DROP.strip(piece)).unwrap_or(piece);
                verb = &piece[..piece.len() - rest.len()];
            }
            let action = fitting
                .into_iter()
                .exactly_one()
                .ok()
                .filter(|&it| self.is_sure(it, piece, &state))?;
            subject = self.frame(action).object(Role::Theme).cloned();
            state = self.task().apply(&state, action);
            moves.push(action);
        }
        (moves.len() > 1).then_some(moves)
    }

    /// "Take all", "drop all potions", "drop everything but the lamp", "take all from the chest".
    fn everything(&self, said: &[String]) -> Option<Meaning> {
        let rest = TAKE.strip(said).or_else(|| DROP.strip(said))?;
        let verb = &said[..said.len() - rest.len()];
        let mut parts = ALL.strip(rest)?.split(|it| List("but, except, and").has(it));
        let first = DETERMINERS.trim(parts.next()?);
        let (kind, rest) =
            first.split_at(first.iter().take_while(|it| !PREPOSITIONS.has(it)).count());
        let command = [verb, &["it".to_owned()], rest].concat();
        let spared = parts.map(|it| DETERMINERS.trim(it)).collect_vec();
        let is_called = |name: &[String], it: &Name| self.interpreter.lexicon.is_name_of(name, it);
        let objects = || self.task().world.objects.iter().map(|it| &it.name);
        if !spared.iter().all(|name| objects().any(|it| is_called(name, it))) {
            return None;
        }
        let themes = self
            .moves(self.state)
            .into_iter()
            .filter_map(|it| self.frame(it).object(Role::Theme).cloned());
        let mut moves = Vec::new();
        let is_meant = |it: &Name| {
            (kind.is_empty() || is_called(kind, it))
                && !spared.iter().any(|name| is_called(name, it))
        };
        for it in themes.unique().filter(is_meant) {
            let referents = Referents { it: Some(&it), person: None };
            moves.extend(
                self.fitting(&command, self.state, referents).into_iter().exactly_one().ok(),
            );
        }
        Some(if moves.is_empty() {
            remark(format!("There is nothing that you can {} now.", verb.join(" ")))
        } else {
            Meaning::Moves(moves)
        })
    }

    /// Examining, looking in and talking to need no action of the world's.
    fn close_look(&mut self, said: &[String], line: &str) -> Option<Meaning> {
        let narrator = &self.interpreter.narrator;
        let talk = TALK.strip(said).map(|it| List("to, with").trim(it));
        let looks = [EXAMINE, SEARCH, List("look, l")].into_iter().flat_map(List::phrases);
        let name =
            talk.or_else(|| looks.flat_map(|it| after_verb(said, it)).min_by_key(|it| it.len()))?;
        let object = match DETERMINERS.strip(name).filter(|it| !it.is_empty()).unwrap_or(name) {
            [it] if List("it, them").has(it) => self.referents().it?.clone(),
            [it] if List("him, her").has(it) => self.referents().person?.clone(),
            [it] if List("me, myself").has(it) => {
                return Some(Meaning::Aside(Aside::Inventory));
            }
            name => {
                let objects = self.task().world.objects.iter().map(|it| &it.name);
                let named = objects.filter(|it| self.interpreter.lexicon.is_name_of(name, it));
                let is_near = |it: &Name| self.geography().is_in_view(it, &self.scene);
                named.min_by_key(|it| (!is_near(it), self.scene.holder_of(it).is_none()))?.clone()
            }
        };
        let is_talk = talk.is_some() && self.geography().is_person(&object);
        let text = if is_talk {
            narrator.converse(&object, self.state)
        } else {
            narrator.examine(&object, self.state)
        };
        // The world may have `read` for what the player calls examining.
        let mut alike = self.guesses(line, ENOUGH).0;
        alike.retain(|&it| {
            let frame = self.frame(it);
            let sense = if is_talk { Sense::Speak } else { Sense::Examine };
            frame.involves(&object) && (frame.sense == Some(sense) || is_talk)
        });
        Some(if alike.is_empty() {
            Meaning::Remark(SpeechAct::Question, text)
        } else {
            self.offer(&text, &alike)
        })
    }

    pub(super) fn refuse(&mut self, said: &[String], line: &str) -> Option<Meaning> {
        let refusal = self.refusal(said)?;
        // "Take the rum" where it is for sale, and "walk to the adit" where one must creep.
        let alike = self.guesses(line, LIKELY).0;
        Some(match refusal.remedy {
            Some(remedy) if alike.is_empty() || alike.contains(&remedy) => {
                self.dialogue.offers = vec![vec![remedy]];
                let command = self.interpreter.narrator.command(remedy);
                remark(format!("{} Do you want to {command} first?", refusal.text))
            }
            _ if alike.is_empty() => remark(refusal.text),
            // That Obb takes no gifts is no news to one who may as well trade with him.
            _ if refusal.is_for_good => self.offer("", &alike),
            _ => self.offer(&refusal.text, &alike),
        })
    }
}
