//! After any edits, the server shows what a cold `aem check` does.

use std::process::Command;

use aem_diagnostics::{Category, Rule};
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::client::{Client, example, position_at};

const INSERTIONS: [&str; 9] =
    ["(", ")", " ", "\n", "; note\n", "x", "?p", "; aem: allow(dead-end)\n", "(not "];

/// A range to replace, and its replacement. Removing a whole atom tends to leave the world analysable.
fn random_edit(rng: &mut SmallRng, text: &str, original: &str) -> (std::ops::Range<usize>, String) {
    let at = rng.random_range(0..=text.len());
    match rng.random_range(0..10) {
        0 | 1 => (at..at, INSERTIONS.choose(rng).copied().unwrap_or_default().to_owned()),
        2 => (at..text.len().min(at + rng.random_range(1..6)), String::new()),
        3..6 => (0..text.len(), original.to_owned()),
        _ => {
            let close = text[at..].find(')').map_or(at, |it| at + it + 1);
            let open = text[..close]
                .rfind('(')
                .filter(|&open| text[open..close].matches(')').count() == 1);
            (open.unwrap_or(close)..close, String::new())
        }
    }
}

/// Folding leaves out the notes of slips, and the editor has its own words for an empty file.
fn compared<'m>(code: &Value, message: &'m str) -> &'m str {
    let rule = code.as_str().and_then(Rule::from_code).expect("a rule");
    if rule.category() == Category::Slip {
        message.lines().next().unwrap_or_default()
    } else if rule == Rule::UnreadableFile && message.contains(" is empty") {
        "empty"
    } else {
        message
    }
}

fn cold_check(client: &Client, files: &[(&str, String)]) -> Vec<String> {
    let folder = client.root.with_file_name("cold");
    std::fs::create_dir_all(&folder).expect("it is writable");
    for (name, text) in files {
        std::fs::write(folder.join(name), text).expect("it is writable");
    }
    let output = Command::new(env!("CARGO_BIN_EXE_aem"))
        .current_dir(folder)
        .args(["check", "--format", "json"])
        .output()
        .expect("it runs");
    let checked: Value = serde_json::from_slice(&output.stdout).expect("JSON");
    let line = |code: &Value, it: &Value, message: &str| {
        let [line, column, end_line, end_column] = ["line", "column", "end_line", "end_column"]
            .map(|key| it[key].as_u64().map(|it| it - 1));
        json!([it["file"], code, [line, column, end_line, end_column], compared(code, message)])
            .to_string()
    };
    let mut lines = Vec::new();
    for found in checked["diagnostics"].as_array().into_iter().flatten() {
        let message = found["message"].as_str().expect("a message");
        // The editor shows each of the slips that the command line folds.
        let folded = message.strip_suffix(" others like it)").and_then(|it| it.rsplit_once(" ("));
        let (message, count) =
            folded.map_or((message, 0), |(it, count)| (it, count.parse().expect("a count")));
        let texts = |key| found[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        let why = texts("why").next().map(|_| format!("Why: {}.", texts("why").join("; ")));
        let text = [message].into_iter().chain(why.as_deref()).chain(texts("notes")).join("\n");
        lines.push(line(&found["code"], found, &text));
        for other in found["related"].as_array().into_iter().flatten().rev().take(count) {
            lines.push(line(&found["code"], other, other["message"].as_str().expect("a message")));
        }
    }
    lines.into_iter().sorted().collect()
}

#[test]
fn the_server_agrees_with_a_cold_check() {
    let mut codes = std::collections::BTreeSet::new();
    for seed in 0..6 {
        let mut rng = SmallRng::seed_from_u64(seed);
        let mut client = Client::on("office");
        let originals = [
            ("domain.pddl", example("office/domain.pddl")),
            ("problem.pddl", example("office/problem.pddl")),
            ("night.story", "(define (story night)\n  (:problem enter-the-office)\n  (:player visitor))\n".to_owned()),
            ("walk.plan", "(move visitor porch hall)\n(take visitor brass-key hall)\n(move visitor hall cellar)\n".to_owned()),
        ];
        let mut files = originals.clone();
        for (name, text) in &files {
            client.open(name, text);
        }
        for version in 1..=90 {
            let index = [0, 0, 0, 1, 1, 1, 2, 3][rng.random_range(0..8)];
            let (name, text) = &mut files[index];
            let (range, replacement) = random_edit(&mut rng, text, &originals[index].1);
            let place = json!({ "start": position_at(text, range.start), "end": position_at(text, range.end) });
            client.change(name, version, json!([{ "range": place, "text": replacement }]));
            text.replace_range(range, &replacement);
            if version % 3 > 0 {
                continue;
            }
            client.settle();
            let shown = files.iter().flat_map(|(name, _)| {
                client.diagnostics(name).into_iter().map(move |it| (name, it))
            });
            let shown = shown.map(|(name, it)| {
                codes.insert(it["code"].to_string());
                let start = &it["range"]["start"];
                let end = &it["range"]["end"];
                json!([
                    name,
                    it["code"],
                    [start["line"], start["character"], end["line"], end["character"]],
                    compared(&it["code"], it["message"].as_str().expect("a message"))
                ])
                .to_string()
            });
            assert_eq!(
                shown.sorted().collect_vec(),
                cold_check(&client, &files),
                "seed {seed}, edit {version}"
            );
        }
    }
    assert!(
        ["syntax", "dead-end", "unreachable-goal", "failed-step"]
            .iter()
            .all(|it| codes.contains(&format!("\"{it}\""))),
        "{codes:?}"
    );
}
