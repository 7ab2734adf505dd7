//! The drama managers, on plot graphs small enough to solve by hand or by brute force.

use std::sync::Arc;

use aem_engine::Settings;
use aem_evaluate::PlotStatistics;
use aem_evaluate::arena::{Record, play_many};
use aem_game::{End, Game, HorizonMode, PlayerKind, Playthrough, Reason, Terms, random_stream};
use aem_semantics::drama::Feature;
use itertools::Itertools;
use rand::Rng;

use crate::every::assert_play_matches_the_arena;
use crate::{ground, prepare, simulating};

/// Point `i` needs those in `needs[i]`, and the last one ends the story. The player starts with a move that is no point.
fn graph(needs: &[Vec<usize>], traits: &[String], story: &str) -> Arc<Game> {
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
    let actions = needs.iter().enumerate().map(action).join("\n");
    let last = count - 1;
    let task = ground([
        ("d.pddl", &format!("(define (domain d) (:action wake :effect (awake)) {actions})")),
        (
            "p.pddl",
            &format!("(define (problem p) (:domain d) (:objects player) (:goal (p{last})))"),
        ),
        ("s.story", &format!("(define (story s) {points} {story})")),
    ]);
    Arc::new(Game::new(task, &[], Terms::default(), Settings::default()))
}

fn stories(game: &Arc<Game>, name: &str, player: PlayerKind, count: usize) -> Vec<Record> {
    play_many(game, &prepare(game, name, &simulating(300)), player, count, 3)
}

/// The quality that `drama` expects with its first intervention and without, if it makes one at the start.
fn expectations(game: &Arc<Game>, simulations: usize) -> Option<[f64; 2]> {
    let start = Playthrough::new(game, game.start(), HorizonMode::Fixed);
    let mut manager = prepare(game, "drama", &simulating(simulations)).make();
    match manager.reply(&start, &mut random_stream(0, 0)).decisions.first()?.reason {
        Reason::BetterStory { quality, otherwise } => Some([quality, otherwise]),
        _ => None,
    }
}

fn sequence(record: &Record) -> String {
    record.history.as_ref().expect("a plot").points().join("")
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
    let mut steered = 0;
    for seed in 0..60 {
        let mut random = random_stream(seed, 0);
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

        let start = Story::default();
        let open = (0..5).filter(|&point| truth.needs[point].is_empty()).collect_vec();
        let best = truth.value(&start);
        let unsteered = truth.expectation(&start, &open, None);
        let found = expectations(&game, 50_000_000);
        let is_right = match found {
            Some([with, without]) => {
                (with - best).abs() < 1e-9 && (without - unsteered).abs() < 1e-9
            }
            None => best - unsteered < 1e-9,
        };
        assert!(is_right, "seed {seed}: {found:?} and {best}, {unsteered}");
        steered += usize::from(found.is_some());
    }
    assert!(steered >= 10, "{steered}");
}

#[test]
fn the_arena_gives_what_the_search_expects() {
    let places = ["a", "b", "a", "b", "b"].map(|it| format!(":location {it}"));
    let game = graph(
        &[vec![], vec![], vec![], vec![], vec![0, 1, 2, 3]],
        &places,
        "(:synthetic-interventions) (:quality (location-flow 3) (choices 1))",
    );
    let [expected, _] = expectations(&game, 10_000_000).unwrap();
    let manager = prepare(&game, "drama", &simulating(10_000_000));
    let stories = play_many(&game, &manager, PlayerKind::Plot, 16, 0);
    let quality = PlotStatistics::new(&game, &stories).unwrap().quality();
    assert!((quality.mean - expected).abs() < 0.03, "{quality:?} and {expected}");
}

/// The plot is too large to search to its end, so each decision depends on the tree that the last one left.
#[test]
fn play_keeps_the_tree_from_one_decision_to_the_next() {
    let mut needs = vec![vec![], vec![], vec![0], vec![1], vec![2], vec![3], vec![], vec![6]];
    needs.push((0..8).collect());
    let places = ["a", "b", "b", "a", "c", "c", "a", "b", "c"].map(|it| format!(":location {it}"));
    let game = graph(
        &needs,
        &places,
        "(:synthetic-interventions) (:quality (location-flow 3) (choices 1))",
    );
    for (name, seed) in ["drama", "ttd"].into_iter().cartesian_product(0..6) {
        assert_play_matches_the_arena(&game, name, &simulating(6000), seed);
    }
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
        let counts = stories(&game, "ttd", PlayerKind::Plot, 3000).iter().map(sequence).counts();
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
    for player in [PlayerKind::Plot, PlayerKind::Random] {
        let quality = |kind| {
            let records = stories(&game, kind, player, 300);
            assert!(records.iter().all(|it| it.end == End::Goal), "{kind:?}");
            PlotStatistics::new(&game, &records).unwrap().quality().mean
        };
        assert!(quality("idle") < 0.6 && quality("drama") == 1.0 && quality("ttd") > 0.7);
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
    let history = stories(&game, "idle", PlayerKind::Plot, 1).remove(0).history.unwrap();
    let values = Feature::ALL.map(|feature| history.feature(game.plot.as_ref().unwrap(), feature));
    let expected = [1.0 / 3.0, 2.0 / 3.0, 0.5, 0.5, 1.0, 1.0, 1.0, (3.0 + 2.0) / 3.0 / 10.0, 1.0];
    assert!(
        values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < 1e-9),
        "{values:?}"
    );
}
