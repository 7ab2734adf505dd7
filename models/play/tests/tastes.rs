//! Simulated players of two tastes. They give the same profiles, so only their moves tell them apart.

use std::path::Path;
use std::rc::Rc;

use aem_engine::Settings;
use aem_ide::Workspace;
use aem_language::{Geography, Interpreter};
use aem_managers::drama::{Effort, Plot};
use aem_managers::managers::{Kind, Options};
use aem_managers::{Game, Rules, seeded};
use aem_play::{Archive, Outcome, Profile, Rating, Ratings, Score, Session};
use aem_semantics::wording::Wording;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use tempfile::TempDir;

const TASTES: [&str; 2] = ["duel", "romance"];
const SCENES: usize = 6;
const GAMES: usize = 40;

/// Two subplots, each a chain of scenes whose last one ends the story. The author wants them mixed.
fn story() -> Game {
    let scenes = || TASTES.into_iter().cartesian_product(0..SCENES);
    let actions = scenes().map(|(subplot, scene)| {
        let needs = scene.checked_sub(1).map(|it| format!("({subplot}{it})")).unwrap_or_default();
        format!("(:action {subplot}-{scene} :precondition (and {needs} (not ({subplot}{scene}))) :effect ({subplot}{scene}))")
    });
    let points = scenes().map(|(subplot, scene)| {
        format!("(:plot-point {subplot}-{scene} :when ({subplot}{scene}) :subplot {subplot})")
    });
    let ends = TASTES.map(|it| format!("({it}{})", SCENES - 1)).join(" ");
    let mut workspace = Workspace::default();
    for (name, text) in [
        ("d.pddl", format!("(define (domain d) {})", actions.format("\n"))),
        (
            "p.pddl",
            format!("(define (problem p) (:domain d) (:objects player) (:goal (or {ends})))"),
        ),
        (
            "p.story",
            format!(
                "(define (story s) {} (:synthetic-interventions) (:quality (plot-mixing 1) (manipulativity 1)))",
                points.format("\n")
            ),
        ),
    ] {
        workspace.set_file(Path::new(name), Ok(text));
    }
    let task =
        workspace.ground(workspace.layout().worlds[0]).expect("a world").expect("a small one");
    let mut game = Game::new(task, Rules::default(), Settings::default());
    game.plot.iter_mut().for_each(Plot::suit_a_person);
    game
}

fn score(score: u8) -> Score {
    score.try_into().expect("from 1 to 5")
}

fn session<'g>(game: &'g Game, interpreter: &'g Interpreter<'g>, archive: Archive) -> Session<'g> {
    let options =
        Options { effort: Effort { samples: 100, ..Effort::USUAL }, ..Options::default() };
    let maker = Rc::from(Kind::Drama.prepare(game, options).expect("a plot").make);
    Session::new(game, (Kind::Drama, maker), interpreter, archive, Vec::new(), 0)
}

/// Is three times as likely to take a scene of its own subplot. Rates those 5, and the others 1.
fn play(session: &mut Session<'_>, taste: &str, number: usize) -> Ratings {
    let (mut random, task) = (seeded((7, number)), &session.game.task);
    session.restart(Some(Profile { experience: score(3), times_played: 0 }), number as u64);
    while session.outcome() == Outcome::Playing {
        let liking =
            |action: &_| if task.name_move(*action).name.starts_with(taste) { 3 } else { 1 };
        session
            .act(session.moves().choose_weighted(&mut random, liking).ok().copied())
            .expect("a move");
        session.reply();
    }
    let [points, _] = session.to_rate();
    let rate = |name: &str| Rating {
        rating: score(if name.starts_with(taste) { 5 } else { 1 }),
        confidence: score(5),
    };
    Ratings {
        plot_points: points.into_iter().map(|(name, _)| (name.clone(), rate(&name))).collect(),
        ..Ratings::default()
    }
}

fn mean(ratings: &Ratings) -> f64 {
    let liked = ratings.plot_points.values().filter(|it| it.rating == score(5)).count();
    1.0 + 4.0 * liked as f64 / ratings.plot_points.len() as f64
}

#[test]
fn earlier_playtests_give_each_taste_a_story_that_it_rates_higher() {
    let (game, wording) = (story(), Wording::default());
    let interpreter = Interpreter::new(Geography::new(&game.task), &wording);
    let folders = [(); 2].map(|()| TempDir::new().expect("a folder"));
    let [mut unaided, mut informed] = folders
        .each_ref()
        .map(|it| session(&game, &interpreter, Archive::open(it.path().to_owned())));
    for (number, taste) in (1_000..1_016).zip(TASTES.into_iter().cycle()) {
        let ratings = play(&mut unaided, taste, number);
        let rated = folders[1].path().join(format!("{number}.json"));
        std::fs::rename(unaided.rate(ratings).expect("it is stored"), rated).expect("it moves");
        unaided.archive.playtests.clear();
    }
    informed.archive = Archive::open(folders[1].path().to_owned());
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
    let (game, wording) = (story(), Wording::default());
    let interpreter = Interpreter::new(Geography::new(&game.task), &wording);
    let mut session = session(&game, &interpreter, Archive::default());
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
