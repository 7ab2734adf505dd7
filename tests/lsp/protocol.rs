//! What differs from client to client.

use serde_json::{Value, json};

use crate::client::{Client, example, position};
use crate::office;

const ALLOW: &str = "Allow this `dead-end` by `(burn ?p brass-key ?r)`";

fn plain_office() -> (Client, String) {
    crate::with_office_open(Client::plain("office"))
}

#[test]
fn a_hover_is_plain_text_for_a_client_without_markdown() {
    let (mut client, domain) = plain_office();
    let text = domain.replace("(:action burn", "; *Hot* <b>\n(:action burn");
    client.change("domain.pddl", 1, json!([{ "text": text }]));
    let hover = &client.ask("hover", "domain.pddl", &position(&text, "burn\n"))["contents"];
    assert_eq!(hover["kind"], "plaintext");
    let shown = hover["value"].as_str().unwrap();
    assert!(shown.starts_with("(burn ?p - player ?k - key ?r - room)\n\n*Hot* <b>\n\n"), "{shown}");
    assert!(shown.contains("of which 1 can lead into a dead-end."), "{shown}");
}

#[test]
fn label_offsets_and_nested_symbols_go_only_to_a_client_that_has_them() {
    let answers = |(mut client, domain): (Client, String)| {
        let place = position(&domain, "?c ?from)");
        let help = client.ask("signatureHelp", "domain.pddl", &place);
        let label = help["signatures"][0]["parameters"][0]["label"].clone();
        (label, client.ask("documentSymbol", "domain.pddl", &place))
    };
    let (label, symbols) = answers(office());
    assert!(label.is_array() && symbols[0]["children"].is_array());

    let (label, symbols) = answers(plain_office());
    assert_eq!(label, "?c - character");
    let burn = symbols.as_array().unwrap().iter().find(|it| it["name"] == "burn").unwrap();
    assert!(burn["location"].is_object() && burn["containerName"] == symbols[0]["name"]);
}

#[test]
fn code_actions_are_commands_for_a_client_without_literals() {
    let (mut client, domain) = plain_office();
    let place = position(&domain, "burn\n");
    let allow = client.action("domain.pddl", &place, ALLOW);
    client.request("workspace/executeCommand", allow);
    let edits = &client.expect("workspace/applyEdit")["edit"]["changes"][client.url("domain.pddl")];
    assert!(edits[0]["newText"].to_string().contains("aem: allow(dead-end"), "{edits}");

    let open = client.action("domain.pddl", &place, "Open the witness as a plan");
    client.request("workspace/executeCommand", open);
    let message = client.expect("window/showMessage")["message"].to_string();
    assert!(message.contains("Wrote") && message.contains("problem-dead-end.plan"), "{message}");
}

#[test]
fn edits_name_the_version_that_they_are_for() {
    let (mut client, domain) = office();
    client.change("domain.pddl", 7, json!([{ "text": domain }]));
    let renamed = client.ask("rename", "domain.pddl", &position(&domain, "furnace-lit"));
    let changes = renamed["documentChanges"].as_array().unwrap();
    assert_eq!(
        changes.iter().map(|it| it["textDocument"].clone()).collect::<Value>(),
        json!([
            { "uri": client.url("domain.pddl"), "version": 7 },
            { "uri": client.url("problem.pddl"), "version": null },
        ])
    );
}

#[test]
fn an_untitled_buffer_is_what_its_language_says() {
    let (mut client, _) = office();
    let url = "untitled:Untitled-1";
    client.open_buffer(url, "plan", ";;!problem: enter-the-office\n(move visitor hall porch)\n");
    client.settle();
    assert_eq!(client.published[url]["diagnostics"][0]["code"], "failed-step");
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": url } }));
    client.settle();
    assert_eq!(client.published[url]["diagnostics"], json!([]));
}

#[test]
fn the_git_side_of_a_diff_is_left_alone() {
    let (mut client, _) = office();
    let url = client.url("problem.pddl").replacen("file://", "git:", 1);
    client.open_buffer(&url, "pddl", &example("office/problem.pddl"));
    client.settle();
    assert!(!client.published.contains_key(&url));
    assert_eq!(client.status["worlds"].as_array().unwrap().len(), 1);
}

#[test]
fn every_kind_of_source_file_is_watched() {
    let registered = Client::on("office").expect("client/registerCapability");
    let watchers = &registered["registrations"][0]["registerOptions"]["watchers"];
    assert_eq!(watchers[0]["globPattern"], "**/*.{pddl,hddl,story,plan}");
}

#[test]
fn a_setting_stays_until_it_is_given_again() {
    let (mut client, _) = office();
    for (settings, is_incomplete) in [
        (json!({ "aem": { "effort": 1e-6 } }), true),
        (json!({}), true),
        (Value::Null, true),
        (json!({ "aem": { "device": "cpu" } }), true),
        (json!({ "effort": null }), false),
    ] {
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        client.settle();
        assert_eq!(client.has("problem.pddl", "incomplete"), is_incomplete, "{settings}");
    }
}
