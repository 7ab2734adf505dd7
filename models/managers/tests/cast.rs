//! The behaviours of Cavazza, Charles and Mead's characters, in `examples/comedy`.

use std::path::Path;

use aem_engine::{Report, Settings};
use aem_ide::Workspace;
use aem_managers::arena::{Table, play_many};
use aem_managers::cast::{Advice, Incident, Reviews};
use aem_managers::managers::{Kind, Options};
use aem_managers::players::Aim;
use aem_managers::{End, Game, Rules, seeded};
use aem_semantics::Side;
use itertools::Itertools;

const TAGS: &str = "(:ending turned-down (unmoved noor) :reward -1) (:duration phone 9)
    (:tags by-diary nosy) (:tags by-guessing rash) (:tags rudely tactless) (:tags phone-someone chatty)";

fn game([domain, problem]: [&str; 2], story: &str) -> Game {
    let mut workspace = Workspace::default();
    for (name, text) in [
        ("d.hddl", domain),
        ("p.hddl", problem),
        ("s.story", &format!("(define (story s) {story})")),
    ] {
        workspace.set_file(Path::new(name), Ok(text.to_owned()));
    }
    let task =
        workspace.ground(workspace.layout().worlds[0]).expect("a world").expect("a small one");
    let report: Report =
        aem_engine::analyse(&task, Settings::default(), Default::default()).expect("no cancel");
    Game::described(task, Rules { horizon: 200, ..Rules::default() }, &report)
}

const COMEDY: [&str; 2] = [
    include_str!("../../../examples/comedy/domain.hddl"),
    include_str!("../../../examples/comedy/problem.hddl"),
];

/// Only Bea knows Noor well.
fn comedy(roles: &str) -> Game {
    game([COMEDY[0], &COMEDY[1].replace("(knows-well gus noor)", "")], &format!("{TAGS} {roles}"))
}

fn theo(personality: &str) -> String {
    format!(
        "(:role theo (court theo noor) :personality ((rash -90) {personality}) :reacts (keep-out-of-sight theo noor))"
    )
}

/// The moves and the setbacks. The spectator's one move comes in the given round.
fn story(
    game: &Game,
    meddling: Option<(usize, &str)>,
    advice: Option<Advice>,
    seed: usize,
) -> (Vec<String>, End) {
    let (mut manager, mut table) = (
        (Kind::Cast.prepare(game, Options::default()).expect("roles").make)(),
        Table::new(game, game.start()),
    );
    let (mut random, mut told, name) =
        (seeded((1, seed)), Vec::new(), |action| game.task.name_move(action).to_string());
    advice.into_iter().for_each(|it| assert!(manager.advise(it)));
    for round in 0.. {
        let is_due = |it: &aem_managers::Choice| meddling == Some((round, &name(it.action())));
        let attempt = game.choices(&table.position, Side::Player).into_iter().find(is_due);
        let reply = manager.fork().reply(
            &game.after(&table.position, attempt),
            attempt,
            &mut random.clone(),
        );
        for made in 0..=reply.moves.len() {
            told.extend(reply.incidents.iter().filter(|it| it.0 == made).filter_map(
                |it| match it.2 {
                    Incident::Performs(action) => Some(name(action)),
                    Incident::Fails(action) => Some(format!("fails {}", name(action))),
                    Incident::Waits(action) => Some(format!("waits {}", name(action))),
                    _ => None,
                },
            ));
            told.extend(reply.moves.get(made).map(|it| name(it.action())));
        }
        if let Some(end) = table.round(game, &mut *manager, attempt, &mut random) {
            return (told, end);
        }
    }
    unreachable!("a game has a horizon")
}

#[track_caller]
fn assert_tells(game: &Game, meddling: Option<(usize, &str)>, events: &[&str], end: End) {
    for seed in 0..20 {
        let (told, actual) = story(game, meddling, None, seed);
        let mut rest = told.iter();
        assert!(
            events.iter().all(|event| rest.any(|it| it.starts_with(event))) && actual == end,
            "{actual:?} {told:#?}"
        );
        let setbacks =
            |all: Vec<&str>| all.into_iter().filter(|it| it.starts_with("fails")).count();
        assert_eq!(
            setbacks(told.iter().map(String::as_str).collect()),
            setbacks(events.to_vec()),
            "{told:#?}"
        );
    }
}

#[test]
fn the_diary_is_taken_so_he_asks_a_friend() {
    let game = comedy(&theo("(nosy 40) (tactless -40)"));
    assert_tells(&game, None, &["(read theo diary", "(buy theo cactus", "(accept"], End::Goal);
    let events = [
        "(walk theo hall bedroom)",
        "fails (read theo diary",
        "(ask theo bea",
        "(confide bea",
        "(accept",
    ];
    assert_tells(&game, Some((1, "(take spectator diary bedroom)")), &events, End::Goal);
}

#[test]
fn the_friend_is_busy_so_he_waits() {
    let game = comedy(
        &(theo("(nosy -40) (tactless -40)")
            + "(:role bea (pass-time bea) :personality (chatty 40))"),
    );
    assert_tells(
        &game,
        None,
        &["(phone bea)", "waits (ask theo bea", "(hang-up bea)", "(ask theo bea", "(accept"],
        End::Goal,
    );
}

#[test]
fn he_meets_her_too_early_hides_and_resumes() {
    let game =
        comedy(&(theo("(nosy 40)") + "(:role noor (go-to noor bedroom) :starts-in bedroom)"));
    assert_tells(
        &game,
        None,
        &["(walk theo hall bedroom)", "(hide theo)", "(come-out theo)", "(read theo", "(accept"],
        End::Goal,
    );
}

#[test]
fn a_tactless_personality_earns_a_lie_the_wrong_gift_and_a_refusal() {
    let game = comedy(&theo("(nosy -40) (tactless 40)"));
    assert_tells(
        &game,
        None,
        &["(badger theo bea", "(mislead bea", "(buy theo", "(refuse noor"],
        End::Ending(0),
    );
}

#[test]
fn advice_changes_how_he_treats_the_one_that_it_names() {
    let game = comedy(&theo("(nosy -40) (tactless 40)"));
    let end = |toward: &str| {
        let advice = Advice {
            character: "theo".into(),
            traits: vec![("tactless".into(), false)],
            toward: Some(toward.into()),
        };
        story(&game, None, Some(advice), 0).1
    };
    assert_eq!([end("bea"), end("gus")], [End::Goal, End::Ending(0)]);
}

#[test]
fn being_told_something_false_ends_his_search() {
    let (game, lie) = (comedy(&theo("(nosy 40)")), Some((2, "(tell spectator theo noor tulips)")));
    assert_tells(
        &game,
        lie,
        &["(walk theo hall bedroom)", "(buy theo tulips", "(refuse"],
        End::Ending(0),
    );
    assert!(story(&game, lie, None, 0).0.iter().all(|it| !it.starts_with("(read")));
}

#[test]
fn he_restores_what_one_action_of_his_own_can() {
    let game = comedy("(:role theo (come-out theo))");
    assert_tells(&game, None, &["(hide theo)", "(come-out theo)"], End::Draw);
}

#[test]
fn a_role_that_has_failed_is_tried_again() {
    let game = comedy("(:role bea (greet bea noor kitchen))");
    let (told, _) = story(&game, None, None, 0);
    assert!(told.len() > 2 && told.iter().all(|it| it.starts_with("fails (greet")), "{told:?}");
}

#[test]
fn starting_places_and_durations_vary_the_plot() {
    let story = include_str!("../../../examples/comedy/problem.story").trim_end();
    let game = game(COMEDY, &story[story.find("(:ending").expect("an ending")..story.len() - 1]);
    let records = || {
        play_many(
            &game,
            &*Kind::Cast.prepare(&game, Options::default()).expect("roles").make,
            Aim::Spectator,
            300,
            0,
        )
    };
    let Reviews { endings, distinct, replans, .. } = Reviews::new(&records());
    assert_eq!(endings.iter().map(|it| it.0).collect_vec(), [End::Goal, End::Ending(0)]);
    assert!(distinct > 100 && replans > 0.0 && records() == records());
}

#[test]
fn no_recursion_hangs_it() {
    for subtasks in ["(t ?n)", "(and (t ?m) (a))", "(and (t ?m) (t ?m))", "(and (a) (t ?m) (t ?n))"]
    {
        let domain = format!(
            "(define (domain d) (:types n) (:task t :parameters (?n - n)) (:action a :effect (p)) (:action win :effect (q))
               (:method m :parameters (?n ?m - n) :task (t ?n) :ordered-subtasks {subtasks}))"
        );
        let objects = (0..30).map(|it| format!("n{it}")).join(" ");
        let game = game(
            [
                &domain,
                &format!("(define (problem p) (:domain d) (:objects {objects} - n) (:goal (q)))"),
            ],
            "(:role n0 (t n0))",
        );
        assert_eq!(story(&game, None, None, 0).1, End::Draw);
    }
}
