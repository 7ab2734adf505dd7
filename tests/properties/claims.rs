//! Every kind of claim, and the verdict on every ending, against the naive interpreter.

use std::collections::BTreeSet;

use aem_engine::chart::{self, Step};
use aem_engine::report::{Fate, Verdict};
use aem_engine::{Cancel, Engine, Move, Settings};
use aem_semantics::claims::End;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng, rngs::SmallRng};
use rayon::prelude::*;

use crate::case::{self, Case};
use crate::naive::Solved;
use crate::{CASES, games, ground};

const KINDS: [&str; 5] = ["possible", "never", "before", "needed", "recoverable"];
const ENGINES: [Engine; 6] = [
    Engine::Auto,
    Engine::Explicit,
    Engine::Symbolic,
    Engine::Backward,
    Engine::Reduced,
    Engine::Traps,
];

/// As it is written, and for each state whether it holds.
struct Condition(String, Vec<bool>);

struct Claim {
    kind: &'static str,
    first: Condition,
    second: Condition,
    avoided: Option<Condition>,
}

fn cases() -> Vec<&'static Case> {
    let adventures = games::CASES.iter().filter(|it| !it.truth.is_endless).step_by(5);
    CASES.iter().filter(|it| it.truth.states.len() > 3).step_by(4).chain(adventures).collect()
}

/// The ends of a world, in the interpreter's order, each with where the story ends so.
fn ends(case: &Case) -> Vec<Condition> {
    let truth = &case.truth;
    let endings = &case.task.source.endings;
    let names = endings.iter().map(|it| it.name.as_str()).chain(["goal"]);
    let end = |(position, name): (usize, &str)| {
        let wins = endings.get(position).is_none_or(|it| it.reward.wins());
        let ends_so = |state: usize| {
            truth.world.ends_at(&truth.states[state]).contains(&position)
                && wins == truth.is_win(state)
        };
        Condition(format!("(ending {name})"), truth.all().map(ends_so).collect())
    };
    names.enumerate().map(end).collect()
}

fn random_condition(case: &Case, random: &mut SmallRng) -> Condition {
    let task = &case.task;
    let facts = (0..task.variables.len()).flat_map(|it| task.values(it));
    let literals =
        facts.map(aem_engine::task::Formula::is).map(|it| task.name_formula(&it)).collect_vec();
    let mut literal = || literals.choose(random).map_or("(and)".to_owned(), ToString::to_string);
    let (first, second) = (literal(), literal());
    let text = match random.random_range(0..8) {
        0 => {
            let mut ends = ends(case);
            return ends.swap_remove(random.random_range(0..ends.len()));
        }
        1 => format!("(and {first} {second})"),
        2 => format!("(or {first} (not {second}))"),
        _ => first,
    };
    let holds = case.truth.judge(&text);
    Condition(text, holds)
}

impl Claim {
    fn random(kind: &'static str, case: &Case, random: &mut SmallRng) -> Self {
        let [first, second, avoided] = [(); 3].map(|()| random_condition(case, random));
        Self { kind, first, second, avoided: random.random_bool(0.4).then_some(avoided) }
    }

    fn written(&self) -> String {
        let second = if self.kind == "before" { &self.second.0 } else { "" };
        let avoiding = self.avoided.iter().map(|it| format!(":avoiding {}", it.0)).join("");
        format!("({} {} {second}) {avoiding}", self.kind, self.first.0)
    }

    /// Whether a play that shows the claim true or false may pass through a state.
    fn allows(&self, state: usize) -> bool {
        let is_barred = ["before", "needed"].contains(&self.kind) && self.first.1[state];
        !is_barred && self.avoided.as_ref().is_none_or(|it| !it.1[state])
    }

    fn reachable(&self, truth: &Solved, start: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        let mut open = vec![start];
        while let Some(state) = open.pop() {
            if self.allows(state) && reached.insert(state) {
                open.extend(truth.edges[state].iter().map(|edge| edge.to));
            }
        }
        reached
    }

    /// Whether such a play may end in it.
    fn is_shown_by(&self, truth: &Solved, state: usize) -> bool {
        match self.kind {
            "before" => self.second.1[state],
            "needed" => truth.is_win(state),
            "recoverable" => {
                truth.rewards[state].is_none()
                    && self.reachable(truth, state).iter().all(|&it| !self.first.1[it])
            }
            _ => self.first.1[state],
        }
    }

    fn assert_answered(&self, truth: &Solved, verdict: Verdict, witness: Option<&[Move]>) {
        let is_shown = self.reachable(truth, 0).iter().any(|&it| self.is_shown_by(truth, it));
        let written = self.written();
        assert_eq!(verdict == Verdict::Yes, is_shown == (self.kind == "possible"), "{written}");
        assert_eq!(witness.is_some(), is_shown, "{written}");
        if let Some(witness) = witness {
            let states = truth.replay(witness);
            assert!(states.iter().all(|&state| self.allows(state)), "{written}");
            assert!(self.is_shown_by(truth, states[witness.len()]), "{written}");
        }
    }
}

#[test]
fn every_engine_answers_every_kind_of_claim_as_the_definitions_do() {
    let answers = |case: &Case| {
        let mut seen = Vec::new();
        case::for_each([case], |case| {
            let mut random = SmallRng::seed_from_u64(case.seed);
            let claims = KINDS.repeat(2).into_iter().map(|it| Claim::random(it, case, &mut random));
            let claims = claims.collect_vec();
            let tests =
                (0..).zip(&claims).map(|(at, it)| format!("(:test t{at} {})", it.written()));
            let mut files = case.files.clone();
            files[2].1 = files[2].1.replacen(
                "(:problem p)",
                &format!("(:problem p) {}", tests.format(" ")),
                1,
            );
            let task = ground(files.clone()).unwrap_or_else(|| panic!("unclear: {}", files[2].1));
            for engine in ENGINES {
                let settings = Settings { engine, effort: 0.1, ..Settings::default() };
                let answers = aem_engine::answer_tests(&task, &[], settings, Cancel::default());
                for (claim, answer) in claims.iter().zip_eq(answers) {
                    if answer.verdict == Verdict::Unknown {
                        // A hunt never proves that there is no dead-end.
                        assert_eq!(
                            (engine, claim.kind),
                            (Engine::Traps, "recoverable"),
                            "{}",
                            claim.written()
                        );
                        continue;
                    }
                    claim.assert_answered(&case.truth, answer.verdict, answer.witness.as_deref());
                    seen.push((claim.kind, claim.avoided.is_some(), answer.verdict));
                }
            }
        });
        seen
    };
    let counts = cases().into_par_iter().flat_map(answers).collect::<Vec<_>>().into_iter().counts();
    assert!(counts.len() == 4 * KINDS.len() && counts.values().all(|&it| it >= 30), "{counts:?}");
}

#[test]
fn every_ending_gets_its_verdict() {
    let mut verdicts = BTreeSet::new();
    case::for_each(CASES.iter().filter(|it| !it.task.source.endings.is_empty()), |case| {
        let fates = case.analyse(Settings::default()).endings;
        for (fate, Condition(_, ends_so)) in fates.iter().zip_eq(ends(case).iter().dropping_back(1))
        {
            assert_eq!(
                fate.verdict(),
                if ends_so.contains(&true) { "reachable" } else { "unreachable" }
            );
            if let Fate::Reachable(way) = fate {
                assert!(ends_so[case.truth.replay(way)[way.len()]]);
            }
            verdicts.insert((fate.verdict(), matches!(fate, Fate::Hidden(_))));
        }
    });
    assert_eq!(verdicts.len(), 3);
}

#[test]
fn every_arrow_of_a_chart_is_a_true_claim() {
    let mut arrows = 0;
    case::for_each(cases(), |case| {
        let chart = chart::chart(&case.task, &[], Settings::default(), Cancel::default()).unwrap();
        assert_eq!(chart.open_questions, 0);
        let condition = |step: usize| match &chart.steps[step] {
            Step::Feat { facts, .. } => {
                Condition(facts[0].to_string(), case.truth.judge(&facts[0]))
            }
            Step::End(End::Goal) => ends(case).pop().unwrap(),
            Step::End(End::Ending(index)) => ends(case).swap_remove(*index),
        };
        for &(first, second) in &chart.arrows {
            let claim = Claim {
                kind: "before",
                first: condition(first),
                second: condition(second),
                avoided: None,
            };
            claim.assert_answered(&case.truth, Verdict::Yes, None);
            arrows += 1;
        }
    });
    assert!(arrows >= 200, "{arrows}");
}
