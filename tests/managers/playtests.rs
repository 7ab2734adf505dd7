//! Simulated players of two tastes. They give the same profiles, so only their moves tell them apart.

use std::path::Path;
use std::sync::Arc;

use aem_engine::Settings;
use aem_game::{Game, Terms, random_stream};
use aem_play::{Archive, Outcome, Profile, Rateable, Rating, Ratings, Score, Session};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use tempfile::TempDir;

use crate::{ground, simulating};

const TASTES: [&str; 2] = ["duel", "romance"];
const SCENES: usize = 6;
const GAMES: usize = 40;

/// Two subplots, each a chain of scenes whose last one ends the story. The author wants them mixed.
fn story() -> Arc<Game> {
    let scenes = || TASTES.into_iter().cartesian_product(0..SCENES);
    let actions = scenes().map(|(subplot, scene)| {
        let needs = scene.checked_sub(1).map(|it| format!("({subplot}{it})")).unwrap_or_default();
        format!("(:action {subplot}-{scene} :precondition (and {needs} (not ({subplot}{scene}))) :effect ({subplot}{scene}))")
    });
    let points = scenes().map(|(subplot, scene)| {
        format!("(:plot-point {subplot}-{scene} :when ({subplot}{scene}) :subplot {subplot})")
    });
    let ends = TASTES.map(|it| format!("({it}{})", SCENES - 1)).join(" ");
    let quality = "(:quality (plot-mixing 1) (manipulativity 1))";
    let task = ground([
        ("d.pddl", &format!("(define (domain d) {})", actions.format("\n"))),
        (
            "p.pddl",
            &format!("(define (problem p) (:domain d) (:objects player) (:goal (or {ends})))"),
        ),
        (
            "p.story",
            &format!(
                "(define (story s) {} (:synthetic-interventions) {quality})",
                points.format("\n")
            ),
        ),
    ]);
    Arc::new(Game::new(task, &[], Terms::default(), Settings::default()).for_a_person())
}

fn score(score: u8) -> Score {
    score.try_into().expect("from 1 to 5")
}

fn session(archive: Archive) -> Session {
    let mut session = crate::session(&story(), "drama", simulating(100));
    session.setup.archive = archive;
    session
}

/// Is three times as likely to take a scene of its own subplot. Rates those 5, and the others 1.
fn play(session: &mut Session, taste: &str, number: usize) -> Ratings {
    let mut random = random_stream(7, number);
    let task = session.setup.game.task.clone();
    session.restart(Some(Profile { experience: score(3), times_played: 0 }), Some(number as u64));
    while session.outcome() == Outcome::Playing {
        let liking =
            |action: &_| if task.name_move(*action).name.starts_with(taste) { 3 } else { 1 };
        session
            .act(session.moves().choose_weighted(&mut random, liking).ok().copied())
            .expect("a move");
        session.reply();
    }
    let points = session.rateables().plot_points;
    let rate = |name: &str| Rating {
        rating: score(if name.starts_with(taste) { 5 } else { 1 }),
        confidence: score(5),
    };
    Ratings {
        plot_points: points
            .into_iter()
            .map(|Rateable { name, .. }| (name.clone(), rate(&name)))
            .collect(),
        ..Ratings::default()
    }
}

fn mean(ratings: &Ratings) -> f64 {
    let liked = ratings.plot_points.values().filter(|it| it.rating == score(5)).count();
    1.0 + 4.0 * liked as f64 / ratings.plot_points.len() as f64
}

#[test]
fn earlier_playtests_give_each_taste_a_story_that_it_rates_higher() {
    let folders = [(); 2].map(|()| TempDir::new().expect("a folder"));
    let [mut unaided, mut informed] =
        folders.each_ref().map(|it| session(Archive::open(it.path().to_owned())));
    for (number, taste) in (1_000..1_016).zip(TASTES.into_iter().cycle()) {
        let ratings = play(&mut unaided, taste, number);
        let rated = folders[1].path().join(format!("{number}.json"));
        std::fs::rename(unaided.rate(ratings).unwrap().expect("it is stored"), rated)
            .expect("it moves");
        unaided.setup.archive.playtests.clear();
    }
    informed.setup.archive = Archive::open(folders[1].path().to_owned());
    for taste in TASTES {
        let [alone, blended] = [&mut unaided, &mut informed].map(|session| {
            (0..GAMES).map(|it| mean(&play(session, taste, it))).sum::<f64>() / GAMES as f64
        });
        println!(
            "{taste}: {alone:.2} by the author's quality alone, {blended:.2} with 16 playtests"
        );
        assert!(blended > alone + 0.2);
    }
}

#[test]
fn a_move_outdates_the_search_that_it_interrupts() {
    let mut session = session(Archive::default());
    let outdated = session.think().expect("a thought");
    session.act(session.moves().first().copied()).expect("a move");
    assert!(!session.commit(outdated));
    let fresh = session.think().expect("a thought");
    assert!(session.commit(fresh));
}

#[test]
fn a_playtest_in_format_1_opens_whole() {
    let archive = Archive::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/models"));
    let [(path, playtest)] = &archive.playtests[..] else { panic!("{:?}", archive.damaged) };
    let mut read = serde_json::to_value(playtest).expect("JSON");
    read["aem_playtest"] = 1.into();
    assert_eq!(
        read,
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).expect("a file"))
            .expect("JSON")
    );
    assert_eq!(archive.rating_of("take-rum"), Some((4.0, 1)));
}
