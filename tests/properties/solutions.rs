//! What a report keeps of single states, against the naive interpreter.

use std::collections::HashSet;

use aem_engine::report::{Danger, DeadEnds, Liveness};
use aem_engine::{Cancel, Engine, Outcome, Report, Settings, State, Task};
use aem_semantics::Side;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::case::{self, Case};
use crate::naive::Solved;

const SIDES: [Side; 2] = [Side::Player, Side::Manager];

/// A case with the truth about each of its positions.
struct Examiner<'c> {
    case: &'c Case,
    /// The engine's form of each of the interpreter's states, unless a fluent leaves its range on the way.
    packed: Vec<Option<State>>,
    safe: [Vec<bool>; 2],
    turns_to_dead_end: Vec<Option<usize>>,
}

/// How many states that do not end the story a solution was sure of, and how many it was not.
#[derive(Default)]
struct Answers {
    live: usize,
    dead_ends: usize,
    unknown: usize,
    unknown_safety: usize,
}

impl<'c> Examiner<'c> {
    fn new(case: &'c Case) -> Self {
        let truth = &case.truth;
        let packed = packed_states(&case.task, truth);
        Self { case, packed, safe: truth.safe(), turns_to_dead_end: truth.turns_to_dead_end() }
    }

    /// Checks that nothing that the report's solution says of a reachable state is false.
    fn examine(&self, report: &Report) -> Answers {
        let Case { task, truth, .. } = self.case;
        let solution = &report.solution;
        let dead_end_formula = solution.dead_end_formula();
        let mut answers = Answers::default();
        for (state, packed) in self.packed.iter().enumerate() {
            let Some(packed) = packed else { continue };
            let liveness = solution.liveness(packed);
            if truth.rewards[state].is_some() {
                assert_eq!(
                    liveness,
                    if truth.is_win(state) { Liveness::Live } else { Liveness::Lost }
                );
            } else if liveness == Liveness::Unknown {
                assert!(!solution.knows_every_dead_end());
                assert!(!task.holds(packed, &dead_end_formula));
                answers.unknown += 1;
            } else if truth.is_dead[state] {
                assert_eq!(liveness, Liveness::DeadEnd);
                answers.dead_ends += 1;
            } else {
                assert_eq!(liveness, Liveness::Live);
                assert!(!task.holds(packed, &dead_end_formula));
                answers.live += 1;
            }
            for side in SIDES {
                let is_safe = self.safe[usize::from(side == Side::Player)][state];
                let answer = solution.is_safe(packed, side);
                assert_ne!(answer, Some(!is_safe));
                answers.unknown_safety += usize::from(answer.is_none());
                match solution.danger(task, packed, side) {
                    Some(danger) => {
                        assert!(!is_safe);
                        self.assert_danger(danger, state, side);
                    }
                    None => assert_ne!(answer, Some(false), "no reason is given"),
                }
            }
        }
        answers
    }

    fn assert_danger(&self, danger: Danger<'_>, state: usize, side: Side) {
        let Case { task, truth, .. } = self.case;
        let fewest = match side {
            Side::Player => self.turns_to_dead_end[state],
            Side::Manager => self.longest_defence(state),
        };
        match danger {
            Danger::Unwinnable => assert!(truth.is_dead[0]),
            Danger::DeadEnd(way_in) => {
                assert!(truth.is_dead[state]);
                let states = &truth.states[state..=state];
                assert!(
                    way_in.is_none_or(|it| truth.world.judge(&it.formula.to_string(), states)[0])
                );
            }
            Danger::Forced { turns, first_move } => {
                assert!(fewest.is_some_and(|fewest| fewest <= turns as usize));
                if let Some(action) = first_move {
                    let step = task.name_move(action).to_string();
                    let edge =
                        truth.edges[state].iter().find(|it| it.step == step && it.is_players);
                    let rest = self.longest_defence(edge.expect("it is a move of the player's").to);
                    assert!(rest.is_some_and(|rest| rest < turns as usize));
                }
            }
            Danger::Stalled => assert_eq!(fewest, None),
        }
    }

    fn longest_defence(&self, state: usize) -> Option<usize> {
        if self.case.truth.is_dead[state] {
            return Some(0);
        }
        let mut options = self.case.truth.options(state, false);
        options.try_fold(0, |longest, option| Some(longest.max(self.turns_to_dead_end[option]?)))
    }
}

/// The interpreter found its states breadth first, so each is packed before its edges are followed.
fn packed_states(task: &Task, truth: &Solved) -> Vec<Option<State>> {
    let mut packed = vec![None; truth.states.len()];
    packed[0] = Some(task.initial_state());
    for state in truth.all() {
        let Some(before) = packed[state].clone() else { continue };
        for (action, after) in task.moves(&before) {
            let step = task.name_move(action).to_string();
            if let Some(edge) = truth.edges[state].iter().find(|edge| edge.step == step)
                && task.outgrown(&after).is_none()
            {
                packed[edge.to].get_or_insert(after);
            }
        }
    }
    packed
}

fn all_cases() -> impl Iterator<Item = &'static Case> {
    crate::CASES.iter().chain(crate::games::CASES.iter())
}

fn only(engine: Engine) -> Settings {
    Settings { engine, ..Settings::default() }
}

#[test]
fn a_complete_engine_answers_for_every_reachable_state() {
    case::for_each(all_cases().filter(|it| !it.truth.is_endless), |case| {
        let examiner = Examiner::new(case);
        for engine in [Engine::Explicit, Engine::Symbolic, Engine::Backward, Engine::Reduced] {
            let report = case.analyse(only(engine));
            let answers = examiner.examine(&report);
            assert!(report.solution.knows_every_dead_end());
            assert_eq!(answers.unknown, 0);
            // The diagrams stop playing as soon as the start is lost.
            if engine == Engine::Explicit || report.dead_ends != DeadEnds::Forced {
                assert_eq!(answers.unknown_safety, 0, "{engine:?}");
            }
        }
    });
}

#[test]
fn the_reduction_answers_for_a_purse_with_no_cap() {
    let mut solved = 0;
    case::for_each(all_cases().filter(|it| it.truth.is_endless), |case| {
        let report = case.analyse(Settings { effort: 0.05, ..only(Engine::Reduced) });
        let answers = Examiner::new(case).examine(&report);
        solved += usize::from(answers.live > 0 && answers.dead_ends > 0 && answers.unknown == 0);
    });
    assert!(solved >= 3, "{solved}");
}

#[test]
fn a_hunt_answers_for_the_states_that_it_has_proved_something_of() {
    let mut partial = 0;
    case::for_each(all_cases(), |case| {
        let report = case.analyse(Settings { effort: 0.01, ..only(Engine::Traps) });
        let answers = Examiner::new(case).examine(&report);
        assert!(report.ways_in.is_empty() || answers.dead_ends > 0);
        partial += usize::from(answers.live > 0 && answers.dead_ends > 0 && answers.unknown > 0);
    });
    assert!(partial >= 100, "{partial}");
}

#[test]
fn a_starved_analysis_answers_less_and_nothing_false() {
    case::for_each(all_cases().step_by(3), |case| {
        let examiner = Examiner::new(case);
        for effort in [2e-5, 6e-5, 2e-4, 2e-3] {
            for engine in [Engine::Auto, Engine::Symbolic, Engine::Backward, Engine::Reduced] {
                examiner.examine(&case.analyse(Settings { effort, ..only(engine) }));
            }
        }
    });
}

#[test]
fn outside_the_states_that_were_found_an_answer_is_right_or_unknown() {
    let mut unknown = 0;
    case::for_each(crate::CASES.iter().filter(|it| it.truth.falls().next().is_some()), |case| {
        let mut random = SmallRng::seed_from_u64(case.seed);
        let task = &case.task;
        for engine in [Engine::Explicit, Engine::Symbolic] {
            let solution = case.analyse(only(engine)).solution;
            for _ in 0..10 {
                let state = task.state_from(|it| random.random_range(0..task.variables[it].size()));
                match solution.liveness(&state) {
                    Liveness::Unknown => unknown += 1,
                    answer => assert_eq!(answer == Liveness::Live, can_be_won(task, state)),
                }
            }
        }
    });
    assert!(unknown >= 100, "{unknown}");
}

/// The findings also speak of the world with intentions ignored, and the solution must not.
#[test]
fn where_characters_need_motives_the_answers_are_about_the_moves_that_they_will_make() {
    let domain = "(define (domain d) (:requirements :adl :intentionality) (:types player npc)
        (:predicates (has-key) (has-letter) (open))
        (:action ask :parameters (?p - player ?n - npc) :agents (?p)
          :precondition (has-letter) :effect (intends ?n (open)))
        (:action burn :parameters (?p - player) :agents (?p) :effect (not (has-letter)))
        (:action unlock :parameters (?n - npc) :agents (?n) :precondition (has-key) :effect (open)))";
    // It can be won, it lacks only a motive, and it is impossible.
    for (init, dead_ends) in [("(has-key) (has-letter)", 1), ("(has-key)", 1), ("(has-letter)", 4)]
    {
        let problem = format!(
            "(define (problem p) (:domain d) (:objects me - player bob - npc)
            (:init {init} (intends me (open))) (:goal (open)))"
        );
        let task = crate::ground([("d.pddl", domain.to_owned()), ("p.pddl", problem)])
            .expect("the world is clear");
        let report = aem_engine::analyse(&task, Settings::default(), Cancel::default());
        let solution = report.expect("nothing cancels it").solution;
        let mut found = 0;
        for state in reachable(&task, task.initial_state()) {
            let is_live = can_be_won(&task, state.clone());
            assert_eq!(
                solution.liveness(&state),
                if is_live { Liveness::Live } else { Liveness::DeadEnd }
            );
            found += usize::from(!is_live);
        }
        assert_eq!(found, dead_ends, "{init}");
    }
}

fn can_be_won(task: &Task, start: State) -> bool {
    reachable(task, start).iter().any(|state| task.outcome(state) == Outcome::Win)
}

fn reachable(task: &Task, start: State) -> HashSet<State> {
    let mut seen = HashSet::new();
    let mut pending = vec![start];
    while let Some(state) = pending.pop() {
        if seen.insert(state.clone()) && task.outcome(&state) == Outcome::Ongoing {
            pending.extend(task.moves(&state).into_iter().map(|(_, next)| next));
        }
    }
    seen
}
