//! What one world's objects and actions can be called.

use std::collections::BTreeSet;

use aem_semantics::ids::IdVec;
use aem_semantics::wording::{is_variable, pieces};
use aem_semantics::{Name, SchemaId, Side, Types};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Narrator;
use crate::english::inflect::singular;
use crate::english::{DETERMINERS, verbs, words};

/// Every word is in the singular.
pub(super) struct Names {
    /// Its own, and then the story file's.
    pub(super) whole: Vec<Vec<String>>,
    pub(super) kinds: Vec<String>,
    /// Any word of a character's name will do: "doctor" or "Okafor".
    is_personal: bool,
}

pub(super) struct Lexicon {
    objects: FxHashMap<Name, Names>,
    /// The objects that each word is in a name of.
    by_word: FxHashMap<String, Vec<Name>>,
    whole_names: FxHashSet<Vec<String>>,
    /// For each action, the verbs that are not its own and mean the same.
    pub(super) synonyms: IdVec<SchemaId, Vec<&'static str>>,
    /// Every word of the world.
    pub(super) vocabulary: BTreeSet<String>,
}

pub(super) fn singulars(words: &[String]) -> Vec<String> {
    words.iter().map(|it| singular(it)).collect()
}

/// The noun that the other words describe: "key" in `brass-key`, `key-2` and `key-of-ages`.
fn head(name: &[String]) -> Option<&String> {
    let before_of = name.iter().take_while(|it| *it != "of");
    before_of.filter(|it| it.len() > 1 && !it.starts_with(char::is_numeric)).last().or(name.last())
}

/// Whether `said` is the name, or the name with fewer of the words that describe it.
pub(super) fn is_short_for(said: &[String], name: &[String]) -> bool {
    head(name).is_some_and(|it| said.contains(it)) && said.iter().all(|it| name.contains(it))
        || !said.is_empty() && said.concat() == name.concat()
}

impl Lexicon {
    pub(super) fn new(narrator: &Narrator) -> Self {
        let Narrator { geography, wording, .. } = narrator;
        let task = &geography.task;
        let mut this = Self {
            objects: FxHashMap::default(),
            by_word: FxHashMap::default(),
            whole_names: FxHashSet::default(),
            synonyms: IdVec::new(),
            vocabulary: BTreeSet::new(),
        };
        for object in &task.source.objects {
            let texts = [object.name.as_str()]
                .into_iter()
                .chain(wording.synonyms(&object.name).iter().map(String::as_str));
            let whole = texts.map(|it| singulars(DETERMINERS.trim(&words(it)))).collect_vec();
            let types = object.types.iter().filter(|it| **it != Types::ROOT);
            let kinds = singulars(&types.flat_map(|it| words(it)).collect_vec());
            for word in whole.iter().flatten().unique() {
                this.by_word.entry(word.clone()).or_default().push(object.name.clone());
            }
            this.vocabulary.extend(whole.iter().flatten().chain(&kinds).cloned());
            this.whole_names.extend(whole.iter().cloned());
            this.objects.insert(
                object.name.clone(),
                Names { whole, kinds, is_personal: geography.is_person(&object.name) },
            );
        }
        let is_players =
            |&schema: &SchemaId| task.instances(schema).iter().any(|it| it.side == Side::Player);
        let own_verbs =
            task.source.actions.keys().filter(is_players).map(|it| &geography.titles[it]);
        let own_verbs: FxHashSet<&str> =
            own_verbs.filter(|it| it.noun.is_empty()).map(|it| it.verb.as_str()).collect();
        for (schema, action) in task.source.actions.iter_enumerated() {
            // Where a world has both `kill` and `slay`, neither stands for the other.
            let alike = verbs::synonyms(&geography.titles[schema].verb);
            this.synonyms.push(alike.filter(|it| !own_verbs.contains(it)).collect());
            let texts = wording.verbs(&action.name).iter().flat_map(|it| pieces(it));
            let texts = texts.filter(|it| !is_variable(it)).chain([action.name.as_str()]);
            this.vocabulary.extend(texts.flat_map(words));
            action
                .visit_atoms(&mut |atom| this.vocabulary.extend(words(&atom.predicate.subject())));
        }
        this
    }

    pub(super) fn names(&self, object: &Name) -> Option<&Names> {
        self.objects.get(object)
    }

    /// Whether the words name the object, or its type. "Office" is not short for the office key where
    /// there is an office.
    pub(super) fn is_name_of(&self, said: &[String], object: &Name) -> bool {
        let Some(Names { whole, kinds, is_personal }) = self.names(object) else { return false };
        let said = singulars(said);
        if self.whole_names.contains(&said) {
            return whole.contains(&said);
        }
        let Some((last, described)) = said.split_last() else { return false };
        let is_described = || whole.iter().any(|name| described.iter().all(|it| name.contains(it)));
        let is_called = |name: &Vec<String>| {
            *is_personal && said.len() == 1 && last.len() > 2 && name.contains(last)
        };
        whole.iter().any(|name| is_short_for(&said, name) || is_called(name))
            || kinds.contains(last) && is_described()
    }

    /// The longest run of the words that names the object.
    pub(super) fn longest_name<'w>(
        &self,
        said: &'w [String],
        object: &Name,
    ) -> Option<&'w [String]> {
        (1..=MAX_NAME)
            .rev()
            .flat_map(|length| said.windows(length))
            .find(|it| self.is_name_of(it, object))
    }

    /// Those with this word in a name.
    pub(super) fn objects_with(&self, word: &str) -> &[Name] {
        self.by_word.get(&singular(word)).map_or(&[], Vec::as_slice)
    }

    /// Those that some run of the words names, by a name and not only by a type.
    pub(super) fn mentioned(&self, said: &[String]) -> Vec<&Name> {
        let runs = (0..=said.len()).tuple_combinations().filter(|(from, to)| to - from <= MAX_NAME);
        let mut found = Vec::new();
        for (from, to) in runs.sorted_by_key(|(from, to)| (*from, usize::MAX - to)) {
            let is_within = found
                .iter()
                .any(|&(_, start, end)| (start, end) != (from, to) && start <= from && to <= end);
            let named = self
                .objects_with(&said[from])
                .iter()
                .filter(|it| !is_within && self.is_name_of(&said[from..to], it));
            found.extend(named.map(|it| (it, from, to)).collect_vec());
        }
        found.into_iter().map(|(name, ..)| name).unique().collect()
    }
}

/// In words.
pub(super) const MAX_NAME: usize = 6;
