//! Which queries an edit reruns.

use std::path::Path;
use std::sync::{Arc, Mutex};

use aem_ide::Workspace;

use crate::fixture::{Fixture, KITCHEN};

/// The queries that run after an edit to a checked world, and whether it has to be searched again.
fn reruns(file: &str, edit: impl Fn(&Workspace, &str) -> String) -> (Vec<String>, bool) {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let observed =
        Workspace::observed(move |query| sink.lock().expect("no panic").push(query.to_owned()));
    let mut fixture = Fixture::in_workspace(observed, KITCHEN);
    fixture.check();
    let take = || std::mem::take(&mut *log.lock().expect("no panic"));
    assert_eq!(count(&take(), "check_item"), 4);

    let text = edit(&fixture.workspace, fixture.text(file));
    assert_ne!(text, fixture.text(file));
    fixture.workspace.set_file(&Path::new("/").join(file), Ok(text));
    let world = fixture.workspace.layout().worlds[0];
    fixture.workspace.ground(world);
    let needs_search =
        fixture.workspace.prepare(world, &Default::default(), &fixture.analyses).is_some();
    fixture.check();
    (take(), needs_search)
}

fn count(log: &[String], query: &str) -> usize {
    log.iter().filter(|it| *it == query).count()
}

#[test]
fn a_comment_or_a_reformat_reruns_neither_grounding_nor_search() {
    let reformat = |workspace: &Workspace, _: &str| {
        workspace.formatted(workspace.layout().worlds[0].domain).unwrap()
    };
    for (log, needs_search) in [
        reruns("domain.pddl", |_, text| {
            text.replace("(:action burn", "; oops\n(:action burn ; twice\n")
        }),
        reruns("domain.pddl", reformat),
        reruns("problem.pddl", |_, text| text.replace("(lying) (fire)", "(FIRE) ; hot\n (lying)")),
    ] {
        assert_eq!(
            (count(&log, "parse"), count(&log, "ground"), needs_search),
            (1, 0, false),
            "{log:?}"
        );
    }
}

#[test]
fn editing_one_action_rechecks_no_other() {
    let (log, needs_search) = reruns("domain.pddl", |_, text| {
        text.replace(":precondition (lying)", "\n:precondition (and (lying) (fire))")
    });
    assert_eq!(
        ["check_item", "problem", "ground"].map(|query| count(&log, query)),
        [1, 0, 1],
        "{log:?}"
    );
    assert!(needs_search);
}

#[test]
fn a_new_action_rechecks_none_of_those_that_it_moves() {
    let (log, _) = reruns("domain.pddl", |_, text| {
        text.replace("(:action take", "(:action nap :parameters ())\n(:action take")
    });
    assert_eq!(count(&log, "check_item"), 1);
}
