//! Numbers, state-changing axioms and trajectory constraints, against their definitions.

use aem_engine::{Outcome, Task};
use aem_semantics::numbers::{Comparison, Expression};
use aem_semantics::{Atom, Formula, Name, SchemaId};
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::{budget, ground, strictly};

const FLAGS: usize = 4;

#[derive(Clone, PartialEq, Debug)]
struct State {
    flags: [bool; FLAGS],
    counters: [i64; 2],
}

#[derive(Clone, Copy)]
enum Test {
    Flag(usize, bool),
    Below(usize, i64),
    Above(usize, i64),
    Level,
}

#[derive(Clone, Copy)]
enum Change {
    Flag(usize, bool),
    Add(usize, i64),
    Copy(usize),
    Set(usize, i64),
}

/// An action or an axiom. An effect may have a condition of its own.
struct Rule(Vec<Test>, Vec<(Option<Test>, Change)>);

pub(crate) struct World {
    actions: Vec<Rule>,
    axioms: Vec<Rule>,
    constraints: Vec<(&'static str, Test, Test)>,
    goal: Vec<Test>,
}

fn flag(index: usize, holds: bool) -> String {
    if holds { format!("(f{index})") } else { format!("(not (f{index}))") }
}

impl Test {
    fn random(rng: &mut SmallRng) -> Self {
        match rng.random_range(0..8) {
            0 => Self::Level,
            1 | 2 => Self::Below(rng.random_range(0..2), rng.random_range(0..4)),
            _ => Self::Flag(rng.random_range(0..FLAGS), rng.random()),
        }
    }

    fn holds(self, state: &State) -> bool {
        match self {
            Self::Flag(index, holds) => state.flags[index] == holds,
            Self::Below(index, bound) => state.counters[index] < bound,
            Self::Above(index, bound) => state.counters[index] > bound,
            Self::Level => state.counters[0] == state.counters[1],
        }
    }

    fn text(self) -> String {
        match self {
            Self::Flag(index, holds) => flag(index, holds),
            Self::Below(index, bound) => format!("(< (/ (c{index}) 2) {})", bound as f64 / 2.0),
            Self::Above(index, bound) => format!("(> (c{index}) {bound})"),
            Self::Level => "(= (- (c0) (c1)) 0)".to_owned(),
        }
    }
}

impl Rule {
    fn action(rng: &mut SmallRng) -> Self {
        let mut rule = Self(
            vec![Test::random(rng)],
            vec![(None, Change::Flag(rng.random_range(0..FLAGS), rng.random()))],
        );
        let counter = rng.random_range(0..2);
        let when = rng.random_bool(0.3).then(|| Test::random(rng));
        match rng.random_range(0..5) {
            0 => rule.1.push((when, Change::Copy(counter))),
            1 | 2 => {
                rule.0.push(Test::Below(counter, 4));
                rule.1.extend([(None, Change::Add(counter, 1)), (when, Change::Add(counter, 2))]);
            }
            _ => rule.1.push((when, Change::Flag(rng.random_range(0..FLAGS), rng.random()))),
        }
        rule
    }

    fn apply(&self, state: &State) -> Option<State> {
        let mut next = self.0.iter().all(|it| it.holds(state)).then(|| state.clone())?;
        let fired =
            self.1.iter().filter(|(when, _)| when.is_none_or(|it| it.holds(state))).map(|it| it.1);
        for change in fired.sorted_by_key(|it| matches!(it, Change::Flag(_, true))) {
            match change {
                Change::Flag(index, holds) => next.flags[index] = holds,
                Change::Add(index, amount) => next.counters[index] += amount,
                Change::Set(index, value) => next.counters[index] = value,
                Change::Copy(index) => next.counters[index] = state.counters[1 - index],
            }
        }
        Some(next)
    }

    fn text(&self, [condition, effect]: [&str; 2]) -> String {
        let mut effects = self.1.iter().map(|&(when, change)| {
            let change = match change {
                Change::Flag(index, holds) => flag(index, holds),
                Change::Add(index, amount) => format!("(increase (c{index}) {amount})"),
                Change::Set(index, value) => format!("(assign (c{index}) {value})"),
                Change::Copy(index) => format!("(assign (c{index}) (c{}))", 1 - index),
            };
            when.map_or(change.clone(), |it| format!("(when {} {change})", it.text()))
        });
        format!(
            "{condition} (and {}) {effect} (and {})",
            self.0.iter().map(|it| it.text()).join(" "),
            effects.join(" ")
        )
    }
}

impl World {
    fn random(rng: &mut SmallRng) -> Self {
        let timings = ["always", "sometime", "at-most-once", "sometime-before", "sometime-after"];
        // No two write one flag, so the order in which they fire cannot matter unless one switches off another.
        let axiom = |index: usize, rng: &mut SmallRng| {
            Rule(
                vec![Test::random(rng), Test::random(rng)],
                vec![(None, Change::Flag(index, rng.random()))],
            )
        };
        let cap = rng.random_bool(0.4).then(|| {
            Rule(vec![Test::Above(0, 2)], vec![(None, Change::Set(0, rng.random_range(-2..3)))])
        });
        Self {
            actions: (0..6).map(|_| Rule::action(rng)).collect(),
            axioms: (0..rng.random_range(0..3)).map(|index| axiom(index, rng)).chain(cap).collect(),
            constraints: (0..rng.random_range(0..3))
                .map(|_| (timings[rng.random_range(0..5)], Test::random(rng), Test::random(rng)))
                .collect(),
            goal: vec![Test::random(rng), Test::Flag(3, true)],
        }
    }

    /// With updates that may clash, and axioms that may switch each other off.
    pub(crate) fn unruly(rng: &mut SmallRng) -> Self {
        let mut world = Self::random(rng);
        for action in &mut world.actions[..2] {
            let change = Change::Set(rng.random_range(0..2), rng.random_range(0..4));
            action.1.push((rng.random_bool(0.7).then(|| Test::random(rng)), change));
        }
        let context = vec![Test::Above(0, rng.random_range(1..4)), Test::random(rng)];
        world.axioms.push(Rule(context, vec![(None, Change::Flag(3, true))]));
        world
    }

    pub(crate) fn files(&self) -> [(&'static str, String); 2] {
        let actions =
            self.actions.iter().enumerate().map(|(at, it)| {
                format!("(:action a{at} {})", it.text([":precondition", ":effect"]))
            });
        let mut rules = actions.chain(
            self.axioms.iter().map(|it| format!("(:axiom {})", it.text([":context", ":implies"]))),
        );
        let mut constraints = self.constraints.iter().map(|(timing, first, second)| {
            format!(
                "({timing} {} {})",
                first.text(),
                if timing.starts_with("sometime-") { second.text() } else { String::new() }
            )
        });
        let goal = self.goal.iter().map(|it| it.text()).join(" ");
        [
            (
                "d.pddl",
                format!(
                    "(define (domain d) (:predicates (f0) (f1) (f2) (f3)) (:functions (c0) (c1)) {})",
                    rules.join("\n")
                ),
            ),
            // The last part of the goal keeps both counters in the state.
            (
                "p.pddl",
                format!(
                    "(define (problem p) (:domain d) (:init (= (c0) 0) (= (c1) 1)) (:goal (and {goal} (<= -9 (+ (c0) (c1))))) (:constraints (and {})))",
                    constraints.join(" ")
                ),
            ),
        ]
    }

    /// Every state in which firing the axioms, in any order, can end.
    fn settled(&self, state: State) -> Vec<State> {
        let next = self
            .axioms
            .iter()
            .filter_map(|it| it.apply(&state))
            .filter(|it| *it != state)
            .collect_vec();
        if next.is_empty() {
            vec![state]
        } else {
            next.into_iter().flat_map(|it| self.settled(it)).collect()
        }
    }

    fn is_won(&self, story: &[State]) -> bool {
        let is_kept = |&(timing, first, second): &(&str, Test, Test)| {
            let mut moments = story.iter().positions(|it| first.holds(it));
            match timing {
                "always" => moments.count() == story.len(),
                "sometime" => moments.count() > 0,
                "at-most-once" => {
                    moments.tuple_windows().all(|(earlier, later)| later == earlier + 1)
                }
                "sometime-before" => {
                    moments.all(|at| story[..at].iter().any(|it| second.holds(it)))
                }
                _ => moments.all(|at| story[at..].iter().any(|it| second.holds(it))),
            }
        };
        self.goal.iter().all(|it| it.holds(&story[story.len() - 1]))
            && self.constraints.iter().all(is_kept)
    }
}

fn agrees(task: &Task, packed: &[u64], state: &State) -> bool {
    let atom = |name: String| Atom { predicate: Name::from(name).into(), arguments: Vec::new() };
    let has_its_value = |index: usize| {
        let fluent = Expression::Fluent(atom(format!("c{index}")));
        let sides = [fluent, Expression::Number(state.counters[index].into())];
        task.truth_in(packed, &Formula::Compare(Box::new(Comparison::new("=", sides))))
            == Some(true)
    };
    let is_set = |index: usize| {
        task.truth_in(packed, &Formula::Atom(atom(format!("f{index}")))) == Some(true)
    };
    (0..FLAGS).all(|it| is_set(it) == state.flags[it]) && (0..2).all(has_its_value)
}

fn walk(world: &World, task: &Task, rng: &mut SmallRng) -> bool {
    let mut packed = task.initial_state();
    let mut story = Vec::new();
    let mut unsettled = State { flags: [false; FLAGS], counters: [0, 1] };
    for _ in 0..12 {
        story.push(
            world
                .settled(unsettled)
                .into_iter()
                .find(|it| agrees(task, &packed, it))
                .expect("the state is one that the axioms give"),
        );
        assert_eq!(task.outcome(&packed) == Outcome::Win, world.is_won(&story));
        if world.is_won(&story) {
            return true;
        }
        let open = world
            .actions
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.apply(&story[story.len() - 1])?)))
            .collect_vec();
        let possible = (0..world.actions.len()).filter(|&schema| {
            task.applicable_instance(&packed, SchemaId::new(schema), &[]).is_some()
        });
        assert_eq!(possible.collect_vec(), open.iter().map(|it| it.0).collect_vec());
        let Some((schema, next)) = open.choose(rng).cloned() else { break };
        packed = task.apply(
            &packed,
            task.find_action(SchemaId::new(schema), &[]).expect("it is applicable"),
        );
        unsettled = next;
    }
    false
}

#[test]
fn every_step_and_every_win_is_as_defined_and_the_export_can_be_won_alike() {
    let case = |seed| {
        let mut rng = SmallRng::seed_from_u64(seed);
        let world = World::random(&mut rng);
        let task = ground(world.files())?;
        let was_won = (0..10).filter(|_| walk(&world, &task, &mut rng)).count() > 0;
        let [own, exported] =
            [&task, &strictly(&task.to_world().expect("it is small"))].map(|it| {
                aem_engine::shortest_plan(it, &mut budget())
                    .expect("it is small")
                    .map(|it| it.len())
            });
        assert!(own == exported && (own.is_some() || !was_won), "seed {seed}");
        Some(was_won)
    };
    let outcomes: Vec<bool> = (0..1000).into_par_iter().filter_map(case).collect();
    assert!(outcomes.len() > 700 && outcomes.iter().filter(|it| **it).count() > 100);
}
