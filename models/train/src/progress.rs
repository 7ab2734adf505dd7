//! What training says of itself.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use aem_diagnostics::wording::{count, grouped};
use aem_evaluate::caveats;
use aem_game::Game;
use aem_managers::model::{About, Iteration};
use aem_project::shown;
use anyhow::Context;
use clap::ValueEnum;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use serde_json::json;
use tch::Device;

use crate::device;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    /// A line after each iteration, and one at the end
    Json,
}

pub(crate) struct Progress {
    format: Format,
    started: Instant,
    budget: f64,
    bar: ProgressBar,
    /// Sentences for the end.
    notes: Vec<String>,
}

impl Progress {
    pub(crate) fn new(format: Format, started: Instant, budget: f64, game: &Game) -> Self {
        let bar = if format == Format::Text {
            ProgressBar::new(budget as u64)
        } else {
            ProgressBar::hidden()
        };
        bar.set_style(ProgressStyle::with_template("{bar:24} {msg}").expect("a valid template"));
        Self { format, started, budget, bar, notes: caveats(game) }
    }

    pub(crate) fn note(&mut self, sentence: &str) {
        self.notes.push(sentence.to_owned());
    }

    fn seconds_left(&self) -> f64 {
        (self.budget - self.started.elapsed().as_secs_f64()).max(0.0)
    }

    /// With room for an iteration that is slower than the others.
    pub(crate) fn has_time_for(&self, seconds: f64) -> bool {
        self.seconds_left() > 2.0 * seconds
    }

    /// Fails once nobody reads the lines, which ends a trainer whose editor has gone.
    pub(crate) fn report(&self, number: usize, iteration: &Iteration) -> io::Result<()> {
        let value = 100.0 * iteration.value;
        let left = self.seconds_left();
        let message = format!(
            "value {value:.1}, at most {} left",
            HumanDuration(Duration::from_secs_f64(left))
        );
        self.bar.set_position(self.started.elapsed().as_secs());
        self.bar.set_message(format!("iteration {number}: {message}"));
        if self.format == Format::Json {
            let line = json!({ "iteration": number, "value": value, "seconds_left": left, "fraction": 1.0 - left / self.budget, "message": message });
            writeln!(io::stdout(), "{line}")?;
        }
        Ok(())
    }

    pub(crate) fn finish(
        &self,
        name: &str,
        reason: &str,
        about: &About,
        [model, curve]: [&Path; 2],
        device: Device,
    ) -> anyhow::Result<()> {
        self.bar.finish_and_clear();
        let Iteration { seconds, games, value, .. } =
            *about.history.last().context("no iteration was run")?;
        let device = device::name(device);
        let value = 100.0 * value;
        let rate = games as f64 / seconds;
        let mut message = format!(
            "`{name}` is trained on the {device}, to a value of about {value:.1} against the {} player. It stopped because {reason}.",
            about.player.name()
        );
        for note in &self.notes {
            message += &format!(" {note}");
        }
        let text = match self.format {
            Format::Json => json!({
                "done": true, "value": value, "iterations": about.history.len(), "games": games, "seconds": seconds,
                "device": device, "model": model.to_string_lossy(), "message": message,
            }).to_string(),
            Format::Text => format!(
                "{message}\n{} and {} in {seconds:.0} s: {} games a second.\nThe model is {}, and its learning curve {}.",
                count(about.history.len(), "iteration"),
                count(games, "game"),
                grouped(format!("{rate:.0}")),
                shown(model),
                shown(curve),
            ),
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}
