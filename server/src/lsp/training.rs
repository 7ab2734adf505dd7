//! Runs `aem-train` as a child process, on the text as it is in the editor.

use std::io::{self, BufRead, BufReader, PipeReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use aem_diagnostics::FileId;
use aem_ide::WorldFiles;
use aem_semantics::Side;
use anyhow::{Context, ensure};
use serde::Deserialize;
use tempfile::TempDir;
use tower_lsp::Client;
use tower_lsp::lsp_types::{self as lsp, MessageType, Url};

use super::models::Trained;
use super::progress::{self, Reporter};
use super::state::{Shared, State};
use crate::trainer;

pub(super) const TRAIN: &str = "aem.train";
pub(super) const STOP_TRAINING: &str = "aem.stopTraining";

/// The editor is asked to redraw its lenses no more often than this.
const REFRESH: Duration = Duration::from_secs(2);

pub(super) struct Training {
    child: Child,
    /// Names its progress report.
    token: String,
    news: String,
    was_stopped: bool,
}

impl Training {
    pub(super) fn stop(&mut self) {
        self.was_stopped = true;
        // It fails only where the child has ended already.
        let _ = self.child.kill();
    }
}

/// A line of `aem-train --format json`.
#[derive(Deserialize)]
struct Line {
    message: String,
    /// The last line has none.
    fraction: Option<f64>,
}

impl State {
    /// The command that starts or stops a world's training, where a manager has something to learn.
    pub(super) fn training_command(&self, world: WorldFiles) -> Option<lsp::Command> {
        let arguments = Some(vec![self.url(world.story.or(world.problem)?).as_str().into()]);
        if let Some(training) = self.trainings.get(&self.workspace.model_path(world)) {
            return Some(lsp::Command::new(
                format!("Stop training ({})", training.news),
                STOP_TRAINING.to_owned(),
                arguments,
            ));
        }
        let analysis = self.workspace.analysis(world, &self.analyses)?;
        let (task, report) = analysis.grounded()?;
        let has_moves = task.actions().iter().any(|action| action.side == Side::Manager);
        (has_moves && report.goal.plan().is_some()).then(|| {
            let remark = match self.trained(world).as_deref() {
                None => "",
                Some(Trained::Current(_)) => " further",
                Some(Trained::Stale(_)) => " (its model is stale)",
                Some(Trained::Unusable(_)) => " (its model cannot be read)",
            };
            lsp::Command::new(
                format!("Train experience manager{remark}"),
                TRAIN.to_owned(),
                arguments,
            )
        })
    }

    fn world_named_by(&self, url: Option<&Url>) -> anyhow::Result<WorldFiles> {
        let named = |file: FileId| {
            let worlds = self.editor().layout.worlds_of(file).filter(|it| it.problem.is_some());
            worlds.min_by_key(|it| it.story.or(it.problem) != Some(file))
        };
        url.and_then(|url| named(self.file(url)?)).context("this file is not part of a world")
    }

    pub(super) fn stop_training(&mut self, url: Option<&Url>) -> anyhow::Result<()> {
        let model = self.workspace.model_path(self.world_named_by(url)?);
        self.trainings.get_mut(&model).into_iter().for_each(Training::stop);
        Ok(())
    }

    /// For the cancel button of a progress report.
    pub(super) fn cancel_progress(&mut self, token: &str) {
        self.trainings.values_mut().filter(|it| it.token == token).for_each(Training::stop);
    }

    pub(super) fn start_training(
        &mut self,
        url: Option<&Url>,
        shared: &Arc<Shared>,
        client: &Client,
    ) -> anyhow::Result<()> {
        let world = self.world_named_by(url)?;
        let model = self.workspace.model_path(world);
        ensure!(
            !self.trainings.contains_key(&model),
            "this world's manager is being trained already"
        );
        let (mut command, copies, (output, input)) =
            (trainer::command()?, TempDir::new()?, io::pipe()?);
        let files = [
            ("domain.pddl", Some(world.domain)),
            ("problem.pddl", world.problem),
            ("world.story", world.story),
        ];
        for (name, file) in files {
            if let Some(file) = file {
                std::fs::write(copies.path().join(name), self.workspace.text(file))?;
                command.arg(copies.path().join(name));
            }
        }
        command
            .args([
                "--format",
                "json",
                "--effort",
                &self.workspace.settings(world).effort.to_string(),
                "--model",
            ])
            .arg(&model);
        let child = command
            .stdin(Stdio::null())
            .stdout(input.try_clone()?)
            .stderr(input)
            .spawn()
            .context("cannot start `aem-train`")?;
        // It holds the pipe open, so the end of the output would never come.
        drop(command);

        let (token, news) = (format!("aem-train-{}", child.id()), "starting".to_owned());
        let title = format!("Training `{}`", self.workspace.world_name(world));
        let reporter = self.supports("/window/workDoneProgress").then(|| {
            progress::begin(client, lsp::NumberOrString::String(token.clone()), &title, true)
        });
        reporter.iter().for_each(|it| drop(it.send((news.clone(), Some(0)))));
        self.trainings.insert(model.clone(), Training { child, token, news, was_stopped: false });
        self.studies.get_mut().version += 1;
        self.has_news = true;

        let (shared, client, runtime) =
            (shared.clone(), client.clone(), tokio::runtime::Handle::current());
        Ok(super::spawn("trainer", move || {
            let last_words = follow(output, copies, &shared, &model, reporter);
            let (kind, message) = conclude(&shared, model, last_words);
            runtime.spawn(async move { client.show_message(kind, message).await });
        })?)
    }
}

/// Passes on the trainer's progress, and gives whatever else it said.
fn follow(
    output: PipeReader,
    copies: TempDir,
    shared: &Shared,
    model: &Path,
    reporter: Option<Reporter>,
) -> Vec<String> {
    let (mut copies, mut shown, mut said) = (Some(copies), Instant::now(), Vec::new());
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Line { message, fraction: Some(fraction) }) => {
                reporter.iter().for_each(|it| {
                    drop(it.send((message.clone(), Some((100.0 * fraction) as u32))))
                });
                // By now it has read the copies.
                if copies.take().is_some() || shown.elapsed() > REFRESH {
                    shown = Instant::now();
                    shared.announce(|state| {
                        state
                            .trainings
                            .get_mut(model)
                            .into_iter()
                            .for_each(|it| it.news.clone_from(&message));
                        state.studies.get_mut().version += 1;
                    });
                }
            }
            Ok(Line { message, .. }) => said = vec![message],
            Err(_) => said.extend((said.len() < 3).then_some(line)),
        }
    }
    said
}

fn conclude(shared: &Shared, model: PathBuf, last_words: Vec<String>) -> (MessageType, String) {
    let mut training = None;
    shared.announce(|state| {
        training = state.trainings.remove(&model);
        state.studies.get_mut().version += 1;
    });
    let last_words = last_words.join(" ");
    match training.map(|mut it| (it.was_stopped, it.child.wait())) {
        Some((_, Ok(status))) if status.success() => (MessageType::INFO, last_words),
        Some((false, Ok(status))) if last_words.is_empty() => {
            (MessageType::ERROR, format!("Training failed: `aem-train` ended with {status}."))
        }
        Some((false, _)) => (
            MessageType::ERROR,
            format!("Training failed: {}", last_words.trim_start_matches("error: ")),
        ),
        _ => (MessageType::INFO, "Training was stopped. What it had learned is kept.".to_owned()),
    }
}
