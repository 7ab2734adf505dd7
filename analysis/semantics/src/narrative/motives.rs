//! Meta-planning (Haslum 2012): a character acts only for something that it wants.
//!
//! It wants what it intends. It also wants whatever an action of its own needs, if that action would
//! bring about something that it wants, and so on to the intention depth. Getting someone else to
//! intend a thing counts as bringing it about. Nobody wants what is so already.
//!
//! What a character wants follows from the state, so it is a derived predicate for each depth. Adopting
//! a subgoal is then no move: it costs no turn, and cannot be a mistake.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::{Itertools, chain};

use super::{Attitude, Literal, Shape, Verb};
use crate::predicate::Meaning;
use crate::{Action, Atom, Axiom, Effect, Formula, Name, Parameter, Predicate, Term, World};

pub const DEFAULT_DEPTH: usize = 4;
pub const MAX_DEPTH: usize = 64;

/// How many subgoals away from an intention this is, and who wants what.
pub fn want(atom: &Atom) -> Option<(usize, Attitude)> {
    let attitude = Attitude::of(atom)?;
    if let Verb::Wants(level) = attitude.verb { Some((level, attitude)) } else { None }
}

pub fn wants(level: usize, holder: &Term, literal: &Literal) -> Atom {
    let verb = Verb::Wants(level);
    Attitude { verb, holder: holder.clone(), literal: literal.clone(), others: Vec::new() }.atom()
}

/// What is wanted, in the author's terms.
pub fn describe(literal: &Literal) -> String {
    match literal.atom.predicate.meaning() {
        Some(Meaning::Change(function)) => {
            format!(
                "a change in `{}`",
                Atom { predicate: function.clone(), ..literal.atom.clone() }
            )
        }
        _ => format!("`{}`", literal.formula()),
    }
}

/// Something that a condition asks for.
#[derive(Clone)]
struct Need {
    variables: Vec<Parameter>,
    literal: Literal,
    /// Holds while it is lacking.
    lack: Formula,
}

/// A way to bring things about: an action, or a rule that anyone can count on.
struct Means<'w> {
    action: &'w Action,
    agents: Vec<Term>,
    /// For a rule, the one agent.
    anyone: Option<Parameter>,
}

struct Compiler<'w> {
    world: &'w World,
    means: Vec<Means<'w>>,
    achievable: BTreeSet<Shape>,
    /// A slot that no formula of the world uses.
    free: usize,
    axioms: Vec<Arc<Axiom>>,
    strata: BTreeMap<Name, u32>,
}

/// With no `depth`, subgoals go to any depth.
pub fn compile(world: &World, depth: Option<usize>) -> World {
    let derivations = world.axioms.iter().flat_map(|axiom| derivations(axiom)).collect_vec();
    let free = world.schemas().chain(&derivations).map(Action::slot_count).max().unwrap_or(0);
    let anyone = Parameter::fresh(free);
    let rules = chain!(world.triggers.iter().map(|it| &**it), &derivations);
    let rules = rules.map(|action| Means {
        action,
        agents: vec![anyone.term()],
        anyone: Some(anyone.clone()),
    });
    let actions = world.actions.iter().map(|action| Means {
        action,
        agents: action.agents.clone().unwrap_or_default(),
        anyone: None,
    });
    let means = actions.filter(|it| !it.agents.is_empty()).chain(rules).collect_vec();
    let achievable =
        means.iter().flat_map(|it| &it.action.effects).flat_map(outcomes).map(|it| it.0.shape());
    // Nobody acts for the sake of a constraint's bookkeeping.
    let achievable = achievable
        .filter(|it| !matches!(it.predicate.meaning(), Some(Meaning::Monitor { .. })))
        .collect();
    let mut compiler = Compiler {
        world,
        means,
        achievable,
        free: free + 1,
        axioms: world.axioms.clone(),
        strata: world.strata.clone(),
    };

    let mut wanted = compiler.intentions();
    match depth {
        Some(depth) => {
            for level in 1..=depth {
                wanted = compiler.adopt(&wanted, level - 1, level);
            }
        }
        None => {
            wanted.clone_from(&compiler.achievable);
            compiler.adopt(&wanted, 0, 0);
        }
    }
    let actions = world
        .actions
        .iter()
        .map(|it| Arc::new(compiler.restrict(it, &wanted, depth.unwrap_or(0))))
        .collect();
    World { actions, axioms: compiler.axioms, strata: compiler.strata, ..world.clone() }
}

/// A derived fact as two rules: for how it becomes true, and false.
fn derivations(axiom: &Axiom) -> [Action; 2] {
    [true, false].map(|positive| {
        let atom = Atom {
            predicate: axiom.predicate.clone(),
            arguments: axiom.parameters.iter().map(Parameter::term).collect(),
        };
        let mut effect = Effect::default();
        effect.push(Literal { atom, positive });
        let precondition = vec![if positive { axiom.body.clone() } else { axiom.body.negated() }];
        Action {
            name: axiom.predicate.name().clone(),
            parameters: axiom.parameters.clone(),
            precondition,
            effects: vec![effect],
            agents: None,
        }
    })
}

fn changed(fluent: &Atom) -> Literal {
    Literal {
        atom: Atom { predicate: Predicate::change(fluent.predicate.clone()), ..fluent.clone() },
        positive: true,
    }
}

/// What an effect counts as bringing about. With a delegation, also the fact that it would add.
fn outcomes(effect: &Effect) -> impl Iterator<Item = (Literal, Option<Formula>)> {
    let literals = effect.literals().filter_map(|literal| match Attitude::of(&literal.atom) {
        None => Some((literal, None)),
        Some(it) => (it.verb == Verb::Intends && literal.positive)
            .then(|| (it.literal, Some(literal.formula()))),
    });
    literals.chain(effect.assignments.iter().map(|it| (changed(&it.target), None)))
}

fn gather_needs(formula: &Formula, positive: bool, variables: &[Parameter], needs: &mut Vec<Need>) {
    let lack = || if positive { formula.negated() } else { formula.clone() };
    let mut need = |literal: Literal| {
        needs.push(Need { variables: variables.to_vec(), literal, lack: lack() });
    };
    match formula {
        Formula::Atom(atom) => need(Literal { atom: atom.clone(), positive }),
        Formula::Compare(comparison) => {
            for fluent in comparison.fluents() {
                need(changed(fluent));
            }
        }
        Formula::Equal(..) => {}
        Formula::Not(inner) => gather_needs(inner, !positive, variables, needs),
        Formula::And(parts) | Formula::Or(parts) => {
            for part in parts {
                gather_needs(part, positive, variables, needs);
            }
        }
        Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
            gather_needs(body, positive, &[variables, bound].concat(), needs);
        }
    }
}

impl Compiler<'_> {
    /// The first level, and the shapes that can be wanted there.
    fn intentions(&mut self) -> BTreeSet<Shape> {
        let added = self.world.schemas().flat_map(|it| &it.effects).flat_map(|it| &it.adds);
        let intended = added
            .chain(&self.world.init)
            .filter_map(Attitude::intention)
            .map(|it| it.literal.shape());
        let shapes: BTreeSet<Shape> = intended.filter(|it| self.achievable.contains(it)).collect();
        for shape in &shapes {
            let holder = Parameter::fresh(self.free);
            let (variables, literal) = shape.instance(self.free + 1);
            let intends = Attitude {
                verb: Verb::Intends,
                holder: holder.term(),
                literal: literal.clone(),
                others: Vec::new(),
            };
            let is_npc = self.is_player(&intends.holder).map(|it| it.negated());
            let body = chain!([Formula::Atom(intends.atom()), literal.formula().negated()], is_npc)
                .collect();
            self.define(
                0,
                wants(0, &holder.term(), &literal),
                chain!([holder], variables).collect(),
                body,
            );
        }
        shapes
    }

    fn is_player(&self, term: &Term) -> impl Iterator<Item = Formula> {
        self.world
            .cast
            .players
            .iter()
            .map(|player| Formula::Equal(term.clone(), Term::Object(player.clone())))
    }

    /// Defines level `to` from what is `wanted` at level `from`, and gives the shapes that it has.
    fn adopt(&mut self, wanted: &BTreeSet<Shape>, from: usize, to: usize) -> BTreeSet<Shape> {
        let mut rules = Vec::new();
        if from != to {
            for shape in wanted {
                let holder = Parameter::fresh(self.free);
                let (variables, literal) = shape.instance(self.free + 1);
                let [below, here] = [from, to].map(|level| wants(level, &holder.term(), &literal));
                rules.push((
                    here,
                    chain!([holder], variables).collect(),
                    vec![Formula::Atom(below)],
                ));
            }
        }
        for (means, agent) in
            self.means.iter().flat_map(|means| means.agents.iter().map(move |it| (means, it)))
        {
            let Action { parameters, precondition, effects, .. } = means.action;
            let purpose = |effect: &Effect| {
                let wishes = outcomes(effect)
                    .filter(|it| wanted.contains(&it.0.shape()))
                    .map(|it| Formula::Atom(wants(from, agent, &it.0)));
                let wishes = wishes.collect_vec();
                if wishes.is_empty() {
                    return None;
                }
                Some(self.fixed(&effect.condition).chain([Formula::Or(wishes)]).collect_vec())
            };
            let purposes = effects
                .iter()
                .filter_map(|it| Some(Formula::exists(it.variables.clone(), purpose(it)?)))
                .collect_vec();
            if purposes.is_empty() {
                continue;
            }
            // In a joint action, any effect may be what wins the others' consent.
            let conditional = effects.iter().filter_map(|effect| {
                let reason = match means.agents.len() {
                    1 => purpose(effect)?,
                    _ => self
                        .fixed(&effect.condition)
                        .chain([Formula::Or(purposes.clone())])
                        .collect(),
                };
                Some((&effect.condition, &effect.variables[..], reason))
            });
            let all =
                chain!([(precondition, &[][..], vec![Formula::Or(purposes.clone())])], conditional);
            for (condition, bound, reason) in all {
                let mut needs = Vec::new();
                for part in condition {
                    gather_needs(part, true, &[], &mut needs);
                }
                for need in
                    needs.into_iter().filter(|it| self.achievable.contains(&it.literal.shape()))
                {
                    let variables = chain!(parameters, bound, &need.variables, &means.anyone)
                        .cloned()
                        .collect();
                    let body =
                        chain!(self.fixed(precondition), [need.lack], reason.clone()).collect();
                    rules.push((wants(to, agent, &need.literal), variables, body));
                }
            }
        }
        let shapes =
            rules.iter().filter_map(|(head, ..)| Some(want(head)?.1.literal.shape())).collect();
        for (head, variables, body) in rules {
            self.define(to, head, variables, body);
        }
        shapes
    }

    /// The parts that nothing can change. Nobody plans on an action whose fixed parts fail.
    fn fixed(&self, parts: &[Formula]) -> impl Iterator<Item = Formula> {
        let is_fixed = |part: &&Formula| {
            let mut is_fixed = part.fluents().is_empty();
            part.visit_atoms(true, &mut |atom, _| {
                is_fixed &= self.world.is_static(atom.predicate.name());
            });
            is_fixed
        };
        parts.iter().filter(is_fixed).cloned()
    }

    /// An axiom's head has distinct variables, so anything else there becomes an equation.
    fn define(
        &mut self,
        level: usize,
        head: Atom,
        mut variables: Vec<Parameter>,
        mut body: Vec<Formula>,
    ) {
        let mut parameters = Vec::new();
        for (place, term) in head.arguments.into_iter().enumerate() {
            parameters.push(match variables.iter().position(|it| it.term() == term) {
                Some(index) => variables.remove(index),
                None => {
                    let fresh = Parameter::fresh(self.free + place);
                    body.push(Formula::Equal(fresh.term(), term));
                    fresh
                }
            });
        }
        let above = self.world.strata.values().max().map_or(0, |it| it + 1);
        self.strata.insert(head.predicate.name().clone(), above + level as u32);
        self.axioms.push(Arc::new(Axiom {
            predicate: head.predicate,
            parameters,
            body: Formula::exists(variables, body),
        }));
    }

    /// Adds a part to the precondition for each agent: it is a player, or it wants something that this does.
    fn restrict(&self, action: &Action, wanted: &BTreeSet<Shape>, level: usize) -> Action {
        let motive = |agent: &Term| {
            let reasons = action.effects.iter().flat_map(|effect| {
                outcomes(effect).filter(|it| wanted.contains(&it.0.shape())).map(
                    |(literal, delegation)| {
                        let parts = chain!(
                            effect.condition.clone(),
                            [Formula::Atom(wants(level, agent, &literal))],
                            delegation.map(|it| it.negated())
                        );
                        Formula::exists(effect.variables.clone(), parts.collect())
                    },
                )
            });
            Formula::Or(self.is_player(agent).chain(reasons).collect())
        };
        let motives = action.agents.iter().flatten().map(motive);
        Action {
            precondition: action.precondition.iter().cloned().chain(motives).collect(),
            ..action.clone()
        }
    }
}
