//! Each kind of repair on a small world of its own.

mod dead_ends;
mod verification;
mod winnable;
mod writing;

use std::path::Path;

use aem_engine::Cancel;
use aem_ide::{Excerpt, Workspace};
use aem_repair::{MAX_ALTERNATIVES, Mended, Repair, Repairer};

/// The goat wants the apple, and the player can eat that or a pie.
const FARM: &str = "
== domain.pddl
(define (domain farm)
  (:requirements :typing)
  (:types player food)
  (:constants apple - food)
  (:predicates (grows ?f - food) (has ?p - player ?f - food) (goat-fed) (past-goat ?p - player))

  (:action pick
    :parameters (?p - player ?f - food)
    :precondition (grows ?f)
    :effect (and (not (grows ?f)) (has ?p ?f)))

  (:action eat
    :parameters (?p - player ?f - food)
    :precondition (has ?p ?f)
    :effect (not (has ?p ?f)))

  (:action feed
    :parameters (?p - player)
    :precondition (has ?p apple)
    :effect (goat-fed))

  (:action pass
    :parameters (?p - player)
    :precondition (goat-fed)
    :effect (past-goat ?p)))
== problem.pddl
(define (problem barn) (:domain farm)
  (:objects tam - player pie - food)
  (:init (grows apple) (grows pie))
  (:goal (past-goat tam)))
";

/// Files in one string, each under a `== name` line. The first world is the one to repair.
struct Fixture(Workspace);

impl Fixture {
    fn new(text: &str) -> Self {
        let mut workspace = Workspace::default();
        for file in text.split("\n== ").skip(1) {
            let (name, body) = file.split_once('\n').expect("a file has lines");
            workspace.set_file(&Path::new("/").join(name), Ok(body.to_owned()));
        }
        Self(workspace)
    }

    fn excerpt(&self) -> Excerpt {
        self.0.excerpt(self.0.layout().worlds[0], self.0.layout())
    }

    fn repairer(&self) -> Repairer {
        Repairer::new(self.excerpt(), None, Cancel::default()).expect("the world is clear")
    }

    /// For its first finding.
    fn repairs(&self) -> Vec<Repair> {
        let mut repairer = self.repairer();
        let fault = repairer.faults().into_iter().next().expect("it has a fault");
        repairer.alternatives(&fault, MAX_ALTERNATIVES)
    }

    fn titles(&self) -> Vec<String> {
        self.repairs().into_iter().map(|repair| repair.title).collect()
    }

    fn mend(&self) -> Mended {
        self.repairer().mend(&|_| {})
    }

    /// A file with the first repair whose title has these words.
    fn repaired(&self, words: &str, name: &str) -> String {
        let repairs = self.repairs();
        let repair = repairs.iter().find(|it| it.title.contains(words));
        let repair = repair.unwrap_or_else(|| panic!("no `{words}` in {:?}", self.titles()));
        let mut excerpt = self.excerpt();
        excerpt.amend(&repair.amendments).expect("it can be written");
        let file = self.0.file_id(&Path::new("/").join(name)).expect("the file exists");
        excerpt.workspace.text(file).to_owned()
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
