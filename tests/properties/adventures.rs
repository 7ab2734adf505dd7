//! Random little adventures, with rooms, gates, things, a carry limit and counters.

use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// More coins than the one thing for sale can cost, so more than this are as good as this.
pub(crate) const ENOUGH_COINS: i64 = 6;

const THINGS: [&str; 3] = ["key", "lamp", "gem"];

struct Author {
    rng: SmallRng,
    rooms: usize,
    actions: Vec<String>,
    init: Vec<String>,
    goal: Vec<String>,
    ending: &'static str,
    /// What joins the precondition and the effect of walking, of getting `?t`, and of parting with it.
    walking: [String; 2],
    getting: [&'static str; 2],
    parting: &'static str,
}

pub(crate) fn random(seed: u64) -> [(&'static str, String); 3] {
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut author = Author {
        rooms: rng.random_range(3..6),
        rng,
        actions: Vec::new(),
        init: vec!["(at hero r0)".to_owned()],
        goal: Vec::new(),
        ending: "",
        walking: Default::default(),
        getting: ["", ""],
        parting: "",
    };
    author.lay_out_rooms();
    author.limit_the_load();
    author.add_a_counter();
    author.add_a_gate();
    author.place_things();
    for _ in 0..author.rng.random_range(0..3) {
        author.add_a_hazard();
    }
    author.files()
}

impl Author {
    fn room(&mut self) -> String {
        format!("r{}", self.rng.random_range(0..self.rooms))
    }

    fn thing(&mut self) -> &'static str {
        THINGS[self.rng.random_range(0..THINGS.len())]
    }

    fn action(&mut self, name: &str, parameters: &str, precondition: &str, effect: &str) {
        let name = format!("{name}{}", self.actions.len());
        self.actions.push(format!("(:action {name} :parameters ({parameters})\n :precondition (and {precondition})\n :effect (and {effect}))"));
    }

    fn lay_out_rooms(&mut self) {
        for room in 1..self.rooms {
            let earlier = self.rng.random_range(0..room);
            self.init.push(format!("(link r{earlier} r{room})"));
            let back = if self.rng.random_bool(0.85) { format!("r{earlier}") } else { self.room() };
            self.init.push(format!("(link r{room} {back})"));
        }
    }

    fn limit_the_load(&mut self) {
        match self.rng.random_range(0..3) {
            0 => {
                self.getting = ["(<= (+ (load) (weight ?t)) 2)", "(increase (load) (weight ?t))"];
                self.parting = "(decrease (load) (weight ?t))";
                self.init.push("(= (load) 0)".to_owned());
                self.init.extend(
                    THINGS.map(|it| format!("(= (weight {it}) {})", self.rng.random_range(1..3))),
                );
            }
            1 => {
                self.getting = ["(not (laden))", "(laden)"];
                self.parting = "(not (laden))";
            }
            _ => {}
        }
    }

    fn add_a_counter(&mut self) {
        let room = self.room();
        let start = self.rng.random_range(2..6);
        self.init.push(format!("(dark {room})"));
        let (fluent, needs, effect) = match self.rng.random_range(0..6) {
            0 => ("oil", "(imply (dark ?b) (> (oil) 0))", "(when (dark ?b) (decrease (oil) 1))"),
            1 => {
                self.ending = "(:ending death (<= (hearts) 0) :reward -1)";
                ("hearts", "", "(when (and (dark ?b) (not (sees ?b))) (decrease (hearts) 1))")
            }
            2 => {
                self.goal.push("(< (clock) 12)".to_owned());
                ("clock", "(< (clock) 13)", "(increase (clock) 1)")
            }
            3 => return self.walking[0] += "(sees ?b)",
            _ => return,
        };
        self.init.push(format!("(= ({fluent}) {start})"));
        self.walking = [needs, effect].map(String::from);
        if fluent != "clock" && self.rng.random_bool(0.5) {
            let room = self.room();
            self.action(
                "refill",
                "",
                &format!("(at hero {room})"),
                &format!("(assign ({fluent}) {start})"),
            );
        }
    }

    fn add_a_gate(&mut self) {
        let room = format!("r{}", self.rng.random_range(1..self.rooms));
        self.init.push(format!("(shut {room})"));
        let outside = format!("(at hero ?a) (link ?a {room})");
        let parameters = "?t - thing ?a - room";
        let opens = format!("(not (shut {room}))");
        let wear = if self.rng.random_bool(0.3) {
            format!("(not (has ?t)) {}", self.parting)
        } else {
            String::new()
        };
        let needs = ["(= ?t key) (has ?t)", "(or (= ?t key) (= ?t gem)) (has ?t)", "(= ?t key)"]
            [self.rng.random_range(0..3)];
        let wear = if needs.ends_with("(has ?t)") { wear } else { String::new() };
        self.action(
            "unlock",
            parameters,
            &format!("{outside} (shut {room}) {needs}"),
            &format!("{opens} {wear}"),
        );
        if self.rng.random_bool(0.3) {
            self.action("slam", "?a - room", &outside, &format!("(shut {room})"));
        }
    }

    fn place_things(&mut self) {
        let [needs, gets] = self.getting;
        for thing in THINGS {
            let room = self.room();
            match self.rng.random_range(0..8) {
                0 if thing == "gem" => {
                    let parting = format!(
                        "(not (has lamp)) (forall (?r - room) (not (lies gem ?r))) (lies gem {room})"
                    );
                    let parting = format!("{parting} {}", self.parting.replace("?t", "lamp"));
                    self.action("trade", "", "(has lamp)", &parting);
                }
                1..4 if thing == "lamp" => {
                    self.init.push("(stocked lamp) (= (coins) 2)".to_owned());
                    let price = self.rng.random_range(2..4);
                    let shop = format!("(at hero {room}) (stocked ?t)");
                    let sale = "(not (stocked ?t)) (has ?t)";
                    self.action(
                        "buy",
                        "?t - thing",
                        &format!("{shop} (>= (coins) {price}) {needs}"),
                        &format!("{sale} (decrease (coins) {price}) {gets}"),
                    );
                    let room = self.room();
                    let cap = ["", "(< (coins) 4)"][self.rng.random_range(0..2)];
                    self.action(
                        "work",
                        "",
                        &format!("(at hero {room}) {cap}"),
                        "(increase (coins) 1)",
                    );
                }
                _ => self.init.push(format!("(lies {thing} {room})")),
            }
        }
        let room = self.room();
        let thing = self.thing();
        self.action("offer", "", &format!("(at hero {room}) (has {thing})"), "(blessed)");
        let room = self.room();
        let thing = self.thing();
        let wish = [format!("(lies {thing} {room})"), format!("(at hero {room})"), String::new()];
        self.goal.extend(["(blessed)".to_owned(), wish[self.rng.random_range(0..3)].clone()]);
    }

    fn add_a_hazard(&mut self) {
        let room = self.room();
        let other = self.room();
        let thing = self.thing();
        let parts = format!("(not (has ?t)) {}", self.parting);
        match self.rng.random_range(0..6) {
            0 => self.action("burn", "?t - thing", &format!("(at hero {room}) (has ?t)"), &parts),
            1 => self.action(
                "flood",
                "",
                &format!("(at hero {room})"),
                &format!("(forall (?t - thing) (not (lies ?t {other})))"),
            ),
            2 => {
                let washed = format!(
                    "(when (lies ?t {room}) (and (not (lies ?t {room})) (lies ?t {other})))"
                );
                self.action(
                    "sluice",
                    "",
                    "(at hero r0)",
                    &format!("(forall (?t - thing) {washed})"),
                );
            }
            3 => self.action(
                "cut",
                "",
                &format!("(at hero {room})"),
                &format!("(not (link {room} {other}))"),
            ),
            4 => self.action(
                "tidy",
                "?who - npc ?r - room",
                &format!("(lies {thing} ?r)"),
                &format!("(not (lies {thing} ?r)) (lies {thing} {room})"),
            ),
            _ => self.action(
                "bar",
                "?who - npc",
                &format!("(not (at hero {room}))"),
                &format!("(shut {room})"),
            ),
        }
    }

    fn files(mut self) -> [(&'static str, String); 3] {
        let [may_walk, walks] = self.walking.clone();
        let [may_get, gets] = self.getting;
        self.action(
            "walk",
            "?a ?b - room",
            &format!("(at hero ?a) (link ?a ?b) (not (shut ?b)) {may_walk}"),
            &format!("(not (at hero ?a)) (at hero ?b) {walks}"),
        );
        let thing = "?t - thing ?r - room";
        self.action(
            "take",
            thing,
            &format!("(at hero ?r) (lies ?t ?r) {may_get}"),
            &format!("(not (lies ?t ?r)) (has ?t) {gets}"),
        );
        let may_drop = if self.rng.random_bool(0.2) { "(not (dark ?r))" } else { "" };
        self.action(
            "drop",
            thing,
            &format!("(at hero ?r) (has ?t) {may_drop}"),
            &format!("(not (has ?t)) (lies ?t ?r) {}", self.parting),
        );
        let domain = format!(
            "(define (domain adventure) (:requirements :adl :derived-predicates :numeric-fluents)
(:types player npc room thing)
(:constants hero - player maid - npc {} - room {} - thing)
(:predicates (at ?p - player ?r - room) (link ?a ?b - room) (shut ?r - room) (dark ?r - room) (sees ?r - room)
 (lies ?t - thing ?r - room) (has ?t - thing) (stocked ?t - thing) (laden) (blessed))
(:functions (load) (weight ?t - thing) (oil) (hearts) (clock) (coins))
(:derived (sees ?r - room) (or (not (dark ?r)) (has lamp) (lies lamp ?r)))
{})",
            (0..self.rooms).map(|it| format!("r{it}")).join(" "),
            THINGS.join(" "),
            self.actions.join("\n")
        );
        let init = self.init.join(" ");
        let goal = self.goal.join(" ");
        [
            ("domain.pddl", domain),
            (
                "problem.pddl",
                format!(
                    "(define (problem p) (:domain adventure)\n(:init {init})\n(:goal (and {goal})))"
                ),
            ),
            ("p.story", format!("(define (story s) (:problem p) {})", self.ending)),
        ]
    }
}
