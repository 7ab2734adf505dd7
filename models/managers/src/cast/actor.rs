//! One character's turn: reacting to what it meets, following its role, and repairing a blocked action.

use aem_engine::ActionId;
use aem_engine::network::Method;
use aem_semantics::Name;
use rand::Rng;

use super::plan::Plan;
use super::{Advice, Incident, Part, Script};
use crate::{Game, Position, Random, Reply};

/// How many rounds it waits for one action. Two may be waiting for each other.
const PATIENCE: u8 = 30;
/// How many rounds pass before it tries a failed role again.
const SULK: u8 = 10;
/// The least weight of a trait that it has been advised on.
const FIRMNESS: f64 = 5.0;

/// One round, as it is played.
pub(crate) struct Scene<'a> {
    pub(crate) game: &'a Game,
    pub(crate) script: &'a Script,
    pub(crate) position: Position,
    pub(crate) random: &'a mut Random,
    pub(crate) reply: Reply,
    /// Whose turn it is.
    pub(crate) part: usize,
}

impl Scene<'_> {
    pub(super) fn note(&mut self, incident: Incident) {
        self.reply.incidents.push((self.reply.moves.len(), self.part, incident));
    }

    pub(crate) fn perform(&mut self, action: ActionId) {
        match self.game.choice(&self.position, action) {
            Some(choice) => {
                self.game.advance(&mut self.position, choice);
                self.reply.moves.push(choice);
            }
            None => self.note(Incident::Performs(action)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Actor {
    role: Plan,
    /// While it lasts, the role waits.
    reaction: Plan,
    /// For each reaction, whether it applied at the last look. It must stop applying before it comes again.
    provoked: Vec<bool>,
    rounds_busy: u8,
    rounds_waited: u8,
    /// Since it last got anything done.
    has_despaired: bool,
    pub(crate) advice: Vec<Advice>,
}

impl Actor {
    pub(crate) fn new(part: &Part) -> Self {
        Self {
            role: Plan::new(part.role.task),
            provoked: vec![false; part.role.reactions.len()],
            ..Self::default()
        }
    }

    pub(crate) fn memory(&self) -> impl Iterator<Item = usize> {
        let clocks = [self.rounds_busy, self.rounds_waited].map(usize::from);
        itertools::chain!(
            self.role.memory(),
            self.reaction.memory(),
            self.provoked.iter().map(|&it| it.into()),
            clocks
        )
    }

    pub(crate) fn take_turn(&mut self, scene: &mut Scene<'_>, others: &[Self]) {
        if self.rounds_busy > 0 {
            self.rounds_busy -= 1;
            return;
        }
        self.look_around(scene);
        let (script, world, advice) = (scene.script, &scene.game.task.world, &self.advice);
        let (part, task) = (&script.parts[scene.part], &scene.game.task);
        let appeal = |method: &Method| {
            let concerns =
                |other: &Name| method.arguments.iter().any(|&it| world.objects[it].name == *other);
            let tags = method.schema.into_iter().flat_map(|it| &script.tags[it]);
            tags.map(|(name, weight)| {
                let own = part.personality.get(name).map_or(0.0, |it| it.0);
                let mut heeded = advice
                    .iter()
                    .rev()
                    .filter(|it| it.toward.as_ref().is_none_or(concerns))
                    .flat_map(|it| &it.traits);
                let advised = heeded
                    .find(|it| it.0 == *name)
                    .map(|it| own.abs().max(FIRMNESS) * if it.1 { 1.0 } else { -1.0 });
                weight.0 * advised.unwrap_or(own)
            })
            .sum()
        };
        let (action, plan) = match self.reaction.next(scene, &appeal) {
            None if self.reaction.is_over() => (self.role.next(scene, &appeal), &mut self.role),
            action => (action, &mut self.reaction),
        };
        let Some(action) = action else { return self.start_over(scene) };
        let (state, waited) = (&scene.position.state, std::mem::take(&mut self.rounds_waited));
        let restores = |&other: &ActionId| {
            task.is_applicable(state, other)
                && task.is_applicable(&task.apply(state, other), action)
        };
        let performed = if task.is_applicable(state, action) {
            plan.succeed();
            self.has_despaired = false;
            Some(action)
        } else if waited < PATIENCE && others.iter().any(|it| it.will_allow(action, scene)) {
            (waited == 0).then(|| scene.note(Incident::Waits(action)));
            self.rounds_waited = waited + 1;
            None
        } else {
            part.own_actions.iter().copied().find(restores).or_else(|| {
                scene.note(Incident::Fails(action));
                plan.fail(scene);
                None
            })
        };
        if let Some(action) = performed {
            scene.perform(action);
            self.rounds_busy =
                scene.random.random_range(script.durations[task.actions()[action].schema].clone())
                    - 1;
        }
        plan.leave(&scene.position.state);
    }

    /// If its role has failed: the others may yet make it possible.
    fn start_over(&mut self, scene: &mut Scene<'_>) {
        if self.role.has_failed {
            (!std::mem::replace(&mut self.has_despaired, true))
                .then(|| scene.note(Incident::Despairs));
            (self.role, self.rounds_busy) =
                (Plan::new(scene.script.parts[scene.part].role.task), SULK);
        }
    }

    /// Situated reasoning: starts a local plan if something has come up.
    fn look_around(&mut self, scene: &Scene<'_>) {
        let script = scene.script;
        for (&reaction, provoked) in
            script.parts[scene.part].role.reactions.iter().zip(&mut self.provoked)
        {
            if !self.reaction.is_over() {
                return;
            }
            let mut methods = script.network.tasks[reaction].methods.iter();
            let applies = methods.any(|&it| {
                scene
                    .game
                    .task
                    .holds(&scene.position.state, &script.network.methods[it].precondition)
            });
            if !std::mem::replace(provoked, applies) && applies {
                self.reaction = Plan::new(reaction);
            }
        }
    }

    /// Whether what it has decided to do would make another's action possible: that is "blocked for now".
    fn will_allow(&self, action: ActionId, scene: &Scene<'_>) -> bool {
        let (task, network, mut state) =
            (&scene.game.task, &scene.script.network, scene.position.state.clone());
        let intentions = self.reaction.intentions(network).chain(self.role.intentions(network));
        let mut prospects = intentions.map_while(|own| {
            state = task.is_applicable(&state, own).then(|| task.apply(&state, own))?;
            Some(task.is_applicable(&state, action))
        });
        prospects.any(|is_possible| is_possible)
    }
}
