//! One character's turn: reacting to what it meets, following its role, and repairing a blocked action.

use aem_engine::network::{CompoundId, Method, Network};
use aem_engine::{ActionId, State, Task};
use aem_game::{Advice, Incident, Reason};
use aem_semantics::{Name, World};
use rand::Rng;

use super::agenda::Agenda;
use super::script::{Character, Script};
use super::turn::Turn;

/// How many rounds it waits for one action. Two may be waiting for each other.
const PATIENCE: u8 = 30;
/// How many rounds pass before it tries a failed role again.
const ROUNDS_BEFORE_RETRY: u8 = 10;
/// The least weight of a trait that it has been advised on.
const ADVISED_WEIGHT: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Actor {
    role: Agenda,
    /// While it lasts, the role waits.
    reaction: Agenda,
    /// For each reaction, whether it applied at the last look. It must stop applying before it comes again.
    provoked: Vec<bool>,
    rounds_busy: u8,
    rounds_waited: u8,
    /// Since it last got anything done.
    has_despaired: bool,
    /// Since its last turn.
    has_reconsidered: bool,
    pub(super) advice: Vec<Advice>,
}

impl Actor {
    pub(super) fn new(character: &Character) -> Self {
        Self {
            role: Agenda::new(character.role.task),
            provoked: vec![false; character.role.reactions.len()],
            ..Self::default()
        }
    }

    pub(super) fn memory(&self) -> impl Iterator<Item = usize> {
        let provoked = self.provoked.iter().map(|&it| it.into());
        let clocks = [self.rounds_busy, self.rounds_waited].map(usize::from);
        itertools::chain!(self.role.memory(), self.reaction.memory(), provoked, clocks)
    }

    pub(super) fn open_tasks(&self) -> impl Iterator<Item = CompoundId> {
        if self.reaction.is_over() { &self.role } else { &self.reaction }.open_tasks()
    }

    /// `change` is the state before something that no character did, and after it.
    pub(super) fn reconsider(&mut self, task: &Task, network: &Network, change: [&State; 2]) {
        for agenda in [&mut self.role, &mut self.reaction] {
            self.has_reconsidered |= agenda.reconsider(task, network, change);
        }
    }

    pub(super) fn take_turn(&mut self, turn: &mut Turn<'_>, others: &[Self]) {
        if std::mem::take(&mut self.has_reconsidered) {
            turn.note(Incident::Reconsiders);
        }
        if self.rounds_busy > 0 {
            self.rounds_busy -= 1;
            return;
        }
        self.look_around(turn);
        let task = &turn.game.task;
        let character = turn.character();
        let preferences = Preferences {
            world: &task.world,
            script: turn.script,
            character,
            advice: &self.advice,
        };
        let appeal = |method: &Method| preferences.appeal(method);
        let (wanted, agenda) = match self.reaction.next(turn, &appeal) {
            None if self.reaction.is_over() => (self.role.next(turn, &appeal), &mut self.role),
            wanted => (wanted, &mut self.reaction),
        };
        let Some(wanted) = wanted else { return self.start_over_if_failed(turn) };

        let waited = std::mem::take(&mut self.rounds_waited);
        if task.is_applicable(&turn.position.state, wanted) {
            agenda.succeed();
            self.has_despaired = false;
            self.rounds_busy = perform(wanted, turn);
        } else if waited < PATIENCE && others.iter().any(|it| it.will_allow(wanted, turn)) {
            if waited == 0 {
                turn.note(Incident::Waits(wanted));
            }
            self.rounds_waited = waited + 1;
        } else if let Some(repair) = repair_for(wanted, turn) {
            self.rounds_busy = perform(repair, turn);
        } else {
            turn.note(Incident::Fails(wanted));
            agenda.fail(turn);
        }
        agenda.leave(&turn.position.state);
    }

    /// The others may yet make its role possible.
    fn start_over_if_failed(&mut self, turn: &mut Turn<'_>) {
        if !self.role.has_failed {
            return;
        }
        if !self.has_despaired {
            turn.note(Incident::Despairs);
        }
        self.has_despaired = true;
        self.role = Agenda::new(turn.character().role.task);
        self.rounds_busy = ROUNDS_BEFORE_RETRY;
    }

    /// Situated reasoning: starts a local plan if something has come up.
    fn look_around(&mut self, turn: &Turn<'_>) {
        let network = &turn.script.network;
        let holds =
            |method: &Method| turn.game.task.holds(&turn.position.state, &method.precondition);
        for (&reaction, provoked) in turn.character().role.reactions.iter().zip(&mut self.provoked)
        {
            if !self.reaction.is_over() {
                return;
            }
            let applies =
                network.tasks[reaction].methods.iter().any(|&it| holds(&network.methods[it]));
            if applies && !*provoked {
                self.reaction = Agenda::new(reaction);
            }
            *provoked = applies;
        }
    }

    /// Whether what it has decided to do would make another's action possible: that is "blocked for now".
    fn will_allow(&self, action: ActionId, turn: &Turn<'_>) -> bool {
        let task = &turn.game.task;
        let network = &turn.script.network;
        let mut state = turn.position.state.clone();
        for own in self.reaction.intentions(network).chain(self.role.intentions(network)) {
            if !task.is_applicable(&state, own) {
                return false;
            }
            state = task.apply(&state, own);
            if task.is_applicable(&state, action) {
                return true;
            }
        }
        false
    }
}

/// Gives how many more rounds it takes.
fn perform(action: ActionId, turn: &mut Turn<'_>) -> u8 {
    turn.perform(action, Reason::OwnRole);
    let duration = &turn.script.durations[turn.game.task.actions()[action].schema];
    turn.random.random_range(duration.clone()) - 1
}

/// One of the character's own actions that would make a blocked one possible.
fn repair_for(blocked: ActionId, turn: &Turn<'_>) -> Option<ActionId> {
    let task = &turn.game.task;
    let state = &turn.position.state;
    turn.character().own_actions.iter().copied().find(|&action| {
        task.is_applicable(state, action) && task.is_applicable(&task.apply(state, action), blocked)
    })
}

/// A character's personality, as the advice that it was given has changed it.
struct Preferences<'a> {
    world: &'a World,
    script: &'a Script,
    character: &'a Character,
    advice: &'a [Advice],
}

impl Preferences<'_> {
    fn appeal(&self, method: &Method) -> f64 {
        let Some(schema) = method.schema else { return 0.0 };
        let tags = self.script.tags[schema].iter();
        tags.map(|(name, weight)| weight.0 * self.weight_of(name, method)).sum()
    }

    /// The latest advice that bears on the method wins.
    fn weight_of(&self, tag: &Name, method: &Method) -> f64 {
        let own = self.character.personality.get(tag).map_or(0.0, |weight| weight.0);
        let concerns =
            |other: &Name| method.arguments.iter().any(|&it| self.world.objects[it].name == *other);
        for advice in self.advice.iter().rev() {
            if advice.toward.as_ref().is_none_or(concerns)
                && let Some(advised) = advice.traits.iter().find(|it| it.name == *tag)
            {
                let weight = own.abs().max(ADVISED_WEIGHT);
                return if advised.is_more { weight } else { -weight };
            }
        }
        own
    }
}
