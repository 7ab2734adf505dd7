//! Which of the world's steps a sentence fits.

use aem_engine::{Move, Task};
use aem_semantics::{Formula, Name, ObjectId, SchemaId, Term};
use itertools::Itertools;

use crate::Geography;
use crate::lexicon::Fit;
use crate::sentence::{Mention, Part, Sentence};

/// How many ways to fill an action's parameters are tried, to find what stops it.
const MAX_ATTEMPTS: usize = 3_000;

/// A step that may or may not be possible: a schema, and its objects.
pub(crate) type Step = (SchemaId, Vec<ObjectId>);

pub(crate) struct Matcher<'a> {
    pub(crate) geography: &'a Geography<'a>,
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
            Some(Fit::Indirect) => fit.filter(|_| is_means),
            Some(Fit::Vague) => fit.filter(|_| !mentions.is_empty() && (!travels || is_means)),
            None if !has_verb && travels && mentions.iter().any(|it| it.is_specific) => {
                Some(Fit::Vague)
            }
            _ => fit,
        }
    }

    /// Higher is better. `None` where something that was mentioned has no part in the step.
    pub(crate) fn score(&self, (schema, arguments): &Step) -> Option<(Fit, usize)> {
        let (fit, mentions) = (self.fit(*schema)?, &self.sentence.mentions);
        let covered =
            mentions.iter().map(|mention| self.covers(*schema, arguments, mention)).collect_vec();
        let has_subject =
            mentions.iter().zip(&covered).any(|(mention, covered)| *covered && mention.is_specific);
        let is_spare = |index: usize| {
            let (mention, cast) = (&mentions[index], &self.geography.task.world.cast);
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
        people.is_sorted().then_some(())?;
        (0..mentions.len())
            .all(|it| covered[it] || is_spare(it))
            .then(|| (fit, covered.iter().filter(|it| **it).count()))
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

    /// Of the steps that fit, the one that comes nearest to being possible, with the parts that fail.
    pub(crate) fn nearest_miss(&self, state: &[u64]) -> Option<(Step, Vec<Formula>)> {
        let (task, hero) = (self.geography.task, self.geography.hero.as_ref());
        let attempts = task
            .source
            .actions
            .iter_enumerated()
            .filter(|(schema, _)| self.fit(*schema).is_some())
            .flat_map(|(schema, action)| {
                let is_likely = |&object: &ObjectId| {
                    Some(object) == self.here
                        || Some(self.name(object)) == hero
                        || self
                            .sentence
                            .mentions
                            .iter()
                            .any(|it| it.is_specific && it.objects.contains(&object))
                };
                let choices = action.parameters.iter().map(|parameter| {
                    let fitting = task.world.objects_of(&parameter.types);
                    let (likely, others): (Vec<ObjectId>, Vec<ObjectId>) =
                        fitting.partition(is_likely);
                    [likely, others].concat()
                });
                let is_own = move |arguments: &Vec<ObjectId>| {
                    task.world
                        .cast
                        .owner(action, &arguments.iter().map(|&it| self.name(it)).collect_vec())
                        .side
                        == aem_semantics::Side::Player
                };
                choices
                    .multi_cartesian_product()
                    .take(MAX_ATTEMPTS)
                    .filter(is_own)
                    .map(move |arguments| (schema, arguments))
            });
        let judged = attempts.filter_map(|step| {
            let score = self.score(&step)?;
            let ground = |term: &Term| {
                self.object(term, &step.1)
                    .map_or(term.clone(), |it| Term::Object(self.name(it).clone()))
            };
            let parts =
                task.source.actions[step.0].precondition.iter().map(|part| part.map_terms(&ground));
            let failing =
                parts.filter(|part| task.truth_in(state, part) == Some(false)).collect_vec();
            // Being somewhere else is the last thing to suppose.
            let is_elsewhere = self.here.is_some_and(|here| !step.1.contains(&here));
            Some(((std::cmp::Reverse(score.0), is_elsewhere, failing.len()), step, failing))
        });
        judged.min_by_key(|it| it.0).map(|(_, step, failing)| (step, failing))
    }
}
