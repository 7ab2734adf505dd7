//! What an editor shows, when it asks again only about the files that a tracker names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use aem_diagnostics::{Diagnostic, FileId};
use aem_engine::Cancel;
use aem_ide::Tracker;
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::fixture::{Fixture, KITCHEN};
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
    for edit in 0..400 {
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

        let analyses = std::mem::take(&mut session.fixture.analyses);
        let cold = session.fixture.check().diagnostics;
        session.fixture.analyses = analyses;
        let shown = session.shown.values().flatten().cloned();
        let shown = shown.sorted_by_key(|it| session.fixture.workspace.path(it.span.file));
        assert_eq!(shown.collect_vec(), cold, "edit {edit}");
        codes.extend(cold.iter().map(|it| it.rule.code()));
    }
    for code in ["dead-end", "dead-end-step", "unpaired-file", "unused-suppression", "syntax"] {
        assert!(codes.contains(code), "{code} is not among {codes:?}");
    }
}
