//! Games whose numbers are set from outside, against the interpreter's plain arithmetic.

use aem_engine::Outcome;
use aem_engine::task::Overflow;
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::case::{self, Case};

/// How many moves were made with a stand-in.
fn wander(Case { seed, task, truth, .. }: &Case) -> usize {
    let mut rng = SmallRng::seed_from_u64(*seed);
    let world = &truth.world;
    let counters = (0..task.variables.len()).filter_map(|it| task.counter(it));
    let slot_of = |fluent: &str| world.slot_of(fluent.trim_matches(['(', ')'])).expect("a fluent");
    let fluents = counters.map(|it| (&it.fluent, slot_of(&it.fluent.to_string()))).collect_vec();
    let (mut state, mut overflow, mut real) =
        (task.initial_state(), Overflow::default(), world.start());
    let mut count = 0;
    for _ in 0..40 {
        if let Some(&(fluent, slot)) = fluents.choose(&mut rng).filter(|_| rng.random_bool(0.3)) {
            let number = real[slot] + [-2, -1, 1, 3, 500].choose(&mut rng).expect("a change");
            let values = [(fluent.clone(), number.into())];
            if let Ok(altered) = task.altered(&state, &overflow, &[], &values) {
                (state, overflow) = altered;
                real = world.with(&real, slot, number);
            }
        }
        for &(fluent, slot) in &fluents {
            let known = overflow.get(fluent).cloned().or_else(|| task.value_in(&state, fluent));
            assert!(known.is_none_or(|it| it == real[slot].into()), "{fluent}");
        }
        let outcome = match world.reward(&real) {
            None => Outcome::Ongoing,
            Some(0..) => Outcome::Win,
            Some(_) => Outcome::Loss,
        };
        assert_eq!(task.outcome(&state), outcome);

        let mut moves = Vec::new();
        task.for_each_applicable(&state, |action| {
            let step = task.name_move(action).to_string();
            let twin = world.actions.iter().find(|it| it.step == step).expect("the same action");
            assert!(twin.precondition.holds(&real), "{step}");
            moves.push((action, twin));
        });
        let Some(&(action, twin)) = moves.choose(&mut rng) else { break };
        let Some(next) = task.apply_exactly(&state, &overflow, action) else { break };
        count += usize::from(!overflow.is_empty());
        (state, overflow) = next;
        real = world.take(twin, &real);
    }
    count
}

#[test]
fn numbers_stay_true_and_their_stand_ins_allow_nothing_more() {
    let mut count = 0;
    case::for_each(crate::CASES.iter().chain(crate::games::CASES.iter()), |it| count += wander(it));
    assert!(count > 1000, "{count}");
}
