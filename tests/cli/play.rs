//! `aem play`: from a pipe, over the protocol, and as a web server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{Office, Output, repository};

const TO_THE_GOAL: &str = "go to the hall\ngrab the key\nwalk into the kitchen\ngo to the lounge\nunlock the office\nenter the office\n";
const TO_THE_DEAD_END: &str = "go to the hall\ntake the key\ngo down to the cellar\nburn the key\n";

impl Office {
    fn spawn(&self, arguments: &str) -> Child {
        Command::new(env!("CARGO_BIN_EXE_aem"))
            .current_dir(self.0.path())
            .args(["play", "."].into_iter().chain(arguments.split_whitespace()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("it starts")
    }

    fn play(&self, arguments: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = self.spawn(arguments);
        // One that refuses to start reads nothing.
        let _ = child.stdin.take().expect("a pipe").write_all(input.as_ref());
        child.wait_with_output().expect("it exits").into()
    }

    fn converse(&self, arguments: &str, requests: &[Value]) -> Vec<Value> {
        let output = self.play(&format!("--stdio {arguments}"), requests.iter().join("\n"));
        output.stdout.lines().map(|line| serde_json::from_str(line).expect("JSON")).collect()
    }

    fn playtests(&self) -> Vec<Value> {
        let files = self.0.path().join("problem.playtests").read_dir().expect("a folder").flatten();
        files
            .map(|it| {
                serde_json::from_slice(&std::fs::read(it.path()).expect("a file")).expect("JSON")
            })
            .collect()
    }
}

/// A copy of `examples/comedy`, in which Theo has these traits.
fn comedy(traits: &str) -> Office {
    let comedy = Office(tempfile::TempDir::new().expect("a temporary folder"));
    for name in ["domain.hddl", "problem.hddl", "problem.story"] {
        let text = std::fs::read_to_string(repository().join("examples/comedy").join(name));
        comedy
            .write(name, text.expect("the example").replace("(nosy 0.5) (tactless -0.5)", traits));
    }
    comedy
}

fn saying(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(|text| json!({ "op": "say", "text": text }))
}

#[test]
fn a_pipe_plays_to_the_goal_and_the_saved_plan_replays() {
    let office = Office::new();
    let played = office.play("--manager idle --save won.plan", TO_THE_GOAL.replace('\n', "\r\n"));
    assert!(
        played.stdout.ends_with("You have won.\n") && !played.stdout.contains('?'),
        "{}",
        played.stdout
    );
    assert_eq!(office.text("won.plan").lines().filter(|it| it.starts_with('(')).count(), 6);
    assert!(!office.aem("check .").stdout.contains("won.plan"));
    assert!(
        office.play("--replay won.plan", "next\n".repeat(6)).stdout.ends_with("You have won.\n")
    );
    assert!(!office.0.path().join("problem.playtests").exists());
    let saved = office.text("won.plan");
    assert_eq!(office.play("--save won.plan", "look\nquit\n").status, 0);
    assert_eq!(office.play("--replay won.plan --save won.plan", "next\n").status, 2);
    assert_eq!(office.text("won.plan"), saved);
}

#[test]
fn idle_lets_the_player_into_the_dead_end_and_exact_does_not() {
    let office = Office::new();
    let idle = office.play("--manager idle", format!("{TO_THE_DEAD_END}undo\ninventory\n")).stdout;
    let (_, afterwards) = idle.split_once("This is a dead-end").expect("a dead-end");
    assert!(afterwards.contains("Undone.") && afterwards.contains("brass key"), "{idle}");
    let exact = office.play("--manager exact", TO_THE_DEAD_END).stdout;
    assert!(exact.contains("You can't") && !exact.contains("dead-end"), "{exact}");
}

#[test]
fn saving_replaces_only_a_playthrough() {
    let office = Office::new();
    let (before, refused) =
        (office.text("domain.pddl"), office.play("--save domain.pddl", "wait\n"));
    assert!(
        refused.status == 2 && refused.stderr.contains("is not a playthrough"),
        "{}",
        refused.stderr
    );
    assert_eq!(office.text("domain.pddl"), before);
}

#[test]
fn the_author_sees_when_the_story_became_impossible() {
    let requests = saying(TO_THE_DEAD_END).chain([json!({ "op": "insight" })]).collect_vec();
    let answers = Office::new().converse("--manager idle", &requests);
    let moments = answers[4]["moments"].as_array().expect("moments");
    assert_eq!(
        moments.iter().map(|it| it["is_fatal"] == true).collect_vec(),
        [false, false, false, false, true]
    );
    assert_eq!(moments[4]["value"], -100.0);
}

#[test]
fn a_bad_request_gets_an_error_and_the_game_goes_on() {
    let long = format!(r#"{{"op":"say","text":"{}"}}"#, "a".repeat(100_000));
    let input = [
        "nonsense",
        r#"{"op":"fly"}"#,
        r#"{"op":"act","move":"(take visitor brass-key hall)"}"#,
        r#"{"op":"undo"}"#,
        &long,
        r#"{"op":"moves"}"#,
    ];
    let output = Office::new().play("--stdio", input.join("\n")).stdout;
    let failed = output.lines().map(|it| it.starts_with(r#"{"error""#)).collect_vec();
    assert_eq!(failed, [true, true, true, true, true, false], "{output}");
}

#[test]
fn a_finished_game_is_stored_at_once_and_its_ratings_join_it() {
    let (office, rating) = (Office::new(), json!({ "rating": 4, "confidence": 5 }));
    let start = json!({ "op": "start", "profile": { "experience": 2, "times_played": 0 } });
    let mut requests = [start].into_iter().chain(saying(TO_THE_GOAL)).collect_vec();
    office.converse("--manager idle", &requests);
    assert_eq!(office.playtests()[0]["outcome"], "won");
    requests.push(json!({ "op": "rate", "ratings": { "overall": rating } }));
    office.converse("--manager idle", &requests);
    let overall = office.playtests().into_iter().map(|it| it["ratings"]["overall"].clone());
    assert_eq!(overall.sorted_by_key(Value::is_null).collect_vec(), [rating, Value::Null]);
}

fn begin() -> Value {
    json!({ "op": "start", "profile": { "experience": 2, "times_played": 0 } })
}

fn in_game(game: &Value, mut request: Value) -> Value {
    request["game"] = game.clone();
    request
}

#[test]
fn a_sitting_is_one_record_however_often_its_ending_is_undone() {
    let office = Office::new();
    let lines = format!("{TO_THE_DEAD_END}{}undo\n", "undo\nburn the key\n".repeat(3));
    office.converse("--manager idle", &[begin()].into_iter().chain(saying(&lines)).collect_vec());
    let [playtest] = &office.playtests()[..] else { panic!("{:?}", office.playtests()) };
    assert_eq!(
        (&playtest["outcome"], playtest["moves"].as_array().unwrap().len()),
        (&json!("playing"), 3)
    );
    assert_eq!(
        playtest["journal"]["steps"].as_array().unwrap().iter().filter(|it| *it == "undo").count(),
        4
    );
}

#[test]
fn a_resumed_game_goes_on_as_if_it_had_never_stopped() {
    let (before, after) =
        ("Theo, be nice\nx diary\nwait\nwait\nundo\nwait\n", "wait\n".repeat(12) + "undo\n");
    let log = json!({ "op": "log" });
    let whole =
        [begin()].into_iter().chain(saying(before)).chain(saying(&after)).chain([log.clone()]);
    let unbroken = comedy("(tactless 2)").converse("", &whole.collect_vec()).pop().unwrap();

    let comedy = comedy("(tactless 2)");
    let first = comedy.converse("", &[begin()].into_iter().chain(saying(before)).collect_vec());
    let game = &first[0]["state"]["game"];
    assert_eq!(&comedy.converse("", &[json!({ "op": "state" })])[0]["state"]["unfinished"], game);
    let rest = saying(&after).chain([log]).map(|it| in_game(game, it));
    assert_eq!(
        comedy.converse("", &rest.collect_vec()).pop().unwrap()["events"],
        unbroken["events"]
    );
    assert_eq!(comedy.playtests().len(), 1);
}

#[test]
fn the_record_wins_over_a_manager_that_would_now_reply_otherwise() {
    let comedy = comedy("(nosy 50)");
    let first = comedy
        .converse("", &[begin()].into_iter().chain(saying(&"wait\n".repeat(6))).collect_vec());
    comedy.write("problem.story", comedy.text("problem.story").replace("(nosy 50)", "(nosy -50)"));
    let resumed =
        comedy.converse("", &[in_game(&first[0]["state"]["game"], json!({ "op": "state" }))]);
    assert_eq!(resumed[0]["state"]["facts"], first[6]["state"]["facts"]);
}

#[test]
fn a_game_that_two_programs_go_on_with_is_kept_twice_and_rated_once() {
    let office = Office::new();
    let site = Site::new(&office, "--manager idle");
    let call = |request: Value| -> Value {
        serde_json::from_str(site.send(POST, &request.to_string()).lines().last().unwrap()).unwrap()
    };
    let game = call(begin())["state"]["game"].clone();
    call(json!({ "op": "rate", "ratings": { "overall": { "rating": 4, "confidence": 5 } } }));
    office.converse("--manager idle", &[in_game(&game, json!({ "op": "say", "text": "hall" }))]);
    call(json!({ "op": "say", "text": "wait" }));
    let kept = office
        .playtests()
        .into_iter()
        .map(|it| (it["moves"].as_array().unwrap().len(), it["ratings"]["overall"].is_null()));
    assert_eq!(kept.sorted().collect_vec(), [(0, true), (1, false)]);
}

#[test]
fn a_game_that_an_edit_has_broken_is_refused_and_its_record_is_kept() {
    let office = Office::new();
    let first = office.converse(
        "--manager idle",
        &[begin()].into_iter().chain(saying("hall\ntake key")).collect_vec(),
    );
    let stored = office.playtests();
    office.write(
        "problem.pddl",
        office.text("problem.pddl").replace("brass-key hall", "brass-key kitchen"),
    );
    let wait = json!({ "op": "say", "text": "wait" });
    let answers = office
        .converse("--manager idle", &[in_game(&first[0]["state"]["game"], wait.clone()), wait]);
    assert!(
        answers[0]["error"].as_str().unwrap().contains("the story has changed"),
        "{}",
        answers[0]
    );
    assert_eq!(answers[1]["state"]["here"], "porch");
    assert_eq!(office.playtests(), stored);
}

#[test]
fn a_journey_is_one_turn_to_undo_and_describes_only_its_end() {
    let told = Office::new()
        .play("--manager idle", "hall\nkitchen\nlounge\ngo to the porch\nundo\n")
        .stdout;
    let journey = "You move to the kitchen.\nYou move to the hall.\nYou move to the porch.\nYou are at the porch.";
    assert!(told.contains(journey) && told.contains("Undone. You are at the lounge."), "{told}");
}

#[test]
fn a_damaged_playtest_is_reported_and_skipped() {
    let (office, stored) = (Office::new(), include_str!("../models/playtest-1.json"));
    office.write("problem.playtests/whole.json", stored);
    office.write("problem.playtests/cut.json", &stored[..stored.len() / 2]);
    office.write("problem.playtests/newer.json", r#"{"aem_playtest": 99}"#);
    let Output { status, stderr, .. } = office.play("", "wait\n");
    assert!(
        status == 0
            && stderr.contains("cut.json` is skipped")
            && stderr.contains("needs a newer aem"),
        "{stderr}"
    );
    assert!(!stderr.contains("whole.json"));
}

#[test]
fn an_export_names_its_managers_and_replaces_no_file_of_the_world() {
    let office = Office::new();
    let told = office.aem("export .").stdout;
    assert!(
        told.contains(
            "Its manager is `exact`. A game can also ask for `idle`, `mediation`, `safe` or `mcts`."
        ),
        "{told}"
    );
    let first = office.bytes("enter-the-office.aem");
    assert_eq!(
        (office.aem("export . --threads 1").status, office.bytes("enter-the-office.aem")),
        (0, first)
    );
    assert!(office.aem("export . --max-states 0").stdout.contains("Its manager is `safe`."));
    for (arguments, why) in [
        ("--output domain.pddl", "named like a file of the world"),
        ("--think 5", "no clock"),
        ("--manager learned", "needs a model"),
    ] {
        let refused = office.aem(&format!("export . {arguments}"));
        assert!(refused.status == 2 && refused.stderr.contains(why), "{}", refused.stderr);
    }
}

#[test]
fn the_example_client_plays_to_the_end() {
    let folder = Path::new(env!("CARGO_BIN_EXE_aem")).with_file_name("");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&inherited)));
    let mut client = Command::new("python3");
    client.current_dir(repository()).env("PATH", path.expect("a path"));
    let output = Output::from(
        client
            .args(["examples/client/play.py", "examples/office", "exact"])
            .output()
            .expect("Python"),
    );
    assert!(output.stdout.ends_with("You have won.\nwon\n"), "{}", output.stderr);
}

/// With its host and port, and its secret.
struct Site(Child, String, String);

impl Site {
    fn new(office: &Office, arguments: &str) -> Self {
        let (mut child, mut line) = (office.spawn(&format!("--web {arguments}")), String::new());
        BufReader::new(child.stdout.as_mut().expect("a pipe"))
            .read_line(&mut line)
            .expect("an address");
        let (host, secret) = line.split('/').skip(2).next_tuple().expect("an address");
        Self(child, host.to_owned(), format!("/{secret}"))
    }

    /// `OWN` stands for the site's host and port.
    fn send(&self, head: &str, body: &str) -> String {
        let (mut stream, mut answer) =
            (TcpStream::connect(&self.1).expect("it listens"), String::new());
        let head = head.replace("OWN", &self.1).replace('\n', "\r\n");
        write!(
            stream,
            "{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .expect("it reads");
        stream.read_to_string(&mut answer).expect("it answers");
        answer
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).expect("it stops");
    }
}

const POST: &str = "POST /api HTTP/1.1\nHost: OWN\nContent-Type: application/json";

#[test]
fn the_page_answers_only_its_own_origin_and_reads_no_file() {
    let office = Office::new();
    let site = Site::new(&office, "");
    let forwarded = |secret: &str, host, origin| {
        format!(
            "POST {secret}/api HTTP/1.1\nHost: {host}\nOrigin: {origin}\nContent-Type: application/json"
        )
    };
    for (head, status) in [
        ("GET / HTTP/1.1\nHost: OWN", "200"),
        (&format!("{POST}\nOrigin: http://OWN"), "200"),
        (&format!("{POST}\nOrigin: http://elsewhere.example"), "403"),
        (&format!("{POST}\nOrigin: null"), "403"),
        ("GET / HTTP/1.1\nHost: elsewhere.example", "403"),
        ("GET / HTTP/1.1\nHost: localhost.elsewhere.example:80", "403"),
        (&forwarded("", "localhost:9", "http://localhost:9"), "200"),
        (&forwarded("", "localhost:9", "http://localhost:8"), "403"),
        (&forwarded(&site.2, "proxy.example", "https://proxy.example"), "200"),
        (&forwarded("/0123456789abcdef", "proxy.example", "https://proxy.example"), "403"),
        ("POST /api HTTP/1.1\nHost: OWN\nContent-Type: text/plain", "415"),
        ("GET /domain.pddl HTTP/1.1\nHost: OWN", "404"),
        ("GET /../domain.pddl HTTP/1.1\nHost: OWN", "404"),
    ] {
        assert_eq!(site.send(head, r#"{"op":"state"}"#).split(' ').nth(1), Some(status), "{head}");
    }
}

#[test]
fn a_stalled_request_holds_up_no_other() {
    let office = Office::new();
    let site = Site::new(&office, "");
    let mut stalled = TcpStream::connect(&site.1).expect("it listens");
    let head = POST.replace("OWN", &site.1).replace('\n', "\r\n");
    write!(stalled, "{head}\r\nContent-Length: 5000\r\nExpect: 100-continue\r\n\r\n")
        .expect("it reads");
    // The server says this as it starts to wait for the body.
    assert!(BufReader::new(&stalled).lines().next().unwrap().unwrap().contains("100"));
    assert!(site.send(POST, r#"{"op":"state"}"#).contains("enter-the-office"));
}

#[test]
fn in_real_time_the_manager_acts_while_the_player_does_not() {
    let comedy = comedy("(nosy 50)");
    let mut child = comedy.spawn("--real-time=0.01");
    let input = child.stdin.take().expect("a pipe");
    let mut lines =
        BufReader::new(child.stdout.take().expect("a pipe")).lines().map_while(Result::ok);
    assert!(lines.any(|it| it.ends_with("You have won.")));
    drop(input);
    assert!(child.wait().expect("it exits").success());
}

#[test]
fn a_spectator_meddles_in_english_and_sees_the_setbacks() {
    let comedy = comedy("(nosy 50) (tactless 50)");
    let tells = |lines: &str, parts: &[&str]| {
        let told = comedy.play("", format!("{lines}\n{}", "wait\n".repeat(80))).stdout;
        assert!(parts.iter().all(|it| told.contains(it)), "{told}");
    };
    tells(
        "hide the diary\nsteal the diary",
        &["Theo tries to read the diary, but the diary is not at the bedroom.", "She says no."],
    );
    tells(
        "Theo, be nice\nmove the diary to the kitchen",
        &["Theo takes that to heart.", "You move the diary to the kitchen.", "She says yes."],
    );
    tells(
        "tell Theo that Noor likes tulips",
        &["Theo buys the tulips.", "The story ends: turned down."],
    );
}

#[test]
fn a_character_says_why_and_thinks_again_when_told_something_new() {
    let comedy = comedy("(nosy 50)");
    let waits = saying(&"wait\n".repeat(40)).collect_vec();
    let has = |answer: &Value, text| answer["events"].to_string().contains(text);
    let rounds =
        comedy.converse("", &waits).iter().position(|it| has(it, "reads the diary")).unwrap();
    // Two rounds later he has set out for the shop, with the cactus in mind.
    let mut requests = waits[..rounds + 3].to_vec();
    requests.extend(saying("why is Theo doing that?\ntell Theo that Noor likes tulips"));
    requests.extend(waits.into_iter().chain([json!({ "op": "insight" })]));
    let answers = comedy.converse("", &requests);
    let why =
        "Theo wants to go to the shop, in order to get a gift for Noor, in order to win Noor over.";
    assert!(has(&answers[rounds + 3], why), "{}", answers[rounds + 3]["events"]);
    assert!(has(&answers[rounds + 4], "Theo has second thoughts."));
    assert!(
        answers.iter().any(|it| has(it, "Theo buys the tulips"))
            && !answers.iter().any(|it| has(it, "buys the cactus"))
    );
    let moments = answers.last().unwrap()["moments"].as_array().unwrap();
    let reading = moments.iter().find(|it| it["what"] == "(read theo diary bedroom)").unwrap();
    assert!(
        reading["reason"]
            .as_str()
            .unwrap()
            .starts_with("Theo wants to learn what Noor likes, in order to"),
        "{reading}"
    );
}

#[test]
fn a_plot_that_is_over_before_it_starts_is_no_crash() {
    let office = crate::Office::new();
    office.write(
        "s.story",
        "(define (story s) (:problem enter-the-office) (:ending home (not (at visitor hall)))
           (:plot-point key :when (has visitor brass-key)) (:synthetic-interventions))",
    );
    for command in ["eval . --games 5", "play . --manager ttd", "play . --manager drama"] {
        assert_eq!(office.aem(command).status, 0, "{command}");
    }
}
