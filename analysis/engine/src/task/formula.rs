//! Ground conditions over finite-domain variables.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A variable having a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Fact {
    pub variable: u32,
    pub value: u32,
}

impl Fact {
    #[inline]
    pub fn new(variable: usize, value: usize) -> Self {
        Self { variable: variable as u32, value: value as u32 }
    }

    /// For a variable of one atom, whose value 0 says that the atom holds.
    #[inline]
    pub(crate) fn boolean(variable: usize, holds: bool) -> Self {
        Self::new(variable, usize::from(!holds))
    }

    /// The way back from [`Self::boolean`].
    #[inline]
    pub(crate) fn is_true(self) -> bool {
        self.value == 0
    }

    #[inline]
    pub fn variable(self) -> usize {
        self.variable as usize
    }

    #[inline]
    pub fn value(self) -> usize {
        self.value as usize
    }
}

/// That a variable has one of a run of values, or none of them. Only a counter's values have an
/// order, so for any other variable the run is one value long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Literal {
    variable: u32,
    first: u32,
    last: u32,
    is_negated: bool,
}

impl Literal {
    pub(crate) fn within(variable: usize, values: Range<usize>) -> Self {
        let (first, last) = (values.start as u32, values.end as u32 - 1);
        Self { variable: variable as u32, first, last, is_negated: false }
    }

    #[inline]
    pub fn variable(self) -> usize {
        self.variable as usize
    }

    /// The values that it names, whether to allow or to forbid them.
    #[inline]
    pub(crate) fn run(self) -> Range<usize> {
        self.first as usize..self.last as usize + 1
    }

    #[inline]
    pub(crate) fn is_negated(self) -> bool {
        self.is_negated
    }

    #[inline]
    pub fn allows(self, value: usize) -> bool {
        (self.first..=self.last).contains(&(value as u32)) != self.is_negated
    }

    /// For a variable of one atom: whether it says that the atom holds.
    #[inline]
    pub(crate) fn is_true(self) -> bool {
        self.allows(0)
    }

    /// The fact that it says, where it names just one value and allows it.
    #[inline]
    pub fn fact(self) -> Option<Fact> {
        let fact = Fact { variable: self.variable, value: self.first };
        (self == fact.into()).then_some(fact)
    }

    #[must_use]
    #[inline]
    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    /// The same of another variable.
    #[must_use]
    pub(crate) fn of(self, variable: usize) -> Self {
        Self { variable: variable as u32, ..self }
    }
}

impl From<Fact> for Literal {
    #[inline]
    fn from(Fact { variable, value }: Fact) -> Self {
        Self { variable, first: value, last: value, is_negated: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Formula {
    Literal(Literal),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn is(fact: Fact) -> Self {
        Self::Literal(fact.into())
    }

    pub fn is_not(fact: Fact) -> Self {
        Self::is(fact).negated()
    }

    pub fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    pub fn is_constant(&self, value: bool) -> bool {
        match self {
            Self::All(parts) => value && parts.is_empty(),
            Self::Any(parts) => !value && parts.is_empty(),
            _ => false,
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(false, parts)
    }

    /// A conjunction or a disjunction, flattened and with its constants folded.
    pub(crate) fn join(conjunction: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, conjunction) {
                (part, _) if part.is_constant(!conjunction) => return part,
                (Self::All(inner), true) | (Self::Any(inner), false) => flat.extend(inner),
                (part, _) => flat.push(part),
            }
        }
        match flat.len() {
            1 => flat.swap_remove(0),
            _ if conjunction => Self::All(flat),
            _ => Self::Any(flat),
        }
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        match self {
            Self::Literal(literal) => Self::Literal(literal.negated()),
            Self::All(parts) => Self::Any(parts.iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::negated).collect()),
        }
    }

    pub fn evaluate(&self, holds: &impl Fn(Literal) -> bool) -> bool {
        match self {
            Self::Literal(literal) => holds(*literal),
            Self::All(parts) => parts.iter().all(|part| part.evaluate(holds)),
            Self::Any(parts) => parts.iter().any(|part| part.evaluate(holds)),
        }
    }

    pub fn visit(&self, visit: &mut impl FnMut(Literal)) {
        match self {
            Self::Literal(literal) => visit(*literal),
            Self::All(parts) | Self::Any(parts) => {
                for part in parts {
                    part.visit(visit);
                }
            }
        }
    }

    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |_| size += 1);
        size
    }

    #[must_use]
    pub(crate) fn rewritten(&self, replace: &impl Fn(Literal) -> Self) -> Self {
        match self {
            Self::Literal(literal) => replace(*literal),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.rewritten(replace))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.rewritten(replace))),
        }
    }
}

/// A conjunction, with its plain facts apart, since most conditions have nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Condition {
    /// Sorted, with at most one for a variable.
    pub facts: Vec<Fact>,
    pub rest: Vec<Formula>,
}

impl Condition {
    /// `None` where the conjunction is plainly false.
    pub(crate) fn new(parts: impl IntoIterator<Item = Formula>) -> Option<Self> {
        let mut condition = Self::default();
        for part in parts {
            condition.push(part)?;
        }
        condition.normalise()?;
        Some(condition)
    }

    fn push(&mut self, part: Formula) -> Option<()> {
        match part {
            Formula::Literal(literal) if let Some(fact) = literal.fact() => self.facts.push(fact),
            Formula::All(parts) => {
                for part in parts {
                    self.push(part)?;
                }
            }
            _ if part.is_constant(false) => return None,
            _ => self.rest.push(part),
        }
        Some(())
    }

    fn normalise(&mut self) -> Option<()> {
        self.facts.sort_unstable();
        self.facts.dedup();
        if self.facts.windows(2).any(|pair| pair[0].variable == pair[1].variable) {
            return None;
        }
        for part in std::mem::take(&mut self.rest) {
            match part {
                Formula::Literal(literal) if let Some(value) = self.value_of(literal.variable) => {
                    if !literal.allows(value as usize) {
                        return None;
                    }
                }
                part => self.rest.push(part),
            }
        }
        Some(())
    }

    /// Rewrites in place, and gives `None` where that makes it false.
    pub(crate) fn rewrite(&mut self, replace: &impl Fn(Literal) -> Formula) -> Option<()> {
        let mut others: Vec<Formula> =
            self.rest.drain(..).map(|it| it.rewritten(replace)).collect();
        self.facts.retain_mut(|fact| match replace((*fact).into()) {
            Formula::Literal(literal) if let Some(new) = literal.fact() => {
                *fact = new;
                true
            }
            other => {
                if !other.is_constant(true) {
                    others.push(other);
                }
                false
            }
        });
        for part in others {
            self.push(part)?;
        }
        self.normalise()
    }

    pub fn is_true(&self) -> bool {
        self.facts.is_empty() && self.rest.is_empty()
    }

    pub fn value_of(&self, variable: u32) -> Option<u32> {
        let position = self.facts.binary_search_by_key(&variable, |fact| fact.variable).ok()?;
        Some(self.facts[position].value)
    }

    pub fn requires(&self, fact: Fact) -> bool {
        self.value_of(fact.variable) == Some(fact.value)
    }

    /// Those that are parts of the conjunction itself.
    pub(crate) fn literals(&self) -> impl Iterator<Item = Literal> {
        let others = self.rest.iter().filter_map(|part| match part {
            Formula::Literal(literal) => Some(*literal),
            _ => None,
        });
        self.facts.iter().map(|&fact| fact.into()).chain(others)
    }

    /// Whether it has all the parts of the other.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        other.facts.iter().all(|&fact| self.requires(fact))
            && other.rest.iter().all(|part| self.rest.contains(part))
    }

    pub fn evaluate(&self, holds: &impl Fn(Literal) -> bool) -> bool {
        self.facts.iter().all(|&fact| holds(fact.into()))
            && self.rest.iter().all(|part| part.evaluate(holds))
    }

    pub fn visit(&self, visit: &mut impl FnMut(Literal)) {
        for &fact in &self.facts {
            visit(fact.into());
        }
        for part in &self.rest {
            part.visit(visit);
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.facts.len() + self.rest.iter().map(Formula::size).sum::<usize>()
    }

    pub fn to_formula(&self) -> Formula {
        Formula::all(
            self.facts.iter().map(|&fact| Formula::is(fact)).chain(self.rest.iter().cloned()),
        )
    }
}
