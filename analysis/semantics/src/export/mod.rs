//! A world as strict classical PDDL, for other planners.

mod names;
mod plain;
mod typing;

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, chain};

use self::names::Names;
use self::typing::Typing;
use crate::{Action, Atom, Effect, Formula, Name, Parameter, Term, World};

pub struct Files {
    pub domain: String,
    pub problem: String,
}

/// The world has no numbers, and its motives have been compiled.
pub fn strict(world: &World, domain: &str, problem: &str) -> Files {
    let world = plain::without_triggers_or_endings(world);
    let mut writer = Writer { typing: Typing::of(&world), ..Writer::default() };
    let actions = world
        .actions
        .iter()
        .enumerate()
        .map(|(index, action)| writer.action(index, action))
        .join("\n\n");
    let axioms = world.axioms.iter().map(|axiom| {
        let head = Atom {
            predicate: axiom.predicate.clone(),
            arguments: axiom.parameters.iter().map(Parameter::term).collect(),
        };
        let name = writer.predicate(&head);
        let (variables, guards) = writer.variables(&axiom.parameters);
        writer.requirements.insert(":derived-predicates");
        format!("(:derived ({name} {variables})\n{})", writer.all(guards, [&axiom.body]))
    });
    let axioms = axioms.collect_vec().join("\n");
    let constants = std::mem::take(&mut writer.mentioned);
    let goal = writer.all(Vec::new(), world.goal.iter().flatten());
    let marks = writer.typing.marks(&world).collect_vec();
    let init = chain!(&world.init, &marks).map(|atom| writer.atom(atom)).join("\n");

    let [constants, objects] = [true, false].map(|is_constant| {
        let listed = world.objects.iter().filter(|it| constants.contains(&it.name) == is_constant);
        let by_type = listed
            .map(|it| (writer.typing.type_of(it), &it.name))
            .sorted()
            .chunk_by(|it| it.0.clone());
        let line = |(own, group): (Name, _)| {
            let names = Iterator::map(group, |(_, name): (Name, &Name)| {
                writer.objects.spell(name.clone(), name)
            })
            .collect_vec();
            format!("{} - {}", names.join(" "), writer.types.spell(own.clone(), &own))
        };
        by_type.into_iter().map(line).join("\n")
    });
    let mut spell = |name: &Name| writer.types.spell(name.clone(), name);
    let types = writer
        .typing
        .parents()
        .map(|(name, parent)| format!("{} - {}", spell(name), spell(parent)))
        .join("\n");
    let predicates = writer
        .arities
        .iter()
        .map(|(name, &arity)| {
            format!("({name}{})", (1..=arity).map(|it| format!(" ?x{it}")).join(""))
        })
        .join("\n");
    let requirements = chain!([":strips", ":typing"], writer.requirements).join(" ");
    let section = |keyword: &str, body: &str| {
        if body.is_empty() { String::new() } else { format!("({keyword}\n{body})\n") }
    };
    let [domain, problem] = [domain, problem].map(names::plain);
    let declarations = [(":types", types), (":constants", constants), (":predicates", predicates)]
        .map(|(keyword, body)| section(keyword, &body))
        .concat();
    Files {
        problem: laid_out(format!(
            "(define (problem {problem})\n(:domain {domain})\n{}(:init\n{init})\n(:goal {goal}))",
            section(":objects", &objects)
        )),
        domain: laid_out(format!(
            "(define (domain {domain})\n(:requirements {requirements})\n{declarations}\n{axioms}\n\n{actions})"
        )),
    }
}

fn laid_out(text: String) -> String {
    aem_syntax::format(&aem_syntax::parse(&text), "\n").unwrap_or(text)
}

#[derive(Default)]
struct Writer {
    typing: Typing,
    types: Names<Name>,
    objects: Names<Name>,
    predicates: Names<(Name, usize)>,
    actions: Names<usize>,
    /// By slot, within one action or axiom.
    variables: Names<(usize, Name)>,
    arities: BTreeMap<String, usize>,
    mentioned: BTreeSet<Name>,
    requirements: BTreeSet<&'static str>,
}

impl Writer {
    fn term(&mut self, term: &Term) -> String {
        match term {
            Term::Variable(it) => {
                format!("?{}", self.variables.spell((it.slot, it.name.clone()), &it.name))
            }
            Term::Object(name) => {
                self.mentioned.insert(name.clone());
                self.objects.spell(name.clone(), name)
            }
        }
    }

    fn predicate(&mut self, atom: &Atom) -> String {
        let name = self
            .predicates
            .spell((atom.predicate.name().clone(), atom.arguments.len()), atom.predicate.name());
        self.arities.insert(name.clone(), atom.arguments.len());
        name
    }

    fn atom(&mut self, atom: &Atom) -> String {
        let name = self.predicate(atom);
        format!("({})", chain!([name], atom.arguments.iter().map(|it| self.term(it))).join(" "))
    }

    /// The typed list, and the conditions that make up for types that it cannot give.
    fn variables(&mut self, bound: &[Parameter]) -> (String, Vec<Formula>) {
        let mut list = Vec::new();
        let mut guards = Vec::new();
        for parameter in bound {
            let (type_name, guard) = self.typing.of_variable(parameter);
            list.push(format!(
                "{} - {}",
                self.term(&parameter.term()),
                self.types.spell(type_name.clone(), &type_name)
            ));
            guards.extend(guard);
        }
        (list.join(" "), guards)
    }

    fn all<'f>(
        &mut self,
        guards: Vec<Formula>,
        parts: impl IntoIterator<Item = &'f Formula>,
    ) -> String {
        self.formula(&Formula::And(chain!(guards, parts.into_iter().cloned()).collect()))
    }

    fn formula(&mut self, formula: &Formula) -> String {
        let (requirement, text) = match formula {
            Formula::And(parts) | Formula::Or(parts) if parts.len() == 1 => {
                return self.formula(&parts[0]);
            }
            Formula::Atom(atom) => return self.atom(atom),
            Formula::And(parts) => {
                return format!("(and {})", parts.iter().map(|it| self.formula(it)).join(" "));
            }
            Formula::Compare(_) => unreachable!("the world has no numbers"),
            Formula::Equal(left, right) => {
                (":equality", format!("(= {} {})", self.term(left), self.term(right)))
            }
            Formula::Not(inner) if matches!(**inner, Formula::Atom(_) | Formula::Equal(..)) => {
                (":negative-preconditions", format!("(not {})", self.formula(inner)))
            }
            Formula::Not(inner) => {
                (":disjunctive-preconditions", format!("(not {})", self.formula(inner)))
            }
            Formula::Or(parts) => (
                ":disjunctive-preconditions",
                format!("(or {})", parts.iter().map(|it| self.formula(it)).join(" ")),
            ),
            Formula::Exists(bound, body) => {
                let (variables, guards) = self.variables(bound);
                (
                    ":existential-preconditions",
                    format!("(exists ({variables}) {})", self.all(guards, [&**body])),
                )
            }
            Formula::Forall(bound, body) => {
                let (variables, guards) = self.variables(bound);
                let body = Formula::Or(
                    guards.iter().map(Formula::negated).chain([(**body).clone()]).collect(),
                );
                (
                    ":universal-preconditions",
                    format!("(forall ({variables}) {})", self.formula(&body)),
                )
            }
        };
        self.requirements.insert(requirement);
        text
    }

    fn effect(&mut self, effect: &Effect) -> String {
        let literals = effect
            .literals()
            .map(|it| {
                if it.positive {
                    self.atom(&it.atom)
                } else {
                    format!("(not {})", self.atom(&it.atom))
                }
            })
            .join(" ");
        if effect.is_plain() {
            return literals;
        }
        self.requirements.insert(":conditional-effects");
        let (variables, guards) = self.variables(&effect.variables);
        let mut text = format!("(and {literals})");
        if !guards.is_empty() || !effect.condition.is_empty() {
            text = format!("(when {} {text})", self.all(guards, &effect.condition));
        }
        if variables.is_empty() { text } else { format!("(forall ({variables}) {text})") }
    }

    fn action(&mut self, index: usize, action: &Action) -> String {
        self.variables = Names::default();
        let name = self.actions.spell(index, &action.name);
        let (parameters, guards) = self.variables(&action.parameters);
        let precondition = self.all(guards, &action.precondition);
        let effects = action.effects.iter().map(|it| self.effect(it)).join("\n");
        self.variables = Names::default();
        format!(
            "(:action {name}\n:parameters ({parameters})\n:precondition {precondition}\n:effect (and {effects}))"
        )
    }
}
