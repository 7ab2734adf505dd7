//! The drama managers, on plot graphs small enough to solve by hand or by brute force.

use std::path::Path;

use aem_engine::Settings;
use aem_ide::Workspace;
use aem_managers::arena::{Record, play_many};
use aem_managers::drama::{Director, Effort, Purpose, Stage, Survey, Telling};
use aem_managers::managers::{Kind, Options};
use aem_managers::players::Aim;
use aem_managers::{End, Game, Rules, seeded};
use aem_semantics::drama::Feature;
use itertools::Itertools;
use rand::Rng;

/// Point `i` needs those in `needs[i]`, and the last one ends the story. The player starts with a move that is no point.
fn graph(needs: &[Vec<usize>], traits: &[String], story: &str) -> Game {
    let count = needs.len();
    let action = |(point, needs): (usize, &Vec<usize>)| {
        format!(
            "(:action do{point} :precondition (and (awake) {}) :effect (p{point}))",
            needs.iter().map(|it| format!("(p{it})")).join(" ")
        )
    };
    let points = (0..count)
        .map(|it| {
            format!(
                "(:plot-point p{it} :when (p{it}) {})",
                traits.get(it).map_or("", String::as_str)
            )
        })
        .join("\n");
    let mut workspace = Workspace::default();
    for (name, text) in [
        (
            "d.pddl",
            format!(
                "(define (domain d) (:action wake :effect (awake)) {})",
                needs.iter().enumerate().map(action).join("\n")
            ),
        ),
        (
            "p.pddl",
            format!("(define (problem p) (:domain d) (:objects player) (:goal (p{})))", count - 1),
        ),
        ("s.story", format!("(define (story s) {points} {story})")),
    ] {
        workspace.set_file(Path::new(name), Ok(text));
    }
    let task =
        workspace.ground(workspace.layout().worlds[0]).expect("a world").expect("a small one");
    Game::new(task, Rules::default(), Settings::default())
}

fn stories(game: &Game, kind: Kind, aim: Aim, count: usize) -> Vec<Record> {
    let options =
        Options { effort: Effort { samples: 300, ..Effort::USUAL }, ..Options::default() };
    play_many(game, &*kind.prepare(game, options).expect("a plot").make, aim, count, 3)
}

fn sequence(record: &Record) -> String {
    record.telling.as_ref().expect("a plot").points().join("")
}

/// Expectimax over whole stories, written out from the documentation.
struct BruteForce {
    needs: Vec<Vec<usize>>,
    places: Vec<u32>,
    hinted: usize,
}

#[derive(Clone, Default)]
struct Story {
    points: Vec<usize>,
    suspended: Vec<usize>,
    is_hinted: bool,
    freedom: f64,
    cost: f64,
}

impl BruteForce {
    fn value(&self, story: &Story) -> f64 {
        let length = story.points.len() as f64;
        if story.points.last() == Some(&(self.needs.len() - 1)) {
            let together = story
                .points
                .iter()
                .tuple_windows()
                .filter(|(a, b)| self.places[**a] == self.places[**b])
                .count() as f64;
            let flow = if length > 1.0 { together / (length - 1.0) } else { 1.0 };
            return (4.0 * flow + story.freedom / length + (1.0 - (story.cost / length).min(1.0)))
                / 6.0;
        }
        let is_open = |point: &usize| {
            !story.points.contains(point)
                && self.needs[*point].iter().all(|it| story.points.contains(it))
        };
        let enabled = (0..self.needs.len()).filter(is_open).collect_vec();
        let paying = |cost: f64| Story { cost: story.cost + cost, ..story.clone() };
        let mut options = vec![self.expectation(story, &enabled, None)];
        if !story.is_hinted && !story.points.contains(&self.hinted) {
            options.push(self.expectation(
                &Story { is_hinted: true, ..paying(0.1) },
                &enabled,
                None,
            ));
        }
        for &point in &enabled {
            options.push(self.expectation(&paying(1.0), &enabled, Some(point)));
            let (others, cost) = match story.suspended.contains(&point) {
                true => (story.suspended.iter().copied().filter(|&it| it != point).collect(), 0.0),
                false => ([&story.suspended[..], &[point]].concat(), 0.5),
            };
            options.push(self.expectation(
                &Story { suspended: others, ..paying(cost) },
                &enabled,
                None,
            ));
        }
        options.into_iter().fold(0.0, f64::max)
    }

    fn expectation(&self, story: &Story, enabled: &[usize], caused: Option<usize>) -> f64 {
        let allowed =
            enabled.iter().copied().filter(|it| !story.suspended.contains(it)).collect_vec();
        let open = caused
            .map_or(if allowed.is_empty() { enabled.to_vec() } else { allowed }, |it| vec![it]);
        let weight = |point: usize| if story.is_hinted && point == self.hinted { 5.0 } else { 1.0 };
        let next = |point: usize| Story {
            points: [&story.points[..], &[point]].concat(),
            freedom: story.freedom + open.len() as f64 / enabled.len() as f64,
            ..story.clone()
        };
        open.iter().map(|&it| weight(it) * self.value(&next(it))).sum::<f64>()
            / open.iter().map(|&it| weight(it)).sum::<f64>()
    }
}

#[test]
fn drama_equals_brute_force_expectimax() {
    for seed in 0..25 {
        let mut random = seeded((seed, 0));
        let needs = (0..5)
            .map(|point| {
                (0..point)
                    .filter(|&it| {
                        random.random_bool(if point == 4 { 0.8 } else { 0.3 })
                            || (point, it) == (4, 3)
                    })
                    .collect()
            })
            .collect();
        let truth = BruteForce {
            needs,
            places: (0..5).map(|_| random.random_range(0..2)).collect(),
            hinted: random.random_range(0..4),
        };
        let story = format!(
            "(:intervention h :hint p{} :strength 5) (:synthetic-interventions) (:quality (location-flow 4) (choices 1) (manipulativity 1))",
            truth.hinted
        );
        let game = graph(
            &truth.needs,
            &truth.places.iter().map(|it| format!(":location l{it}")).collect_vec(),
            &story,
        );

        let mut director = Director::new(
            Stage::new(&game).unwrap(),
            Purpose::Best,
            Effort { samples: 50_000_000, ..Effort::USUAL },
        );
        let options = director.appraise(&Telling::new(&game.task, game.start().state), &mut random);
        let (found, expected) =
            (options.iter().map(|it| it.1).fold(0.0, f64::max), truth.value(&Story::default()));
        assert!(
            (found - expected).abs() < 1e-9 || options.len() == 1,
            "seed {seed}: {found} and {expected}"
        );
    }
}

#[test]
fn the_arena_gives_what_the_search_expects() {
    let places = ["a", "b", "a", "b", "b"].map(|it| format!(":location {it}"));
    let game = graph(
        &[vec![], vec![], vec![], vec![], vec![0, 1, 2, 3]],
        &places,
        "(:synthetic-interventions) (:quality (location-flow 3) (choices 1))",
    );
    let effort = Effort { samples: 10_000_000, ..Effort::USUAL };
    let options = Director::new(Stage::new(&game).unwrap(), Purpose::Best, effort)
        .appraise(&Telling::new(&game.task, game.start().state), &mut seeded((0, 0)));
    let manager = Kind::Drama.prepare(&game, Options { effort, ..Options::default() }).unwrap();
    let quality = Survey::new(
        &game,
        game.plot.as_ref().unwrap(),
        &play_many(&game, &*manager.make, Aim::Plot, 16, 0),
    )
    .quality();
    assert!(
        (quality.mean - options.iter().map(|it| it.1).fold(0.0, f64::max)).abs() < 0.03,
        "{quality:?} and {options:?}"
    );
}

#[test]
fn ttd_meets_a_target_that_can_be_met() {
    let free = [vec![], vec![], vec![], vec![0, 1, 2]];
    let by_force =
        ("(:synthetic-interventions)", vec![("0123", 5.0), ("0213", 2.0), ("2103", 3.0)]);
    // A hint of 9 gives 90%, and none gives 50%: only a mix of the two gives 70%.
    let by_hints = ("(:intervention h :hint p0 :strength 9)", vec![("012", 7.0), ("102", 3.0)]);
    for (needs, (levers, target)) in
        [(&free[..], by_force), (&[vec![], vec![], vec![0, 1]], by_hints)]
    {
        let example = |(points, weight): &(&str, f64)| {
            format!(
                "(:example-story ({}) :weight {weight})",
                points.chars().map(|it| format!("p{it}")).join(" ")
            )
        };
        let game = graph(needs, &[], &format!("{levers} {}", target.iter().map(example).join(" ")));
        let counts = stories(&game, Kind::Ttd, Aim::Plot, 3000).iter().map(sequence).counts();
        for (points, weight) in target {
            assert!((counts[points] as f64 / 3000.0 - weight / 10.0).abs() < 0.03, "{counts:?}");
        }
    }
}

#[test]
fn neither_denies_what_every_win_needs_and_both_steer_a_player_who_moves_at_random() {
    let traits = ["", ":motivators p0", "", ""].map(String::from);
    let story = "(:intervention stop :deny p1) (:intervention wait :temporarily-deny p1) (:intervention go :re-enable p1) (:quality (motivation 1))";
    let game = graph(&[vec![], vec![], vec![], vec![0, 1]], &traits, story);
    for aim in [Aim::Plot, Aim::Random] {
        let quality = |kind| {
            let records = stories(&game, kind, aim, 300);
            assert!(records.iter().all(|it| it.end == End::Goal), "{kind:?}");
            Survey::new(&game, game.plot.as_ref().unwrap(), &records).quality().mean
        };
        assert!(
            quality(Kind::Idle) < 0.6 && quality(Kind::Drama) == 1.0 && quality(Kind::Ttd) > 0.7
        );
    }
}

#[test]
fn each_feature_has_its_documented_value() {
    let traits = [
        ":location a :subplot x :thoughts (t)",
        ":location a :subplot y :thoughts (t u) :motivators (p3)",
        ":location b :subplot x :thoughts (u) :motivators (p0) :builds-on (p0 p1)",
        ":subplot x",
    ];
    let game = graph(
        &[vec![], vec![0], vec![1], vec![2]],
        &traits.map(String::from),
        "(:player-goal g :from p1 :until p3)",
    );
    let telling = stories(&game, Kind::Idle, Aim::Plot, 1).remove(0).telling.unwrap();
    let values = Feature::ALL.map(|feature| telling.feature(game.plot.as_ref().unwrap(), feature));
    let expected = [1.0 / 3.0, 2.0 / 3.0, 0.5, 0.5, 1.0, 1.0, 1.0, (3.0 + 2.0) / 3.0 / 10.0, 1.0];
    assert!(
        values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < 1e-9),
        "{values:?}"
    );
}
