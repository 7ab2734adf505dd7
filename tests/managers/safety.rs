//! `safe`, and the shield.

use std::sync::Arc;

use aem_engine::{Engine, Settings};
use aem_evaluate::Summary;
use aem_evaluate::arena::play_many;
use aem_game::{Game, PlayerKind, Terms};
use aem_managers::{Options, registry};
use aem_semantics::Side;
use itertools::Itertools;

use crate::{described, games, ground, kind, prepare, quick, read, summary, wintermoor};

/// With so many more states that they cannot be listed.
fn with_switches(example: &str) -> Arc<Game> {
    let switches = (0..40).map(|number| format!("switch{number}")).join(" ");
    let flip = "(:action flip :parameters (?p - player ?s - switch)
        :effect (and (when (on ?s) (not (on ?s))) (when (not (on ?s)) (on ?s))))";
    let domain = read(example, "domain.pddl")
        .replace("(:requirements", "(:requirements :adl")
        .replace("(:types", "(:types switch - object")
        .replace("(:predicates", "(:predicates (on ?s - switch)")
        .replacen("(:action", &format!("{flip} (:action"), 1);
    let problem = read(example, "problem.pddl")
        .replace("(:objects", &format!("(:objects {switches} - switch"));
    let story = "(define (story s))";
    let task = ground([("domain.pddl", &domain), ("problem.pddl", &problem), ("s.story", story)]);
    // A tenth of the budget is as sure to fail at listing them.
    Arc::new(Game::new(
        task,
        &[],
        Terms::default(),
        Settings { effort: 0.1, ..Settings::default() },
    ))
}

fn assurance(game: &Arc<Game>, name: &str, options: &Options) -> Option<String> {
    kind(name).assurance(game, &prepare(game, name, options))
}

#[test]
fn safe_keeps_to_the_safe_region_of_a_world_that_cannot_be_listed() {
    for game in ["office", "monster"].map(with_switches) {
        assert!(game.solved_graph().is_none());
        assert_eq!(registry::default_in_play(&game, false).name, "safe");
        assert!(
            assurance(&game, "safe", &quick(&game)).unwrap().contains("keeps to the safe region")
        );
        assert_eq!(summary(&game, "safe", PlayerKind::Adversarial, 1000).dead_ends.mean, 0.0);
        assert_eq!(summary(&game, "idle", PlayerKind::Adversarial, 100).dead_ends.mean, 1.0);
    }
}

#[test]
fn safe_guards_against_what_was_found_where_nothing_was_solved() {
    let game = wintermoor();
    assert!(assurance(game, "safe", &quick(game)).unwrap().contains("was not solved"));
    // The pedlar can pack a trinket away at the last moment.
    let trinket = game.lore.pitfalls.iter().position(|it| it.fatal.name == "buy").unwrap();
    let [unguarded, guarded] =
        ["mediation", "safe"].map(|it| summary(game, it, PlayerKind::Curious, 300).falls[trinket]);
    assert!(guarded.interval[1] < unguarded.interval[0], "{guarded:?} {unguarded:?}");
}

#[test]
fn safe_helps_the_story_along() {
    // Once the loaf is eaten, only the cook can get the story going again.
    let [idle, safe] =
        ["idle", "safe"].map(|it| summary(wintermoor(), it, PlayerKind::Curious, 200));
    assert!(safe.wins.interval[0] > idle.wins.interval[1], "{:?} {:?}", safe.wins, idle.wins);
}

#[test]
fn safe_puts_off_a_risk_that_the_story_must_run_but_not_for_ever() {
    // The ferryman must row, and across the river lies a bog.
    let [solved, _] = games("ferry", "");
    let settings = Settings { engine: Engine::Traps, ..Settings::default() };
    let report = aem_engine::analyse_for_play(&solved.task, &[], settings);
    let hunted = Arc::new(Game::from_report(solved.task.clone(), &report, &[], Terms::default()));
    assert!(!hunted.knows_the_safe_region() && !hunted.lore.pitfalls.is_empty());
    for ferry in [solved, hunted] {
        let summary = summary(&ferry, "safe", PlayerKind::Cooperative, 50);
        assert!(summary.wins.mean > 0.7 && summary.rounds.mean > 5.0, "{summary:?}");
    }
}

#[test]
fn any_manager_is_safe_behind_the_shield_and_a_learned_one_is_by_default() {
    for game in games("monster", "") {
        let dead_ends = |name: &str, shield| {
            let manager =
                prepare(&game, name, &Options { shield, simulations: Some(1), ..quick(&game) });
            let records = play_many(&game, &manager, PlayerKind::Adversarial, 50, 0);
            Summary::new(&game, &records).dead_ends.mean
        };
        for name in ["idle", "mediation", "mcts", "learned"] {
            assert_eq!(dead_ends(name, Some(true)), 0.0, "{name}");
            assert!(dead_ends(name, Some(false)) > 0.0, "{name}");
            assert_eq!(dead_ends(name, None) == 0.0, name == "learned", "{name}");
        }
    }
}

#[test]
fn safe_makes_a_move_safe_where_the_story_needs_it() {
    // The smith may leave the lane for the forge only once he has locked the sluice at the mill.
    let domain = "(define (domain mill) (:requirements :adl) (:types player npc - character room)
      (:constants forge lane bridge mill - room)
      (:predicates (at ?c - character ?r - room) (path ?a ?b - room) (locked) (flooded) (paid))
      (:action walk :parameters (?c - character ?a ?b - room)
        :precondition (and (at ?c ?a) (or (path ?a ?b) (path ?b ?a))) :effect (and (not (at ?c ?a)) (at ?c ?b)))
      (:action flood :parameters (?p - player) :precondition (and (at ?p mill) (not (locked))) :effect (flooded))
      (:action lock :parameters (?n - npc) :precondition (at ?n mill) :effect (locked))
      (:action pay :parameters (?p - player ?n - npc)
        :precondition (and (at ?p forge) (at ?n forge) (not (flooded))) :effect (paid)))";
    let problem = "(define (problem p) (:domain mill) (:objects ada - player smith - npc)
      (:init (at ada forge) (at smith lane) (path forge lane) (path lane bridge) (path bridge mill))
      (:goal (paid)))";
    let task = ground([("d.pddl", domain), ("p.pddl", problem), ("s.story", "(define (story s))")]);
    let listed = Game::new(task.clone(), &[], Terms::default(), Settings::default());
    for game in [listed, described(&task, Terms::default())].map(Arc::new) {
        assert_eq!(game.is_safe(&game.start(), Side::Player), Some(true));
        let summary = summary(&game, "safe", PlayerKind::Curious, 100);
        assert!(summary.wins.mean > 0.95 && summary.dead_ends.mean == 0.0, "{:?}", summary.wins);
        assert!(summary.rounds.mean < 15.0, "{:?}", summary.rounds);
    }
}
