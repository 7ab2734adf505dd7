//! The objects of a world: those declared, and those that only their uses imply.

use std::collections::BTreeMap;

use aem_diagnostics::{Diagnostic, FileId, Rule, Span, wording};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::lower::DeclaredObject;
use crate::notes::ObjectUse;
use crate::{Atom, Name, Occurrence, SymbolKind, Term, Types};

type Declared<'a> = FxHashMap<&'a Name, (FileId, &'a DeclaredObject)>;
type Uses<'a> = [(Span, &'a ObjectUse)];

impl<'a> Linker<'a> {
    /// Each object with its own type.
    pub(super) fn objects(&mut self) -> BTreeMap<Name, Name> {
        let declared = self.declared_objects();
        let mut objects: BTreeMap<Name, Name> =
            declared.values().map(|(_, it)| (it.name.clone(), it.type_name.clone())).collect();
        self.check_story_objects(&objects);

        let mut undeclared: BTreeMap<&Name, Vec<(Span, &ObjectUse)>> = BTreeMap::new();
        let hierarchy = &self.signature.hierarchy;
        let mut kinds = FxHashMap::default();
        let mut borrowed = FxHashSet::default();
        let mut checked = FxHashSet::default();
        for (file, notes) in self.files() {
            for used in &notes.object_uses {
                let span = Span::new(file, used.range);
                let Some(&(home, object)) = declared.get(&used.name) else {
                    if self.sources.story.is_none_or(|story| story.file != file) {
                        undeclared.entry(&used.name).or_default().push((span, used));
                    }
                    continue;
                };
                let is_constant = self.domain.contains(Span::new(home, object.range));
                if self.domain.contains(span) && !is_constant && borrowed.insert(&used.name) {
                    self.used_in_domain(object, span);
                }
                if let Some(expected) = &used.expected
                    && checked.insert((&object.type_name, expected))
                {
                    let fitting = kinds
                        .entry(&expected.1)
                        .or_insert_with(|| hierarchy.descendants(&expected.1.0));
                    if !fitting.contains(&object.type_name) {
                        self.misfit(object, expected, span);
                    }
                }
            }
        }
        let facts = self.problem.iter().flat_map(|problem| problem.init.keys());
        let mentions =
            facts.flat_map(|fact| fact.arguments.iter().map(move |term| (term.name(), fact)));
        let facts = mentions.filter(|(name, _)| undeclared.contains_key(name)).into_group_map();
        for (name, uses) in undeclared {
            let fallback =
                self.type_of_variables_for(name, facts.get(name).map_or(&[], Vec::as_slice));
            let type_name = self.undeclared_object(name, &uses, fallback, &declared);
            objects.insert(name.clone(), type_name);
        }
        objects
    }

    fn declared_objects(&mut self) -> Declared<'a> {
        let domain = self.domain;
        let hierarchy = &self.signature.hierarchy;
        let constants = domain.declarations.constants.iter().map(|it| (domain.file, it));
        let objects =
            self.problem.into_iter().flat_map(|it| it.objects.iter().map(|o| (it.file, o)));
        let mut declared = Declared::default();
        for (file, object) in constants.chain(objects) {
            let Some(&(first_file, first)) = declared.get(&object.name) else {
                declared.insert(&object.name, (file, object));
                continue;
            };
            let DeclaredObject { name, type_name, .. } = object;
            let span = Span::new(file, object.range);
            let twice =
                Diagnostic::new(Rule::Duplicate, span, format!("`{name}` is declared twice"));
            let diagnostic = if hierarchy.descends(&first.type_name, type_name) {
                twice.safe_fix("Remove this declaration", object.removal.clone())
            } else if hierarchy.descends(type_name, &first.type_name) {
                declared.insert(name, (first_file, object));
                twice.note(format!("It is taken to be of type `{type_name}`."))
            } else {
                let other = &first.type_name;
                let message = format!("`{name}` is declared as both `{other}` and `{type_name}`");
                Diagnostic::new(Rule::Conflict, span, message)
            };
            self.report(diagnostic.label(Span::new(first_file, first.range), "first here"));
        }
        declared
    }

    /// A story file adds no objects, since other planners would not see them.
    fn check_story_objects(&mut self, declared: &BTreeMap<Name, Name>) {
        let Some(story) = self.sources.story else { return };
        let in_pddl = self.files().filter(|(file, _)| *file != story.file);
        let in_pddl = in_pddl.flat_map(|(_, notes)| &notes.object_uses).map(|used| &used.name);
        let known: FxHashSet<&Name> = in_pddl.chain(declared.keys()).collect();
        let unknown =
            story.notes.of_kind(SymbolKind::Object).filter(|it| !known.contains(&it.symbol.name));
        // A location need not be an object, unless others are and it looks like a misspelt one.
        let is_location = |it: &&Occurrence| story.drama.locations.contains(&it.range);
        let has_places = story
            .notes
            .of_kind(SymbolKind::Object)
            .filter(is_location)
            .any(|it| known.contains(&it.symbol.name));
        let is_label = |it: &&Occurrence| {
            is_location(it)
                && !(has_places
                    && wording::nearest(&it.symbol.name, declared.keys().map(Name::as_str))
                        .is_some())
        };
        for occurrence in unknown.filter(|it| !is_label(it)).unique_by(|it| &it.symbol.name) {
            let name = &occurrence.symbol.name;
            let span = Span::new(story.file, occurrence.range);
            let near = self.suggest(SymbolKind::Object, name, declared.keys().map(Name::as_str));
            let message = format!("there is no object `{name}`");
            self.report(Diagnostic::new(Rule::UnknownName, span, message).did_you_mean(near));
        }
    }

    fn used_in_domain(&mut self, object: &DeclaredObject, span: Span) {
        let name = &object.name;
        let message = format!("`{name}` is an object of the problem, not a constant of the domain");
        let constant = self.add_to_domain(":constants", &declaration(name, &object.type_name));
        // It would then be an object of the domain's other problems too.
        let edits = constant.into_iter().chain(object.removal.clone());
        let diagnostic = Diagnostic::new(Rule::UndeclaredObject, span, message);
        self.report(diagnostic.offer(format!("Make `{name}` a constant"), edits));
    }

    fn misfit(&mut self, object: &DeclaredObject, expected: &(Name, Types), span: Span) {
        let DeclaredObject { name, type_name, .. } = object;
        let (predicate, wanted) = expected;
        let hierarchy = &self.signature.hierarchy;
        if hierarchy.contains(type_name) && hierarchy.knows(wanted) {
            let message = format!(
                "`{name}` is of type `{type_name}`, but `{predicate}` expects `{wanted}` here"
            );
            self.report(Diagnostic::new(Rule::TypeMismatch, span, message));
        }
    }

    fn undeclared_object(
        &mut self,
        name: &Name,
        uses: &Uses<'_>,
        fallback: Name,
        declared: &Declared<'_>,
    ) -> Name {
        let span = uses[0].0;
        if self.has_unread_section {
            return Types::ROOT;
        }
        let message = format!("the object `{name}` is not declared");
        if uses.iter().all(|(_, used)| used.names_variable) {
            let diagnostic = Diagnostic::new(Rule::UnknownName, span, message);
            self.report(diagnostic.did_you_mean(Some(&format!("?{name}"))));
            return Types::ROOT;
        }
        let type_name = match self.implied_type(name, uses) {
            Ok(type_name) => type_name.unwrap_or(fallback),
            Err(conflict) => {
                self.report(*conflict);
                return Types::ROOT;
            }
        };
        let near = self.suggest(SymbolKind::Object, name, declared.keys().map(|it| it.as_str()));
        let mut diagnostic =
            Diagnostic::new(Rule::UndeclaredObject, span, message).did_you_mean(near);
        if type_name != Types::ROOT {
            diagnostic = diagnostic.note(format!("From its uses, it is of type `{type_name}`."));
        }
        // The author may have meant a narrower type, and only this finding says so.
        let has_subtype = self.signature.hierarchy.has_subtype(&type_name);
        if has_subtype {
            self.vaguely_typed.insert(name.clone());
        }
        let text = declaration(name, &type_name);
        let title = format!("Declare `{text}`");
        self.report(if self.domain.contains(span) {
            diagnostic.offer(title, self.add_to_domain(":constants", &text))
        } else if near.is_some() || has_subtype {
            diagnostic.offer(title, self.add_to_problem(":objects", &text))
        } else {
            diagnostic.safe_fix(title, self.add_to_problem(":objects", &text))
        });
        type_name
    }

    /// Where no declaration says: the one type of the parameters that can stand for the object.
    fn type_of_variables_for(&self, name: &Name, facts: &[&Atom]) -> Name {
        let mut types = FxHashSet::default();
        for action in self.domain.actions.iter().map(|source| &source.action) {
            let mut note = |atom: &Atom, _| {
                let facts = facts.iter().filter(|fact| fact.predicate == atom.predicate);
                for (value, term) in
                    facts.flat_map(|fact| fact.arguments.iter().zip(&atom.arguments))
                {
                    if let Term::Variable(variable) = term
                        && value.name() == name
                    {
                        types.extend(action.parameters.get(variable.slot).map(|it| &it.types));
                    }
                }
            };
            for part in &action.precondition {
                part.visit_atoms(true, &mut note);
            }
        }
        let types = types.into_iter().filter(|types| !types.is_any()).flat_map(|types| &types.0);
        types.unique().exactly_one().cloned().unwrap_or(Types::ROOT)
    }

    /// The one most general type that fits every use, unless none of them says.
    fn implied_type(&self, name: &Name, uses: &Uses<'_>) -> Result<Option<Name>, Box<Diagnostic>> {
        let hierarchy = &self.signature.hierarchy;
        let wanted =
            uses.iter().filter_map(|(span, used)| Some((*span, &used.expected.as_ref()?.1)));
        let wanted: Vec<(Span, &Types)> = wanted.unique_by(|(_, types)| *types).collect();
        let Some(&(last, _)) = wanted.last() else { return Ok(None) };
        let mut fitting = hierarchy.descendants(&wanted[0].1.0);
        for (_, types) in &wanted[1..] {
            fitting = &fitting & &hierarchy.descendants(&types.0);
        }
        let general =
            fitting.iter().filter(|it| hierarchy.parents(it).all(|it| !fitting.contains(it)));
        general.exactly_one().map(|&it| Some(it.clone())).map_err(|_| {
            let message = format!("`{name}` is not declared, and its uses imply no one type");
            let diagnostic = Diagnostic::new(Rule::Conflict, last, message);
            Box::new(wanted.iter().fold(diagnostic, |diagnostic, (span, types)| {
                diagnostic.label(*span, format!("used as `{types}`"))
            }))
        })
    }
}

fn declaration(name: &Name, type_name: &Name) -> String {
    if *type_name == Types::ROOT { name.to_string() } else { format!("{name} - {type_name}") }
}
