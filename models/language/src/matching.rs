//! Which of the world's steps a sentence fits.

use std::cmp::Reverse;

use aem_engine::{Move, Task};
use aem_semantics::{Formula, Name, ObjectId, SchemaId, Side, Term};
use itertools::Itertools;

use crate::Geography;
use crate::lexicon::Fit;
use crate::sentence::{Mention, Part, Sentence};

/// How many ways to fill an action's parameters are tried, to find what stops it.
const MAX_ATTEMPTS: usize = 3_000;

/// A step that may or may not be possible: a schema, and its objects.
pub(crate) type Step = (SchemaId, Vec<ObjectId>);

pub(crate) struct Matcher<'a> {
    pub(crate) geography: &'a Geography,
    pub(crate) sentence: &'a Sentence,
    pub(crate) here: Option<ObjectId>,
    /// What the player holds.
    pub(crate) carried: Vec<ObjectId>,
}

pub(crate) fn step_of(task: &Task, step: &Move) -> Step {
    (step.schema, step.arguments.iter().filter_map(|name| task.world.find_object(name)).collect())
}

impl Matcher<'_> {
    fn object(&self, term: &Term, arguments: &[ObjectId]) -> Option<ObjectId> {
        match term {
            Term::Object(name) => self.geography.task.world.find_object(name),
            Term::Variable(variable) => arguments.get(variable.slot).copied(),
        }
    }

    fn name(&self, object: ObjectId) -> &Name {
        &self.geography.task.world.objects[object].name
    }

    /// With no verb, the name of a place means going there.
    fn fit(&self, schema: SchemaId) -> Option<Fit> {
        let Sentence { verbs, has_verb, mentions, .. } = self.sentence;
        let travels = self.geography.travels[schema].is_some();
        let fit = verbs.iter().filter(|it| it.0 == schema).map(|it| it.1).max();
        let is_means =
            mentions.iter().any(|it| it.topics.contains(&schema) && it.objects.is_empty());
        match fit {
            Some(Fit::Indirect) if !is_means => None,
            Some(Fit::Vague) if mentions.is_empty() || travels && !is_means => None,
            None if !has_verb && travels && mentions.iter().any(|it| it.is_specific) => {
                Some(Fit::Vague)
            }
            _ => fit,
        }
    }

    /// Higher is better. `None` where something that was mentioned has no part in the step.
    pub(crate) fn score(&self, (schema, arguments): &Step) -> Option<(Fit, usize)> {
        let fit = self.fit(*schema)?;
        let mentions = &self.sentence.mentions;
        let covered =
            mentions.iter().map(|mention| self.covers(*schema, arguments, mention)).collect_vec();
        let has_subject =
            mentions.iter().zip(&covered).any(|(mention, covered)| *covered && mention.is_specific);
        let is_spare = |index: usize| {
            let mention = &mentions[index];
            let cast = &self.geography.task.world.cast;
            let is_someone =
                mention.objects.iter().any(|&it| cast.characters.contains(self.name(it)));
            let describes_a_thing = mention.is_modifier
                && !is_someone
                && mentions
                    .get(index + 1)
                    .is_some_and(|it| !it.objects.is_empty() && it.part == mention.part);
            // In "open the tomb with the key", the action may have no parameter for the key.
            let is_at_hand = mention.part == Part::Oblique
                && has_subject
                && self.carried.iter().any(|it| mention.objects.contains(it));
            let is_place = |&it: &ObjectId| self.geography.places.contains(self.name(it));
            let is_container = mention.part == Part::Origin
                && has_subject
                && !is_someone
                && !mention.objects.iter().any(is_place);
            describes_a_thing
                || is_at_hand
                || is_container
                || !mention.is_specific
                    && (mention.is_modifier || mention.part != Part::Object && has_subject)
        };
        // "Tell Ann about Bob" is not "tell Bob about Ann".
        let is_character = |object: ObjectId| {
            self.geography.task.world.cast.characters.contains(self.name(object))
        };
        let people = mentions
            .iter()
            .filter(|it| it.is_specific && it.part == Part::Object)
            .filter_map(|mention| {
                arguments.iter().position(|&it| {
                    is_character(it)
                        && mention.objects.contains(&it)
                        && Some(self.name(it)) != self.geography.hero.as_ref()
                })
            });
        if !people.is_sorted() || (0..mentions.len()).any(|it| !covered[it] && !is_spare(it)) {
            return None;
        }
        Some((fit, covered.iter().filter(|it| **it).count()))
    }

    pub(crate) fn covers(
        &self,
        schema: SchemaId,
        arguments: &[ObjectId],
        mention: &Mention,
    ) -> bool {
        let action = &self.geography.task.source.actions[schema];
        let is_meant = |object: ObjectId| mention.objects.contains(&object);
        let is_hero = |object: ObjectId| Some(self.name(object)) == self.geography.hero.as_ref();
        if mention.topics.contains(&schema) && !mention.is_specific
            || mention.is_specific && mention.objects.iter().all(|&it| is_hero(it))
        {
            return true;
        }
        let mut objects = arguments.to_vec();
        action.visit_atoms(&mut |atom| {
            objects.extend(atom.arguments.iter().filter_map(|it| self.object(it, &[])))
        });
        objects.retain(|&it| !is_hero(it));
        if let Some(travel) = &self.geography.travels[schema] {
            let [from, to] = [&travel.from, &travel.to].map(|it| self.object(it, arguments));
            return match mention.part {
                Part::Origin => from.is_some_and(is_meant),
                _ => objects.into_iter().any(|it| is_meant(it) && (Some(it) != from || from == to)),
            };
        }
        if mention.part == Part::Origin {
            let needed = action
                .precondition
                .iter()
                .filter_map(Formula::as_literal)
                .filter(|it| it.1)
                .flat_map(|it| &it.0.arguments);
            return needed.filter_map(|it| self.object(it, arguments)).any(is_meant);
        }
        // Where the step happens is not what it is done to, unless there is nothing else.
        let may_be_here = matches!(mention.part, Part::Origin | Part::Setting)
            || mention.is_modifier
            || objects.len() == 1;
        objects.into_iter().any(|it| is_meant(it) && (may_be_here || Some(it) != self.here))
    }

    /// Steps of the player's with one schema. Those with the likeliest objects come first.
    fn attempts(&self, schema: SchemaId) -> Vec<Step> {
        let world = &self.geography.task.world;
        let action = &self.geography.task.source.actions[schema];
        let is_likely = |&object: &ObjectId| {
            let is_named = |it: &Mention| it.is_specific && it.objects.contains(&object);
            Some(object) == self.here
                || Some(self.name(object)) == self.geography.hero.as_ref()
                || self.sentence.mentions.iter().any(is_named)
        };
        let candidates = action.parameters.iter().map(|parameter| {
            let (likely, others): (Vec<ObjectId>, Vec<ObjectId>) =
                world.objects_of(&parameter.types).partition(is_likely);
            [likely, others].concat()
        });
        let mut attempts = Vec::new();
        for arguments in candidates.multi_cartesian_product().take(MAX_ATTEMPTS) {
            let names = arguments.iter().map(|&it| self.name(it)).collect_vec();
            if world.cast.owner(action, &names).side == Side::Player {
                attempts.push((schema, arguments));
            }
        }
        attempts
    }

    fn failing_parts(&self, (schema, arguments): &Step, state: &[u64]) -> Vec<Formula> {
        let task = &self.geography.task;
        let ground = |term: &Term| match self.object(term, arguments) {
            Some(object) => Term::Object(self.name(object).clone()),
            None => term.clone(),
        };
        let parts =
            task.source.actions[*schema].precondition.iter().map(|it| it.map_terms(&ground));
        parts.filter(|part| task.truth_in(state, part) == Some(false)).collect()
    }

    /// Of the steps that fit, the one that comes nearest to being possible: the parts of it that fail.
    pub(crate) fn nearest_miss(&self, state: &[u64]) -> Option<Vec<Formula>> {
        let schemas = self.geography.task.source.actions.keys();
        let mut misses = Vec::new();
        for step in schemas.filter(|&it| self.fit(it).is_some()).flat_map(|it| self.attempts(it)) {
            let Some((fit, _)) = self.score(&step) else { continue };
            let failing = self.failing_parts(&step, state);
            // Being somewhere else is the last thing to suppose.
            let is_elsewhere = self.here.is_some_and(|here| !step.1.contains(&here));
            misses.push(((Reverse(fit), is_elsewhere, failing.len()), failing));
        }
        misses.into_iter().min_by_key(|(remoteness, _)| *remoteness).map(|(_, failing)| failing)
    }
}
