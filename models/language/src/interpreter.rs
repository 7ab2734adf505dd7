//! What a typed line means.

use std::sync::Arc;

use aem_diagnostics::wording::series;
use aem_engine::{ActionId, Task};
use aem_game::Advice;
use aem_semantics::wording::Wording;
use aem_semantics::{Name, Side};
use itertools::Itertools;

use crate::advice;
use crate::english::{self, Aside};
use crate::lexicon::{Lexicon, phrases, words};
use crate::matching::{Matcher, step_of};
use crate::sentence::Sentence;
use crate::{Geography, Narrator, Whereabouts};

/// Anything longer is not a command.
const MAX_WORDS: usize = 60;
const MAX_OFFERED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeechAct {
    Command,
    Question,
    Greeting,
    Opinion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    Move(ActionId),
    /// It fits each of these, and the next line may say which.
    Ambiguous(Vec<ActionId>),
    Aside(Aside),
    Advice(Advice),
    /// It makes no move, and gets this answer.
    Remark(SpeechAct, String),
}

pub struct Interpreter {
    pub narrator: Narrator,
    lexicon: Lexicon,
}

fn starts_with(words: &[String], list: &str) -> Option<usize> {
    phrases(list)
        .map(crate::lexicon::words)
        .find(|phrase| words.starts_with(phrase))
        .map(|it| it.len())
}

impl Interpreter {
    pub fn new(task: &Arc<Task>, wording: Wording) -> Self {
        let geography = Geography::new(task);
        Self {
            lexicon: Lexicon::new(&geography, &wording),
            narrator: Narrator::new(geography, wording),
        }
    }

    /// `asked` is what the last line was ambiguous between.
    pub fn understand(&self, line: &str, state: &[u64], asked: &[ActionId]) -> Meaning {
        let geography = &self.narrator.geography;
        let meaning = self.literally(line, state, asked);
        let mut others = geography
            .task
            .world
            .cast
            .characters
            .iter()
            .filter(|&it| Some(it) != geography.hero.as_ref());
        let addressed = line
            .split_once([',', ':'])
            .and_then(|(head, _)| others.find(|it| words(it) == words(head)));
        match (addressed, &meaning) {
            (Some(who), Meaning::Move(action))
                if !geography.task.name_move(*action).arguments.contains(who) =>
            {
                Meaning::Remark(
                    SpeechAct::Command,
                    format!("{} takes no orders.", self.narrator.label(who)),
                )
            }
            _ => meaning,
        }
    }

    fn literally(&self, line: &str, state: &[u64], asked: &[ActionId]) -> Meaning {
        let task = &self.narrator.geography.task;
        let all = words(line);
        // A player may look at a thing twice, though only the first look changes anything.
        let mut moves = Vec::new();
        task.for_each_applicable(state, |it| {
            if task.actions()[it].side == Side::Player {
                moves.push(it);
            }
        });
        moves.sort_unstable();
        let is_spelt_out = |&action: &ActionId| {
            [task.name_move(action).to_string(), self.narrator.command(action)]
                .iter()
                .any(|it| words(it) == all)
        };
        if let Ok(action) = moves.iter().copied().filter(is_spelt_out).exactly_one() {
            return Meaning::Move(action);
        }
        let bare = all.iter().filter(|it| *it != "please").join(" ");
        if let Some((aside, _)) =
            english::ASIDES.iter().find(|(_, list)| phrases(list).contains(&bare.as_str()))
        {
            return Meaning::Aside(*aside);
        }
        if all.len() > MAX_WORDS {
            return Meaning::Remark(
                SpeechAct::Command,
                "That is too much at once. Try one short command.".to_owned(),
            );
        }
        let is_question = starts_with(&all, english::QUESTION_WORDS).is_some()
            && !all.iter().any(|it| it == "not");
        if !is_question && let Some(advice) = advice::read(&task.source, &all) {
            return Meaning::Advice(advice);
        }
        let asked = asked.iter().copied().filter(|it| moves.contains(it)).collect_vec();
        if let Some(answer) = self.answer(&all, &asked) {
            return answer;
        }

        match self.clause(&all, state, &moves) {
            remark @ Meaning::Remark(..) => {
                self.first_command(line, state, &moves).unwrap_or(remark)
            }
            meaning => meaning,
        }
    }

    /// Players give reasons, and make remarks. The first clause that is a command is the command.
    fn first_command(&self, line: &str, state: &[u64], moves: &[ActionId]) -> Option<Meaning> {
        let is_joint = |word: &String| phrases(english::JOINTS).contains(&word.as_str());
        let mut clauses = line
            .split([',', '.', ';', '!', '?', ':'])
            .map(words)
            .flat_map(|it| it.split(is_joint).map(<[String]>::to_vec).collect_vec());
        let has_command = |clause: &[String]| {
            let sentence = Sentence::read(&self.lexicon, clause);
            !sentence.verbs.is_empty()
                && (!sentence.mentions.is_empty() || clause.iter().any(|it| it == "it"))
        };
        let clause = clauses.find(|clause| has_command(clause))?;
        let as_move = |words: &[String]| {
            Some(self.clause(words, state, moves)).filter(|it| matches!(it, Meaning::Move(_)))
        };
        if let Some(meaning) = as_move(&clause) {
            return Some(meaning);
        }
        // "The book I found in the tomb" is the book.
        let head = &clause[..clause.iter().rposition(|it| it == "i" || it == "like")?];
        if has_command(head) { as_move(head) } else { None }
    }

    /// A number, or the name of what sets one of the `asked` moves apart.
    fn answer(&self, words: &[String], asked: &[ActionId]) -> Option<Meaning> {
        if let [number] = words
            && let Some(&action) =
                number.parse::<usize>().ok().and_then(|it| asked.get(it.checked_sub(1)?))
        {
            return Some(Meaning::Move(action));
        }
        let geography = &self.narrator.geography;
        let sentence = Sentence::read(&self.lexicon, words);
        let is_answer = !sentence.has_verb
            && !sentence.is_negated
            && !sentence.mentions.is_empty()
            && sentence.unknown.is_empty()
            && starts_with(words, english::QUESTION_WORDS).is_none();
        let matcher = Matcher { geography, sentence: &sentence, here: None, carried: Vec::new() };
        let fits = |&action: &ActionId| {
            let (schema, arguments) = step_of(&geography.task, &geography.task.name_move(action));
            is_answer && sentence.mentions.iter().all(|it| matcher.covers(schema, &arguments, it))
        };
        choose(asked.iter().copied().filter(fits).collect())
    }

    fn clause(&self, words: &[String], state: &[u64], moves: &[ActionId]) -> Meaning {
        let opening = words
            .iter()
            .take_while(|it| {
                ["so", "ok", "okay", "well", "hmm", "um", "and", "but", "i"].contains(&it.as_str())
            })
            .count();
        let suggestion = starts_with(&words[opening..], english::SUGGESTIONS);
        let words = &words[suggestion.map_or(0, |length| opening + length)..];
        let geography = &self.narrator.geography;
        let sentence = Sentence::read(&self.lexicon, words);
        let named = || {
            sentence
                .mentions
                .iter()
                .filter(|it| it.is_specific)
                .flat_map(|it| &it.objects)
                .map(|&it| geography.task.world.objects[it].name.clone())
        };
        let is_statement = words.first().is_some_and(|it| it == "i")
            && words.get(1).is_some_and(|it| it != "wonder");
        if suggestion.is_none()
            && !is_statement
            && starts_with(&words[opening..], english::QUESTION_WORDS).is_some()
            && !sentence.is_negated
        {
            return Meaning::Remark(
                SpeechAct::Question,
                self.narrator.answer(&named().take(3).collect::<Vec<Name>>(), state),
            );
        }
        if sentence.is_negated {
            return Meaning::Remark(SpeechAct::Command, "All right: you don't.".to_owned());
        }
        let is_opinion = !sentence.has_verb
            && words.iter().any(|it| phrases(english::OPINIONS).contains(&it.as_str()));
        let Whereabouts { here, held, .. } = geography.whereabouts(state);
        let world = &geography.task.world;
        let carried = held.iter().filter(|it| Some(&it.1) == geography.hero.as_ref());
        let matcher = Matcher {
            geography,
            sentence: &sentence,
            here: here.and_then(|it| world.find_object(&it)),
            carried: carried.filter_map(|it| world.find_object(&it.0)).collect(),
        };
        let is_vague = !sentence.has_verb
            || !sentence.mentions.iter().any(|it| it.is_specific || !it.topics.is_empty());
        let unknown = sentence.unknown.iter().find(|(_, is_noun)| *is_noun || is_vague);
        let is_greeting =
            starts_with(words, english::GREETINGS).is_some() && sentence.mentions.is_empty();
        if is_opinion {
            return Meaning::Remark(
                SpeechAct::Opinion,
                "Noted. What would you like to do?".to_owned(),
            );
        } else if is_greeting {
            return Meaning::Remark(
                SpeechAct::Greeting,
                "Hello! Say what you would like to do, or type `help`.".to_owned(),
            );
        } else if let Some((word, _)) = unknown {
            return Meaning::Remark(
                SpeechAct::Command,
                format!("I don't know the word \"{word}\" here."),
            );
        }

        let scored = moves.iter().filter_map(|&it| {
            let score = matcher.score(&step_of(&geography.task, &geography.task.name_move(it)))?;
            Some(((score, *geography.task.apply(state, it) != *state), it))
        });
        let best = scored
            .max_set_by_key(|it| it.0)
            .into_iter()
            .map(|it| it.1)
            .unique_by(|&it| geography.task.apply(state, it));
        choose(best.collect()).unwrap_or_else(|| {
            let reason =
                matcher.nearest_miss(state).map(|failing| self.narrator.obstacle(&failing, state));
            Meaning::Remark(
                SpeechAct::Command,
                reason.unwrap_or_else(|| {
                    "That is not something you can do. Type `moves` to see what is.".to_owned()
                }),
            )
        })
    }

    /// For [`Meaning::Ambiguous`].
    pub fn question(&self, actions: &[ActionId]) -> String {
        let mut options = Vec::new();
        for (number, &action) in (1..=MAX_OFFERED).zip(actions) {
            options.push(format!("{} ({number})", self.narrator.command(action)));
        }
        if actions.len() > MAX_OFFERED {
            options.push("something else".to_owned());
        }
        format!("Do you mean {}?", series(options, "or"))
    }
}

fn choose(actions: Vec<ActionId>) -> Option<Meaning> {
    match actions[..] {
        [] => None,
        [only] => Some(Meaning::Move(only)),
        _ => Some(Meaning::Ambiguous(actions)),
    }
}
