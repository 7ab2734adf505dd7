//! The behaviours of Cavazza, Charles and Mead's characters, in `examples/comedy`.

use std::sync::Arc;

use aem_evaluate::RoleStatistics;
use aem_evaluate::arena::play_many;
use aem_game::{
    Advice, Choice, End, Event, Game, HorizonMode, Incident, PlayerKind, Playthrough, ReplyEvent,
    Terms, TraitAdvice, random_stream,
};
use aem_managers::Options;
use aem_semantics::Side;
use itertools::Itertools;

use crate::{described, ground, prepare};

const TAGS: &str = "(:ending turned-down (unmoved noor) :reward -1) (:duration phone 9)
    (:tags by-diary nosy) (:tags by-guessing rash) (:tags rudely tactless) (:tags phone-someone chatty)";

fn game([domain, problem]: [&str; 2], story: &str) -> Arc<Game> {
    let story = format!("(define (story s) {story})");
    let task = ground([("d.hddl", domain), ("p.hddl", problem), ("s.story", &story)]);
    Arc::new(described(&task, Terms { horizon: Some(200), ..Terms::default() }))
}

const COMEDY: [&str; 2] = [
    include_str!("../../examples/comedy/domain.hddl"),
    include_str!("../../examples/comedy/problem.hddl"),
];

/// Only Bea knows Noor well.
fn comedy(roles: &str) -> Arc<Game> {
    game([COMEDY[0], &COMEDY[1].replace("(knows-well gus noor)", "")], &format!("{TAGS} {roles}"))
}

fn theo(personality: &str) -> String {
    format!(
        "(:role theo (court theo noor) :personality ((rash -90) {personality}) :reacts (keep-out-of-sight theo noor))"
    )
}

/// The moves and the setbacks. The spectator's one move comes in the given round.
fn story(
    game: &Arc<Game>,
    meddling: Option<(usize, &str)>,
    advice: Option<Advice>,
    seed: usize,
) -> (Vec<String>, End) {
    let mut manager = prepare(game, "cast", &Options::default()).make();
    let mut playthrough = Playthrough::new(game, game.start(), HorizonMode::Fixed);
    let mut random = random_stream(1, seed);
    let mut told = Vec::new();
    let name = |action| game.task.name_move(action).to_string();
    if let Some(advice) = &advice {
        manager.observe(Event::Advised(advice));
    }
    for round in 0.. {
        let is_due = |it: &Choice| meddling == Some((round, &name(it.action())));
        let attempt = game.choices(playthrough.position(), Side::Player).into_iter().find(is_due);
        playthrough.round(game, &mut *manager, attempt, &mut random, |_, decision| {
            told.push(match decision.event {
                ReplyEvent::Move(choice) => name(choice.action()),
                ReplyEvent::Incident(_, Incident::Performs(action)) => name(action),
                ReplyEvent::Incident(_, Incident::Fails(action)) => {
                    format!("fails {}", name(action))
                }
                ReplyEvent::Incident(_, Incident::Waits(action)) => {
                    format!("waits {}", name(action))
                }
                _ => return,
            });
        });
        if let Some(end) = playthrough.end() {
            return (told, end);
        }
    }
    unreachable!("a game has a horizon")
}

#[track_caller]
fn assert_tells(game: &Arc<Game>, meddling: Option<(usize, &str)>, events: &[&str], end: End) {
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
            traits: vec![TraitAdvice { name: "tactless".into(), is_more: false }],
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
    let story = include_str!("../../examples/comedy/problem.story").trim_end();
    let game = game(COMEDY, &story[story.find("(:ending").expect("an ending")..story.len() - 1]);
    let records = || {
        play_many(
            &game,
            &prepare(&game, "cast", &Options::default()),
            PlayerKind::Spectator,
            300,
            0,
        )
    };
    let RoleStatistics { endings, distinct, replans, .. } = RoleStatistics::new(&records());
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
