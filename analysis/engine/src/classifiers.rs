//! Stores what a rung has solved, whichever rung it was.

use std::any::Any;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::explicit::classifier::LabelledStates;
use crate::report::Classifier;
use crate::symbolic::classifier::Diagrams;

#[derive(Deserialize, Serialize)]
enum Stored<S, D> {
    States(S),
    Diagrams(D),
}

#[expect(clippy::borrowed_box, reason = "serde passes the field")]
pub(crate) fn serialize<S: Serializer>(
    classifier: &Box<dyn Classifier>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let classifier: &dyn Any = &**classifier;
    let states = classifier.downcast_ref::<LabelledStates>().map(Stored::States);
    let stored = states.or_else(|| classifier.downcast_ref::<Diagrams>().map(Stored::Diagrams));
    stored.ok_or_else(|| S::Error::custom("this classifier cannot be stored"))?.serialize(to)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Box<dyn Classifier>, D::Error> {
    Ok(match Stored::<LabelledStates, Diagrams>::deserialize(from)? {
        Stored::States(states) => Box::new(states),
        Stored::Diagrams(diagrams) => Box::new(diagrams),
    })
}
