//! What hovers say of tasks and methods. The scholar works it out, by letting the cast play.

use aem_engine::Cancel;
use aem_ide::editor::Markdown;
use aem_managers::Game;
use aem_managers::cast::Reviews;
use aem_managers::managers::{Kind, Options};
use aem_managers::players::Aim;
use aem_semantics::network::Network;
use aem_semantics::{Name, SymbolKind};
use itertools::Itertools;

use super::stories;

const STORIES: usize = 500;

pub(super) fn reviews(game: &Game, cancel: &Cancel) -> Option<Reviews> {
    let manager = Kind::Cast.prepare(game, Options::default())?;
    Some(Reviews::new(&stories::sample(game, &manager, Aim::Spectator, STORIES, cancel)?))
}

/// A task gets a line for each of its methods.
pub(super) fn describe(
    network: &Network,
    (kind, name): (SymbolKind, &Name),
    reviews: &Reviews,
    text: &mut Markdown,
) {
    let task_of =
        |schema: usize| network.methods[schema].task.as_ref().map(|it| it.predicate.name());
    let uses = |schema: usize| reviews.methods.get(&schema).copied().unwrap_or_default();
    let schemas = 0..network.methods.len();
    let is_meant = |&it: &usize| {
        Some(name)
            == if kind == SymbolKind::Task { task_of(it) } else { Some(&network.methods[it].name) }
    };
    let line = |schema: usize| {
        let (method, own) = (&network.methods[schema].name, uses(schema));
        let choices: usize = schemas
            .clone()
            .filter(|&it| task_of(it) == task_of(schema))
            .map(|it| uses(it).chosen)
            .sum();
        let [each, share, failures] =
            [(own.chosen, STORIES), (100 * own.chosen, choices), (100 * own.failed, own.chosen)]
                .map(|(part, whole)| part as f64 / whole as f64);
        match own.chosen {
            0 => format!("- `{method}` is never chosen."),
            _ => format!(
                "- `{method}` is **{share:.0}%** of the choices for its task ({each:.2} a story), and fails **{failures:.0}%** of the time."
            ),
        }
    };
    text.line(format!(
        "In {STORIES} stories that the cast plays by itself (sampled):\n{}",
        schemas.clone().filter(is_meant).map(line).join("\n")
    ));
}
