//! The engine reads little of a drama: the conditions, and how the points and interventions bear on
//! each other. A world can be grounded and searched without the rest, which is put back for play.

use std::sync::Arc;

use aem_semantics::drama::{Drama, Intervention, PlotPoint};
use aem_semantics::{Cost, Name, Strength, World};

use super::Task;

/// With every name, text and taste left blank.
pub fn searched_part(drama: &Drama) -> Drama {
    let point = |point: &PlotPoint| PlotPoint {
        condition: point.condition.clone(),
        after: point.after.clone(),
        is_essential: point.is_essential,
        name: Name::default(),
        location: None,
        subplot: None,
        thoughts: Vec::new(),
        motivators: Vec::new(),
        builds_on: Vec::new(),
    };
    let intervention = |intervention: &Intervention| Intervention {
        influence: intervention.influence,
        point: intervention.point,
        precondition: intervention.precondition.clone(),
        name: Name::default(),
        strength: Strength(1.0),
        cost: Cost(0.0),
        text: None,
    };
    Drama {
        points: drama.points.iter().map(point).collect(),
        interventions: drama.interventions.iter().map(intervention).collect(),
        has_synthetic_interventions: drama.has_synthetic_interventions,
        player_goals: Vec::new(),
        weights: Vec::new(),
        examples: Vec::new(),
    }
}

impl Task {
    /// What grounding `source` would give, where it differs from this task's only outside [`searched_part`].
    pub fn with_drama_of(&self, source: &Arc<World>) -> Self {
        debug_assert_eq!(searched_part(&source.drama), searched_part(&self.source.drama));
        let world = if Arc::ptr_eq(&self.world, &self.source) {
            source.clone()
        } else {
            Arc::new(World { drama: source.drama.clone(), ..World::clone(&self.world) })
        };
        Self {
            world,
            source: source.clone(),
            unset: self.unset.clone(),
            clashes: self.clashes.clone(),
            effort_to_ground: self.effort_to_ground,
            ..self.with_rules(self.rules.clone())
        }
    }
}
