//! Values, and the managers that play by values or plans.

use std::sync::Arc;

use aem_engine::Settings;
use aem_evaluate::arena::play_many;
use aem_evaluate::{Source, Usage, Valuer, breadth};
use aem_game::{End, Game, HorizonMode, PlayerKind, Playthrough, Position, Terms};
use aem_managers::methods::{MoveClass, Policy, Values};
use aem_managers::{Options, Veto};
use aem_semantics::ids::IdVec;
use aem_semantics::{SchemaId, Side};
use itertools::Itertools;

use crate::{game, games, prepare, quick, records, summary};

#[test]
fn formulas_end_the_same_games_as_the_solved_graph() {
    for [listed, described] in
        [games("house", ""), games("office", "(:ending lost (at visitor kitchen) :reward -2)")]
    {
        assert!(described.knows_every_dead_end());
        let graph = listed.solved_graph().unwrap();
        for (id, side) in graph.ids().cartesian_product([Side::Player, Side::Manager]) {
            let is_safe = |game: &Game| game.is_safe(&game.position(graph.state(id).into()), side);
            assert_eq!(is_safe(&described), is_safe(&listed));
        }
        assert_eq!(
            records(&listed, "idle", PlayerKind::Random, 500),
            records(&described, "idle", PlayerKind::Random, 500)
        );
    }
}

#[test]
fn a_dead_end_is_one_however_deep_in_it_play_goes() {
    let [listed, described] = games("house", "");
    let graph = listed.solved_graph().unwrap();
    let mut deeper_moves = 0;
    for id in graph.ids() {
        let position = described.position(graph.state(id).into());
        assert_eq!(described.end_anywhere(&position), listed.end_in(graph, id));
        if described.end(&position) != Some(End::DeadEnd) {
            continue;
        }
        for choice in described.choices(&position, Side::Player) {
            let mut game = Playthrough::new(&described, position.clone(), HorizonMode::Fixed);
            game.impose(&described, choice);
            assert_eq!(game.end(), Some(End::DeadEnd));
            deeper_moves += 1;
        }
    }
    assert!(deeper_moves > 0);
}

#[test]
fn computed_values_are_right_and_sampling_agrees() {
    for (example, exact, idle) in
        [("office", 0.710_633, -0.189_503), ("thief", 0.141_938, -0.440_621), ("ferry", 0.5, 0.5)]
    {
        let game = game(example);
        for (kind, expected) in [("exact", exact), ("idle", idle)] {
            assert!(
                (prepare(&game, kind, &quick(&game)).expected_value.unwrap() - expected).abs()
                    < 1e-5
            );
            assert!(
                (summary(&game, kind, PlayerKind::Random, 20_000).value.mean - expected).abs()
                    < 0.02
            );
        }
    }
}

#[test]
fn rows_that_a_long_horizon_does_not_keep_come_back_the_same() {
    let thief = game("thief");
    let graph = thief.solved_graph().unwrap();
    let values = |horizon| {
        let terms = Terms { horizon: Some(horizon), ..Terms::default() };
        let game = Game::new(thief.task.clone(), &[], terms, Settings::default());
        Values::new(&Arc::new(game), Policy::BestSafe).unwrap()
    };
    let long = values(5_000_000 / graph.state_count());
    for rounds in [9, 8, 5, 1, 2, 23, 6] {
        let short = values(rounds);
        for (id, side) in graph.ids().cartesian_product([Side::Player, Side::Manager]) {
            let [long, short] = [&long, &short].map(|it| {
                let reply = it.best_edge(graph, id, rounds).map(|edge| edge.action);
                (it.at_turn(graph, side, rounds).of(id), reply)
            });
            assert_eq!(long, short);
        }
    }
}

#[test]
fn exact_meets_no_dead_end_where_they_are_avoidable() {
    for game in ["office", "monster", "mansion"].map(game) {
        for player in PlayerKind::ALL {
            assert_eq!(summary(&game, "exact", player, 10_000).dead_ends.mean, 0.0);
        }
        let levels = breadth::expand(&game, prepare(&game, "exact", &quick(&game)).make(), 50, 0);
        assert!(levels.len() == 50 && levels.iter().all(|level| level.dead_ends == 0.0));
    }
}

#[test]
fn the_adversary_wins_every_forced_game() {
    for game in ["thief", "house", "apprentice"].map(game) {
        assert_eq!(summary(&game, "exact", PlayerKind::Adversarial, 50).dead_ends.mean, 1.0);
    }
}

#[test]
fn search_does_better_than_nothing() {
    let [_, monster] = games("monster", "");
    assert!(
        summary(&monster, "mcts", PlayerKind::Random, 60).value.interval[0]
            > summary(&monster, "idle", PlayerKind::Random, 2000).value.interval[1]
    );
}

#[test]
fn breadth_counts_every_branch() {
    let office = game("office");
    let levels = breadth::expand(&office, prepare(&office, "idle", &quick(&office)).make(), 4, 0);
    // Pass or enter; then the porch has 2 options and the hall 5. Only one way burns the key in 4.
    assert_eq!(
        [levels[0].branches, levels[1].branches, levels[2].dead_ends, levels[3].dead_ends],
        [2.0, 7.0, 0.0, 1.0]
    );
}

#[test]
fn mediation_classes_moves_replans_and_moves_its_characters() {
    let valuer = Valuer::new(game("office"));
    let take = |position: &Position, name: &str| {
        let choices =
            [Side::Player, Side::Manager].map(|side| valuer.game.choices(position, side)).concat();
        valuer.game.after(
            position,
            choices
                .into_iter()
                .find(|it| valuer.game.task.name_move(it.action()).to_string() == name),
        )
    };
    let hall = take(&valuer.game.start(), "(move visitor porch hall)");
    let appraisal = valuer.appraise(&hall, Side::Manager);
    let classes = appraisal.options.iter().map(|it| {
        (it.attempt.as_ref().map(|it| it.name.as_str()), it.class.unwrap(), it.replanned.is_some())
    });
    let exceptional = (Some("move"), MoveClass::Exceptional, true);
    assert_eq!(
        classes.collect_vec(),
        [
            exceptional,
            exceptional,
            exceptional,
            (Some("take"), MoveClass::Constituent, false),
            (None, MoveClass::Consistent, false)
        ]
    );
    assert_eq!(
        (appraisal.is_safe, appraisal.reply.unwrap().to_string()),
        (Some(true), "(move caretaker lounge kitchen)".to_owned())
    );

    // Only the ferryman can get the pilgrim across.
    assert!(summary(&game("ferry"), "mediation", PlayerKind::Cooperative, 50).wins.mean > 0.7);
}

#[test]
fn a_veto_makes_the_move_fail() {
    let thief = game("thief");
    for veto in [Veto::Fatal, Veto::Always] {
        let manager = prepare(&thief, "mediation", &Options { veto, ..Options::default() });
        let played = play_many(&thief, &manager, PlayerKind::Adversarial, 50, 7);
        assert!(played.iter().all(|record| record.end != End::DeadEnd));
    }
}

#[test]
fn an_actions_usage_adds_up_to_the_value() {
    let [exact, sampled] = games("thief", "").map(Valuer::new);
    assert_eq!([exact.source(), sampled.source()], [Source::Computed, Source::Sampled]);
    let [exact, sampled] = [exact.usages(), sampled.usages()];
    let value = |usage: &IdVec<SchemaId, Usage>| {
        0.5 + usage.iter().map(|it| 0.5 * it.wins - 1.5 * it.losses).sum::<f64>()
    };
    assert!((value(exact.managed.as_ref().unwrap()) - 0.141_938).abs() < 1e-5);
    assert!(
        (value(&exact.unmanaged) + 0.440_621).abs() < 1e-5
            && (value(&sampled.unmanaged) + 0.44).abs() < 0.06
    );
}
