//! Which of the player's ways into a dead-end the manager can guard against, and how.
//!
//! A group of fatal moves is a softlock if the story does not start in the safe region when it is the
//! only threat. Where the manager could stop each of several but not all, those are softlocks too.

use aem_semantics::Side;
use itertools::Itertools;

use super::{FatalGroup, SolvedSpace};
use crate::report::{DeadEnds, Defence};
use crate::{ActionId, Budget, Outcome, State, Stop};

#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) witness: Vec<ActionId>,
    pub(super) defence: Defence,
}

/// As much as the budget allowed.
pub(super) struct Judgement {
    pub(super) dead_ends: DeadEnds,
    /// By group.
    pub(super) verdicts: Vec<Option<Verdict>>,
    pub(super) stop: Option<Stop>,
}

struct Judge<'a, S: SolvedSpace> {
    space: &'a mut S,
    groups: &'a [FatalGroup],
    start: State,
    whole_game: Option<S::Game>,
}

impl Judgement {
    pub(super) fn new(groups: usize) -> Self {
        Self { dead_ends: DeadEnds::Reachable, verdicts: vec![None; groups], stop: None }
    }

    /// Gives the game of all the player's threats, if that was solved.
    pub(super) fn make<S: SolvedSpace>(
        &mut self,
        space: &mut S,
        groups: &[FatalGroup],
        budget: &mut Budget,
    ) -> Option<S::Game> {
        let start = space.task().initial_state();
        let mut judge = Judge { space, groups, start, whole_game: None };
        self.stop = judge.judge(self, budget).err();
        judge.whole_game
    }
}

impl<S: SolvedSpace> Judge<'_, S> {
    /// The player's moves in these groups.
    fn actions(&self, threats: &[usize]) -> Vec<ActionId> {
        let actions = threats.iter().flat_map(|&group| &self.groups[group].actions).copied();
        actions.filter(|&it| self.space.task().actions()[it].side == Side::Player).collect()
    }

    fn play(&mut self, threats: &[usize], budget: &mut Budget) -> Result<S::Game, Stop> {
        self.space.play(&self.actions(threats), budget)
    }

    fn starts_safe(&self, game: &S::Game) -> bool {
        self.space.is_safe(game, &self.start, Side::Player)
    }

    fn judge(&mut self, judgement: &mut Judgement, budget: &mut Budget) -> Result<(), Stop> {
        let side = |group: &FatalGroup| {
            group.witness.last().map(|&it| self.space.task().actions()[it].side)
        };
        let mut guarded =
            self.groups.iter().positions(|it| side(it) == Some(Side::Player)).collect_vec();
        if guarded.is_empty() {
            judgement.dead_ends = DeadEnds::Avoidable;
            return Ok(());
        }
        let mut game = self.play(&guarded, budget)?;
        self.whole_game = Some(game.clone());
        let dead_ends = match self.space.turns_to_dead_end(&game, &self.start) {
            Some(_) => DeadEnds::Forced,
            None if self.starts_safe(&game) => DeadEnds::Avoidable,
            None => DeadEnds::Stalled,
        };
        if dead_ends != DeadEnds::Stalled {
            judgement.dead_ends = dead_ends;
        }
        while !self.starts_safe(&game) {
            for (group, verdict) in self.culprits(&guarded, game, budget)? {
                judgement.verdicts[group] = Some(verdict);
            }
            judgement.dead_ends = dead_ends;
            guarded.retain(|&group| judgement.verdicts[group].is_none());
            if guarded.is_empty() {
                return Ok(());
            }
            game = self.play(&guarded, budget)?;
        }
        for group in guarded {
            let witness = self.groups[group].witness.clone();
            judgement.verdicts[group] =
                Some(Verdict { defence: defend(self.space, &game, &witness), witness });
        }
        Ok(())
    }

    /// The threats that each beat the manager alone, or else a least set that does so together.
    fn culprits(
        &mut self,
        threats: &[usize],
        mut game: S::Game,
        budget: &mut Budget,
    ) -> Result<Vec<(usize, Verdict)>, Stop> {
        // Where the player can force a loss, the culprits are what it takes to force one.
        let is_forced = self.space.turns_to_dead_end(&game, &self.start).is_some();
        let is_lost = |this: &Self, game: &S::Game| {
            if is_forced {
                this.space.turns_to_dead_end(game, &this.start).is_some()
            } else {
                !this.starts_safe(game)
            }
        };
        let mut alone = Vec::new();
        let mut together = threats.to_vec();
        if threats.len() > 1 {
            for &group in threats {
                let game = self.play(&[group], budget)?;
                if is_lost(self, &game) {
                    alone.push((group, self.softlock(&game, group, &[group])));
                }
            }
            if !alone.is_empty() {
                return Ok(alone);
            }
            for group in threats {
                let fewer = together.iter().copied().filter(|it| it != group).collect_vec();
                let smaller = self.play(&fewer, budget)?;
                if is_lost(self, &smaller) {
                    together = fewer;
                    game = smaller;
                }
            }
        }
        Ok(together.iter().map(|&group| (group, self.softlock(&game, group, &together))).collect())
    }

    fn softlock(&self, game: &S::Game, group: usize, threats: &[usize]) -> Verdict {
        let defence = match self.space.turns_to_dead_end(game, &self.start) {
            Some(turns) => Defence::None { turns, is_fewest: S::counts_exactly(game) },
            None => Defence::Stall,
        };
        let FatalGroup { actions, witness, .. } = &self.groups[group];
        let best = best_play(self.space, game, &self.actions(threats));
        let best = best.filter(|path| path.last().is_some_and(|last| actions.contains(last)));
        Verdict { witness: best.unwrap_or_else(|| witness.clone()), defence }
    }
}

/// The reply that holds out longest, with how long. Passing wins a tie.
fn best_reply<S: SolvedSpace>(
    space: &S,
    game: &S::Game,
    state: &[u64],
) -> Option<(u32, Option<(ActionId, State)>)> {
    let mut best = (space.turns_to_dead_end(game, state)?, None);
    for (action, next) in space.task().moves_of(state, Side::Manager) {
        if !space.is_dead(&next) {
            let turns = space.turns_to_dead_end(game, &next)?;
            if turns > best.0 {
                best = (turns, Some((action, next)));
            }
        }
    }
    Some(best)
}

/// The player's quickest way to force a dead-end, against the replies that delay it most.
fn best_play<S: SolvedSpace>(
    space: &S,
    game: &S::Game,
    threats: &[ActionId],
) -> Option<Vec<ActionId>> {
    let task = space.task();
    let mut state = task.initial_state();
    let mut path = Vec::new();
    loop {
        let turns = space.turns_to_dead_end(game, &state)?;
        let moves = space.task().moves_of(&state, Side::Player);
        let is_fatal =
            |(action, next): &&(ActionId, State)| threats.contains(action) && space.is_dead(next);
        if let Some((action, _)) = moves.iter().find(is_fatal) {
            path.push(*action);
            return Some(path);
        }
        let answered =
            moves.into_iter().filter_map(|it| Some((best_reply(space, game, &it.1)?, it)));
        let ((_, reply), chosen) = answered.filter(|it| it.0.0 < turns).min_by_key(|it| it.0.0)?;
        for (action, next) in [chosen].into_iter().chain(reply) {
            path.push(action);
            state = next;
        }
    }
}

/// Plays the witness against a manager that stays in the safe region, moving only when it must, up to the
/// reply that foils it. Any later one would be to some other threat.
fn defend<S: SolvedSpace>(space: &S, game: &S::Game, witness: &[ActionId]) -> Defence {
    let task = space.task();
    let is_safe = |state: &[u64]| space.is_safe(game, state, Side::Player);
    let mut state = task.initial_state();
    let mut saving = Vec::new();
    for (position, &action) in witness.iter().enumerate() {
        if !task.is_applicable(&state, action) {
            break;
        }
        state = task.apply(&state, action);
        if task.actions()[action].side == Side::Manager && !is_safe(&state) {
            return Defence::Withhold(task.name_move(action));
        }
        let rest = &witness[position + 1..];
        let goes_on_safely = |&own: &ActionId| {
            task.actions()[own].side == Side::Manager
                && task.is_applicable(&state, own)
                && is_safe(&task.apply(&state, own))
        };
        if is_safe(&state) || rest.first().is_some_and(goes_on_safely) {
            continue;
        }
        let mut replies = task.moves_of(&state, Side::Manager);
        replies.retain(|(_, next)| is_safe(next));
        if let Some((reply, _)) = replies.iter().find(|(_, next)| foils(space, next, rest)) {
            saving.push(*reply);
            return Defence::Moves(task.name_path(&saving));
        }
        let Some((reply, next)) = replies.into_iter().next() else { break };
        saving.push(reply);
        state = next;
    }
    Defence::Possible
}

/// Whether from `start` one of the player's moves in the `rest` of a witness fails, or they all do no harm.
fn foils<S: SolvedSpace>(space: &S, start: &[u64], rest: &[ActionId]) -> bool {
    let task = space.task();
    let mut state = State::from_slice(start);
    for &action in rest {
        if task.outcome(&state) != Outcome::Ongoing {
            return true;
        }
        if !task.is_applicable(&state, action) {
            return task.actions()[action].side == Side::Player;
        }
        state = task.apply(&state, action);
    }
    !space.is_dead(&state)
}
