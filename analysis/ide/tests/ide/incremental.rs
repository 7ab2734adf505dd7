//! Which queries an edit reruns.

use std::path::Path;
use std::sync::{Arc, Mutex};

use aem_ide::{Analysis, Workspace};
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, edited};

/// The names of the queries that a workspace has run or looked at.
#[derive(Clone, Default)]
pub(crate) struct QueryLog(Arc<Mutex<Vec<String>>>);

impl QueryLog {
    pub(crate) fn workspace(&self) -> Workspace {
        let log = self.0.clone();
        Workspace::observed(move |query| log.lock().expect("no panic").push(query.to_owned()))
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().expect("no panic"))
    }
}

const STORY: &str = r#"== s.story
(define (story s) (:problem escape) (:player tam)
  (:ending warm (and (out tam) (fire)) :reward 1)
  (:plot-point find :when (holds tam) :location hearth :subplot keys :thoughts (escape))
  (:plot-point dark :when (not (fire)))
  (:plot-point go :when (out tam) :after (find))
  (:intervention nudge :hint find :when (lying) :strength 2 :text "It glints.")
  (:narration take "?p takes it.")
  (:quality (choices 1)))
"#;

fn told() -> Fixture {
    Fixture::new(&format!("{KITCHEN}{STORY}"))
}

/// The queries that run after an edit to a checked world, and whether it has to be searched again.
fn reruns(file: &str, edit: impl Fn(&Workspace, &str) -> String) -> (Vec<String>, bool) {
    let log = QueryLog::default();
    let mut fixture = Fixture::in_workspace(log.workspace(), &format!("{KITCHEN}{STORY}"));
    fixture.check();
    assert_eq!(count(&log.take(), "check_item"), 4);

    let text = edit(&fixture.workspace, fixture.text(file));
    assert_ne!(text, fixture.text(file));
    fixture.workspace.set_file(&Path::new("/").join(file), Ok(text));
    let world = fixture.workspace.layout().worlds[0];
    assert!(fixture.workspace.ground(world).is_some(), "{:?}", fixture.check().diagnostics);
    let needs_search =
        fixture.workspace.prepare(world, &Default::default(), &fixture.analyses).is_some();
    fixture.check();
    (log.take(), needs_search)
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

#[test]
fn an_edit_pairs_the_files_again_only_if_it_changes_a_header() {
    let (log, _) = reruns("problem.pddl", |_, text| text.replace("(lying) (fire)", "(lying)"));
    assert_eq!(["layout", "syntax_errors", "domain"].map(|it| count(&log, it)), [0, 1, 0]);
    let (log, _) = reruns("domain.pddl", |_, text| text.replace("kitchen", "scullery"));
    assert_eq!(count(&log, "layout"), 1);
}

#[test]
fn what_no_search_reads_reruns_neither_grounding_nor_search() {
    for change in [
        ("It glints.", "It shines."),
        ("takes it", "has it"),
        (":strength 2", ":strength 3 :cost 0.5"),
        ("nudge", "prod"),
        ("dark", "dusk"),
        ("hearth", "yard"),
        ("keys", "doors"),
        ("(escape)", "(flight)"),
        ("(not (fire))", "(not (fire)) :motivators (find) :builds-on (go)"),
        ("(choices 1)", "(choices 2) (momentum 1)"),
    ] {
        let (log, needs_search) = reruns("s.story", |_, text| edited(text, &[change]));
        assert_eq!((count(&log, "ground"), needs_search), (0, false), "{change:?}");
    }
}

#[test]
fn whatever_a_search_reads_of_a_story_starts_one() {
    for change in [
        ("(:player tam)", "(:player cook)"),
        ("(:player tam)", "(:player tam) (:manager-actions burn)"),
        (":reward 1", ":reward -1"),
        ("(and (out tam) (fire))", "(and (out tam) (lying))"),
        ("(not (fire))", "(not (lying))"),
        ("(not (fire))", "(not (fire)) :essential"),
        (":after (find)", ":after (dark)"),
        (":hint find :when (lying) :strength 2", ":deny find :when (lying)"),
        (":hint find", ":hint go"),
        (":when (lying)", ":when (fire)"),
        ("(:quality", "(:plot-point lit :when (fire)) (:quality"),
    ] {
        let (log, needs_search) = reruns("s.story", |_, text| edited(text, &[change]));
        assert_eq!((count(&log, "ground"), needs_search), (1, true), "{change:?}");
    }
}

#[test]
fn after_a_change_of_prose_the_findings_stay_and_no_task_has_the_old_text() {
    let mut fixture = told();
    let messages = |fixture: &Fixture| {
        let checked = fixture.workspace.check(fixture.workspace.layout(), &fixture.analyses);
        checked.diagnostics.into_iter().map(|it| it.message).collect_vec()
    };
    fixture.check();
    let world = fixture.workspace.layout().worlds[0];
    let before = messages(&fixture);
    let fingerprint = fixture.workspace.fingerprint(world);
    assert!(before.iter().any(|it| it.contains("unwinnable")), "{before:?}");

    let story = fixture.text("s.story").replace("glints", "shines");
    fixture.workspace.set_file(Path::new("/s.story"), Ok(story));
    assert_eq!(messages(&fixture), before);
    assert_ne!(fixture.workspace.fingerprint(world), fingerprint);
    assert!(fixture.workspace.analysis(world, &fixture.analyses).is_none());

    fixture.check();
    let analysis = fixture.workspace.analysis(world, &fixture.analyses).unwrap();
    let Analysis::Grounded { task, is_final: true, .. } = &*analysis else { panic!("unfinished") };
    let grounded = fixture.workspace.ground(world).unwrap().unwrap();
    for world in [&task.source, &task.world, &grounded.source] {
        assert_eq!(world.drama.interventions[0].text.as_deref(), Some("It shines."));
    }
}
