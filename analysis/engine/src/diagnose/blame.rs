//! Which of the player's ways into a dead-end the manager can guard against, and how.
//!
//! An action is a softlock if the story does not start in the safe region when that action is the
//! only threat. Where the manager could stop each of several but not all, those are softlocks too.

use aem_semantics::Side;

use super::{Door, Solution};
use crate::report::{DeadEnds, Defence};
use crate::{ActionId, Budget, State, Stop};

#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) schema: usize,
    pub(super) witness: Vec<ActionId>,
    pub(super) defence: Defence,
}

/// As much as the budget allowed.
pub(super) struct Judgement {
    pub(super) dead_ends: DeadEnds,
    pub(super) verdicts: Vec<Verdict>,
    pub(super) stop: Option<Stop>,
}

impl Default for Judgement {
    fn default() -> Self {
        Self { dead_ends: DeadEnds::Reachable, verdicts: Vec::new(), stop: None }
    }
}

pub(super) fn judge(
    solution: &mut impl Solution,
    doors: &[Door],
    budget: &mut Budget,
) -> Judgement {
    let mut judgement = Judgement::default();
    judgement.stop = judge_into(&mut judgement, solution, doors, budget).err();
    judgement
}

fn judge_into<S: Solution>(
    judgement: &mut Judgement,
    solution: &mut S,
    doors: &[Door],
    budget: &mut Budget,
) -> Result<(), Stop> {
    let threats: &Vec<usize> =
        &doors.iter().filter(|it| it.side == Side::Player).map(|it| it.schema).collect();
    if threats.is_empty() {
        judgement.dead_ends = DeadEnds::Avoidable;
        return Ok(());
    }
    let start = solution.task().initial_state();
    let mut game = solution.play(threats, budget)?;
    let dead_ends = match solution.turns_to_loss(&game, &start) {
        Some(_) => DeadEnds::Forced,
        None if solution.is_safe(&game, &start, Side::Player) => DeadEnds::Avoidable,
        None => DeadEnds::Stalled,
    };
    // The action that best play ends with stands in until the culprits are known.
    if let Some(&last) = best_play(solution, &game, threats).as_deref().and_then(<[_]>::last) {
        judgement.verdicts =
            vec![softlock(solution, &game, solution.task().actions()[last].schema, threats, doors)];
    }
    if dead_ends != DeadEnds::Stalled {
        judgement.dead_ends = dead_ends;
    }

    let (mut guarded, mut verdicts) = (threats.to_vec(), Vec::new());
    while !solution.is_safe(&game, &start, Side::Player) {
        verdicts.extend(culprits(solution, &guarded, game, doors, budget)?);
        guarded.retain(|schema| verdicts.iter().all(|verdict| verdict.schema != *schema));
        (judgement.dead_ends, judgement.verdicts) = (dead_ends, verdicts.clone());
        if guarded.is_empty() {
            return Ok(());
        }
        game = solution.play(&guarded, budget)?;
    }
    for schema in guarded {
        let witness = witness(doors, schema);
        judgement.verdicts.push(Verdict {
            schema,
            defence: defend(solution, &game, &witness),
            witness,
        });
    }
    Ok(())
}

/// The threats that each beat the manager alone, or else a least set that does so together.
fn culprits<S: Solution>(
    solution: &mut S,
    threats: &[usize],
    mut game: S::Game,
    doors: &[Door],
    budget: &mut Budget,
) -> Result<Vec<Verdict>, Stop> {
    let start = solution.task().initial_state();
    let (mut alone, mut together) = (Vec::new(), threats.to_vec());
    // Where the player can force a loss, the culprits are what it takes to force one.
    let is_forced = solution.turns_to_loss(&game, &start).is_some();
    let is_lost = |solution: &S, game: &S::Game| match is_forced {
        true => solution.turns_to_loss(game, &start).is_some(),
        false => !solution.is_safe(game, &start, Side::Player),
    };
    if threats.len() > 1 {
        for &schema in threats {
            let game = solution.play(&[schema], budget)?;
            if is_lost(solution, &game) {
                alone.push(softlock(solution, &game, schema, &[schema], doors));
            }
        }
        if !alone.is_empty() {
            return Ok(alone);
        }
        for schema in threats {
            let fewer: Vec<usize> = together.iter().copied().filter(|it| it != schema).collect();
            let smaller = solution.play(&fewer, budget)?;
            if is_lost(solution, &smaller) {
                (together, game) = (fewer, smaller);
            }
        }
    }
    Ok(together.iter().map(|&schema| softlock(solution, &game, schema, &together, doors)).collect())
}

fn softlock<S: Solution>(
    solution: &S,
    game: &S::Game,
    schema: usize,
    threats: &[usize],
    doors: &[Door],
) -> Verdict {
    let turns = solution.turns_to_loss(game, &solution.task().initial_state());
    let defence = turns.map_or(Defence::Stall, |turns| Defence::None {
        turns,
        is_fewest: S::counts_exactly(game),
    });
    let is_this = |path: &Vec<ActionId>| {
        path.last().is_some_and(|&it| solution.task().actions()[it].schema == schema)
    };
    let witness = best_play(solution, game, threats)
        .filter(is_this)
        .unwrap_or_else(|| witness(doors, schema));
    Verdict { schema, witness, defence }
}

fn witness(doors: &[Door], schema: usize) -> Vec<ActionId> {
    doors
        .iter()
        .find(|door| door.schema == schema)
        .map(|door| door.witness.clone())
        .unwrap_or_default()
}

fn moves_of(solution: &impl Solution, state: &[u64], side: Side) -> Vec<(ActionId, State)> {
    let mut moves = solution.task().moves(state);
    moves.retain(|(action, _)| solution.task().actions()[*action].side == side);
    moves
}

/// The reply that holds out longest, with how long. Passing wins a tie.
fn best_reply<S: Solution>(
    solution: &S,
    game: &S::Game,
    state: &[u64],
) -> Option<(u32, Option<(ActionId, State)>)> {
    let mut best = (solution.turns_to_loss(game, state)?, None);
    for (action, next) in moves_of(solution, state, Side::Manager) {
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
fn best_play<S: Solution>(
    solution: &S,
    game: &S::Game,
    threats: &[usize],
) -> Option<Vec<ActionId>> {
    let task = solution.task();
    let (mut state, mut path) = (task.initial_state(), Vec::new());
    loop {
        let turns = solution.turns_to_loss(game, &state)?;
        let moves = moves_of(solution, &state, Side::Player);
        let is_fatal = |(action, next): &&(ActionId, State)| {
            threats.contains(&task.actions()[*action].schema) && solution.is_dead(next)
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
fn defend<S: Solution>(solution: &S, game: &S::Game, witness: &[ActionId]) -> Defence {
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
        let mut replies = moves_of(solution, &state, Side::Manager).into_iter();
        let Some((reply, next)) = replies.find(|(_, next)| is_safe(next)) else { break };
        saving.push(reply);
        state = next;
    }
    if saving.is_empty() { Defence::Unknown } else { Defence::Moves(task.name_path(&saving)) }
}
