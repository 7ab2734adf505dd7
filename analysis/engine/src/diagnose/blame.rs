//! Which of the player's ways into a dead-end the manager can guard against, and how.
//!
//! A door is a softlock if the story does not start in the safe region when that door is the only
//! threat. Where the manager could stop each of several but not all, those are softlocks too.

use aem_semantics::Side;
use itertools::Itertools;

use super::{Door, SolvedSpace};
use crate::report::{DeadEnds, Defence};
use crate::{ActionId, Budget, State, Stop};

#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) witness: Vec<ActionId>,
    pub(super) defence: Defence,
}

/// As much as the budget allowed.
pub(super) struct Judgement {
    pub(super) dead_ends: DeadEnds,
    /// By door.
    pub(super) verdicts: Vec<Option<Verdict>>,
    pub(super) stop: Option<Stop>,
}

struct Judge<'a, S: SolvedSpace> {
    solution: &'a mut S,
    doors: &'a [Door],
    start: State,
    whole_game: Option<S::Game>,
}

impl Judgement {
    pub(super) fn new(doors: usize) -> Self {
        Self { dead_ends: DeadEnds::Reachable, verdicts: vec![None; doors], stop: None }
    }

    /// Gives the game of all the player's threats, if that was solved.
    pub(super) fn make<S: SolvedSpace>(
        &mut self,
        solution: &mut S,
        doors: &[Door],
        budget: &mut Budget,
    ) -> Option<S::Game> {
        let start = solution.task().initial_state();
        let mut judge = Judge { solution, doors, start, whole_game: None };
        self.stop = judge.judge(self, budget).err();
        judge.whole_game
    }
}

impl<S: SolvedSpace> Judge<'_, S> {
    /// The player's moves through these doors.
    fn actions(&self, threats: &[usize]) -> Vec<ActionId> {
        let actions = threats.iter().flat_map(|&door| &self.doors[door].actions).copied();
        actions.filter(|&it| self.solution.task().actions()[it].side == Side::Player).collect()
    }

    fn play(&mut self, threats: &[usize], budget: &mut Budget) -> Result<S::Game, Stop> {
        self.solution.play(&self.actions(threats), budget)
    }

    fn starts_safe(&self, game: &S::Game) -> bool {
        self.solution.is_safe(game, &self.start, Side::Player)
    }

    fn judge(&mut self, judgement: &mut Judgement, budget: &mut Budget) -> Result<(), Stop> {
        let side =
            |door: &Door| door.witness.last().map(|&it| self.solution.task().actions()[it].side);
        let mut guarded =
            self.doors.iter().positions(|it| side(it) == Some(Side::Player)).collect_vec();
        if guarded.is_empty() {
            judgement.dead_ends = DeadEnds::Avoidable;
            return Ok(());
        }
        let mut game = self.play(&guarded, budget)?;
        self.whole_game = Some(game.clone());
        let dead_ends = match self.solution.turns_to_loss(&game, &self.start) {
            Some(_) => DeadEnds::Forced,
            None if self.starts_safe(&game) => DeadEnds::Avoidable,
            None => DeadEnds::Stalled,
        };
        if dead_ends != DeadEnds::Stalled {
            judgement.dead_ends = dead_ends;
        }
        while !self.starts_safe(&game) {
            for (door, verdict) in self.culprits(&guarded, game, budget)? {
                judgement.verdicts[door] = Some(verdict);
            }
            judgement.dead_ends = dead_ends;
            guarded.retain(|&door| judgement.verdicts[door].is_none());
            if guarded.is_empty() {
                return Ok(());
            }
            game = self.play(&guarded, budget)?;
        }
        for door in guarded {
            let witness = self.doors[door].witness.clone();
            judgement.verdicts[door] =
                Some(Verdict { defence: defend(self.solution, &game, &witness), witness });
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
        let is_forced = self.solution.turns_to_loss(&game, &self.start).is_some();
        let is_lost = |this: &Self, game: &S::Game| match is_forced {
            true => this.solution.turns_to_loss(game, &this.start).is_some(),
            false => !this.starts_safe(game),
        };
        let (mut alone, mut together) = (Vec::new(), threats.to_vec());
        if threats.len() > 1 {
            for &door in threats {
                let game = self.play(&[door], budget)?;
                if is_lost(self, &game) {
                    alone.push((door, self.softlock(&game, door, &[door])));
                }
            }
            if !alone.is_empty() {
                return Ok(alone);
            }
            for door in threats {
                let fewer = together.iter().copied().filter(|it| it != door).collect_vec();
                let smaller = self.play(&fewer, budget)?;
                if is_lost(self, &smaller) {
                    (together, game) = (fewer, smaller);
                }
            }
        }
        Ok(together.iter().map(|&door| (door, self.softlock(&game, door, &together))).collect())
    }

    fn softlock(&self, game: &S::Game, door: usize, threats: &[usize]) -> Verdict {
        let defence = match self.solution.turns_to_loss(game, &self.start) {
            Some(turns) => Defence::None { turns, is_fewest: S::counts_exactly(game) },
            None => Defence::Stall,
        };
        let Door { actions, witness, .. } = &self.doors[door];
        let best = best_play(self.solution, game, &self.actions(threats));
        let best = best.filter(|path| path.last().is_some_and(|last| actions.contains(last)));
        Verdict { witness: best.unwrap_or_else(|| witness.clone()), defence }
    }
}

/// The reply that holds out longest, with how long. Passing wins a tie.
fn best_reply<S: SolvedSpace>(
    solution: &S,
    game: &S::Game,
    state: &[u64],
) -> Option<(u32, Option<(ActionId, State)>)> {
    let mut best = (solution.turns_to_loss(game, state)?, None);
    for (action, next) in solution.task().moves_of(state, Side::Manager) {
        if !solution.is_dead(&next) {
            let turns = solution.turns_to_loss(game, &next)?;
            if turns > best.0 {
                best = (turns, Some((action, next)));
            }
        }
    }
    Some(best)
}

/// The player's quickest way to force a dead-end, against the replies that delay it most.
fn best_play<S: SolvedSpace>(
    solution: &S,
    game: &S::Game,
    threats: &[ActionId],
) -> Option<Vec<ActionId>> {
    let task = solution.task();
    let (mut state, mut path) = (task.initial_state(), Vec::new());
    loop {
        let turns = solution.turns_to_loss(game, &state)?;
        let moves = solution.task().moves_of(&state, Side::Player);
        let is_fatal = |(action, next): &&(ActionId, State)| {
            threats.contains(action) && solution.is_dead(next)
        };
        if let Some((action, _)) = moves.iter().find(is_fatal) {
            path.push(*action);
            return Some(path);
        }
        let answered =
            moves.into_iter().filter_map(|it| Some((best_reply(solution, game, &it.1)?, it)));
        let ((_, reply), chosen) = answered.filter(|it| it.0.0 < turns).min_by_key(|it| it.0.0)?;
        for (action, next) in [chosen].into_iter().chain(reply) {
            path.push(action);
            state = next;
        }
    }
}

/// Plays the witness against a manager that stays in the safe region, moving only when it must.
fn defend<S: SolvedSpace>(solution: &S, game: &S::Game, witness: &[ActionId]) -> Defence {
    let task = solution.task();
    let is_safe = |state: &[u64]| solution.is_safe(game, state, Side::Player);
    let (mut state, mut saving) = (task.initial_state(), Vec::new());
    for (position, &action) in witness.iter().enumerate() {
        let next = task.apply(&state, action);
        let is_own = task.actions()[action].side == Side::Manager;
        if is_own && saving.is_empty() && !is_safe(&next) {
            return Defence::Withhold(task.name_move(action));
        }
        if !task.is_applicable(&state, action) || (is_own && !is_safe(&next)) {
            break;
        }
        state = next;
        let goes_on_safely = |&own: &ActionId| {
            task.actions()[own].side == Side::Manager
                && task.is_applicable(&state, own)
                && is_safe(&task.apply(&state, own))
        };
        if is_safe(&state) || witness.get(position + 1).is_some_and(goes_on_safely) {
            continue;
        }
        let mut replies = solution.task().moves_of(&state, Side::Manager).into_iter();
        let Some((reply, next)) = replies.find(|(_, next)| is_safe(next)) else { break };
        saving.push(reply);
        state = next;
    }
    if saving.is_empty() { Defence::Possible } else { Defence::Moves(task.name_path(&saving)) }
}
