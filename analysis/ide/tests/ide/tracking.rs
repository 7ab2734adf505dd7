//! What an editor shows, when it asks again only about the files that a tracker names.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use aem_diagnostics::{Diagnostic, FileId, Rule};
use aem_engine::{Cancel, Engine};
use aem_ide::Tracker;
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::fixture::{Fixture, KITCHEN, kitchen};
use crate::incremental::QueryLog;

struct Session {
    fixture: Fixture,
    tracker: Tracker,
    shown: BTreeMap<FileId, Vec<Diagnostic>>,
}

impl Session {
    fn new(fixture: Fixture) -> Self {
        let mut session = Self { fixture, tracker: Tracker::default(), shown: BTreeMap::new() };
        session.settle();
        session
    }

    fn catch_up(&mut self) -> BTreeSet<FileId> {
        let Fixture { workspace, analyses, .. } = &mut self.fixture;
        let touched = self.tracker.catch_up(workspace, analyses);
        self.shown.extend(workspace.diagnostics(workspace.layout(), analyses, &touched));
        touched
    }

    /// Gives the number of searches that it took.
    fn settle(&mut self) -> usize {
        let mut searches = 0;
        loop {
            self.catch_up();
            let Some((world, fingerprint)) = self.tracker.unfinished().next() else {
                return searches;
            };
            let Fixture { workspace, analyses, .. } = &self.fixture;
            if let Some(job) =
                workspace.prepare(world, &self.tracker.plan_files(fingerprint), analyses)
            {
                job.run(analyses, Cancel::default(), &|| {});
                searches += 1;
            }
        }
    }

    /// For each result of the one search that is due, whether it is final and the moves that it blames.
    fn watch_search(&mut self) -> Vec<(bool, Vec<String>)> {
        self.catch_up();
        let (world, fingerprint) =
            self.tracker.unfinished().exactly_one().ok().expect("one is due");
        let Fixture { workspace, analyses, .. } = &self.fixture;
        let job = workspace.prepare(world, &self.tracker.plan_files(fingerprint), analyses);
        let results = RefCell::new(Vec::new());
        job.expect("it needs a search").run(analyses, Cancel::default(), &|| {
            let is_final = analyses.get(fingerprint).is_some_and(|it| it.is_final());
            let found = workspace.check(workspace.layout(), analyses).diagnostics;
            let found = found.iter().filter(|it| matches!(it.rule, Rule::Softlock | Rule::DeadEnd));
            let headlines = found.flat_map(|it| {
                [&it.message].into_iter().chain(it.other_ways.iter().map(|other| &other.text))
            });
            let fatal = headlines.filter_map(|it| Some(it.split('`').nth(1)?.to_owned()));
            results.borrow_mut().push((is_final, fatal.sorted().collect()));
        });
        results.into_inner()
    }

    fn assert_agrees_with_a_cold_check(&mut self) -> Vec<Diagnostic> {
        self.catch_up();
        let analyses = std::mem::take(&mut self.fixture.analyses);
        let cold = self.fixture.check().diagnostics;
        self.fixture.analyses = analyses;
        let shown = self.shown.values().flatten().cloned();
        let shown = shown.sorted_by_key(|it| self.fixture.workspace.path(it.span.file));
        assert_eq!(shown.collect_vec(), cold);
        cold
    }

    fn replace(&mut self, name: &str, from: &str, to: &str) {
        let text = self.fixture.text(name).replace(from, to);
        self.fixture.workspace.set_file(&Path::new("/").join(name), Ok(text));
    }
}

/// Each in a folder of its own, with a plan, and no two the same.
fn kitchens(count: usize) -> String {
    let kitchen = |number: usize| {
        format!("{KITCHEN}== go.plan\n(take tam)\n")
            .replace("== ", &format!("== k{number}/"))
            .replace("cook", &format!("cook{number}"))
    };
    (0..count).map(kitchen).collect()
}

#[test]
fn an_edit_among_many_worlds_asks_no_more_than_in_one_alone() {
    let asked = |count: usize| {
        let log = QueryLog::default();
        let mut session = Session::new(Fixture::in_workspace(log.workspace(), &kitchens(count)));
        log.take();
        session.replace("k0/domain.pddl", ":precondition (lying)", ":precondition (fire)");
        let touched = session.catch_up();
        let paths = touched.iter().map(|&it| session.fixture.workspace.path(it).to_owned());
        (paths.collect_vec(), session.settle(), log.take())
    };
    let (paths, searches, queries) = asked(30);
    assert_eq!(paths, ["/k0/domain.pddl", "/k0/problem.pddl", "/k0/go.plan"].map(Path::new));
    assert_eq!((paths, searches, queries), asked(1));
}

#[test]
fn an_edit_to_a_problem_touches_its_domain_and_no_other_problem() {
    let other = KITCHEN.split_once("== problem.pddl").unwrap().1.replace("cook", "maid");
    let mut session = Session::new(Fixture::new(&format!("{KITCHEN}== other.pddl{other}")));
    session.replace("problem.pddl", "(lying) (fire)", "(lying)");
    let touched = session.catch_up();
    let paths = touched.iter().map(|&it| session.fixture.workspace.path(it)).collect_vec();
    assert_eq!(paths, ["/domain.pddl", "/problem.pddl"].map(Path::new));
}

#[test]
fn an_undo_finds_its_result_again_until_a_few_others_have_come() {
    let mut session = Session::new(Fixture::new(KITCHEN));
    let mut searches_with_cook = |number: usize| {
        let problem = KITCHEN.split_once("== problem.pddl").unwrap().1;
        let text = problem.replace("cook", &format!("cook{number}"));
        session.fixture.workspace.set_file(Path::new("/problem.pddl"), Ok(text));
        session.settle()
    };
    assert_eq!(
        [0, 1, 0, 2, 3, 4, 5, 6, 0].map(&mut searches_with_cook),
        [1, 1, 0, 1, 1, 1, 1, 1, 1]
    );
}

#[test]
fn what_is_shown_after_any_edits_is_what_a_cold_check_finds() {
    let domain = KITCHEN.split("== ").nth(1).unwrap().split_once('\n').unwrap().1;
    let problem = KITCHEN.split_once("== problem.pddl").unwrap().1;
    let domains = [
        domain.to_owned(),
        domain.replace("kitchen", "yard"),
        domain.replace("(and (holds ?p) (fire))", "(and (holds ?p) (lying))"),
        domain.replace("(:action burn", "; aem: allow(dead-end)\n(:action burn"),
        domain.replace("(:action leave", "(:action (leave"),
        format!("{domain}{problem}"),
    ];
    let problems = [
        problem.to_owned(),
        problem.replace("kitchen", "yard"),
        problem.replace("(lying) (fire)", "(lying)"),
        problem.replace("cook - npc", ""),
        problem.replace("escape", "flight"),
    ];
    let story = |sections: &str| format!("(define (story s) (:problem escape) {sections})");
    let stories = [
        story("(:player cook)"),
        story("(:plot-point dark :when (not (fire)) :essential)"),
        story("(:plot-point dusk :when (not (fire)) :essential)"),
    ];
    let plans = ["(take tam) (leave tam)", "(take tam) (burn tam)", "(fly)"].map(str::to_owned);
    let configs = [
        "[rules]\ndead-end = \"allow\"",
        "effort = 2.0",
        "[[world]]\ndomain = \"a/domain.pddl\"\nproblem = \"b/one.pddl\"",
    ]
    .map(str::to_owned);
    let files: [(&str, &[String]); 9] = [
        ("/a/domain.pddl", &domains),
        ("/a/one.pddl", &problems),
        ("/a/two.pddl", &problems),
        ("/a/one.story", &stories),
        ("/a/one.plan", &plans),
        ("/b/domain.pddl", &domains),
        ("/b/one.pddl", &problems),
        ("/b/one.plan", &plans),
        ("/aem.toml", &configs),
    ];

    let mut random = SmallRng::seed_from_u64(0);
    let mut session = Session::new(Fixture::new(""));
    let mut codes = BTreeSet::new();
    for _ in 0..400 {
        let (path, texts) = files.choose(&mut random).unwrap();
        let workspace = &mut session.fixture.workspace;
        if random.random_ratio(1, 8) {
            workspace.remove_file(Path::new(path));
        } else {
            workspace.set_file(Path::new(path), Ok(texts.choose(&mut random).unwrap().clone()));
        }
        if random.random_ratio(1, 3) {
            session.catch_up();
            continue;
        }
        session.settle();
        let cold = session.assert_agrees_with_a_cold_check();
        codes.extend(cold.iter().map(|it| it.rule.code()));
    }
    for code in ["dead-end", "dead-end-step", "unpaired-file", "unused-suppression", "syntax"] {
        assert!(codes.contains(code), "{code} is not among {codes:?}");
    }
}

/// Three ways to lose the key, of which the cook can prevent `burn`.
fn careless_kitchen() -> Session {
    let more =
        "(:action drop :parameters (?p - player) :precondition (holds ?p) :effect (not (holds ?p)))
        (:action kick :parameters (?p - player) :precondition (lying) :effect (not (lying)))
        (:action leave";
    Session::new(Fixture::new(&kitchen(&[("(:action leave", more)])))
}

fn moves(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("({name} tam)")).collect()
}

/// Asserts that just the survivors come back early, one by one. A search of so small a world has all at once.
#[track_caller]
fn assert_come_back(session: &mut Session, survivors: &[&str], in_the_end: &[&str]) {
    let results = session.watch_search();
    let early = results.iter().filter(|(is_final, _)| !is_final);
    let counts = early.map(|(_, found)| found.len()).dedup().collect_vec();
    assert_eq!(counts, (0..=survivors.len()).collect_vec(), "{results:?}");
    assert!(results.contains(&(false, moves(survivors))), "{results:?}");
    assert_eq!(results.last(), Some(&(true, moves(in_the_end))));
    session.assert_agrees_with_a_cold_check();
}

#[test]
fn findings_that_survive_an_edit_are_back_before_the_search_ends() {
    // The old witness can no longer be played, and the other actions have new numbers.
    let mut session = careless_kitchen();
    session.replace("domain.pddl", "(and (holds ?p) (fire))", "(and (holds ?p) (lying))");
    session.replace("domain.pddl", "(:action take", "(:action nap :parameters ()) (:action take");
    assert_come_back(&mut session, &["drop", "kick"], &["drop", "kick"]);

    // It can be played, and is harmless.
    session.replace(
        "domain.pddl",
        "(holds ?p) :effect (not (holds ?p))",
        "(holds ?p) :effect (and (not (holds ?p)) (lying))",
    );
    assert_come_back(&mut session, &["kick"], &["kick"]);
}

#[test]
fn a_hunt_that_finds_them_again_one_by_one_takes_none_away() {
    let mut session = careless_kitchen();
    session.fixture.workspace.overrides.engine = Engine::Traps;
    assert_come_back(&mut session, &["burn", "drop", "kick"], &["burn", "drop", "kick"]);
}

#[test]
fn findings_come_back_where_the_old_plan_no_longer_wins() {
    let mut session = careless_kitchen();
    session.replace("problem.pddl", "(:goal (out tam))", "(:goal (and (out tam) (not (fire))))");
    assert_come_back(&mut session, &["drop", "kick"], &["burn", "drop", "kick"]);
}

#[test]
fn none_comes_back_while_the_story_cannot_be_won_and_all_do_afterwards() {
    let mut session = careless_kitchen();
    session.replace(
        "domain.pddl",
        "(holds ?p) :effect (out ?p)",
        "(and (holds ?p) (lying)) :effect (out ?p)",
    );
    assert_eq!(session.watch_search(), [(true, Vec::new())]);
    session.replace("domain.pddl", "(and (holds ?p) (lying))", "(and (holds ?p) (holds ?p))");
    assert_come_back(&mut session, &["drop", "kick"], &["burn", "drop", "kick"]);
}
