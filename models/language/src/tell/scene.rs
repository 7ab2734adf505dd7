//! What the player sees, carries, and learns by looking closer.

use aem_diagnostics::wording::series;
use aem_semantics::{Atom, Formula, Name, Side, Term};
use itertools::Itertools;

use super::{Narrator, sentence};
use crate::Whereabouts;
use crate::english::inflect::is_adjective;
use crate::english::verbs::Sense;
use crate::english::words;
use crate::frame::{Noun, Role};
use crate::geography::things_of;
use crate::relations::Relation;

/// For what is shut away. Its whole name would give it away.
const UNSEEN: &str = "You have seen no such thing.";
const MAX_PROSPECTS: usize = 4;

impl Narrator {
    pub fn look(&self, state: &[u64]) -> String {
        let scene = self.geography.whereabouts(state);
        let Some(here) = &scene.here else { return self.survey(&scene) };
        let mut said = vec![match self.wording.description(here) {
            Some(description) => description.to_owned(),
            None => format!("You are at {}.", self.noun(here)),
        }];
        let is_mark = |it: &&Atom| self.geography.relation(it) == Relation::Mark(here.clone());
        let marks = scene.facts.iter().filter(is_mark).map(|it| self.fact(it, true, Some(here)));
        said.extend(marks.filter(|it| !it.is_empty()).map(|it| sentence(&it)));
        let wares = self.wares(&scene, state);
        let things =
            things_of(&scene.located, here).filter(|&it| wares.iter().all(|(ware, _)| ware != it));
        let things = things.collect_vec();
        said.extend(self.list(things.iter().copied(), "and").map(|it| format!("You see {it}.")));
        said.extend(things.iter().filter_map(|it| self.contents(it, &scene)));
        said.extend(Self::shop(&wares));
        let ways = self.geography.ways(state).filter(|way| way.from == here);
        let (open, shut): (Vec<_>, Vec<_>) = ways.partition(|way| way.is_open);
        said.extend(
            self.list(open.iter().map(|it| it.to), "or").map(|it| format!("You can go to {it}.")),
        );
        let shut = self.list(shut.iter().map(|it| it.to), "or");
        said.extend(shut.map(|it| format!("You cannot go to {it} yet.")));
        said.join(" ")
    }

    /// What a move has brought to light.
    pub fn discoveries(&self, before: &Whereabouts, after: &Whereabouts) -> Option<String> {
        let opened = after.contained.iter().filter(|(thing, _)| before.is_hidden(thing));
        let seen =
            opened.map(|(_, it)| it).unique().filter(|it| self.geography.is_in_view(it, after));
        Some(seen.filter_map(|it| self.contents(it, after)).join(" ")).filter(|it| !it.is_empty())
    }

    /// For a spectator, who is nowhere.
    fn survey(&self, scene: &Whereabouts) -> String {
        let mut said = Vec::new();
        for place in &self.geography.places {
            if let Some(things) = self.list(things_of(&scene.located, place), "and") {
                said.push(format!("At {}: {things}.", self.noun(place)));
            }
        }
        said.push("Type `moves` to see what you can do.".to_owned());
        said.join(" ")
    }

    /// What someone has, or what something holds, as far as that can be seen.
    fn contents(&self, holder: &Name, scene: &Whereabouts) -> Option<String> {
        let subject = self.subject(holder);
        let text = if let Some(things) = self.list(things_of(&scene.held, holder), "and") {
            subject.does(true, &format!("have {things}"))
        } else if let Some(things) = self.list(things_of(&scene.contained, holder), "and") {
            subject.does(true, &format!("hold {things}"))
        } else {
            things_of(&scene.hidden, holder).next()?;
            subject.is(true, "shut")
        };
        Some(sentence(&text))
    }

    /// What could be bought here with enough to pay: each thing, and how it is offered.
    pub(super) fn wares(&self, scene: &Whereabouts, state: &[u64]) -> Vec<(Name, String)> {
        let task = &self.geography.task;
        let is_payment = |part: &Formula| match part.as_literal() {
            Some((atom, _)) => {
                matches!(self.geography.relation(atom), Relation::Holds { who: None, .. })
            }
            None => !part.fluents().is_empty(),
        };
        let is_buying =
            |title: &crate::title::Title| title.sense == Some(Sense::Buy) && title.verb != "pay";
        let schemas = self.geography.titles.iter_enumerated().filter(|(_, it)| is_buying(it));
        let mut wares = Vec::new();
        for step in schemas.flat_map(|(it, _)| task.instance_ids(it)).map(|it| task.name_move(it)) {
            if step.side != Side::Player || !self.failing(&step, state).iter().all(is_payment) {
                continue;
            }
            let frame = self.geography.frame(&step);
            let (name, noun) =
                match frame.parts.iter().find(|it| it.role == Role::Theme).map(|it| &it.noun) {
                    Some(Noun::Object(name)) => (name.clone(), self.noun(name)),
                    Some(Noun::Words(words)) => (step.name.clone(), words.join(" ")),
                    None => continue,
                };
            let price = self
                .price(&step, state)
                .or_else(|| Some(self.noun(frame.object(Role::Instrument)?)));
            if scene.holder_of(&name) != Some(&self.geography.bearer()) {
                wares.push((name, price.map_or(noun.clone(), |it| format!("{noun} ({it})"))));
            }
        }
        wares.into_iter().unique_by(|(name, _)| name.clone()).collect()
    }

    pub fn inventory(&self, state: &[u64]) -> String {
        let scene = self.geography.whereabouts(state);
        let mut things =
            things_of(&scene.held, &self.geography.bearer()).map(|it| self.noun(it)).collect_vec();
        // A world may have `(has-torch)`, and no object for the torch.
        let is_own =
            |it: &&Atom| it.arguments.iter().all(|term| self.geography.is_hero(term.name()));
        for said in scene.facts.iter().filter(is_own).map(|it| words(it.predicate.name())) {
            if let [has, noun @ .., last] = &said[..]
                && (has == "has" || has == "have")
                && !is_adjective(last)
            {
                things.push(format!("the {}", noun.iter().chain([last]).join(" ")));
            }
        }
        let carried = if things.is_empty() { "nothing".to_owned() } else { series(things, "and") };
        let readings = self.readings(state).into_iter().map(|it| sentence(&it));
        [format!("You carry {carried}.")].into_iter().chain(readings).join(" ")
    }

    pub(super) fn place_of(&self, thing: &Name, scene: &Whereabouts) -> Option<String> {
        let holder = scene.holder_of(thing)?;
        Some(if Some(holder) == scene.here.as_ref() {
            self.subject(thing).is(true, "here")
        } else if self.geography.places.contains(holder) {
            self.subject(thing).is(true, &format!("at {}", self.noun(holder)))
        } else if things_of(&scene.held, holder).contains(thing) {
            self.subject(holder).does(true, &format!("have {}", self.noun(thing)))
        } else {
            self.subject(thing).is(true, &format!("in {}", self.noun(holder)))
        })
    }

    /// To a question about it, as far as the map shows.
    pub(crate) fn answer(&self, name: &Name, state: &[u64]) -> String {
        let scene = self.geography.whereabouts(state);
        if scene.is_hidden(name) {
            return UNSEEN.to_owned();
        }
        match self.place_of(name, &scene) {
            Some(place) if !self.geography.is_in_view(name, &scene) => sentence(&place),
            _ => self.examine(name, state),
        }
    }

    pub(crate) fn examine(&self, name: &Name, state: &[u64]) -> String {
        let scene = self.geography.whereabouts(state);
        if scene.here.as_ref() == Some(name) {
            return self.look(state);
        } else if self.geography.is_hero(name) {
            return self.inventory(state);
        } else if self.geography.places.contains(name) {
            return format!("You would have to go to {} to see it.", self.noun(name));
        } else if scene.is_hidden(name) {
            return UNSEEN.to_owned();
        } else if !self.geography.is_in_view(name, &scene) {
            return format!("You do not see {} here.", self.noun(name));
        }
        let mut said = Vec::new();
        said.extend(self.wording.description(name).map(str::to_owned));
        said.extend(self.place_of(name, &scene).map(|it| sentence(&it)));
        let is_quality = |it: &&Atom| {
            it.arguments == [Term::Object(name.clone())]
                && it.predicate.is_written()
                && *it.predicate.name() != "alive"
                && self.geography.predicates.changing.contains(it.predicate.name())
                && self.geography.relation(it) == Relation::Other
        };
        let qualities = scene.facts.iter().filter(is_quality).map(|it| self.fact(it, true, None));
        said.extend(qualities.filter(|it| !it.is_empty()).map(|it| sentence(&it)));
        let is_said_to_be_shut = scene
            .facts
            .iter()
            .filter(is_quality)
            .any(|it| self.geography.predicates.clues(it.predicate.name()).shut);
        said.extend(self.contents(name, &scene).filter(|_| !is_said_to_be_shut));
        let offer = self.wares(&scene, state).into_iter().find(|(it, _)| it == name);
        said.extend(
            offer
                .map(|(_, it)| format!("For sale: {it}."))
                .or_else(|| self.advice_on(name, &scene, state)),
        );
        if said.is_empty() {
            said.push(format!("You do not see {} here.", self.noun(name)));
        } else if said.len() == 1
            && self.wording.description(name).is_none()
            && !self.geography.is_person(name)
        {
            said.push("You notice nothing special.".to_owned());
        }
        said.into_iter().unique().join(" ")
    }

    /// For talking to someone, in a world that has no action for it.
    pub(crate) fn converse(&self, who: &Name, state: &[u64]) -> String {
        let noun = self.noun(who);
        let scene = self.geography.whereabouts(state);
        if !self.geography.is_in_view(who, &scene) {
            return format!("You do not see {noun} here.");
        }
        let advice =
            self.advice_on(who, &scene, state).or_else(|| Self::shop(&self.wares(&scene, state)));
        advice.unwrap_or_else(|| sentence(&self.subject(who).does(true, "have nothing to say")))
    }

    fn shop(wares: &[(Name, String)]) -> Option<String> {
        let offers = series(wares.iter().map(|(_, offer)| offer), "and");
        (!wares.is_empty()).then(|| format!("For sale: {offers}."))
    }

    fn advice_on(&self, name: &Name, scene: &Whereabouts, state: &[u64]) -> Option<String> {
        let mut prospects = self.prospects(name, state);
        prospects.retain(|step| !step.arguments.iter().any(|it| scene.is_hidden(it)));
        prospects.sort_by_key(|step| self.failing(step, state).len());
        let is_everyday = |step: &&aem_engine::Move| {
            let frame = self.geography.frame(step);
            frame.object(Role::Theme) == Some(name)
                && matches!(frame.sense, Some(Sense::Take | Sense::Put))
        };
        let commands =
            prospects.iter().filter(|it| !is_everyday(it)).map(|it| self.command_for(it));
        let commands = series(commands.unique().take(MAX_PROSPECTS), "or");
        (!commands.is_empty()).then(|| format!("You could {commands}."))
    }
}
