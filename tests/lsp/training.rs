//! Training from the editor, with shell scripts in the trainer's place. `tests/editors` use the real one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, example, position};
use crate::hover_text;

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/models/office-1.safetensors");

/// A server that has only `script` for a trainer, with the problem open and edited but not saved.
fn office(script: Option<&str>) -> (Client, TempDir) {
    let programs = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a temporary folder");
    fs::hard_link(env!("CARGO_BIN_EXE_aem"), programs.path().join("aem")).expect("one file system");
    if let Some(script) = script {
        let runner = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/lsp/fake-trainer");
        symlink(runner, programs.path().join("aem-train")).expect("it is writable");
        fs::write(programs.path().join("aem-train.sh"), script).expect("it is writable");
    }
    let mut aem = Command::new(programs.path().join("aem"));
    aem.env("PATH", "/usr/bin:/bin").env("MODEL", MODEL);
    let mut client = Client::running(aem, "office");
    client.open("problem.pddl", &(example("office/problem.pddl") + "; unsaved"));
    init_hover(&mut client);
    (client, programs)
}

fn init_hover(client: &mut Client) -> String {
    hover_text(client, "problem.pddl", &position(&example("office/problem.pddl"), ":init"))
}

fn lens(client: &mut Client) -> Value {
    client.ask("codeLens", "problem.pddl", &json!({ "line": 0, "character": 0 }))[1]["command"]
        .clone()
}

fn click_lens(client: &mut Client) -> Value {
    let command = lens(client);
    client.call("workspace/executeCommand", command)
}

fn message(client: &mut Client) -> String {
    client.expect("window/showMessage")["message"].to_string()
}

#[test]
fn a_trained_model_shows_in_hovers_and_hints_until_the_world_changes() {
    let script =
        r#"grep -q unsaved "$2" && cp "$MODEL" "${@: -1}" && echo '{"message": "It is trained."}'"#;
    let (mut client, _programs) = office(Some(script));
    assert_eq!(lens(&mut client)["title"], "Train experience manager");
    click_lens(&mut client);
    assert_eq!(message(&mut client), "\"It is trained.\"");
    let hover = init_hover(&mut client);
    assert!(
        hover.contains("**Value 71.1 (exact)** and **7") && hover.contains("(learned)**"),
        "{hover}"
    );

    client.open("walk.plan", "(move visitor porch hall)\n");
    client.settle();
    let hints = client.ask("inlayHint", "walk.plan", &json!({ "line": 0, "character": 25 }));
    let [hint, tooltip] = ["label", "tooltip"].map(|it| hints[0][it].to_string());
    assert!(tooltip.contains("the goal scores 100") && tooltip.contains("reply: "), "{tooltip}");
    assert!(hint.contains("(exact), 7") && hint.contains("(learned), reply: "), "{hint}");

    let edited = example("office/problem.pddl").replace("caretaker lounge", "caretaker hall");
    client.change("problem.pddl", 1, json!([{ "text": edited }]));
    let hover = init_hover(&mut client);
    assert!(hover.contains("model is stale") && !hover.contains("(learned)"), "{hover}");
    assert_eq!(lens(&mut client)["title"], "Train experience manager (its model is stale)");
}

#[test]
fn training_shows_progress_and_is_stopped_by_its_lens_or_its_cancel_button() {
    let script = r#"echo '{"message": "value 12.5", "fraction": 0.25}'; exec sleep 600"#;
    let (mut client, _programs) = office(Some(script));
    let is_report = |(_, params): &&(String, Value)| params["value"]["percentage"] == 25;
    for by_lens in [true, false] {
        click_lens(&mut client);
        client.wait_until(|it| it.log.iter().any(|it| is_report(&it)));
        assert!(init_hover(&mut client).contains("71.1 (exact)"));
        if by_lens {
            assert_eq!(lens(&mut client)["command"], "aem.stopTraining");
            click_lens(&mut client);
        } else {
            let token = client.log.iter().find(is_report).unwrap().1["token"].clone();
            client.notify("window/workDoneProgress/cancel", json!({ "token": token }));
        }
        assert!(message(&mut client).contains("stopped before it had saved anything"));
    }
}

#[test]
fn a_stopped_training_says_that_a_model_is_kept_only_if_it_saved_one() {
    let script = r#"[ -e "${@: -1}" ] || cp "$MODEL" "${@: -1}"
        echo '{"message": "value 12.5", "fraction": 0.25}'; exec sleep 600"#;
    let (mut client, _programs) = office(Some(script));
    for words in ["What it had learned is kept", "before it had saved anything"] {
        click_lens(&mut client);
        client.wait_until(|it| it.log.iter().any(|(_, sent)| sent["value"]["percentage"] == 25));
        click_lens(&mut client);
        assert!(message(&mut client).contains(words));
    }
}

#[test]
fn a_trainer_that_fails_or_crashes_costs_only_a_message() {
    for (script, words) in
        [("echo 'error: no room' >&2; exit 2", "failed: no room"), ("kill -9 $$", "SIGKILL")]
    {
        let (mut client, _programs) = office(Some(script));
        click_lens(&mut client);
        assert!(message(&mut client).contains(words));
        assert_eq!(lens(&mut client)["command"], "aem.train");
    }
}

#[test]
fn a_missing_trainer_gets_the_install_command() {
    let (mut client, _programs) = office(None);
    let answer = click_lens(&mut client);
    assert!(answer["error"]["message"].to_string().contains("models/train/install`"), "{answer}");
    client.settle();
    assert!(client.log.iter().all(|(method, _)| method != "window/showMessage"));
}

#[test]
fn the_trainer_gets_the_chosen_device_and_the_walkthroughs() {
    let script = r#"echo "{\"message\": \"$* $(cat "$(dirname "$1")"/*.plan | tail -n 1)\"}""#;
    let (mut client, _programs) = office(Some(script));
    let walkthrough = "(move visitor porch hall) (take visitor brass-key hall) (move visitor hall kitchen)
        (move visitor kitchen lounge) (unlock visitor brass-key lounge office) (move visitor lounge office)";
    client.open("problem.plan", &walkthrough.replace(") (", ")\n("));
    init_hover(&mut client);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "device": "cpu" } }));
    client.settle();
    click_lens(&mut client);
    let said = message(&mut client);
    assert!(
        said.contains("--device=cpu") && said.contains("(move visitor lounge office)"),
        "{said}"
    );
}
