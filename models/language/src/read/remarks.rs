//! Lines that the grammar does not account for. They get an offer or an answer, and make no move.

use aem_engine::ActionId;
use aem_semantics::{Name, Side};
use itertools::Itertools;

use super::clauses::{clauses, exceptions, is_negated, is_question, wishes};
use super::grammar::Referents;
use super::guess::{ENOUGH, Guess, LIKELY};
use super::reading::{Reading, remark};
use super::{Meaning, SpeechAct};
use crate::english::{self, JOINTS, List, words};
use crate::frame::Role;

/// A guess that is worth this much less than the best is still offered.
const MARGIN: f64 = 0.25;
const CANNOT: &str = "You can't do that here.";
const COMPASS: List = List("north, south, east, west, n, s, e, w, ne, nw, se, sw");

impl Reading<'_> {
    /// The likeliest moves, from the clauses that ask for something, and what those clauses are like.
    pub(super) fn guesses(&self, line: &str, floor: f64) -> (Vec<ActionId>, Guess<'_>) {
        let wishes = wishes(line);
        // "I don't need the card, so I'll leave it".
        let mentioned = self.interpreter.lexicon.mentioned(&words(line));
        let it = mentioned.into_iter().find(|it| !self.geography().places.contains(*it));
        let referents = Referents { it: it.or(self.referents().it), ..self.referents() };
        let guess = |said: &[String]| Guess::new(self.interpreter, referents, said);
        let whole = guess(&wishes.concat());
        let parts = wishes.iter().filter(|_| wishes.len() > 1).map(|it| guess(it)).collect_vec();
        let spared = self.interpreter.lexicon.mentioned(&exceptions(line));
        let is_spared = |it: ActionId| {
            self.frame(it).object(Role::Theme).is_some_and(|it| spared.contains(&it))
        };
        let mut scored = Vec::new();
        for action in self.moves(self.state) {
            if !spared.is_empty() && is_spared(action) {
                continue;
            }
            let step = self.task().name_move(action);
            let overall = whole.worth(&step);
            let best_part = parts.iter().map(|it| it.worth(&step)).fold(overall, f64::max);
            let is_idle = *self.task().apply(self.state, action) == *self.state;
            scored.push((
                f64::midpoint(overall, best_part) - if is_idle { 2.0 * MARGIN } else { 0.0 },
                action,
            ));
        }
        scored.sort_by(|left, right| right.0.total_cmp(&left.0));
        let least = scored.first().map_or(floor, |(best, _)| floor.max(best - MARGIN));
        let likeliest =
            scored.into_iter().take_while(|(worth, _)| *worth >= least).map(|(_, it)| it);
        (
            likeliest
                .unique_by(|&it| {
                    (self.task().apply(self.state, it), self.task().actions()[it].schema)
                })
                .collect(),
            whole,
        )
    }

    pub(super) fn loosely(&mut self, line: &str) -> Meaning {
        let narrator = &self.interpreter.narrator;
        let said = words(line);
        let all = clauses(line, JOINTS);
        let is_compass =
            |it: &String| COMPASS.has(it) && !self.interpreter.lexicon.vocabulary.contains(it);
        if said.len() <= 2 && said.last().is_some_and(is_compass) {
            return remark(format!(
                "Name the place that you want to go to. {}",
                narrator.look(self.state)
            ));
        }
        let (guesses, guess) = self.guesses(line, ENOUGH);
        let unknown =
            guess.unknown_noun().map(|it| format!("I don't know the word \"{it}\" here."));
        let is_order = all
            .get(1)
            .and_then(|it| List("please").trim(it).first())
            .is_some_and(|it| english::verbs::is_verb(it));
        let named = self.interpreter.lexicon.mentioned(&said);
        let is_other = |it: &&&Name| self.is_other(it);
        let is_addressed = |it: &&&Name| {
            all.first().is_some_and(|first| self.interpreter.lexicon.is_name_of(first, it))
        };
        let involves = |who: &Name| {
            guesses.iter().any(|&it| self.task().name_move(it).arguments.contains(who))
        };
        if let Some(who) =
            named.iter().filter(is_other).find(is_addressed).filter(|it| is_order && !involves(it))
        {
            remark(format!("{} takes no orders.", narrator.label(who)))
        } else if !guesses.is_empty() {
            let lead = unknown.filter(|_| self.guesses(line, LIKELY).0.is_empty());
            self.offer(&lead.unwrap_or_default(), &guesses)
        } else if all.iter().any(|it| is_question(it)) {
            let things = named.iter().filter(|it| !self.geography().places.contains(**it));
            let answers = things.take(2).map(|it| narrator.answer(it, self.state)).join(" ");
            let shrug = "I can't tell you that. Try `look`, `moves` or `help`.";
            Meaning::Remark(
                SpeechAct::Question,
                if answers.is_empty() { shrug.to_owned() } else { answers },
            )
        } else if all.iter().any(|it| is_negated(it)) {
            remark("All right: you don't.")
        } else if english::GREETINGS.strip(&said).is_some() && named.is_empty() {
            let hello = "Hello! Say what you would like to do, or type `help`.";
            Meaning::Remark(SpeechAct::Greeting, hello.to_owned())
        } else if english::OPINIONS.has_any(&said) {
            Meaning::Remark(SpeechAct::Opinion, "Noted. What would you like to do?".to_owned())
        } else {
            self.lead(&said, &named).unwrap_or_else(|| {
                remark(
                    unknown
                        .unwrap_or_else(|| format!("{CANNOT} Type `moves` to see what you can.")),
                )
            })
        }
    }

    /// For a line that means no move: what is known of the place, the thing or the word that it has.
    fn lead(&mut self, said: &[String], named: &[&Name]) -> Option<Meaning> {
        let narrator = &self.interpreter.narrator;
        let Some(&name) = named.iter().min_by_key(|it| !self.is_other(it)) else {
            let titles = self.geography().titles.iter_enumerated();
            let mut schemas =
                titles.filter(|(_, it)| it.noun.last().is_some_and(|noun| said.contains(noun)));
            let mut actions = self.task().instance_ids(schemas.next()?.0);
            let action = actions.find(|&it| {
                self.task().actions()[it].side == Side::Player
                    && self.frame(it).object(Role::Setting) == self.scene.here.as_ref()
            })?;
            return Some(remark(format!("You could try to {}.", narrator.command(action))));
        };
        if self.geography().places.contains(name) && self.scene.here.as_ref() != Some(name) {
            let line = format!("go to {name}");
            return self.refuse(&words(&line), &line);
        }
        Some(remark(format!("{CANNOT} {}", narrator.answer(name, self.state))))
    }
}
