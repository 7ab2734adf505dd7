//! Facts that a game has changed by itself.

use std::collections::BTreeMap;

use aem_game::End;
use aem_semantics::{Atom, Name, Term, numbers};
use anyhow::{Context, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Session;

/// Facts and fluents are written as in a problem: `(has wren rope)`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alteration {
    pub facts: BTreeMap<String, bool>,
    pub values: BTreeMap<String, serde_json::Number>,
}

/// A fact, a fluent or a step, as in a file: case and spacing mean nothing.
pub(crate) fn read_atom(written: &str) -> anyhow::Result<Atom> {
    let inner = written.trim().strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let mut names =
        inner.unwrap_or_default().split_whitespace().map(|it| Name::from(it.to_lowercase()));
    let predicate = names
        .next()
        .with_context(|| format!("`{written}` is not written as `(has wren rope)` is"))?;
    Ok(Atom { predicate: predicate.into(), arguments: names.map(Term::Object).collect() })
}

impl Session {
    /// It takes no turn, and can end the story or open it again. Either all of it is done, or none.
    pub fn set(&mut self, alteration: &Alteration) -> anyhow::Result<()> {
        self.change(|this| this.alter(alteration))
    }

    pub(super) fn alter(&mut self, alteration: &Alteration) -> anyhow::Result<()> {
        ensure!(
            self.playthrough().end() != Some(End::Draw),
            "A number can no longer be followed. You can undo."
        );
        let fact = |(written, holds): (&String, &bool)| anyhow::Ok((read_atom(written)?, *holds));
        let value = |(written, number): (&String, &serde_json::Number)| {
            let exact = numbers::parse(&number.to_string())
                .with_context(|| format!("{number} is too large"))?;
            anyhow::Ok((read_atom(written)?, exact))
        };
        let facts: Vec<_> = alteration.facts.iter().map(fact).try_collect()?;
        let values: Vec<_> = alteration.values.iter().map(value).try_collect()?;
        let game = &self.setup.game;
        let before = self.playthrough().overflow();
        let (state, overflow) = game.task.altered(self.state(), before, &facts, &values)?;
        if state == *self.state() && overflow == *before {
            return Ok(());
        }
        let start = game.start();
        let positions = self.sitting.transcript.entries.iter().map(|it| &it.after);
        let reached = [&start].into_iter().chain(positions).filter(|it| it.is_within_proofs());
        let position = game.position_by_decree(state, &reached.map(|it| &it.state).collect_vec());
        self.sitting.alter(position, overflow, alteration);
        Ok(())
    }
}
