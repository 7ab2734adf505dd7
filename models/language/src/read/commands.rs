//! Lines that the grammar accounts for: one move, several, a closer look, or a refusal.

use aem_engine::{ActionId, State};
use aem_semantics::Name;
use itertools::Itertools;

use super::clauses::{bare, clauses};
use super::grammar::{Grammar, Referents, after_verb};
use super::guess::{ENOUGH, LIKELY};
use super::reading::{Reading, remark};
use super::{Meaning, SpeechAct};
use crate::english::verbs::{DROP, EXAMINE, SEARCH, Sense, TAKE, TALK};
use crate::english::{Aside, DETERMINERS, List};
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
            [only] => return Some(Meaning::Moves(vec![only])),
            _ => return Some(self.offer("", &fitting)),
        }
        if let Some(moves) = self.chain(&pieces) {
            return Some(Meaning::Moves(moves));
        }
        self.everything(said)
            .or_else(|| self.journey(said))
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
            let [action] = fitting[..] else { return None };
            subject = self.frame(action).object(Role::Theme).cloned();
            state = self.task().apply(&state, action);
            moves.push(action);
        }
        (moves.len() > 1).then_some(moves)
    }

    /// "Take all", "drop everything but the lamp", "take all from the chest".
    fn everything(&self, said: &[String]) -> Option<Meaning> {
        let rest = TAKE.strip(said).or_else(|| DROP.strip(said))?;
        let verb = &said[..said.len() - rest.len()];
        let mut parts = ALL.strip(rest)?.split(|it| List("but, except, and").has(it));
        let command = [verb, &["it".to_owned()], parts.next()?].concat();
        let spared = parts.map(|it| DETERMINERS.trim(it)).collect_vec();
        let is_spared = |name: &[String], it: &Name| self.interpreter.lexicon.is_name_of(name, it);
        let objects = || self.task().world.objects.iter().map(|it| &it.name);
        if !spared.iter().all(|name| objects().any(|it| is_spared(name, it))) {
            return None;
        }
        let themes = self
            .moves(self.state)
            .into_iter()
            .filter_map(|it| self.frame(it).object(Role::Theme).cloned());
        let mut moves = Vec::new();
        for it in themes.unique().filter(|it| !spared.iter().any(|name| is_spared(name, it))) {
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
        let is_talk = talk.is_some() && self.geography().is_character(&object);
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
        self.dialogue.subject = Some(object);
        Some(if alike.is_empty() {
            Meaning::Remark(SpeechAct::Question, text)
        } else {
            self.offer(&text, &alike)
        })
    }

    fn refuse(&mut self, said: &[String], line: &str) -> Option<Meaning> {
        let refusal = self.refusal(said)?;
        let named = self.interpreter.lexicon.mentioned(said);
        // "Take the rum" where it is for sale, and "walk to the adit" where one must creep.
        let alike = self.guesses(line, LIKELY).0;
        if let [only] = named[..] {
            self.dialogue.subject = Some(only.clone());
        }
        Some(match refusal.remedy {
            Some(remedy) if alike.is_empty() || alike.contains(&remedy) => {
                self.dialogue.offers = vec![vec![remedy]];
                let command = self.interpreter.narrator.command(remedy);
                remark(format!("{} Do you want to {command} first?", refusal.text))
            }
            _ if alike.is_empty() => remark(refusal.text),
            _ => self.offer(&refusal.text, &alike),
        })
    }
}
