//! A story file's plot points, interventions and quality.

use std::ops::RangeInclusive;

use aem_diagnostics::{Rule, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word};
use itertools::Itertools;

use super::Lowerer;
use super::action::Fields;
use crate::drama::{Drama, Feature, Influence, Intervention, MAX_ITEMS, PlayerGoal, PlotPoint};
use crate::{Cost, Formula, Name, Role, Strength, SymbolKind, Weight};

pub const PLOT_POINT_FIELDS: &[&str] = &[
    ":when",
    ":location",
    ":subplot",
    ":thoughts",
    ":motivators",
    ":builds-on",
    ":after",
    ":essential",
];
pub const INTERVENTION_FIELDS: &[&str] = &[
    ":hint",
    ":cause",
    ":deny",
    ":temporarily-deny",
    ":re-enable",
    ":when",
    ":strength",
    ":cost",
    ":text",
];
pub const PLAYER_GOAL_FIELDS: &[&str] = &[":from", ":until"];

const DEFAULT_STRENGTH: f64 = 3.0;
const WEIGHTS: RangeInclusive<f64> = 0.0..=1e6;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DramaSource {
    pub drama: Drama,
    /// The name and the condition of each plot point.
    pub points: Vec<[TextRange; 2]>,
    pub interventions: Vec<TextRange>,
    /// A location may be an object, or just a label.
    pub(crate) locations: Vec<TextRange>,
}

impl Lowerer<'_> {
    pub(super) fn drama(&mut self, sections: &[(Name, List)]) -> DramaSource {
        let each = |keyword| sections.iter().filter(move |it| it.0 == keyword).map(|it| &it.1);
        let points = self.named_sections(each(":plot-point"), SymbolKind::PlotPoint, "plot point");
        let names = points.iter().map(|(word, _)| word.name()).collect_vec();
        let mut source = DramaSource::default();
        for (word, items) in &points {
            self.plot_point(word, items, &names, &mut source);
        }
        for (word, items) in
            self.named_sections(each(":intervention"), SymbolKind::Intervention, "intervention")
        {
            let intervention = self.intervention(&word, &items, &names);
            if intervention.is_some() {
                source.interventions.push(word.range());
            }
            source.drama.interventions.extend(intervention);
        }
        let drama = &mut source.drama;
        for section in each(":synthetic-interventions") {
            drama.has_synthetic_interventions =
                self.arguments::<0>(section, "(:synthetic-interventions)").is_some();
        }
        for (_, items) in
            self.named_sections(each(":player-goal"), SymbolKind::PlayerGoal, "player goal")
        {
            let fields = self.fields(&items, PLAYER_GOAL_FIELDS);
            let [from, until] =
                [":from", ":until"].map(|field| self.points(fields.get(field), &names));
            drama.player_goals.push(PlayerGoal { from, until });
        }
        for section in each(":quality") {
            self.quality(section, &mut drama.weights);
        }
        drama.examples =
            each(":example-story").filter_map(|section| self.example(section, &names)).collect();
        source
    }

    /// Each section's name, and what follows it.
    fn named_sections<'s>(
        &mut self,
        sections: impl Iterator<Item = &'s List>,
        kind: SymbolKind,
        noun: &str,
    ) -> Vec<(Word, Vec<Sexp>)> {
        let mut named: Vec<(Word, Vec<Sexp>)> = Vec::new();
        for section in sections {
            let items = section.tail();
            let Some(word) = items.first().and_then(Sexp::as_name) else {
                self.malformed(section.focus(), format!("the {noun} has no name"));
                continue;
            };
            if named.len() == MAX_ITEMS {
                self.malformed(
                    word.range(),
                    format!("a story may have at most {MAX_ITEMS} {noun}s"),
                );
                break;
            }
            let name = self.occurs(kind, Role::Declaration, word);
            if named.iter().any(|(other, _)| other.name() == name) {
                self.report(self.diagnostic(
                    Rule::Conflict,
                    word.range(),
                    format!("a second {noun} named `{name}`"),
                ));
            }
            named.push((word.clone(), items[1..].to_vec()));
        }
        named
    }

    /// One name, or a list of them.
    fn words(&mut self, written: Option<&Sexp>) -> Vec<Word> {
        super::listed(written).iter().filter_map(|item| self.word(item)).collect()
    }

    fn word(&mut self, item: &Sexp) -> Option<Word> {
        if item.as_name().is_none() {
            self.expected("a name", item);
        }
        item.as_name().cloned()
    }

    fn point(&mut self, word: &Word, names: &[Name]) -> Option<usize> {
        let name = self.occurs(SymbolKind::PlotPoint, Role::Read, word);
        let found = names.iter().position(|it| *it == name);
        if found.is_none() && names.len() < MAX_ITEMS {
            let diagnostic = self.diagnostic(
                Rule::UnknownName,
                word.range(),
                format!("there is no plot point `{name}`"),
            );
            self.report(
                diagnostic.did_you_mean(wording::nearest(&name, names.iter().map(Name::as_str))),
            );
        }
        found
    }

    fn points(&mut self, written: Option<&Sexp>, names: &[Name]) -> Vec<usize> {
        self.words(written).iter().filter_map(|word| self.point(word, names)).collect()
    }

    fn number_in(&mut self, item: &Sexp, range: RangeInclusive<f64>) -> Option<f64> {
        let number = self.number(item)?;
        if !range.contains(&number) {
            self.expected(
                &format!("a number from {} to {}", range.start(), wording::grouped(range.end())),
                item,
            );
        }
        Some(number)
    }

    fn condition(&mut self, fields: &Fields) -> Formula {
        self.next_slot = 0;
        fields.get(":when").map_or(Formula::TRUE, |it| self.formula(it))
    }

    fn plot_point(
        &mut self,
        word: &Word,
        items: &[Sexp],
        names: &[Name],
        source: &mut DramaSource,
    ) {
        if let Some(pair) = items.windows(2).find(|it| {
            it[0].as_word().is_some_and(|it| it.is(":essential")) && !it[1].is(SyntaxKind::Keyword)
        }) {
            return self.malformed(pair[1].focus(), "`:essential` takes no value");
        }
        let (flags, items): (Vec<Sexp>, Vec<Sexp>) = items
            .iter()
            .cloned()
            .partition(|it| it.as_word().is_some_and(|it| it.is(":essential")));
        let was_exhaustive = self.notes.is_exhaustive();
        let fields = self.fields(&items, PLOT_POINT_FIELDS);
        if fields.get(":when").is_none() && was_exhaustive == self.notes.is_exhaustive() {
            self.malformed(
                word.range(),
                format!("`{}` needs `:when` and the condition that makes it happen", word.name()),
            );
        }
        let location = fields.get(":location").and_then(|it| self.word(it));
        source.locations.extend(location.iter().map(Word::range));
        let [motivators, builds_on, after] = [":motivators", ":builds-on", ":after"]
            .map(|field| self.points(fields.get(field), names));
        source.points.push([word.range(), fields.get(":when").map_or(word.range(), Sexp::focus)]);
        source.drama.points.push(PlotPoint {
            name: word.name(),
            condition: self.condition(&fields),
            location: location.map(|it| self.occurs(SymbolKind::Object, Role::Read, &it)),
            subplot: fields.get(":subplot").and_then(|it| Some(self.word(it)?.name())),
            thoughts: self.words(fields.get(":thoughts")).iter().map(Word::name).collect(),
            motivators,
            builds_on,
            after,
            is_essential: !flags.is_empty(),
        });
    }

    fn intervention(
        &mut self,
        word: &Word,
        items: &[Sexp],
        names: &[Name],
    ) -> Option<Intervention> {
        let was_exhaustive = self.notes.is_exhaustive();
        let fields = self.fields(items, INTERVENTION_FIELDS);
        let is_read = was_exhaustive == self.notes.is_exhaustive();
        let precondition = self.condition(&fields);
        let Ok((influence, target)) = Influence::ALL
            .into_iter()
            .filter_map(|it| Some((it, fields.get(it.keyword())?)))
            .exactly_one()
        else {
            let kinds = wording::series(Influence::ALL.map(|it| wording::code(it.keyword())), "or");
            if is_read {
                self.malformed(
                    word.range(),
                    format!("`{}` needs just one of {kinds}", word.name()),
                );
            }
            return None;
        };
        if let Some(strength) = fields.get(":strength")
            && influence != Influence::Hint
        {
            self.malformed(strength.focus(), "only a hint has a `:strength`");
        }
        let strength = fields.get(":strength").and_then(|it| self.number_in(it, 0.001..=1e6));
        let cost = fields.get(":cost").and_then(|it| self.number_in(it, 0.0..=1.0));
        let text = fields.get(":text").and_then(|it| self.text(it));
        Some(Intervention {
            name: word.name(),
            influence,
            point: self.word(target).and_then(|it| self.point(&it, names))?,
            precondition,
            strength: Strength(strength.unwrap_or(DEFAULT_STRENGTH)),
            cost: Cost(cost.unwrap_or(influence.usual_cost())),
            text,
        })
    }

    pub(super) fn text(&mut self, item: &Sexp) -> Option<String> {
        let word = item.as_word().filter(|it| it.kind() == SyntaxKind::String);
        if word.is_none() {
            self.expected("some text in double quotes", item);
        }
        Some(word?.text().trim_matches('"').to_owned())
    }

    fn quality(&mut self, section: &List, weights: &mut Vec<(Feature, Weight)>) {
        for item in section.tail() {
            let Some((Sexp::Word(word), weight)) =
                item.as_list().and_then(|it| it.items().collect_tuple())
            else {
                self.malformed(
                    item.focus(),
                    "expected a feature and its weight, such as `(choices 3)`",
                );
                continue;
            };
            let name = word.name();
            let known = Feature::ALL.map(Feature::name);
            match Feature::ALL.into_iter().find(|it| it.name() == name) {
                Some(feature) if weights.iter().any(|(other, _)| *other == feature) => {
                    self.report(self.diagnostic(
                        Rule::Conflict,
                        word.range(),
                        format!("`{name}` is weighted twice"),
                    ));
                }
                Some(feature) => {
                    weights
                        .extend(self.number_in(&weight, WEIGHTS).map(|it| (feature, Weight(it))));
                }
                None => {
                    let diagnostic = self.diagnostic(
                        Rule::UnknownName,
                        word.range(),
                        format!("there is no quality feature `{name}`"),
                    );
                    let all = format!(
                        "The features are {}.",
                        wording::series(known.map(wording::code), "and")
                    );
                    self.report(diagnostic.did_you_mean(wording::nearest(&name, known)).note(all));
                }
            }
        }
        if !self.notes.has_fault() && weights.iter().all(|(_, weight)| weight.0 == 0.0) {
            self.malformed(section.focus(), "some feature needs a weight above 0");
        }
    }

    fn example(&mut self, section: &List, names: &[Name]) -> Option<(Vec<usize>, Weight)> {
        let items = section.tail();
        let Some(listed @ Sexp::List(_)) = items.first() else {
            self.malformed(
                section.focus(),
                "expected `(:example-story (PLOT-POINT...) :weight NUMBER)`",
            );
            return None;
        };
        let points = self.points(Some(listed), names);
        if let Some(&twice) = points.iter().duplicates().next() {
            self.report(self.diagnostic(
                Rule::Conflict,
                listed.focus(),
                format!("`{}` cannot happen twice", names[twice]),
            ));
        }
        let weight = self
            .fields(&items[1..], &[":weight"])
            .get(":weight")
            .and_then(|it| self.number_in(it, WEIGHTS));
        Some((points, Weight(weight.unwrap_or(1.0))))
    }
}
