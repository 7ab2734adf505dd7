//! PDDL, carried out as literally as possible. It shares nothing with the product, not even a parser.

use std::collections::HashMap;

use aem_semantics::SchemaId;
use itertools::Itertools;

/// A number for each atom, 0 or 1, and for each fluent.
pub(crate) type State = Vec<i64>;
type Binding = Vec<(String, String)>;

#[derive(Clone)]
struct Tree {
    /// Empty for a list.
    word: String,
    items: Vec<Tree>,
}

/// With no variables or quantifiers.
pub(crate) enum Term {
    Number(i64),
    Slot(usize),
    Apply(&'static str, Vec<Term>),
}

pub(crate) struct Action {
    pub(crate) step: String,
    pub(crate) schema: SchemaId,
    pub(crate) precondition: Term,
    effect: Term,
}

#[derive(Default)]
pub(crate) struct Interpreter {
    /// Each with its type.
    objects: Vec<(String, String)>,
    parents: HashMap<String, String>,
    slots: HashMap<String, usize>,
    /// By predicate, in the order in which they are written.
    strata: Vec<Vec<(usize, Term)>>,
    init: Vec<Term>,
    pub(crate) actions: Vec<Action>,
    pub(crate) schemas: usize,
    /// The goal is one.
    endings: Vec<(Term, i64)>,
}

const OPERATORS: [&str; 15] = [
    "and", "or", "not", "imply", "when", "=", "<", "<=", ">", ">=", "+", "-", "increase",
    "decrease", "assign",
];

fn read(text: &str) -> Tree {
    let mut open = vec![Vec::new()];
    for word in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
        let tree = match word {
            "(" => {
                open.push(Vec::new());
                continue;
            }
            ")" => Tree { word: String::new(), items: open.pop().expect("an open list") },
            _ => Tree { word: word.to_owned(), items: Vec::new() },
        };
        open.last_mut().expect("an open list").push(tree);
    }
    open.remove(0).remove(0)
}

impl Tree {
    fn head(&self) -> &str {
        self.items.first().map_or("", |it| &it.word)
    }

    fn after(&self, keyword: &str) -> &Self {
        &self.items[self.items.iter().position(|it| it.word == keyword).expect(keyword) + 1]
    }
}

/// Each name with its types, of which there are several under `either`.
fn typed(items: &[Tree]) -> Vec<(String, Vec<String>)> {
    let Some(dash) = items.iter().position(|it| it.word == "-") else {
        return items.iter().map(|it| (it.word.clone(), vec!["object".to_owned()])).collect();
    };
    let own = &items[dash + 1];
    let types = own.items.iter().chain([own]).map(|it| it.word.clone()).collect_vec();
    let named = items[..dash].iter().map(|it| (it.word.clone(), types.clone()));
    named.chain(typed(&items[dash + 2..])).collect()
}

impl Term {
    pub(crate) fn holds(&self, state: &State) -> bool {
        self.value(state) != 0
    }

    fn value(&self, state: &State) -> i64 {
        let (operator, parts) = match self {
            Self::Number(number) => return *number,
            Self::Slot(slot) => return state[*slot],
            Self::Apply(operator, parts) => (*operator, parts),
        };
        let part = |index: usize| parts[index].value(state);
        i64::from(match operator {
            "+" => return part(0) + part(1),
            "-" => return part(0) - part(1),
            "and" => parts.iter().all(|it| it.holds(state)),
            "or" => parts.iter().any(|it| it.holds(state)),
            "not" => part(0) == 0,
            "imply" => part(0) == 0 || part(1) != 0,
            "=" => part(0) == part(1),
            "<" => part(0) < part(1),
            "<=" => part(0) <= part(1),
            ">" => part(0) > part(1),
            ">=" => part(0) >= part(1),
            _ => panic!("`{operator}` in a condition"),
        })
    }

    /// Everything but the adds is done to `next` at once.
    fn apply(&self, state: &State, next: &mut State, adds: &mut Vec<usize>) {
        match self {
            Self::Slot(slot) => adds.push(*slot),
            Self::Apply("and", parts) => {
                for it in parts.iter() {
                    it.apply(state, next, adds);
                }
            }
            Self::Apply("when", parts) if parts[0].holds(state) => {
                parts[1].apply(state, next, adds)
            }
            Self::Apply("when", _) => {}
            Self::Apply(operator, parts) => match (*operator, &parts[..]) {
                ("not", [Self::Slot(slot)]) => next[*slot] = 0,
                ("assign" | "=", [Self::Slot(slot), value]) => next[*slot] = value.value(state),
                ("increase", [Self::Slot(slot), amount]) => next[*slot] += amount.value(state),
                ("decrease", [Self::Slot(slot), amount]) => next[*slot] -= amount.value(state),
                _ => panic!("`{operator}` in an effect"),
            },
            Self::Number(_) => panic!("a number in an effect"),
        }
    }
}

impl Interpreter {
    /// The domain comes first.
    pub(crate) fn new(files: &[(&str, String)]) -> Self {
        let mut this = Self::default();
        let sections = files.iter().flat_map(|(_, text)| read(text).items).collect_vec();
        let of = |keyword: &'static str| sections.iter().filter(move |it| it.head() == keyword);
        let names = |keyword| {
            of(keyword)
                .flat_map(|it| typed(&it.items[1..]))
                .map(|(name, types)| (name, types[0].clone()))
        };
        this.parents = names(":types").collect();
        this.objects = names(":constants").chain(names(":objects")).collect();
        for rules in
            of(":derived").collect_vec().chunk_by(|a, b| a.items[1].head() == b.items[1].head())
        {
            let stratum =
                rules.iter().flat_map(|it| this.ground_rule(&it.items[1], &it.items[2])).collect();
            this.strata.push(stratum);
        }
        for action in of(":action") {
            for binding in this.bindings(&action.after(":parameters").items) {
                let step = format!(
                    "({})",
                    [&action.items[1].word]
                        .into_iter()
                        .chain(binding.iter().map(|it| &it.1))
                        .join(" ")
                );
                let [precondition, effect] =
                    [":precondition", ":effect"].map(|it| this.ground(action.after(it), &binding));
                this.actions.push(Action {
                    step,
                    schema: SchemaId::new(this.schemas),
                    precondition,
                    effect,
                });
            }
            this.schemas += 1;
        }
        for fact in of(":init").flat_map(|it| &it.items[1..]) {
            let fact = this.ground(fact, &Vec::new());
            this.init.push(fact);
        }
        let endings = of(":ending")
            .map(|it| (&it.items[2], it.after(":reward").word.parse().expect("a number")));
        for (condition, reward) in endings.chain(of(":goal").map(|it| (&it.items[1], 1))) {
            let condition = this.ground(condition, &Vec::new());
            this.endings.push((condition, reward));
        }
        this
    }

    fn bindings(&self, variables: &[Tree]) -> Vec<Binding> {
        let choices = typed(variables).into_iter().map(|(variable, types)| {
            let fits = |own: &String| {
                std::iter::successors(Some(own), |it| self.parents.get(*it))
                    .any(|it| types.contains(it))
            };
            let objects = self.objects.iter().filter(|(_, own)| fits(own));
            objects.map(|(name, _)| (variable.clone(), name.clone())).collect_vec()
        });
        choices.multi_cartesian_product().collect()
    }

    fn slot(&mut self, name: String) -> usize {
        let count = self.slots.len();
        *self.slots.entry(name).or_insert(count)
    }

    fn ground_rule(&mut self, head: &Tree, body: &Tree) -> Vec<(usize, Term)> {
        let ground = |binding: Binding| {
            let name =
                [head.head()].into_iter().chain(binding.iter().map(|it| it.1.as_str())).join(" ");
            (name, binding)
        };
        let instances = self.bindings(&head.items[1..]).into_iter().map(ground).collect_vec();
        instances
            .into_iter()
            .map(|(name, binding)| (self.slot(name), self.ground(body, &binding)))
            .collect()
    }

    fn ground(&mut self, tree: &Tree, binding: &Binding) -> Term {
        let bound = |it: &Tree| {
            binding
                .iter()
                .rfind(|(variable, _)| *variable == it.word)
                .map_or(it.word.clone(), |it| it.1.clone())
        };
        if !tree.word.is_empty() {
            let object = self.objects.iter().position(|(name, _)| *name == bound(tree));
            return Term::Number(
                object.map_or_else(|| tree.word.parse().expect("a number"), |it| it as i64),
            );
        }
        if let "forall" | "exists" = tree.head() {
            let bindings = self.bindings(&tree.items[1].items).into_iter();
            let cases =
                bindings.map(|more| self.ground(&tree.items[2], &[binding.clone(), more].concat()));
            return Term::Apply(
                if tree.head() == "forall" { "and" } else { "or" },
                cases.collect(),
            );
        }
        match OPERATORS.iter().find(|it| **it == tree.head()) {
            Some(operator) => Term::Apply(
                operator,
                tree.items[1..].iter().map(|it| self.ground(it, binding)).collect(),
            ),
            None => Term::Slot(self.slot(tree.items.iter().map(bound).join(" "))),
        }
    }

    /// For each state, whether a ground formula holds in it.
    pub(crate) fn judge(&self, formula: &str, states: &[State]) -> Vec<bool> {
        let mut reader = Self {
            slots: self.slots.clone(),
            objects: self.objects.clone(),
            parents: self.parents.clone(),
            ..Self::default()
        };
        let formula = reader.ground(&read(formula), &Vec::new());
        assert_eq!(
            reader.slots.len(),
            self.slots.len(),
            "it names an atom that the world does not"
        );
        states.iter().map(|state| formula.holds(state)).collect()
    }

    pub(crate) fn slot_of(&self, name: &str) -> Option<usize> {
        self.slots.get(name).copied()
    }

    pub(crate) fn start(&self) -> State {
        self.after(&self.init, &vec![0; self.slots.len()])
    }

    pub(crate) fn take(&self, action: &Action, state: &State) -> State {
        self.after(std::slice::from_ref(&action.effect), state)
    }

    pub(crate) fn with(&self, state: &State, slot: usize, value: i64) -> State {
        let mut state = state.clone();
        state[slot] = value;
        self.after(&[], &state)
    }

    fn after(&self, effects: &[Term], state: &State) -> State {
        let mut next = state.clone();
        let mut adds = Vec::new();
        for effect in effects.iter() {
            effect.apply(state, &mut next, &mut adds);
        }
        for slot in adds {
            next[slot] = 1;
        }
        for stratum in &self.strata {
            for (slot, _) in stratum.iter() {
                next[*slot] = 0;
            }
            while let Some((slot, _)) =
                stratum.iter().find(|(slot, body)| next[*slot] == 0 && body.holds(&next))
            {
                next[*slot] = 1;
            }
        }
        next
    }

    /// The endings that hold, by position. The goal is the last.
    pub(crate) fn ends_at(&self, state: &State) -> impl Iterator<Item = usize> {
        self.endings.iter().positions(|(condition, _)| condition.holds(state))
    }

    /// For a terminal state.
    pub(crate) fn reward(&self, state: &State) -> Option<i64> {
        self.endings.iter().filter(|(condition, _)| condition.holds(state)).map(|it| it.1).max()
    }
}
