//! Whether a condition can still be reached from wherever the story goes on.
//!
//! It cannot simply be made the goal, since play goes on after it has held, and may lose it then. So the
//! world gets one more action, which needs the condition and wins. That world's dead-ends are the states
//! from which the condition is out of reach.

use std::sync::Arc;

use aem_semantics::{Action, Atom, Cast, Effect, Ending, Formula, Predicate, Reward, World};

use super::{Inquiry, Way};
use crate::report::DeadEnds;
use crate::{Budget, Move, Report, Stop, ground, ladder};

const CLAIM: &str = "(recovered)";

impl Inquiry<'_> {
    /// Moves after which the `condition` is out of reach. The `example` reaches it from the start.
    pub(super) fn way_to_lose(
        &self,
        condition: &Formula,
        avoided: Option<&Formula>,
        example: &[Move],
        budget: &mut Budget,
    ) -> Way {
        let world = Arc::new(rewarding(&self.task.world, condition, avoided));
        budget.spend(2000 * self.task.actions().len())?;
        let task =
            ground::as_it_is(&world, &world, self.settings.effort, &|| {}).or(Err(Stop::Work))?;
        let mut plan = task.name_path(&task.number_path(example));
        if !task.holds(&task.follow(&plan), &task.won()) {
            let claim = world.actions_named(CLAIM).flat_map(|it| task.instance_ids(it));
            plan.extend(claim.map(|it| task.name_move(it)));
        }
        let is_enough = |report: &Report| !report.ways_in.is_empty();
        let report = budget.as_a_whole(|budget| {
            ladder::climb_until(&task, &[plan], self.settings, budget, &|_| {}, is_enough)
        });
        match report.ways_in.iter().min_by_key(|way_in| way_in.witness.len()) {
            Some(way_in) => Ok(Some(self.task.name_path(&self.task.number_path(&way_in.witness)))),
            None if report.dead_ends == DeadEnds::None => Ok(None),
            None => Err(Stop::Work),
        }
    }
}

fn rewarding(world: &World, condition: &Formula, avoided: Option<&Formula>) -> World {
    let claimed =
        Atom { predicate: Predicate::statement("recovered", CLAIM), arguments: Vec::new() };
    let is_over = Formula::Or(world.ends().map(|end| world.ending_in(end)).collect());
    let avoided = avoided.cloned().unwrap_or(Formula::TRUE.negated());
    // No move can be made where the story has ended, so there the condition wins by itself.
    let ends_with_it = Formula::And(vec![condition.clone(), is_over.clone(), avoided.negated()]);
    let mut rewarding = World {
        goal: Some(vec![Formula::Or(vec![Formula::Atom(claimed.clone()), ends_with_it])]),
        endings: vec![Ending {
            name: "over".into(),
            condition: Formula::Or(vec![is_over, avoided]),
            reward: Reward(-1.0),
        }],
        drama: Default::default(),
        tests: Vec::new(),
        network: Default::default(),
        cast: Cast::default(),
        ..world.clone()
    };
    let first_trigger = rewarding.actions.push_and_get_key(Arc::new(Action {
        name: CLAIM.into(),
        parameters: Vec::new(),
        precondition: vec![condition.clone()],
        effects: vec![Effect { adds: vec![claimed], ..Effect::default() }],
        agents: None,
    }));
    // Triggers are numbered after the actions.
    for (schema, needs) in rewarding.ledger.needs.split_off(&first_trigger) {
        rewarding.ledger.needs.insert(aem_semantics::SchemaId::new(schema.index() + 1), needs);
    }
    rewarding
}
