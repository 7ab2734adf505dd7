//! What every manager must do, and then what each does.

use std::path::Path;

use aem_engine::{Budget, Cancel, Settings, SolvedGraph};
use aem_ide::Workspace;
use aem_managers::advice::{Adviser, Source};
use aem_managers::arena::{Record, Table, play, play_many};
use aem_managers::drama::Effort;
use aem_managers::learned::Model;
use aem_managers::managers::{Intervention, Kind, Options};
use aem_managers::players::{Aim, RandomPlayer};
use aem_managers::statistics::Summary;
use aem_managers::{
    Choice, Class, End, Game, Manager, Nudge, Position, Random, Reply, Rules, breadth,
};
use aem_semantics::ids::IdVec;
use aem_semantics::{SchemaId, Side};
use itertools::Itertools;
use rand::SeedableRng;

const QUICK: Options<'_> = Options {
    intervention: Intervention::Never,
    simulations: 60,
    aim: Aim::Random,
    model: None,
    effort: Effort { samples: 40, ..Effort::USUAL },
};

const ROLE: &str = "(:role caretaker (put-out caretaker cellar) :starts-in (kitchen cellar))";

/// An example as a game with a solved graph, and as one with only dead-end formulas.
fn games(example: &str, story: &str) -> [Game; 2] {
    let mut workspace = Workspace::default();
    for name in ["domain.pddl", "problem.pddl"] {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(example).join(name);
        let text = std::fs::read_to_string(path)
            .map(|it| it.replace(":requirements", ":requirements :hierarchy"));
        workspace.set_file(Path::new(name), text.map_err(|it| it.to_string()));
    }
    workspace.set_file(Path::new("s.story"), Ok(format!("(define (story s) {story})")));
    let task =
        workspace.ground(workspace.layout().worlds[0]).expect("a world").expect("a small one");
    let graph = SolvedGraph::new(&task, usize::MAX, &mut Budget::new(1.0, Cancel::default()))
        .expect("a small world");
    let report =
        aem_engine::analyse(&task, Settings::default(), Cancel::default()).expect("no cancel");
    [
        Game::charted(task.clone(), Rules::default(), graph),
        Game::described(task, Rules::default(), &report),
    ]
}

fn plot([first, second]: [&str; 2]) -> String {
    format!(
        "(:plot-point a :when {first}) (:plot-point b :when {second} :builds-on a) (:synthetic-interventions) (:quality (momentum 1))"
    )
}

fn game(example: &str) -> Game {
    let [charted, _] = games(example, "");
    charted
}

/// `learned` gets networks that know nothing, so all that it does is its search's doing.
fn untrained(game: &Game) -> Model {
    Model::new(game, Aim::Random, 0, None)
}

fn records(game: &Game, kind: Kind, options: Options<'_>, aim: Aim, count: usize) -> Vec<Record> {
    let model = untrained(game);
    let options = Options { model: Some(&model), ..options };
    play_many(game, &*kind.prepare(game, options).expect("a small world").make, aim, count, 7)
}

fn summary(game: &Game, kind: Kind, aim: Aim, count: usize) -> Summary {
    Summary::new(game, &records(game, kind, QUICK, aim, count))
}

fn for_every_manager(test: impl Fn(&Game, Kind)) {
    let plots = [
        ("office", ["(has visitor brass-key)", "(at visitor kitchen)"]),
        ("thief", ["(has thief painting)", "(at thief basement)"]),
        ("apprentice", ["(not (trapped vault))", "(at apprentice shed)"]),
        ("ferry", ["(or)", "(and)"]),
    ];
    for game in plots.into_iter().flat_map(|(example, points)| games(example, &plot(points))) {
        Kind::ALL
            .into_iter()
            .filter(|&kind| {
                kind != Kind::Cast && (kind != Kind::Exact || game.solved_graph().is_some())
            })
            .for_each(|kind| test(&game, kind));
    }
    games("office", ROLE).iter().for_each(|game| test(game, Kind::Cast));
}

#[test]
fn every_manager_makes_only_its_own_legal_moves_and_none_into_a_dead_end() {
    for_every_manager(|game, kind| {
        let model = untrained(game);
        let (mut manager, mut random) = (
            (kind.prepare(game, Options { model: Some(&model), ..QUICK }).unwrap().make)(),
            Random::seed_from_u64(1),
        );
        for _ in 0..5 {
            let mut table = Table::new(game, game.start());
            manager.begin(&table.position);
            while table.end(game).is_none() {
                let (mut copy, mut position) = (manager.fork(), table.position.clone());
                table.telling.iter().for_each(|telling| copy.notice(telling));
                for choice in copy.reply(&position, None, &mut random).moves {
                    // To cause a plot point, a drama manager may move the player too.
                    let is_own = kind.steers_plot()
                        || game.task.actions()[choice.action()].side == Side::Manager;
                    assert!(
                        is_own && game.choice(&position, choice.action()) == Some(choice),
                        "{kind:?}"
                    );
                    game.advance(&mut position, choice);
                    assert_ne!(game.end(&position), Some(End::DeadEnd), "{kind:?}");
                }
                let choices = game.choices(&table.position, Side::Player);
                let attempt = aem_managers::PlayerModel::choose(
                    &mut RandomPlayer,
                    &table.position,
                    &choices,
                    &[],
                    &mut random,
                );
                table.round(game, &mut *manager, attempt, &mut random);
            }
        }
    });
}

#[test]
fn every_manager_plays_the_same_games_on_any_threads_and_remembers_no_earlier_one() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for_every_manager(|game, kind| {
        for aim in Aim::ALL {
            assert_eq!(
                records(game, kind, QUICK, aim, 34),
                one_thread.install(|| records(game, kind, QUICK, aim, 34))
            );
        }
    });
}

#[test]
fn every_manager_lets_a_cooperative_player_finish() {
    let [office, _] =
        games("office", &(plot(["(has visitor brass-key)", "(at visitor lounge)"]) + ROLE));
    for kind in Kind::ALL {
        assert!(summary(&office, kind, Aim::Cooperative, 100).wins.mean > 0.85, "{kind:?}");
    }
}

#[test]
fn formulas_end_the_same_games_as_the_solved_graph() {
    for [charted, described] in
        [games("house", ""), games("office", "(:ending lost (at visitor kitchen) :reward -2)")]
    {
        assert!(described.knows_every_loss());
        let is_safe = |game: &Game| game.is_safe(&game.start(), Side::Player);
        assert_eq!(is_safe(&described), is_safe(&charted));
        assert_eq!(
            records(&charted, Kind::Idle, QUICK, Aim::Random, 500),
            records(&described, Kind::Idle, QUICK, Aim::Random, 500)
        );
    }
}

#[test]
fn computed_values_are_right_and_sampling_agrees() {
    for (example, exact, idle) in
        [("office", 0.710_633, -0.189_503), ("thief", 0.141_938, -0.440_621), ("ferry", 0.5, 0.5)]
    {
        let game = game(example);
        for (kind, expected) in [(Kind::Exact, exact), (Kind::Idle, idle)] {
            assert!(
                (kind.prepare(&game, QUICK).unwrap().expected_value.unwrap() - expected).abs()
                    < 1e-5
            );
            assert!((summary(&game, kind, Aim::Random, 20_000).value.mean - expected).abs() < 0.02);
        }
    }
}

#[test]
fn exact_meets_no_dead_end_where_they_are_avoidable() {
    for game in ["office", "monster", "mansion"].map(game) {
        for aim in Aim::ALL {
            assert_eq!(summary(&game, Kind::Exact, aim, 10_000).dead_ends.mean, 0.0);
        }
        let levels =
            breadth::expand(&game, (Kind::Exact.prepare(&game, QUICK).unwrap().make)(), 50, 0);
        assert!(levels.len() == 50 && levels.iter().all(|level| level.dead_ends == 0.0));
    }
}

#[test]
fn the_adversary_wins_every_forced_game() {
    for game in ["thief", "house", "apprentice"].map(game) {
        assert_eq!(summary(&game, Kind::Exact, Aim::Adversarial, 50).dead_ends.mean, 1.0);
    }
}

#[test]
fn search_does_better_than_nothing() {
    let [_, monster] = games("monster", "");
    assert!(
        summary(&monster, Kind::Mcts, Aim::Random, 60).value.interval[0]
            > summary(&monster, Kind::Idle, Aim::Random, 2000).value.interval[1]
    );
}

#[test]
fn breadth_counts_every_branch() {
    let office = game("office");
    let levels =
        breadth::expand(&office, (Kind::Idle.prepare(&office, QUICK).unwrap().make)(), 4, 0);
    // Pass or enter; then the porch has 2 options and the hall 5. Only one way burns the key in 4.
    assert_eq!(
        [levels[0].branches, levels[1].branches, levels[2].dead_ends, levels[3].dead_ends],
        [2.0, 7.0, 0.0, 1.0]
    );
}

#[test]
fn mediation_classes_moves_replans_and_moves_its_characters() {
    let adviser = Adviser::new(game("office"));
    let take = |position: &Position, name: &str| {
        let choices =
            [Side::Player, Side::Manager].map(|side| adviser.game.choices(position, side)).concat();
        adviser.game.after(
            position,
            choices
                .into_iter()
                .find(|it| adviser.game.task.name_move(it.action()).to_string() == name),
        )
    };
    let hall = take(&adviser.game.start(), "(move visitor porch hall)");
    let appraisal = adviser.appraise(&hall, Side::Manager);
    let classes = appraisal.options.iter().map(|it| {
        (it.attempt.as_ref().map(|it| it.name.as_str()), it.class.unwrap(), it.replanned.is_some())
    });
    let exceptional = (Some("move"), Class::Exceptional, true);
    assert_eq!(
        classes.collect_vec(),
        [
            exceptional,
            exceptional,
            exceptional,
            (Some("take"), Class::Constituent, false),
            (None, Class::Consistent, false)
        ]
    );
    assert_eq!(
        (appraisal.is_safe, appraisal.reply.unwrap().to_string()),
        (Some(true), "(move caretaker lounge kitchen)".to_owned())
    );

    // Only the ferryman can get the pilgrim across.
    assert!(summary(&game("ferry"), Kind::Mediation, Aim::Cooperative, 50).wins.mean > 0.7);
}

#[test]
fn an_intervention_makes_the_move_fail() {
    let thief = game("thief");
    for intervention in [Intervention::Fatal, Intervention::Always] {
        let played = records(
            &thief,
            Kind::Mediation,
            Options { intervention, ..QUICK },
            Aim::Adversarial,
            50,
        );
        assert!(played.iter().all(|record| record.end != End::DeadEnd));
    }
}

#[test]
fn a_reply_can_deny_and_hint() {
    struct Nudger(Vec<Nudge>);
    impl<'g> Manager<'g> for Nudger {
        fn reply(&mut self, _: &Position, _: Option<Choice>, _: &mut Random) -> Reply {
            Reply { nudges: self.0.clone(), ..Reply::default() }
        }
        fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
            Box::new(Self(self.0.clone()))
        }
    }
    let office = game("office");
    let dead_ends = |weight: f64| {
        let mut nudger = Nudger(
            office
                .task
                .instance_ids(SchemaId::new(3))
                .map(|action| Nudge { action, weight })
                .collect(),
        );
        let mut random = Random::seed_from_u64(1);
        (0..1000)
            .filter(|_| {
                play(&office, &mut nudger, &mut RandomPlayer, &office.start(), &mut random).end
                    == End::DeadEnd
            })
            .count()
    };
    assert!(dead_ends(0.0) == 0 && dead_ends(1.0) + 100 < dead_ends(20.0));
}

#[test]
fn an_actions_usage_adds_up_to_the_value() {
    let [exact, sampled] = games("thief", "").map(Adviser::new);
    assert_eq!([exact.source(), sampled.source()], [Source::Exact, Source::Sampled]);
    let [exact, sampled] = [exact.usages(), sampled.usages()];
    let value = |usage: &IdVec<SchemaId, aem_managers::advice::Usage>| {
        0.5 + usage.iter().map(|it| 0.5 * it.wins - 1.5 * it.losses).sum::<f64>()
    };
    assert!((value(exact.managed.as_ref().unwrap()) - 0.141_938).abs() < 1e-5);
    assert!(
        (value(&exact.unmanaged) + 0.440_621).abs() < 1e-5
            && (value(&sampled.unmanaged) + 0.44).abs() < 0.06
    );
}
