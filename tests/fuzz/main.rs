//! A seeded fuzzer for PDDL, story files, plans and typed commands.
//!
//! It fails on a panic, on a case that goes far past its budget, and where `fmt` or `--fix` changes a verdict.
//! `AEM_FUZZ_MINUTES=20` runs it for that long, and `AEM_FUZZ_SEED=N` starts it from that case.

mod mutate;

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

use aem_diagnostics::{Category, Rule, Span};
use aem_engine::{Cancel, Task};
use aem_ide::editor::Editor;
use aem_ide::{Analyses, Checked, Workspace};
use aem_language::{Dialogue, Interpreter};
use aem_syntax::{TextRange, TextSize};
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::mutate::{mutate, place};

const CASES: u64 = 2000;
const MAX_FAILURES: usize = 10;
const EFFORT: f64 = 0.005;
/// Grounding has its whole budget at any effort. A case grounds up to four times, each in under ten seconds.
const PATIENCE: Duration = Duration::from_secs(60);

type Files = Vec<(PathBuf, String)>;

static SEEDS: LazyLock<Vec<Files>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let examples =
        ["office", "ferry", "princess", "comedy"].map(|it| root.join("examples").join(it));
    let entries = |folder: &Path| aem_project::walk(folder, None).into_iter();
    let own =
        ["market", "market", "favour", "vigil"].map(|it| root.join("tests/fuzz/seeds").join(it));
    let read = |path: PathBuf| {
        (
            Path::new("/").join(path.file_name().expect("a file")),
            std::fs::read_to_string(&path).expect("text"),
        )
    };
    examples.iter().chain(&own).map(|folder| entries(folder).map(read).collect()).collect()
});

fn mutant(rng: &mut SmallRng) -> Files {
    let mut files = SEEDS.choose(rng).expect("a seed").clone();
    for _ in 0..[1, 1, 1, 2, 3, 6][rng.random_range(0..6)] {
        let donor = &SEEDS.choose(rng).and_then(|it| it.choose(rng)).expect("a file").1;
        let index = rng.random_range(0..files.len());
        mutate(&mut files[index].1, donor, rng);
    }
    files
}

fn check(workspace: &Workspace, analyses: &Analyses) -> Checked {
    let layout = workspace.layout();
    for &world in &layout.worlds {
        if let Some(job) = workspace.prepare(world, &workspace.plan_files(layout), analyses) {
            job.run(analyses, Cancel::default(), &|| {});
        }
    }
    let checked = workspace.check(layout, analyses);
    for found in &checked.diagnostics {
        assert_ne!(found.rule, Rule::InternalError, "{}", found.message);
        let edits = found.fixes.iter().flat_map(|fix| fix.edits()).map(|edit| edit.span);
        for span in found.labels.iter().map(|it| it.span).chain(edits).chain([found.span]) {
            assert!(workspace.text(span.file).get(std::ops::Range::from(span.range)).is_some());
        }
    }
    checked
}

/// The verdicts of the worlds that have any, and what was found by playing.
fn gist(checked: &Checked) -> Vec<&'static str> {
    let settled = checked.worlds.iter().filter(|it| it.goal.name() != "unknown");
    let played = checked.diagnostics.iter().filter(|it| it.rule.category() == Category::Play);
    let verdicts = settled.flat_map(|it| [it.goal.name(), it.dead_ends.name()]);
    verdicts.chain(played.map(|it| it.rule.code()).sorted()).collect()
}

fn ask_the_editor(editor: Editor<'_>, checked: &Checked, rng: &mut SmallRng) {
    for file in editor.workspace.files() {
        let text = editor.workspace.text(file);
        assert_eq!(aem_syntax::parse_plan(text).root().0.text(), text);
        _ = (editor.outline(file), editor.tokens(file), editor.folds(file), editor.lenses(file));
        _ = (editor.hints(file, TextRange::up_to(TextSize::of(text))), editor.positions(file));
        for _ in 0..4 {
            let at = TextSize::new(place(text, rng) as u32);
            _ = (
                editor.hover(file, at),
                editor.completions(file, at),
                editor.signature_help(file, at),
            );
            _ = (
                editor.rename(file, at, "fresh"),
                editor.definitions(file, at),
                editor.hovered_worlds(file).next().and_then(|it| editor.subject(it, file, at)),
            );
            _ = editor.actions(Span::new(file, TextRange::empty(at)), &checked.diagnostics);
        }
    }
}

fn type_commands(task: &Task, interpreter: &Interpreter, rng: &mut SmallRng) -> Option<()> {
    let (mut state, mut dialogue) = (task.initial_state(), Dialogue::default());
    for _ in 0..4 {
        let (action, next) = task.moves(&state).choose(rng)?.clone();
        let mut line = interpreter.narrator.command(action);
        for _ in 0..rng.random_range(0..3) {
            mutate(&mut line, "please don't ask him why, then put it all back and wait?", rng);
        }
        for line in [&line, "yes", "x it", "take all", "go back"] {
            interpreter.understand(line, &state, &mut dialogue);
        }
        let narrator = &interpreter.narrator;
        _ = (narrator.aim(), narrator.look(&state), narrator.inventory(&state));
        state = next;
    }
    Some(())
}

/// Says whether a world was analysed.
fn try_case(files: &Files, rng: &mut SmallRng) -> bool {
    let (mut workspace, analyses) = (Workspace::default(), Analyses::default());
    workspace.overrides.effort = Some(EFFORT);
    files.iter().for_each(|(path, text)| _ = workspace.set_file(path, Ok(text.clone())));
    let before = check(&workspace, &analyses);
    let layout = workspace.layout().clone();
    ask_the_editor(
        Editor { workspace: &workspace, layout: &layout, analyses: &analyses },
        &before,
        rng,
    );
    let tasks = layout
        .worlds
        .iter()
        .filter_map(|&it| Some((it, workspace.ground(it)?.ok()?)))
        .collect_vec();
    for (world, task) in &tasks {
        type_commands(task, &Interpreter::new(task, workspace.wording(*world)), rng);
    }

    for &file in &layout.files {
        let Some(text) = workspace.formatted(file) else { continue };
        let path = workspace.path(file).to_owned();
        workspace.set_file(&path, Ok(text.clone()));
        assert_eq!(workspace.formatted(file), Some(text), "a second `fmt` changes it");
    }
    assert_eq!(gist(&check(&workspace, &analyses)), gist(&before), "`fmt` changes it");
    workspace.apply_safe_fixes(&layout);
    let after = check(&workspace, &analyses);
    for (old, new) in
        before.worlds.iter().zip(&after.worlds).filter(|(it, _)| it.goal.name() != "unknown")
    {
        assert_eq!(
            (old.goal.name(), old.dead_ends),
            (new.goal.name(), new.dead_ends),
            "`--fix` changes it"
        );
    }
    !tasks.is_empty()
}

/// On a thread of its own, which is left behind if it never ends.
fn watch(seed: u64) -> Result<bool, String> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let (files, (sender, receiver)) = (mutant(&mut rng), mpsc::channel());
    let shown =
        files.iter().map(|(path, text)| format!("== {}\n{text}", path.display())).join("\n");
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || sender.send(try_case(&files, &mut rng))).expect("a thread");
    receiver.recv_timeout(PATIENCE).map_err(|why| format!("AEM_FUZZ_SEED={seed}: {why}\n{shown}"))
}

#[test]
fn no_text_breaks_it() {
    let setting =
        |name: &str| std::env::var(name).map_or(0, |it| it.parse::<u64>().expect("a number"));
    let (first, end) = (
        setting("AEM_FUZZ_SEED"),
        Instant::now() + Duration::from_secs(60 * setting("AEM_FUZZ_MINUTES")),
    );
    // The threads that wait must not be those that the engine shares its work among.
    let pool = rayon::ThreadPoolBuilder::new().build().expect("threads");
    let (mut next, mut analysed, mut failures) = (first, 0, Vec::new());
    while next == first || (Instant::now() < end && failures.len() < MAX_FAILURES) {
        let outcomes: Vec<_> =
            pool.install(|| (next..next + CASES).into_par_iter().map(watch).collect());
        analysed += outcomes.iter().filter(|it| **it == Ok(true)).count() as u64;
        failures.extend(outcomes.into_iter().filter_map(Result::err));
        next += CASES;
    }
    println!("cases {first} to {next}, of which {analysed} had a world to analyse");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(5 * analysed > next - first, "too few cases get past the parser");
}
