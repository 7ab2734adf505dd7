//! Reads the values of the arguments that `aem` and `aem-train` share.

use std::str::FromStr;

use crate::Rewards;

pub const MAX_HORIZON: u16 = 10_000;
const MAX_REWARD: f64 = 1e6;

impl FromStr for Rewards {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected three numbers within a million of 0, such as 1,-1,0.5";
        let mut rewards = Vec::new();
        for word in text.split(',') {
            match word.trim().parse::<f64>() {
                Ok(reward) if reward.abs() <= MAX_REWARD => rewards.push(reward),
                _ => return Err(EXPECTED),
            }
        }
        rewards.try_into().map(Self).map_err(|_| EXPECTED)
    }
}

/// Reads a number above 0 and at most `most`.
pub fn positive(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.parse() {
        Ok(number) if 0.0 < number && number <= most => Ok(number),
        _ => Err(format!("expected a number above 0 and at most {most}")),
    }
}
