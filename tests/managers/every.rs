//! What every manager in the registry must do.

use std::sync::Arc;

use aem_engine::ActionId;
use aem_evaluate::arena;
use aem_evaluate::players::RandomPlayer;
use aem_game::{
    Choice, End, Game, Hint, HorizonMode, Manager, PlayerKind, PlayerModel, Playthrough, Random,
    Reason, Reply, ReplyEvent, random_stream,
};
use aem_managers::{Kind, Need, Options, Veto, registry};
use aem_semantics::{SchemaId, Side};

use crate::{game, games, prepare, quick, records, session, summary};

const ROLE: &str = "(:role caretaker (put-out caretaker cellar) :starts-in (kitchen cellar))";

fn plot([first, second]: [&str; 2]) -> String {
    format!(
        "(:plot-point a :when {first}) (:plot-point b :when {second} :builds-on a) (:synthetic-interventions) (:quality (momentum 1))"
    )
}

fn for_every_manager(test: impl Fn(&Arc<Game>, Kind)) {
    let plots = [
        ("office", ["(has visitor brass-key)", "(at visitor kitchen)"]),
        ("thief", ["(has thief painting)", "(at thief basement)"]),
        ("apprentice", ["(not (trapped vault))", "(at apprentice shed)"]),
        ("ferry", ["(or)", "(and)"]),
    ];
    let with_plots: Vec<_> =
        plots.into_iter().flat_map(|(example, points)| games(example, &plot(points))).collect();
    let with_a_role = games("office", ROLE);
    for kind in registry::ALL {
        for game in if kind.need == Need::Roles { &with_a_role[..] } else { &with_plots } {
            if kind.need != Need::SolvedGraph || game.solved_graph().is_some() {
                test(game, kind);
            }
        }
    }
}

/// Has random numbers of its own, as a person does, and remembers all that it saw and tried.
struct Diarist {
    random: Random,
    turns: Vec<(Playthrough, Option<ActionId>)>,
    /// Whether it lets the first round pass.
    is_late: bool,
}

impl PlayerModel for Diarist {
    fn choose(&mut self, now: &Playthrough, choices: &[Choice], _: &mut Random) -> Option<Choice> {
        if std::mem::take(&mut self.is_late) {
            return None;
        }
        let attempt = RandomPlayer.choose(now, choices, &mut self.random);
        self.turns.push((now.clone(), attempt.map(Choice::action)));
        attempt
    }
}

/// Plays in the arena, and then has a person make the same attempts, undoing and repeating each round.
pub(crate) fn assert_play_matches_the_arena(
    game: &Arc<Game>,
    name: &str,
    options: &Options,
    seed: u64,
) {
    let mut session = session(game, name, options.clone());
    let is_late = session.setup.manager.need == Need::Roles;
    let mut player = Diarist { random: random_stream(seed, 1), turns: Vec::new(), is_late };
    let start = Playthrough::new(game, game.start(), HorizonMode::Receding);
    let mut manager = prepare(game, name, options).make();
    let record = arena::play(game, start, &mut *manager, &mut player, &mut random_stream(seed, 0));

    session.restart(None, Some(seed));
    for (expected, attempt) in &player.turns {
        assert_eq!(session.playthrough(), expected, "`{name}` with seed {seed}");
        session.act(*attempt).expect("a move of the player's");
        session.reply();
        session.undo().expect("a turn to undo");
        session.act(*attempt).expect("a move of the player's");
        session.reply();
    }
    let played = session.playthrough();
    assert!(!player.turns.is_empty());
    assert_eq!(
        (played.end().unwrap_or(End::Draw), played.move_count(), played.history()),
        (record.end, record.moves, record.history.as_deref())
    );
}

#[test]
fn play_and_the_arena_give_the_same_game_for_every_manager() {
    for_every_manager(|game, kind| {
        for (seed, veto) in
            [(0, Veto::Never), (1, Veto::Never), (2, Veto::Fatal), (3, Veto::Always)]
        {
            assert_play_matches_the_arena(game, kind.name, &Options { veto, ..quick(game) }, seed);
        }
    });
}

#[test]
fn every_manager_makes_only_its_own_legal_moves_and_none_into_a_dead_end() {
    for_every_manager(|game, kind| {
        let mut manager =
            Checked(game.clone(), kind, prepare(game, kind.name, &quick(game)).make());
        for number in 0..5 {
            let start = Playthrough::new(game, game.start(), HorizonMode::Fixed);
            arena::play(
                game,
                start,
                &mut manager,
                &mut RandomPlayer,
                &mut random_stream(1, number),
            );
        }
    });
}

/// Passes everything on to a manager, and checks each of its replies.
struct Checked(Arc<Game>, Kind, Box<dyn Manager>);

impl Manager for Checked {
    fn observe(&mut self, event: aem_game::Event<'_>) {
        self.2.observe(event);
    }

    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let Self(game, kind, manager) = self;
        let reply = manager.reply(playthrough, random);
        let mut position = playthrough.position().clone();
        for choice in reply.moves() {
            // To cause a plot point, a manager may move the player too.
            assert!(
                kind.need == Need::Plot || game.side_of(choice.action()) == Side::Manager,
                "{kind}"
            );
            assert_eq!(game.choice(&position, choice.action()), Some(choice), "{kind}");
            game.advance(&mut position, choice);
            assert_ne!(game.end(&position), Some(End::DeadEnd), "{kind}");
        }
        reply
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(Self(self.0.clone(), self.1, self.2.fork()))
    }
}

#[test]
fn every_manager_plays_the_same_games_on_any_threads_and_remembers_no_earlier_one() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for_every_manager(|game, kind| {
        for player in PlayerKind::ALL {
            let play = || records(game, kind.name, player, 34);
            assert_eq!(play(), one_thread.install(play));
        }
    });
}

#[test]
fn every_manager_lets_a_cooperative_player_finish() {
    let [office, _] =
        games("office", &(plot(["(has visitor brass-key)", "(at visitor lounge)"]) + ROLE));
    for kind in registry::ALL {
        assert!(
            summary(&office, kind.name, PlayerKind::Cooperative, 100).wins.mean > 0.85,
            "{kind}"
        );
    }
}

#[test]
fn a_reply_can_deny_and_hint() {
    #[derive(Clone)]
    struct Always(Reply);
    impl Manager for Always {
        fn reply(&mut self, _: &Playthrough, _: &mut Random) -> Reply {
            self.0.clone()
        }
        fn fork(&self) -> Box<dyn Manager> {
            Box::new(self.clone())
        }
    }
    let office = game("office");
    let dead_ends = |about_burning: &dyn Fn(ActionId) -> ReplyEvent| {
        let mut manager = Always(Reply::default());
        for action in office.task.instance_ids(SchemaId::new(3)) {
            manager.0.push(about_burning(action), Reason::StandingIntervention);
        }
        let start = Playthrough::new(&office, office.start(), HorizonMode::Fixed);
        let mut play = |number| {
            let random = &mut random_stream(1, number);
            arena::play(&office, start.clone(), &mut manager, &mut RandomPlayer, random).end
        };
        (0..1000).filter(|&number| play(number) == End::DeadEnd).count()
    };
    let hinted = |strength| dead_ends(&|action| ReplyEvent::Hint(Hint { action, strength }));
    assert!(dead_ends(&ReplyEvent::Deny) == 0 && hinted(1.0) + 100 < hinted(20.0));
}
