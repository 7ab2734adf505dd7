use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, at_cursor, only, outcome};

fn domain(path: &str, name: &str) -> String {
    format!(
        "\n== {path}\n(define (domain {name}) (:predicates (won)) (:action win :parameters () :effect (won)))"
    )
}

fn problem(path: &str, domain: &str) -> String {
    format!("\n== {path}\n(define (problem p) (:domain {domain}) (:init) (:goal (won)))")
}

fn pairs(files: &[String]) -> String {
    let workspace = Fixture::new(&files.concat()).workspace;
    let worlds = workspace.layout().worlds.iter().filter(|world| world.problem.is_some());
    worlds.map(|world| world.iter().map(|file| workspace.path(file).display()).join("+")).join(" ")
}

#[test]
fn a_problem_takes_the_nearest_domain_of_its_name() {
    let files = [
        domain("a/d.pddl", "x"),
        domain("b/d.pddl", "X"),
        problem("a/p.pddl", "x"),
        problem("b/levels/p.pddl", "x"),
    ];
    assert_eq!(pairs(&files), "/a/d.pddl+/a/p.pddl /b/d.pddl+/b/levels/p.pddl");
}

#[test]
fn numbered_files_of_one_name_go_by_their_numbers() {
    let files = [domain("d1.pddl", "x"), domain("d2.pddl", "x"), problem("p02.pddl", "x")];
    assert_eq!(pairs(&files), "/d2.pddl+/p02.pddl");
}

#[test]
fn a_tie_is_an_error_that_the_config_can_settle() {
    let files = [domain("new.pddl", "x"), domain("old.pddl", "x"), problem("p.pddl", "x")];
    assert_eq!(outcome(&files.concat()), "unpaired-file => ");
    let config = "\n== aem.toml\n[[world]]\ndomain = './old.pddl'\nproblem = 'p.pddl'".to_owned();
    assert_eq!(pairs(&[files.concat(), config]), "/old.pddl+/p.pddl");
}

#[test]
fn a_problem_whose_own_domain_is_broken_borrows_no_other() {
    assert_eq!(
        pairs(&[domain("a/d.pddl", "x"), "\n== b/d.pddl".to_owned(), problem("b/p.pddl", "x")]),
        ""
    );
}

#[test]
fn a_story_whose_problem_is_not_found_is_an_error() {
    let story = "\n== s.story\n(define (story s) (:problem other))".to_owned();
    assert_eq!(
        outcome(&[domain("d.pddl", "x"), problem("p.pddl", "x"), story].concat()),
        "unpaired-file => reachable none"
    );
}

#[test]
fn the_domain_that_a_problem_names_wins_over_a_stray_one_beside_it() {
    for home in ["d.pddl", "domains/d.pddl"] {
        let files =
            [domain(home, "x"), domain("levels/scratch.pddl", "y"), problem("levels/p.pddl", "x")];
        assert_eq!(pairs(&files), format!("/{home}+/levels/p.pddl"));
    }
}

#[test]
fn only_a_misspelt_domain_name_is_safe_to_rewrite() {
    for (written, is_safe) in [("castel", true), ("dungeon", false)] {
        let files = [domain("d.pddl", "castle"), problem("p.pddl", written)];
        assert_eq!(only(&files.concat(), Rule::DomainMismatch).fixes[0].is_safe, is_safe);
    }
}

#[test]
fn a_domain_and_its_problem_can_share_a_file_in_either_order() {
    let (_, files) = KITCHEN.split_once("== domain.pddl").unwrap();
    let (domain, problem) = files.split_once("== problem.pddl").unwrap();
    let others =
        "== s.story\n(define (story s) (:problem escape))\n== a.plan\n(take tam)\n(take tam)";
    for both in [[domain, problem], [problem, domain]] {
        let text = format!("\n== all.pddl{}{others}", both.concat());
        assert_eq!(outcome(&text), "failed-step dead-end => reachable avoidable");
        let text = text.replace("(out tam)", "(o$0ut tam)");
        let edits = at_cursor(&text, |editor, file, offset| editor.rename(file, offset, "free"));
        assert_eq!(edits.map(|it| it.len()), Ok(3));
    }
    let second = "== second.pddl\n(define (problem b) (:domain kitchen) (:objects tam - player) (:init (lying)) (:goal (out tam)))";
    assert_eq!(
        outcome(&format!("\n== all.pddl{domain}{problem}{second}")),
        "dead-end => reachable avoidable, reachable none"
    );
    assert_eq!(
        outcome(&format!("\n== all.pddl{domain}{problem}{problem}")),
        "syntax => unknown unknown"
    );
}
