//! The words that every adventure has. None of them belongs to one world.

pub(crate) mod inflect;
pub(crate) mod nouns;
pub(crate) mod verbs;

use itertools::Itertools;

/// In lower case, with `room1a` as `room 1 a`, and `don't` as `do not`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'").replace("n't", " not");
    let runs = text.chars().chunk_by(|c| (c.is_alphabetic(), c.is_numeric()));
    runs.into_iter()
        .filter(|(kind, _)| *kind != (false, false))
        .map(|(_, run)| run.collect())
        .collect()
}

/// Phrases, with commas between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct List(pub(crate) &'static str);

impl List {
    pub(crate) fn phrases(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.split(", ")
    }

    pub(crate) fn has(self, phrase: &str) -> bool {
        self.0.split(',').any(|it| it.trim_start() == phrase)
    }

    pub(crate) fn has_any(self, words: &[String]) -> bool {
        words.iter().any(|it| self.has(it))
    }

    /// What follows the longest of its phrases that the words start with.
    pub(crate) fn strip(self, words: &[String]) -> Option<&[String]> {
        self.phrases().filter_map(|it| after(words, it)).min_by_key(|rest| rest.len())
    }

    /// The words without any of its phrases at their start.
    pub(crate) fn trim(self, mut words: &[String]) -> &[String] {
        while let Some(rest) = self.strip(words) {
            words = rest;
        }
        words
    }
}

/// What follows the phrase, if the words start with it.
pub(crate) fn after<'w>(words: &'w [String], phrase: &str) -> Option<&'w [String]> {
    let (own, rest) = words.split_at_checked(phrase.split(' ').count())?;
    own.iter().eq(phrase.split(' ')).then_some(rest)
}

/// What a player says to the game, and not in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aside {
    Look,
    Inventory,
    Moves,
    Help,
    Wait,
    Undo,
    /// The next step of the plan that is being replayed.
    Next,
    Pause,
    Resume,
    Quit,
}

/// Whole sentences, less their courtesies.
pub(crate) const ASIDES: &[(Aside, List)] = &[
    (
        Aside::Look,
        List(
            "look, l, x, look around, look about, exits, where am i, what is here, what is in here, what do i see",
        ),
    ),
    (
        Aside::Inventory,
        List(
            "inventory, inv, i, what do i have, what am i carrying, what am i holding, what have i got",
        ),
    ),
    (
        Aside::Moves,
        List(
            "moves, options, hint, what can i do, what now, what should i do, what next, where can i go, give up, i give up, i am stuck",
        ),
    ),
    (
        Aside::Help,
        List("help, commands, aim, goal, what is my aim, what is my goal, what is the goal"),
    ),
    (Aside::Wait, List("wait, pass, z, do nothing, stay, stay here, wait here")),
    (Aside::Undo, List("undo, oops, take that back")),
    (Aside::Next, List("next, step")),
    (Aside::Pause, List("pause")),
    (Aside::Resume, List("resume, unpause")),
    (Aside::Quit, List("quit, q, exit game, bye, goodbye")),
];

pub(crate) const YES: List = List("yes, y, yeah, yep, sure, ok, okay, do it, go on, go ahead");
pub(crate) const NUMBERS: List = List("one, two, three, four, five, six, seven, eight");
pub(crate) const NO: List = List("no, n, nope, no thanks, never mind, cancel");

/// They may open a command, and leave it one.
pub(crate) const OPENINGS: List = List(
    "please, pls, ok, okay, alright, right, now, just, let s, lets, let us, let me, i ll, i will, i want to, i d like to, i would like to, could you, try to, time to, kindly, would you kindly, quickly, quietly, carefully",
);
/// They may close one.
pub(crate) const CLOSINGS: List =
    List("please, pls, thanks, now, again, too, first, quickly, quietly, carefully, slowly");
/// They open a question that asks for something to be done.
pub(crate) const REQUESTS: List = List(
    "can i, can we, can you, could i, could we, could you, may i, shall we, shall i, would you, will you, how about, what about, why not, why do not, do you mind, is it ok if",
);
pub(crate) const QUESTIONS: List = List(
    "what, where, who, why, how, which, when, whose, whats, wheres, is, are, was, were, does, do i, do you, do we, did, should, will, would, can, could, has, have i, am, if, i wonder",
);
/// A clause with one of these wants nothing done.
pub(crate) const NEGATIONS: List = List(
    "not, dont, never, cannot, cant, wont, avoid, refuse, nothing, pretend, imagine, almost, nearly, forget, hate, afraid, shame",
);
pub(crate) const GREETINGS: List = List(
    "hello, hi, hey, howdy, greetings, good morning, good evening, good day, thanks, thank you",
);
pub(crate) const OPINIONS: List = List(
    "like, love, enjoy, think, feel, boring, bored, fun, nice, great, awful, lovely, creepy, scary, stupid, beautiful, cool, weird, seems, looks",
);
/// What ends one clause and begins another.
pub(crate) const JOINTS: List = List("and, then, so, because, since, but, while, before, though");
pub(crate) const DETERMINERS: List =
    List("the, a, an, my, that, this, those, these, some, his, her, their, our, your");
pub(crate) const PREPOSITIONS: List = List(
    "to, into, onto, toward, towards, with, using, about, through, via, by, of, for, from, in, inside, on, at, under, between",
);
/// They belong to the verb before them, and may follow its object: "put the fire out".
pub(crate) const PARTICLES: List =
    List("up, down, out, off, on, in, away, over, back, home, across, around, apart");
/// They add nothing to a destination.
pub(crate) const DIRECTIONS: List = List("up, down, out, off, on, over, back, across, straight");
pub(crate) const FILLERS: List = List(
    "i, me, we, us, you, myself, ll, d, m, s, t, ve, re, be, am, is, are, it, them, him, here, there, please, will, want, like, need, now, just, ok, let, do, all, thing",
);

/// Ways to behave, each beside its opposite.
pub(crate) const MANNERS: &[[List; 2]] = &[
    [
        List("nice, kind, polite, friendly, gentle, tactful, considerate, sweet"),
        List("rude, tactless, harsh, mean, blunt, nasty, unkind, brusque"),
    ],
    [List("bold, brave, confident, daring"), List("shy, timid, cautious, careful")],
    [List("honest, open, direct"), List("sneaky, nosy, sly, secretive")],
    [List("patient, calm"), List("hasty, impatient, rash")],
    [List("sociable, outgoing, chatty"), List("solitary, quiet")],
];
