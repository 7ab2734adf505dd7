//! The simulated players and the horizon, above all in a game of full size.

use std::sync::Arc;

use aem_engine::{Budget, Cancel};
use aem_evaluate::{Outlook, Valuer, players};
use aem_game::{End, Game, PlayerKind, Terms, random_stream};
use aem_semantics::Side;
use rand::seq::IndexedRandom;

use crate::{described, game, games, ground, read, records, summary, wintermoor};

/// With none of the five mistakes left to make.
fn mended_wintermoor() -> Arc<Game> {
    let problem = read("wintermoor", "problem.pddl")
        .replace("(goat-loose) (well-open)", "(bridge-sound)")
        .replace("(= (coins) 5)", "(= (coins) 9)");
    let domain = read("wintermoor", "domain.pddl")
        .replace(":precondition (has ?p loaf)", ":precondition (and (has ?p loaf) (dog-fed))");
    let story = read("wintermoor", "problem.story");
    let task = ground([("domain.pddl", &domain), ("problem.pddl", &problem), ("s.story", &story)]);
    Arc::new(described(&task, Terms::default()))
}

#[test]
fn the_horizon_follows_the_shortest_known_win() {
    let moves = wintermoor().lore.plans[0].len();
    assert!(moves > 50 && wintermoor().scoring.horizon == 4 * moves);
    assert_eq!([game("office"), game("apprentice")].map(|it| it.scoring.horizon), [50, 4 * 14]);

    let set = Terms { horizon: Some(7), ..Terms::default() };
    let mut apprentice = described(&game("apprentice").task, set);
    apprentice.list(set, usize::MAX, &mut Budget::new(1.0, Cancel::default()));
    assert_eq!(apprentice.scoring.horizon, 7);
    assert!(aem_evaluate::caveats(&apprentice)[0].contains("shortest known win takes 14 moves"));
}

#[test]
fn the_curious_player_stands_in_only_where_the_random_one_never_wins() {
    assert_eq!(players::usual(wintermoor()), PlayerKind::Curious);
    for example in ["office", "house", "apprentice", "princess"] {
        assert_eq!(players::usual(&game(example)), PlayerKind::Random, "{example}");
    }
}

#[test]
fn players_who_want_to_win_do_so_in_a_game_with_no_dead_end() {
    let mended = mended_wintermoor();
    let fewest_rounds = mended.lore.plans[0].len() as f64;
    for player in [PlayerKind::Cooperative, PlayerKind::Curious] {
        let summary = summary(&mended, "idle", player, 100);
        assert!(summary.wins.mean >= 0.8, "{player:?}: {:?}", summary.wins);
        // They are no mere copies of the plan.
        assert!(summary.rounds.interval[0] > 1.1 * fewest_rounds, "{:?}", summary.rounds);
    }
}

#[test]
fn the_adversary_gets_stuck_in_more_ways_than_one() {
    let summary = summary(wintermoor(), "idle", PlayerKind::Adversarial, 100);
    assert!(summary.dead_ends.mean >= 0.8);
    assert!(summary.falls.iter().filter(|rate| rate.mean > 0.0).count() > 1);
}

#[test]
fn the_adversary_wins_a_forced_game_that_is_not_listed() {
    for example in ["thief", "house", "apprentice"] {
        let [_, described] = games(example, "");
        let summary = summary(&described, "safe", PlayerKind::Adversarial, 20);
        assert_eq!(summary.dead_ends.mean, 1.0, "{example}");
    }
}

#[test]
fn each_dead_end_of_a_curious_player_is_put_down_to_a_finding() {
    let game = wintermoor();
    let mut fatal_actions = Vec::new();
    for record in records(game, "idle", PlayerKind::Curious, 200) {
        assert_eq!(record.pitfall.is_some(), record.end == End::DeadEnd);
        if let Some(pitfall) = record.pitfall {
            fatal_actions.push(game.lore.pitfalls[pitfall].fatal.name.as_str());
        }
    }
    assert!(["buy", "toss", "cross"].iter().all(|it| fatal_actions.contains(it)));
}

#[test]
fn a_full_size_game_goes_the_same_on_any_threads() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for player in [PlayerKind::Cooperative, PlayerKind::Curious, PlayerKind::Adversarial] {
        let play = || records(wintermoor(), "safe", player, 40);
        assert_eq!(play(), one_thread.install(play));
    }
}

#[test]
fn a_plan_is_found_from_off_the_known_one_and_wins() {
    let game = mended_wintermoor();
    let valuer = Valuer::new(game.clone());
    let random = &mut random_stream(3, 0);
    let mut position = game.start();
    for &step in &game.lore.plans[0][..40] {
        position = game.after(&position, game.choice(&position, step));
        let mut astray = position.clone();
        for _ in 0..8 {
            astray =
                game.after(&astray, game.choices(&astray, Side::Player).choose(random).copied());
        }
        let Outlook::Winnable { plan, .. } = valuer.outlook(&astray) else { panic!("no plan") };
        for step in game.task.number_path(&plan) {
            astray = game.after(&astray, Some(game.choice(&astray, step).expect("an open step")));
        }
        assert_eq!(game.end(&astray), Some(End::Goal));
    }
}
