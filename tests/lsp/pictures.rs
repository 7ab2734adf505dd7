//! The command `aem.picture`.

use serde_json::{Value, json};

use crate::client::{Client, example};

/// Asks again after each piece of news, as an editor does, until there is a picture or a refusal.
fn picture(client: &mut Client, name: &str) -> String {
    let command = json!({ "command": "aem.picture", "arguments": [client.url(name)] });
    loop {
        client.status = Value::Null;
        let response = client.call("workspace/executeCommand", command.clone());
        if let Some(text) = response["result"].as_str().or(response["error"]["message"].as_str()) {
            return text.to_owned();
        }
        client.wait_until(|it| !it.status.is_null());
    }
}

#[test]
fn each_problem_has_its_own_picture_which_follows_its_edits() {
    let mut client = Client::on("office");
    let problem = example("office/problem.pddl");
    client.open("cold.pddl", &problem.replace("(furnace-lit cellar)", ""));
    assert!(picture(&mut client, "problem.pddl").contains("DEAD-END"));
    let cold = picture(&mut client, "cold.pddl");
    assert!(cold.contains("GOAL") && !cold.contains("DEAD-END"));

    client.change("cold.pddl", 1, json!([{ "text": problem }]));
    assert!(picture(&mut client, "cold.pddl").contains("DEAD-END"));
    client.change("cold.pddl", 2, json!([{ "text": problem.replace("-lit cellar", "-lit") }]));
    assert!(picture(&mut client, "cold.pddl").contains("cannot be analysed"));
}

#[test]
fn a_world_with_too_many_states_gets_its_puzzle_chart() {
    let chart = picture(&mut Client::on("great-house"), "problem.pddl");
    assert!(chart.starts_with("<svg") && chart.contains("GOAL"), "{chart}");
    assert!(!chart.contains(" states<"), "{chart}");
}
