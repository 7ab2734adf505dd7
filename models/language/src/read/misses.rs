//! A command that the grammar accounts for, and that cannot be carried out.

use aem_engine::Move;
use aem_semantics::{Formula, Name, SchemaId, Side, Term};
use itertools::Itertools;

use super::grammar::Grammar;
use super::reading::Reading;
use crate::frame::Role;
use crate::tell::Refusal;

/// How many ways to fill one action's parameters are tried.
const MAX_ATTEMPTS: usize = 2_000;

impl Reading<'_> {
    /// For the step that fits and comes nearest to being possible.
    pub(super) fn refusal(&self, said: &[String]) -> Option<Refusal> {
        let narrator = &self.interpreter.narrator;
        let mut named = self.interpreter.lexicon.mentioned(said);
        let referents = self.referents();
        named.extend(referents.it.into_iter().chain(referents.person));
        let mut misses = Vec::new();
        for schema in self.task().source.actions.keys() {
            for (step, is_real) in self.attempts(schema, &named) {
                let grammar = Grammar::new(self.interpreter, referents, &step);
                let Some(fit) = grammar.fit(said) else { continue };
                let setting = grammar.frame.object(Role::Setting);
                let is_elsewhere = setting.is_some() && setting != self.scene.here.as_ref();
                let mut failing = narrator.failing(&step, self.state);
                if !is_real {
                    // Its other arguments are arbitrary, so what fails of them is no news.
                    let is_meant = |term: &&Term| {
                        self.is_likely(term.name(), &named) || !step.arguments.contains(term.name())
                    };
                    failing.retain(|it: &Formula| it.terms().iter().all(is_meant));
                }
                let remoteness = (
                    is_elsewhere,
                    !is_real,
                    failing.is_empty(),
                    failing.len(),
                    std::cmp::Reverse(fit),
                );
                misses.push((remoteness, step.clone(), failing));
            }
        }
        let ((_, is_for_good, ..), step, failing) =
            misses.into_iter().min_by_key(|(remoteness, ..)| *remoteness)?;
        Some(Refusal { is_for_good, ..narrator.refusal(&step, &failing, self.state) })
    }

    fn is_likely(&self, name: &Name, named: &[&Name]) -> bool {
        named.contains(&name)
            || Some(name) == self.scene.here.as_ref()
            || self.geography().is_hero(name)
    }

    /// The player's steps with one schema, each with whether it could ever be taken.
    fn attempts(&self, schema: SchemaId, named: &[&Name]) -> Vec<(Move, bool)> {
        let task = self.task();
        let world = &task.world;
        let action = &task.source.actions[schema];
        let unlikely = |id: &aem_engine::ActionId| {
            let arguments = task.actions()[*id].arguments.iter();
            arguments.filter(|&&it| !self.is_likely(&world.objects[it].name, named)).count()
        };
        let real = task.instance_ids(schema).k_smallest_by_key(MAX_ATTEMPTS, unlikely);
        let mut attempts = real.map(|it| (task.name_move(it), true)).collect_vec();
        let candidates = action.parameters.iter().map(|parameter| {
            let names = world.objects_of(&parameter.types).map(|it| &world.objects[it].name);
            let (likely, others): (Vec<&Name>, Vec<&Name>) =
                names.partition(|it| self.is_likely(it, named));
            likely.into_iter().chain(others.first().copied()).collect_vec()
        });
        for names in candidates.multi_cartesian_product().take(MAX_ATTEMPTS) {
            let owner = world.cast.owner(action, &names);
            let arguments = names.iter().copied().cloned().collect();
            let step = Move {
                schema,
                name: action.name.clone(),
                arguments,
                side: owner.side,
                actor: owner.actor.cloned(),
            };
            attempts.push((step, false));
        }
        attempts.retain(|(step, is_real)| {
            step.side == Side::Player && (*is_real || step.arguments.iter().all_unique())
        });
        attempts
    }
}
