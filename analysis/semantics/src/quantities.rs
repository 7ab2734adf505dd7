//! The numbers that a story file gives. Each is finite, and so can be compared and hashed.

use std::hash::{Hash, Hasher};

macro_rules! quantity {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct $name(pub f64);

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                // Adding zero turns -0.0 into the 0.0 that it equals.
                (self.0 + 0.0).to_bits().hash(state);
            }
        }
    };
}

quantity! {
    /// What an ending is worth.
    Reward
}

quantity! {
    /// How much the player notices an intervention, from 0 to 1.
    Cost
}

quantity! {
    /// How many times likelier a hint makes its plot point.
    Strength
}

quantity! {
    /// How much a feature, an example story or a trait counts beside the others.
    Weight
}

impl Reward {
    pub fn wins(self) -> bool {
        self.0 >= 0.0
    }
}
