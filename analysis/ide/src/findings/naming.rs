//! The offer to name a player, in a world that has none.

use aem_diagnostics::{Change, Diagnostic, Edit, Fix};
use aem_engine::Task;
use aem_semantics::Name;
use itertools::Itertools;

use super::Findings;

const MAX_PROPOSED: usize = 3;

impl Findings<'_> {
    pub(super) fn ask_for_a_player(&self, task: &Task, mut diagnostic: Diagnostic) -> Diagnostic {
        let players = self.likely_players(task);
        diagnostic.fixes.extend(players.iter().filter_map(|name| self.name_the_player(name)));
        diagnostic.note("Name the player, with `(:player NAME)` in a story file, to learn whether the game can prevent it.")
    }

    /// The characters, or else the objects, that come first in the most actions.
    fn likely_players(&self, task: &Task) -> Vec<Name> {
        let mut counts = vec![0; self.world.objects.len()];
        let firsts =
            task.actions().iter().filter_map(|it| Some((it.schema, *it.arguments.first()?)));
        for (_, object) in firsts.dedup() {
            counts[object.index()] += 1;
        }
        let objects =
            self.world.objects.iter().map(|object| &object.name).zip(counts).filter(|it| it.1 > 0);
        let ranked = objects
            .sorted_by_key(|&(name, count)| (!self.world.cast.characters.contains(name), -count));
        ranked.take(MAX_PROPOSED).map(|(name, _)| name.clone()).collect()
    }

    fn name_the_player(&self, player: &Name) -> Option<Fix> {
        let title = format!("Name `{player}` as the player");
        let change = match self.lowered.story {
            Some(story) => {
                let edit =
                    Edit::insert(story.file, story.title.end(), format!("\n  (:player {player})"));
                Change::Edits(vec![edit])
            }
            None => {
                let name = self.problem.name.as_ref()?;
                let text =
                    format!("(define (story {name})\n  (:problem {name})\n  (:player {player}))\n");
                Change::NewFile { beside: self.problem.file, extension: "story", text }
            }
        };
        Some(Fix { title, is_safe: false, change })
    }
}
