//! Random small worlds, with every construct of ADL.

use std::fmt::Write;

use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const OBJECTS: [(&str, &str); 6] = [
    ("hero", "player"),
    ("maid", "npc"),
    ("key", "item"),
    ("attic", "room"),
    ("barn", "room"),
    ("cave", "room"),
];

const BASIC: [(&str, &[&str]); 7] = [
    ("at", &["character", "room"]),
    ("lies", &["item", "room"]),
    ("has", &["character", "item"]),
    ("lit", &["room"]),
    ("marked", &["(either npc item)"]),
    ("alarm", &[]),
    ("rain", &[]),
];
const STATIC: (&str, &[&str]) = ("door", &["room", "room"]);
/// In the order of their strata.
const DERIVED: [(&str, &[&str]); 2] = [("warm", &["room"]), ("calm", &[])];

type Typed = (String, &'static str);

#[derive(Clone, Debug)]
enum Formula {
    /// The predicate, or `=`, and then its terms.
    Atom(Vec<String>),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Exists(Typed, Box<Formula>),
    Forall(Typed, Box<Formula>),
    /// Only in effects.
    When(Box<Formula>, Box<Formula>),
}

struct Action {
    name: String,
    parameters: Vec<Typed>,
    precondition: Formula,
    effect: Formula,
}

pub(crate) struct World {
    actions: Vec<Action>,
    axioms: Vec<(&'static str, Vec<Typed>, Formula)>,
    init: Vec<String>,
    goal: Formula,
    endings: Vec<(Formula, i32)>,
}

fn is_of(own: &str, wanted: &str) -> bool {
    wanted.contains(own) || (wanted == "character" && ["player", "npc"].contains(&own))
}

fn objects_of(wanted: &str) -> Vec<&'static str> {
    OBJECTS.iter().filter(|(_, own)| is_of(own, wanted)).map(|(name, _)| *name).collect()
}

fn atom(text: &str) -> Formula {
    Formula::Atom(text.split(' ').map(String::from).collect())
}

fn not(formula: Formula) -> Formula {
    Formula::Not(Box::new(formula))
}

struct Generator {
    rng: SmallRng,
    /// How many of the derived predicates a condition may read.
    derived: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.rng).cloned().expect("there is something to pick")
    }

    fn term(&mut self, wanted: &str, scope: &[Typed]) -> String {
        let visible = scope.iter().rev().unique_by(|(name, _)| name);
        let variables = visible.filter(|(_, own)| is_of(own, wanted)).collect_vec();
        if !variables.is_empty() && self.rng.random_bool(0.8) {
            self.pick(&variables).0.clone()
        } else {
            self.pick(&objects_of(wanted)).to_owned()
        }
    }

    fn atom(&mut self, choices: &[(&str, &[&str])], scope: &[Typed]) -> Formula {
        let (name, types) = self.pick(choices);
        let terms = types.iter().map(|wanted| self.term(wanted, scope));
        Formula::Atom([name.to_owned()].into_iter().chain(terms).collect())
    }

    /// Sometimes it shadows a parameter.
    fn quantify(&mut self, scope: &[Typed]) -> (Typed, Vec<Typed>) {
        let variable =
            (self.pick(&["?x", "?y", "?r"]).to_owned(), self.pick(&["room", "character"]));
        (variable.clone(), [scope, &[variable]].concat())
    }

    fn condition(&mut self, scope: &[Typed], depth: usize) -> Formula {
        let two = |this: &mut Self| {
            vec![this.condition(scope, depth - 1), this.condition(scope, depth - 1)]
        };
        match self.rng.random_range(0..if depth == 0 { 7 } else { 12 }) {
            choice @ 0..7 => {
                let readable =
                    [&BASIC[..], &[STATIC, ("=", &["room", "room"])], &DERIVED[..self.derived]]
                        .concat();
                let atom = self.atom(&readable, scope);
                if choice < 3 { not(atom) } else { atom }
            }
            7 => Formula::And(two(self)),
            8 => Formula::Or(two(self)),
            9 => not(self.condition(scope, depth - 1)),
            choice => {
                let (variable, scope) = self.quantify(scope);
                let body = Box::new(self.condition(&scope, depth - 1));
                if choice == 10 {
                    Formula::Exists(variable, body)
                } else {
                    Formula::Forall(variable, body)
                }
            }
        }
    }

    fn effect(&mut self, scope: &[Typed], depth: usize) -> Formula {
        match self.rng.random_range(0..if depth == 0 { 8 } else { 11 }) {
            0..3 => self.atom(&BASIC[3..], scope),
            3 if self.rng.random_bool(0.3) => self.atom(&BASIC[..3], scope),
            3..8 => not(self.atom(&BASIC, scope)),
            8 | 9 => Formula::When(
                Box::new(self.condition(scope, 1)),
                Box::new(self.effect(scope, depth - 1)),
            ),
            _ => {
                let (variable, scope) = self.quantify(scope);
                Formula::Forall(variable, Box::new(self.effect(&scope, depth - 1)))
            }
        }
    }

    /// An action from a template, which gives the world its mutexes, with random parts added.
    fn action(&mut self, number: usize) -> Action {
        let who = self.pick(&["player", "npc", "character"]);
        let (parameters, required, added, deleted): (&[_], &[_], &[_], &[_]) = match number {
            0 | 1 => (
                &[
                    ("?c", if number == 0 { "character" } else { who }),
                    ("?r", "room"),
                    ("?s", "room"),
                ],
                if number == 0 { &["at ?c ?r", "door ?r ?s"] } else { &["at ?c ?r", "lit ?s"] },
                &["at ?c ?s"],
                &["at ?c ?r"],
            ),
            2 => (
                &[("?c", who), ("?r", "room")],
                &["at ?c ?r", "lies key ?r"],
                &["has ?c key"],
                &["lies key ?r"],
            ),
            3 => (
                &[("?r", "room"), ("?c", who)],
                &["at ?c ?r", "has ?c key"],
                &["lies key ?r"],
                &["has ?c key"],
            ),
            4 => (&[("?r", "room")], &[], &[], &[]),
            _ => (&[("?c", who), ("?r", "room")], &["at ?c ?r"], &[], &[]),
        };
        let parameters: Vec<Typed> =
            parameters.iter().map(|(name, own)| (name.to_string(), *own)).collect();
        let mut precondition: Vec<Formula> = required.iter().map(|it| atom(it)).collect();
        let mut effect = added
            .iter()
            .map(|it| atom(it))
            .chain(deleted.iter().map(|it| not(atom(it))))
            .collect_vec();
        let rarity = if number < 4 { 0.2 } else { 0.6 };
        for _ in 0..2 {
            if self.rng.random_bool(rarity) {
                precondition.push(self.condition(&parameters, 2));
            }
            if self.rng.random_bool(rarity) {
                effect.push(self.effect(&parameters, 2));
            }
        }
        Action {
            name: format!("act{number}"),
            parameters,
            precondition: Formula::And(precondition),
            effect: Formula::And(effect),
        }
    }
}

impl World {
    pub(crate) fn random(seed: u64) -> Self {
        let mut g = Generator { rng: SmallRng::seed_from_u64(seed), derived: 0 };
        let mut axioms = Vec::new();
        if g.rng.random_bool(0.3) {
            let room = vec![("?r".to_owned(), "room")];
            let spreads =
                Formula::And(vec![atom("warm ?s"), atom("door ?s ?r"), g.condition(&room, 0)]);
            axioms.push(("warm", room.clone(), g.condition(&room, 1)));
            axioms.push((
                "warm",
                room,
                Formula::Exists(("?s".to_owned(), "room"), Box::new(spreads)),
            ));
            g.derived = 1;
            axioms.push((
                "calm",
                Vec::new(),
                Formula::And(vec![not(atom("warm barn")), g.condition(&[], 1)]),
            ));
            g.derived = 2;
        }
        let rooms = objects_of("room");
        let mut init = ["at hero", "at maid", "lies key"]
            .map(|it| format!("{it} {}", g.pick(&rooms)))
            .to_vec();
        let doors = rooms
            .iter()
            .permutations(2)
            .map(|pair| (format!("door {} {}", pair[0], pair[1]), 0.65));
        let others = ["lit attic", "lit barn", "marked key", "alarm", "rain"]
            .map(|it| (it.to_owned(), 0.35));
        init.extend(
            doors.chain(others).filter(|(_, chance)| g.rng.random_bool(*chance)).map(|it| it.0),
        );
        let ending = |g: &mut Generator| {
            (Formula::And(vec![g.atom(&BASIC, &[]), g.condition(&[], 1)]), g.pick(&[-1, -1, 0, 1]))
        };
        World {
            actions: (0..g.rng.random_range(5..9)).map(|number| g.action(number)).collect(),
            axioms,
            init,
            goal: Formula::And(vec![g.atom(&BASIC[..3], &[]), g.condition(&[], 1)]),
            endings: (0..g.pick(&[0, 0, 0, 1, 2])).map(|_| ending(&mut g)).collect(),
        }
    }

    /// Each file with its name.
    pub(crate) fn files(&self) -> [(&'static str, String); 3] {
        let declare = |(name, types): &(&str, &[&str])| {
            format!(
                "({name}{})",
                types.iter().enumerate().map(|(at, it)| format!(" ?v{at} - {it}")).join("")
            )
        };
        let mut domain = format!(
            "(define (domain random)\n(:requirements :adl :derived-predicates)\n\
             (:types player npc - character character item room)\n(:constants {})\n(:predicates {})\n",
            OBJECTS.iter().map(|(name, own)| format!("{name} - {own}")).join(" "),
            BASIC.iter().chain([&STATIC]).chain(&DERIVED).map(declare).join(" "),
        );
        for (name, parameters, body) in &self.axioms {
            let _ = writeln!(domain, "(:derived ({name} {}) {body})", typed(parameters));
        }
        for Action { name, parameters, precondition, effect } in &self.actions {
            let parameters = typed(parameters);
            let _ = writeln!(
                domain,
                "(:action {name} :parameters ({parameters})\n :precondition {precondition}\n :effect {effect})"
            );
        }
        let init = self.init.iter().map(|fact| format!("({fact})")).join(" ");
        let mut endings = (0..)
            .zip(&self.endings)
            .map(|(at, (it, reward))| format!("(:ending end{at} {it} :reward {reward})"));
        [
            ("domain.pddl", domain + ")"),
            (
                "problem.pddl",
                format!(
                    "(define (problem p) (:domain random)\n(:init {init})\n(:goal {}))",
                    self.goal
                ),
            ),
            ("p.story", format!("(define (story s) (:problem p) {})", endings.join("\n"))),
        ]
    }
}

fn typed(variables: &[Typed]) -> String {
    variables.iter().map(|(name, own)| format!("{name} - {own}")).join(" ")
}

impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Atom(words) => write!(f, "({})", words.join(" ")),
            Self::Not(inner) => write!(f, "(not {inner})"),
            Self::And(parts) => write!(f, "(and {})", parts.iter().join(" ")),
            Self::Or(parts) => write!(f, "(or {})", parts.iter().join(" ")),
            Self::Exists((name, own), body) => write!(f, "(exists ({name} - {own}) {body})"),
            Self::Forall((name, own), body) => write!(f, "(forall ({name} - {own}) {body})"),
            Self::When(condition, effect) => write!(f, "(when {condition} {effect})"),
        }
    }
}
