//! The mix of actions whose outcomes are nearest to a target, in KL divergence (Bhat et al. 2007).
//!
//! The problem is concave. Multiplying each action's share by its gradient keeps the shares summing to
//! 1 and never does worse, and the largest gradient bounds what is left to gain.

const MAX_STEPS: usize = 2_000;
const TOLERANCE: f64 = 1e-5;

/// Each action gives some outcomes, with their chances. Of actions that do equally well, each gets a share.
pub(super) fn nearest_mix(actions: &[Vec<(usize, f64)>], target: &[f64]) -> Vec<f64> {
    let mut mix = vec![1.0 / actions.len() as f64; actions.len()];
    let total: f64 = target.iter().sum();
    for _ in 0..MAX_STEPS {
        let mut realised = vec![0.0; target.len()];
        for (share, outcomes) in mix.iter().zip(actions) {
            for &(outcome, chance) in outcomes {
                realised[outcome] += share * chance;
            }
        }
        let mut steepest: f64 = 0.0;
        for (share, outcomes) in mix.iter_mut().zip(actions) {
            let wanted = outcomes.iter().filter(|(outcome, _)| realised[*outcome] > 0.0);
            let gradient: f64 = wanted
                .map(|&(outcome, chance)| target[outcome] / total * chance / realised[outcome])
                .sum();
            *share *= gradient;
            steepest = steepest.max(gradient);
        }
        if steepest < 1.0 + TOLERANCE {
            break;
        }
    }
    mix
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_meets_a_target_that_can_be_met_and_otherwise_comes_nearest() {
        let actions = [vec![(0, 0.5), (1, 0.5)], vec![(0, 0.9), (1, 0.1)]];
        for (target, expected) in [([7.0, 3.0], 0.5), ([1.0, 9.0], 1.0), ([1.0, 0.0], 0.0)] {
            assert!((nearest_mix(&actions, &target)[0] - expected).abs() < 1e-3);
        }
    }
}
