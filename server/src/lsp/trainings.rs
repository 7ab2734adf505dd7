//! Runs `aem-train` as a child process, on the text as it is in the editor.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, PipeReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use aem_ide::{Workspace, WorldFiles};
use anyhow::{Context, ensure};
use itertools::Itertools;
use serde::Deserialize;
use tempfile::TempDir;
use tower_lsp::Client;
use tower_lsp::lsp_types::{self as lsp, MessageType};

use super::progress::{self, Reporter};
use super::stamp::Stamp;
use super::state::{Shared, State};
use crate::trainer;

/// The editor is asked to redraw its lenses no more often than this.
const REFRESH: Duration = Duration::from_secs(2);
/// Of what the trainer says that is not JSON, as an error is not.
const MAX_LINES: usize = 3;

struct Training {
    child: Child,
    /// Names its progress report.
    token: String,
    news: String,
    was_stopped: bool,
}

impl Training {
    fn stop(&mut self) {
        self.was_stopped = true;
        // It fails only where the child has ended already.
        let _ = self.child.kill();
    }
}

#[derive(Default)]
pub(super) struct Trainings {
    /// By the path of the model.
    running: BTreeMap<PathBuf, Training>,
    /// For the trainer's `--device`, where the user has chosen one.
    pub(super) device: Option<String>,
    /// Grows whenever there is more to show.
    pub(super) version: usize,
}

impl Trainings {
    /// `None` where that model is not being trained.
    pub(super) fn news_of(&self, model: &Path) -> Option<&str> {
        Some(&self.running.get(model)?.news)
    }

    pub(super) fn stop(&mut self, model: &Path) {
        if let Some(training) = self.running.get_mut(model) {
            training.stop();
        }
    }

    /// For the cancel button of a progress report.
    pub(super) fn stop_by_token(&mut self, token: &str) {
        if let Some(training) = self.running.values_mut().find(|it| it.token == token) {
            training.stop();
        }
    }

    pub(super) fn stop_all(&mut self) {
        for training in self.running.values_mut() {
            training.stop();
        }
    }

    fn insert(&mut self, model: PathBuf, training: Training) {
        self.running.insert(model, training);
        self.version += 1;
    }

    fn set_news(&mut self, model: &Path, news: String) {
        if let Some(training) = self.running.get_mut(model) {
            training.news = news;
        }
        self.version += 1;
    }

    fn remove(&mut self, model: &Path) -> Option<Training> {
        self.version += 1;
        self.running.remove(model)
    }
}

/// `state` is that of `shared`, which the caller has locked.
pub(super) fn start(
    state: &mut State,
    world: WorldFiles,
    shared: &Arc<Shared>,
    client: &Client,
) -> anyhow::Result<()> {
    let workspace = &state.documents.workspace;
    let model = workspace.model_path(world);
    let is_running = state.trainings.running.contains_key(&model);
    ensure!(!is_running, "this world's manager is being trained already");
    let earlier = Stamp::of(&model);
    let copies = TempDir::new()?;
    let device = state.trainings.device.as_deref();
    let (child, output) = spawn_trainer(workspace, world, device, copies.path())?;

    let token = format!("aem-train-{}", child.id());
    let news = "starting".to_owned();
    let mut reporter = None;
    if state.client.supports("/window/workDoneProgress") {
        let title = format!("Training `{}`", workspace.world_name(world));
        let begun =
            progress::begin(client, lsp::NumberOrString::String(token.clone()), &title, true);
        let _ = begun.send((news.clone(), Some(0)));
        reporter = Some(begun);
    }
    state.trainings.insert(model.clone(), Training { child, token, news, was_stopped: false });
    state.has_news = true;

    let shared = shared.clone();
    let client = client.clone();
    let runtime = tokio::runtime::Handle::current();
    Ok(super::spawn("trainer", move || {
        let last_words = follow(output, copies, &shared, &model, reporter);
        let training = shared.announce(|state| state.trainings.remove(&model));
        let (kind, message) = conclude(training, last_words, Stamp::of(&model) != earlier);
        runtime.spawn(async move { client.show_message(kind, message).await });
    })?)
}

/// Gives the child, and all that it writes. It reads copies of the world's files, which are made in `folder`.
fn spawn_trainer(
    workspace: &Workspace,
    world: WorldFiles,
    device: Option<&str>,
    folder: &Path,
) -> anyhow::Result<(Child, PipeReader)> {
    let mut command = trainer::command()?;
    let files = [
        ("domain.pddl", Some(world.domain)),
        ("problem.pddl", world.problem),
        ("world.story", world.story),
    ];
    for (name, file) in files {
        if let Some(file) = file {
            std::fs::write(folder.join(name), workspace.text(file))?;
            command.arg(folder.join(name));
        }
    }
    let task = workspace.ground(world).and_then(Result::ok);
    let walkthroughs = task.map(|task| workspace.walkthroughs_of(world, &task)).unwrap_or_default();
    for (number, plan) in walkthroughs.iter().enumerate() {
        let path = folder.join(format!("{number}.plan"));
        std::fs::write(&path, plan.iter().join("\n"))?;
        command.arg(path);
    }
    command.args(device.map(|device| format!("--device={device}")));
    command.args(["--format", "json", "--effort", &workspace.settings(world).effort.to_string()]);
    command.arg("--model").arg(workspace.model_path(world));
    let (output, input) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
    Ok((command.spawn().context("cannot start `aem-train`")?, output))
}

/// A line of `aem-train --format json`.
#[derive(Deserialize)]
struct Line {
    message: String,
    /// The last line has none.
    fraction: Option<f64>,
}

/// Passes on the trainer's progress, and gives whatever else it said.
fn follow(
    output: PipeReader,
    copies: TempDir,
    shared: &Shared,
    model: &Path,
    reporter: Option<Reporter>,
) -> String {
    let mut copies = Some(copies);
    let mut shown = Instant::now();
    let mut said = Vec::new();
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Line { message, fraction: Some(fraction) }) => {
                if let Some(reporter) = &reporter {
                    let _ = reporter.send((message.clone(), Some((100.0 * fraction) as u32)));
                }
                // By now it has read the copies.
                if copies.take().is_some() || shown.elapsed() > REFRESH {
                    shown = Instant::now();
                    shared.announce(|state| state.trainings.set_news(model, message));
                }
            }
            Ok(Line { message, .. }) => said = vec![message],
            Err(_) if said.len() < MAX_LINES => said.push(line),
            Err(_) => {}
        }
    }
    said.join(" ")
}

fn conclude(
    training: Option<Training>,
    last_words: String,
    has_saved: bool,
) -> (MessageType, String) {
    match training.map(|mut it| (it.was_stopped, it.child.wait())) {
        Some((_, Ok(status))) if status.success() => (MessageType::INFO, last_words),
        Some((false, Ok(status))) if last_words.is_empty() => {
            (MessageType::ERROR, format!("Training failed: `aem-train` ended with {status}."))
        }
        Some((false, _)) => (
            MessageType::ERROR,
            format!("Training failed: {}", last_words.trim_start_matches("error: ")),
        ),
        _ if has_saved => {
            (MessageType::INFO, "Training was stopped. What it had learned is kept.".to_owned())
        }
        _ => (MessageType::INFO, "Training was stopped before it had saved anything.".to_owned()),
    }
}
