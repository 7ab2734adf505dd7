//! Repairs as quick fixes.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, position};
use crate::office;

/// Those at a place, once they have been worked out.
fn repairs(client: &mut Client, name: &str, place: &Value) -> Vec<Value> {
    client.settle();
    loop {
        let Value::Array(mut actions) = client.ask("codeAction", name, place) else {
            panic!("no list")
        };
        if actions.iter().all(|it| it["command"]["command"] != "aem.awaitRepairs") {
            actions.retain(|it| it["title"].to_string().contains("(proved; "));
            return actions;
        }
        sleep(Duration::from_millis(10));
    }
}

/// To the buffers, from the end so that the ranges stay true.
fn apply(client: &mut Client, action: &Value, names: &[&str]) {
    for name in names {
        let edits = client.edits(action, name);
        let changes =
            edits.iter().rev().map(|it| json!({ "range": it["range"], "text": it["newText"] }));
        client.change(name, 9, changes.collect());
    }
    client.settle();
}

#[test]
fn a_repair_fits_the_text_as_it_is_now_and_mends_the_finding() {
    let (mut client, domain) = office();
    client.open("problem.pddl", &crate::example("office/problem.pddl"));
    let offered = repairs(&mut client, "domain.pddl", &position(&domain, "burn\n"));
    assert_eq!(
        offered[0]["title"],
        "Forbid `burn` unless `(door lounge office)` (proved; forbids only fatal moves)"
    );

    let text = format!("; 😀 An office.\n\n{domain}");
    client.change("domain.pddl", 1, json!([{ "text": text }]));
    let offered = repairs(&mut client, "domain.pddl", &position(&text, "burn\n"));
    apply(&mut client, &offered[0], &["domain.pddl", "problem.pddl"]);
    assert_eq!(
        [client.diagnostics("domain.pddl"), client.diagnostics("problem.pddl")],
        [Vec::<Value>::new(), Vec::new()]
    );
}

#[test]
fn a_repair_is_withdrawn_when_it_would_close_off_a_new_ending() {
    let (mut client, domain) = office();
    let story = "(define (story s) (:problem enter-the-office)
        (:ending gave-up (and (at visitor porch) (locked lounge office)
                              (not (has visitor brass-key)) (not (lies brass-key hall))) :reward -1))";
    let place = position(&domain, "burn\n");
    assert_eq!(repairs(&mut client, "domain.pddl", &place).len(), 1);
    client.open("problem.story", story);
    assert_eq!(repairs(&mut client, "domain.pddl", &place).len(), 0);
}

#[test]
fn a_goal_that_is_out_of_reach_has_a_repair() {
    let (mut client, _) = office();
    let problem = crate::example("office/problem.pddl").replace("(door porch hall)", "");
    client.open("problem.pddl", &problem);
    client.settle();
    let place = client.diagnostics("problem.pddl")[0]["range"]["start"].clone();
    let offered = repairs(&mut client, "problem.pddl", &place);
    apply(&mut client, &offered[0], &["problem.pddl"]);
    assert!(!client.has("problem.pddl", "unreachable-goal"));
}
