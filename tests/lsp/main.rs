//! The language server, over standard input and output.

mod client;
mod edits;
mod pictures;
mod protocol;
mod repairs;
mod training;

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, example, position};

const POSITIONAL: [&str; 15] = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "documentSymbol",
    "semanticTokens/full",
    "foldingRange",
    "inlayHint",
    "codeLens",
    "codeAction",
    "formatting",
    "rename",
];

fn office() -> (Client, String) {
    with_office_open(Client::on("office"))
}

fn with_office_open(mut client: Client) -> (Client, String) {
    let domain = example("office/domain.pddl");
    client.open("domain.pddl", &domain);
    client.settle();
    (client, domain)
}

#[test]
fn a_dead_end_arrives_with_its_chain_and_its_steps_as_related_places() {
    let (client, _) = office();
    let found =
        client.diagnostics("domain.pddl").into_iter().find(|it| it["code"] == "dead-end").unwrap();
    let second_line = found["message"].as_str().unwrap().lines().nth(1).unwrap();
    assert!(second_line.starts_with("Why: `unlock` needs `(has visitor brass-key)`"));
    let related = &found["relatedInformation"];
    assert_eq!(
        related[1]["message"],
        "`unlock` needs `(has visitor brass-key)` for `(door lounge office)`"
    );
    assert_eq!(related[1]["location"]["range"]["start"]["line"], 25);
    assert_eq!(related[7]["message"], "4. (burn visitor brass-key cellar) by the player");
}

#[test]
fn an_unsaved_domain_rechecks_its_problem_and_closing_it_goes_back_to_the_disk() {
    let (mut client, domain) = office();
    client.change(
        "domain.pddl",
        1,
        json!([{ "text": domain.replace("(door ?from ?to) (door ?to ?from)", "") }]),
    );
    client.wait_until(|client| client.has("problem.pddl", "unreachable-goal"));
    client.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": client.url("domain.pddl") } }),
    );
    client.wait_until(|client| {
        client.diagnostics("problem.pddl").is_empty() && client.has("domain.pddl", "dead-end")
    });
}

#[test]
fn an_edit_drops_the_engines_findings_at_once() {
    let (mut client, domain) = office();
    client.change("domain.pddl", 1, json!([{ "text": domain.replace("(furnace-lit ?r))\n    :effect (not (has", "(has ?p ?k))\n    :effect (and (has") }]));
    client.wait_until(|client| client.published[&client.url("domain.pddl")]["version"] == 1);
    assert!(!client.has("domain.pddl", "dead-end"));
}

#[test]
fn a_long_search_shows_progress_and_an_edit_cancels_it() {
    let mut client = Client::on("office");
    client.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "aem": { "effort": 1000 } } }),
    );
    let tiles: Vec<String> = (0..16).map(|tile| format!("t{tile}")).collect();
    let puzzle = "(define (domain office) (:requirements :adl) (:predicates (at ?t ?p))
        (:action cycle :parameters (?a ?b ?c ?x ?y ?z) :precondition (and (next ?x ?y) (next ?y ?z) (at ?a ?x) (at ?b ?y) (at ?c ?z))
         :effect (and (not (at ?a ?x)) (not (at ?b ?y)) (not (at ?c ?z)) (at ?a ?y) (at ?b ?z) (at ?c ?x))))";
    // Cycles of three cannot swap two tiles, and nothing short of all 16!/2 states shows it.
    let facts = (0..16)
        .map(|at| format!("(at t{at} t{at}) (next t{at} t{})", (at + 1) % 16))
        .collect::<String>();
    let goal = (0..16)
        .map(|at| format!("(at t{} t{at})", if at < 2 { 1 - at } else { at }))
        .collect::<String>();
    client.open("domain.pddl", puzzle);
    client.open("problem.pddl", &format!("(define (problem p) (:domain office) (:objects {}) (:init {facts}) (:goal (and {goal})))", tiles.join(" ")));
    client.wait_until(|client| {
        client.log.iter().any(|(_, params)| params["value"]["message"] == "p")
    });
    for name in ["domain.pddl", "problem.pddl"] {
        client.change(name, 1, json!([{ "text": example(&format!("office/{name}")) }]));
    }
    client.wait_until(|client| client.has("domain.pddl", "dead-end"));
    client
        .wait_until(|client| client.log.iter().any(|(_, params)| params["value"]["kind"] == "end"));
}

#[test]
fn files_that_come_go_and_change_on_disk_are_noticed() {
    let (mut client, _) = office();
    client.write("new.pddl", &example("office/problem.pddl").replace("(lies brass-key hall)", ""));
    client.wait_until(|client| client.has("new.pddl", "unreachable-goal"));
    fs::rename(client.root.join("new.pddl"), client.root.join("moved.pddl")).unwrap();
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": client.url("moved.pddl"), "type": 1 }] }),
    );
    client.wait_until(|client| {
        client.has("moved.pddl", "unreachable-goal") && client.diagnostics("new.pddl").is_empty()
    });
    client.write("aem.toml", "[rules]\nunreachable-goal = 'allow'");
    client.wait_until(|client| !client.has("moved.pddl", "unreachable-goal"));
}

#[test]
fn a_file_outside_the_workspace_finds_its_partners() {
    let (mut client, _) = office();
    fs::create_dir(client.root.join("../ferry")).unwrap();
    client.root.set_file_name("ferry");
    client.write("domain.pddl", &example("ferry/domain.pddl"));
    client.open("problem.pddl", &example("ferry/problem.pddl"));
    client.wait_until(|client| client.has("domain.pddl", "softlock"));
}

#[test]
fn a_witness_opens_as_a_plan_whose_last_step_is_marked() {
    let (mut client, domain) = office();
    let actions = client.ask("codeAction", "domain.pddl", &position(&domain, "burn\n"));
    let command = &actions
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["title"] == "Open the witness as a plan")
        .unwrap()["command"];
    client.write("problem-dead-end.plan", "; the author's own");
    assert_eq!(
        client.request("workspace/executeCommand", command.clone()),
        client.url("problem-dead-end-2.plan")
    );
    client.wait_until(|client| {
        client.has("problem-dead-end-2.plan", "dead-end-step")
            && client.log.iter().any(|it| it.0 == "window/showDocument")
    });

    let mut elsewhere = command.clone();
    elsewhere["arguments"][0]["suffix"] = json!("/../../x.plan");
    assert!(client.call("workspace/executeCommand", elsewhere)["error"].is_object());
}

#[test]
fn a_witness_offers_to_go_once_its_bug_is_mended() {
    let (mut client, domain) = office();
    let open =
        client.action("domain.pddl", &position(&domain, "burn\n"), "Open the witness as a plan");
    client.request("workspace/executeCommand", open["command"].clone());
    let mended = domain.replace(
        "(furnace-lit ?r))\n    :effect (not (has",
        "(door ?r ?r))\n    :effect (not (has",
    );
    client.change("domain.pddl", 1, json!([{ "text": mended }]));
    client.settle();

    let name = "problem-dead-end.plan";
    let [note] = &client.diagnostics(name)[..] else { panic!("{:?}", client.diagnostics(name)) };
    assert!(note["severity"] == 3 && note["message"].to_string().contains("is mended"), "{note}");
    let delete = client.action(name, &note["range"]["start"], "Delete this witness");
    assert_eq!(
        delete["edit"]["documentChanges"],
        json!([{ "kind": "delete", "uri": client.url(name) }])
    );
}

#[test]
fn a_losing_move_is_offered_last_and_says_so_first() {
    let (mut client, _) = office();
    let steps =
        "(move visitor porch hall)\n(take visitor brass-key hall)\n(move visitor hall cellar)\n";
    client.open("walk.plan", steps);
    client.settle();
    let items = client.ask("completion", "walk.plan", &json!({ "line": 3, "character": 0 }));
    let last = items.as_array().unwrap().iter().max_by_key(|it| it["sortText"].as_str()).unwrap();
    assert_eq!(
        [&last["label"], &last["labelDetails"]["description"], &last["detail"]],
        ["(burn visitor brass-key cellar)", "dead-end", "dead-end; player"]
    );
}

#[test]
fn a_finding_can_be_allowed_and_a_slip_fixed() {
    let (mut client, domain) = office();
    let mut text = domain.replace("(?n - npc", "(?n -npc");
    client.change("domain.pddl", 1, json!([{ "text": text }]));
    for (needle, title, code) in [
        ("-npc", "Add the space", "nonstandard"),
        ("burn\n", "Allow this `dead-end` by `(burn ?p brass-key ?r)`", "dead-end"),
    ] {
        client.settle();
        assert!(client.has("domain.pddl", code));
        let action = client.action("domain.pddl", &position(&text, needle), title);
        let edit = &client.edits(&action, "domain.pddl")[0];
        client.change(
            "domain.pddl",
            2,
            json!([{ "range": edit["range"], "text": edit["newText"] }]),
        );
        client.settle();
        assert!(!client.has("domain.pddl", code));
        text = domain.clone();
    }
}

#[test]
fn a_new_file_is_no_error_and_a_new_domain_awaits_its_problem() {
    let (mut client, _) = office();
    client.open("new/domain.pddl", "");
    client.settle();
    let found = client.diagnostics("new/domain.pddl");
    assert_eq!(found.iter().map(|it| &it["severity"]).collect::<Vec<_>>(), [3]);
    client.change("new/domain.pddl", 1, json!([{ "text": "(define (domain new))" }]));
    client.settle();
    assert_eq!(client.status["lone_domains"], json!([client.url("new/domain.pddl")]));
}

#[test]
fn formatting_says_which_syntax_error_stops_it() {
    let (mut client, domain) = office();
    client.change("domain.pddl", 1, json!([{ "text": domain.replace("burn\n", "burn #\n") }]));
    assert_eq!(client.ask("formatting", "domain.pddl", &position(&domain, "burn")), Value::Null);
    assert_eq!(
        client.expect("window/showMessage")["message"],
        "Not formatted: mend the syntax error on line 29 first."
    );
}

#[test]
fn positions_count_utf16_past_emoji_and_crlf() {
    let (mut client, domain) = office();
    let text = domain.replace("take\n", "𝒕ake").replace('\n', " ; 😀\r\n");
    client.change("domain.pddl", 1, json!([{ "text": text }]));
    let place = position(&text, "player ?k - key ?r");
    assert_eq!(client.ask("hover", "domain.pddl", &place)["range"]["start"], place);
    client.change(
        "domain.pddl",
        2,
        json!([{ "range": { "start": place, "end": place }, "text": "😀" }]),
    );
    client.wait_until(|client| client.has("domain.pddl", "syntax"));
    let range = client.diagnostics("domain.pddl")[0]["range"].clone();
    assert_eq!(
        (&range["start"], range["end"]["character"].as_u64()),
        (&place, place["character"].as_u64().map(|it| it + 2))
    );
}

#[test]
fn every_request_is_answered_for_a_real_place_and_survives_an_unreal_one() {
    let (mut client, domain) = office();
    client.change("domain.pddl", 1, json!([{ "text": domain.clone() + "\n\n" }]));
    for method in POSITIONAL {
        let place = position(
            &domain,
            if method == "inlayHint" || method == "codeAction" {
                "\n    :parameters (?p - player ?k - key ?r"
            } else {
                "?c ?from)"
            },
        );
        let answer = client.ask(method, "domain.pddl", &place);
        assert!(!answer.is_null() && answer != json!([]), "{method}");
        assert_eq!(client.ask(method, "unknown.pddl", &place), Value::Null);
    }
    for method in &POSITIONAL[..14] {
        client.ask(method, "domain.pddl", &json!({ "line": 4_000_000_000_u32, "character": 7 }));
        client.ask(method, "domain.pddl", &json!({ "line": 3, "character": 4_000_000_000_u32 }));
    }
}

/// Hovers until the answer has come.
fn hover_text(client: &mut Client, name: &str, place: &Value) -> String {
    client.settle();
    loop {
        let hover = client.ask("hover", name, place);
        match hover["contents"]["value"].as_str().expect("a hover") {
            text if text.contains("being worked out") => std::thread::yield_now(),
            text => return text.to_owned(),
        }
    }
}

#[test]
fn hovers_show_values_plans_and_what_an_action_or_a_fact_is_worth() {
    let ((mut client, domain), problem) = (office(), example("office/problem.pddl"));
    client.open("problem.pddl", &problem);
    client.open("walk.plan", "(move visitor porch hall)\n(take visitor brass-key hall)\n");
    let hovers = [
        hover_text(&mut client, "problem.pddl", &position(&problem, ":init")),
        hover_text(&mut client, "walk.plan", &json!({ "line": 1, "character": 2 })),
        hover_text(&mut client, "domain.pddl", &position(&domain, "burn\n")),
        hover_text(&mut client, "problem.pddl", &position(&problem, "(furnace-lit")),
        hover_text(&mut client, "problem.pddl", &position(&problem, "(locked")),
    ];
    insta::assert_snapshot!(hovers.join("\n\n==========\n\n"));
}

#[test]
fn an_actions_hover_names_each_of_its_worlds() {
    let (mut client, domain) = office();
    let cold = example("office/problem.pddl").replace("(furnace-lit cellar)", "");
    client.open("cold_[1].pddl", &cold);
    let text = hover_text(&mut client, "domain.pddl", &position(&domain, "burn\n"));
    let (cold, hot) = text.split_once("**In `enter-the-office`** (problem\\.pddl):").expect(&text);
    assert!(cold.contains(r"(cold\_\[1\]\.pddl):") && cold.contains(" 0.0% in a loss"), "{text}");
    assert!(hot.contains("53.5% in a loss"), "{text}");
}

#[test]
fn no_reply_is_shown_where_there_is_no_manager() {
    let problem = example("office/problem.pddl");
    let alone = problem.replace("(at caretaker lounge)", "");
    let story = "(define (story s) (:manager none))";
    for (name, text) in [("problem.pddl", alone.as_str()), ("s.story", story)] {
        let (mut client, domain) = office();
        client.open(name, text);
        client.open("walk.plan", "(move visitor porch hall)\n");
        let step = hover_text(&mut client, "walk.plan", &json!({ "line": 0, "character": 2 }));
        assert!(step.contains("The player's moves:") && !step.contains("reply"), "{step}");
        assert!(!step.contains("**Safe**"), "{step}");
        let action = hover_text(&mut client, "domain.pddl", &position(&domain, "burn\n"));
        assert!(action.contains("% in a loss") && !action.contains("safe manager"), "{action}");
    }
}

#[test]
fn the_lens_shows_what_the_last_edit_did_to_the_value() {
    let ((mut client, _), problem) = (office(), example("office/problem.pddl"));
    client.open("problem.pddl", &problem);
    let init = position(&problem, ":init");
    for (version, text, remark) in [
        (1, problem.clone(), "value 71.1 (exact)"),
        (
            2,
            problem
                .replace("caretaker lounge", "caretaker porch")
                .replace("(lies brass-key hall)", "(has visitor brass-key)"),
            " by the last edit",
        ),
    ] {
        client.change("problem.pddl", version, json!([{ "text": text }]));
        hover_text(&mut client, "problem.pddl", &init);
        let title =
            client.ask("codeLens", "problem.pddl", &init)[0]["command"]["title"].to_string();
        assert!(title.ends_with(&format!("{remark}\"")), "{title}");
    }
}

#[test]
fn a_large_worlds_values_say_that_they_are_sampled() {
    let (mut client, problem) = (Client::on("great-house"), example("great-house/problem.pddl"));
    client.open("problem.pddl", &problem);
    let text = hover_text(&mut client, "problem.pddl", &position(&problem, ":init"));
    assert!(
        text.contains("(sampled)") && text.contains("Mediation plan") && !text.contains("(exact)"),
        "{text}"
    );
}

#[test]
fn a_full_size_game_says_at_once_that_it_can_be_won_and_then_how_it_goes() {
    let mut client = Client::on("wintermoor");
    let [domain, problem] =
        ["domain", "problem"].map(|it| example(&format!("wintermoor/{it}.pddl")));
    client.open("problem.pddl", &problem);
    client.open("domain.pddl", &domain);
    client.settle();
    let init = position(&problem, ":init");
    let first = loop {
        let hover = client.ask("hover", "problem.pddl", &init)["contents"]["value"].to_string();
        if hover.contains("It can still be won") {
            break hover;
        }
    };
    assert!(first.contains(": walk to ") && first.contains("being worked out"), "{first}");
    let later = hover_text(&mut client, "problem.pddl", &init);
    assert!(later.contains("(sampled)") && later.contains("against a curious one"), "{later}");
    let buy = hover_text(&mut client, "domain.pddl", &position(&domain, "buy\n"));
    assert!(
        buy.contains("falls into the dead-end of `(buy isa ") && buy.contains("`safe`"),
        "{buy}"
    );
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let (mut client, domain) = office();
    for (body, code) in [
        (&b"{not json"[..], -32700),
        (b"\xff\xfe", -32700),
        (b"[1, 2]", -32600),
        (b"{\"id\": 99, \"method\": 5}", -32600),
    ] {
        client.send_body(body);
        assert_eq!(
            std::iter::repeat_with(|| client.receive()).find(|it| it["method"].is_null()).unwrap()
                ["error"]["code"],
            code
        );
    }
    client.send_raw(b"noise\r\n\r\nContent-Length: many\r\n\r\n");
    assert_eq!(
        client.call("textDocument/hover", json!({ "textDocument": 1 }))["error"]["code"],
        -32602
    );
    assert_eq!(client.call("no/such", json!({}))["error"]["code"], -32601);
    client.change("never-opened.pddl", 1, json!([{ "text": "(" }]));
    assert!(client.ask("hover", "domain.pddl", &position(&domain, "burn\n")).is_object());
}

#[test]
fn opening_a_project_runs_nothing_from_it() {
    let (mut client, _) = office();
    let marker = client.root.join("ran");
    let header = json!({ "type": "command", "command": "touch", "args": [marker] });
    client.open(
        "problem.pddl",
        &format!(";;!pre-parsing:{header}\n{}", example("office/problem.pddl")),
    );
    client.settle();
    assert!(client.has("problem.pddl", "unsupported") && !marker.exists());
}

#[test]
fn it_exits_on_exit_and_when_its_input_closes() {
    let (mut client, _) = office();
    client.request("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.process.wait().unwrap().code(), Some(0));

    let mut client = Client::on("great-house");
    client.input = None;
    assert_eq!(client.process.wait().unwrap().code(), Some(0));
}

#[test]
fn hovers_show_how_often_a_method_is_chosen_and_fails() {
    let (domain, (mut client, _)) = (include_str!("../../examples/comedy/domain.hddl"), office());
    client.open("comedy/domain.hddl", domain);
    client.open("comedy/problem.hddl", include_str!("../../examples/comedy/problem.hddl"));
    client.open(
        "comedy/problem.story",
        "(define (story s) (:problem a-gift-for-noor) (:role noor (go-to noor hall)))",
    );
    let task =
        hover_text(&mut client, "comedy/domain.hddl", &position(domain, "go-to :parameters"));
    assert!(
        task.contains(
            "`next-door` is **100%** of the choices for its task (1.00 a story), and fails **0%**"
        ),
        "{task}"
    );
    assert!(task.contains("`stay` is never chosen"), "{task}");
}

#[test]
fn hovers_show_how_often_a_plot_point_happens_and_the_best_intervention() {
    let story = "(define (story s) (:plot-point key :when (has visitor brass-key))
        (:plot-point cellar :when (at visitor cellar) :motivators (lounge)) (:plot-point lounge :when (at visitor lounge))
        (:intervention smoke :deny cellar :text \"*Thick* smoke.\") (:quality (motivation 1)))";
    let (mut client, _) = office();
    client.open("s.story", story);
    client.open("walk.plan", "(move visitor porch hall)\n");
    let point = hover_text(&mut client, "s.story", &position(story, "cellar :when"));
    assert!(point.contains("of stories with no manager, and **0%** with `drama`"), "{point}");
    let step = hover_text(&mut client, "walk.plan", &json!({ "line": 0, "character": 2 }));
    assert!(
        step.contains("The best intervention here is `smoke`")
            && step.contains("\\*Thick\\* smoke"),
        "{step}"
    );
}

#[test]
fn tests_are_listed_with_their_answers_and_a_baseline_hides_what_it_accepts() {
    let (mut client, _) = office();
    let story = "(define (story s) (:test cellar (never (at visitor cellar))))";
    client.write("problem.story", story);
    client.open("problem.story", story);
    client.wait_until(|it| it.has("problem.story", "failed-test"));
    let tests = client.request("workspace/executeCommand", json!({ "command": "aem.tests" }));
    assert_eq!([&tests[0]["name"], &tests[0]["answer"]], ["cellar", "no"]);

    let folder =
        tower_lsp::lsp_types::Url::parse(&client.url(".")).unwrap().to_file_path().unwrap();
    let mut update = std::process::Command::new(env!("CARGO_BIN_EXE_aem"));
    update.args(["check", "--update-baseline"]).current_dir(folder).output().unwrap();
    client.wait_until(|it| {
        !it.has("problem.story", "failed-test") && !it.has("domain.pddl", "dead-end")
    });
}
